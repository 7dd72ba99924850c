// Prints each block, loop, `if` and `try_table` as a statement. Constructs nested too deeply for JavaScript parsers are
// flattened into a dispatch loop around a switch on `j`, in which `q` identifies the innermost `try_table`.
#include <utility>

#include "translate/function_printer.h"

namespace whittle::translate {
namespace {

using enum wasm::Op;

constexpr u32 kMaxStatementDepth = 200;

}  // namespace

std::string FunctionPrinter::formatFlatCase(u32 label, u32 handler) const {
  return "case " + std::to_string(label) + ":" + (code_.catchPool.empty() ? "" : "q=" + std::to_string(handler) + ";");
}

/// If the next instruction only forwards `results`, reuses its destination instead of allocating temporaries.
void FunctionPrinter::allocateResults(Frame& frame, Types results) {
  if (results.empty()) return;
  const u32 end = matchingEnds_[position_];
  const wasm::Op next = code_.instructions[end + 1].op;
  const Frame& outer = frames_.back();
  const bool endsOuter = next == End || next == Else;
  if (next == Return || (endsOuter && outer.isReturned)) {
    frame.isReturned = results.size() == signature_.results.size();
  } else if (endsOuter && results.size() == outer.results.size()) {
    frame.results = outer.results;
  } else if (results.size() == 1 && results[0] != ValType::I64 && findTargetLocal(end) != kNone) {
    frame.results = {getLocal(findTargetLocal(end))};
  }
  if (frame.isReturned || !frame.results.empty()) return;
  for (const ValType type : results) frame.results.push_back(stack_.createTemporary(type == ValType::I64));
}

void FunctionPrinter::openConstruct(const Instruction& opener) {
  const Term condition = opener.op == If ? toCondition(stack_.pop().low) : Term();
  stack_.flushValues();
  const wasm::BlockType type = opener.getBlockType();
  wasm::DefinedType signature = type.isIndex() ? module_.types[type.getIndex()] : wasm::DefinedType();
  if (!type.isIndex() && !type.getResult().isVoid()) signature.results = {type.getResult()};

  const Frame& outer = frames_.back();
  Frame frame{.op = opener.op,
              .opener = position_,
              .loop = opener.op == Loop ? count(frames_) : outer.loop,
              .handler = outer.handler};
  for (const ValType paramType : signature.params)
    frame.params.push_back(stack_.createTemporary(paramType == ValType::I64));
  allocateResults(frame, signature.results);
  out_ += formatAssignments(frame.params, stack_.pop(count(frame.params)));
  frame.height = stack_.size();
  frame.temporaryCount = stack_.getTemporaryCount();
  frame.start = count(out_);

  frame.isCase = cases_[position_] != kNone && depth_ + cases_[position_] + 1 < kMaxStatementDepth;
  frame.isFlat = depth_ >= kMaxStatementDepth;
  if (frame.isFlat) {
    openFlat(frame, condition);
  } else if (!frame.isCase) {
    frame.label = ++depth_;
    out_ += opener.op == If ? "if(" + condition.text + "){" : opener.op == TryTable ? "try{" : "{";
  }
  for (const Expression& param : frame.params) stack_.push(param);
  frames_.push_back(std::move(frame));
}

void FunctionPrinter::openFlat(Frame& frame, const Term& condition) {
  // Case `label + 1` is reserved for the `else` of an `if`.
  frame.label = flatCaseCount_ + 1;
  flatCaseCount_ += 2;
  if (!frames_.back().isFlat)
    out_ += std::string("j=q=0;flat:for(;;){") + (code_.catchPool.empty() ? "" : "try{") + "switch(j){case 0:";
  if (frame.op == Loop) {
    out_ += formatFlatCase(frame.label, frame.handler);
  } else if (frame.op == If) {
    out_ += "if(" + makeZeroTest(condition).text + "){j=" + std::to_string(frame.label + 1) + ";continue flat}";
  } else if (frame.op == TryTable) {
    // The catch clauses are inside the dispatch loop, although `frames_` does not reflect that yet.
    const u32 loop = std::exchange(frames_.back().loop, kNone);
    flatHandlers_ += fillPattern("case $0:$1q=$2;continue;\n",
                                 {std::to_string(frame.label), formatCatchClauses(code_.instructions[position_]),
                                  std::to_string(frame.handler)});
    frames_.back().loop = loop;
    frame.handler = frame.label;
    out_ += "q=" + std::to_string(frame.label) + ";";
  }
}

void FunctionPrinter::finishArm() {
  const Frame& frame = frames_.back();
  if (isReachable_ && frame.isReturned) printInstruction({.op = Return});
  if (isReachable_) {
    if (frame.results.size() > 1) stack_.spillTop(count(frame.results));
    out_ += formatAssignments(frame.results, stack_.pop(count(frame.results)));
  }
  stack_.truncate(frame.height);
}

void FunctionPrinter::beginElse() {
  finishArm();
  Frame& frame = frames_.back();
  out_ += frame.isFlat
              ? "j=" + std::to_string(frame.label) + ";continue flat;" + formatFlatCase(frame.label + 1, frame.handler)
              : "}else{";
  frame.hasElse = isReachable_ = true;
  for (const Expression& param : frame.params) stack_.push(param);
}

void FunctionPrinter::closeConstruct(const std::string& test) {
  if (frames_.back().op == If && !frames_.back().hasElse && (frames_.back().isFlat || !frames_.back().params.empty()))
    beginElse();
  finishArm();
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  if (frame.isFlat) {
    closeFlat(frame);
  } else if (!frame.isCase) {
    const bool isInfinite = frame.op == Loop && frame.isTarget;
    const std::string keyword = isInfinite ? "for(;;)" : test.empty() ? "" : "do";
    out_.insert(frame.start, frame.needsLabel ? formatName('b', frame.label) + ":" + keyword : keyword);
    out_ += isInfinite && isReachable_ ? "break}" : test.empty() ? "}" : "}while(" + test + ");";
    if (frame.op == TryTable)
      out_ += "catch(c){c=caught(c);" + formatCatchClauses(code_.instructions[frame.opener]) + "throw c.thrown}";
    --depth_;
  }
  isReachable_ = !frame.isCase && !frame.isReturned;
  stack_.releaseTemporaries(frame.temporaryCount);
  for (const Expression& result : frame.results) stack_.push(result);
}

void FunctionPrinter::closeFlat(const Frame& frame) {
  if (frame.op != Loop) out_ += formatFlatCase(frame.label, frames_.back().handler);
  if (frames_.back().isFlat) return;
  out_ += "}";
  if (!code_.catchPool.empty())
    out_ += "}catch(c){c=caught(c);for(;;)switch(q){" + std::exchange(flatHandlers_, {}) + "default:throw c.thrown}}";
  out_ += "break}";
}

}  // namespace whittle::translate
