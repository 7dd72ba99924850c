// Prints branches and catch clauses.
#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "translate/function_printer.h"

namespace whittle::translate {
namespace {

using enum wasm::Op;

/// Minimum case count for a jump table, which requires dense cases. An engine compares fewer cases sequentially.
constexpr size_t kMinJumpTableCases = 8;

}  // namespace

u32 FunctionPrinter::getArity(u32 label) const {
  const Frame& frame = frames_[frames_.size() - 1 - label];
  return frame.op == Loop ? count(frame.params) : frame.isReturned ? count(signature_.results) : count(frame.results);
}

std::string FunctionPrinter::formatJump(u32 label, std::span<const Expression> values) {
  const u32 index = count(frames_) - 1 - label;
  Frame& frame = frames_[index];
  if (frame.isReturned && frame.op != Loop) return formatReturn(values);
  frame.isTarget = true;
  std::string statements = formatAssignments(frame.op == Loop ? frame.params : frame.results, values);
  // The values may permute the loop's parameters, so the assignment must be parallel.
  if (frame.op == Loop && !statements.empty())
    statements = "[" + joinTexts(flattenValues(frame.params)) + "]=[" + joinTexts(flattenValues(values)) + "];";
  if (frame.isFlat) return statements + "j=" + std::to_string(frame.label) + ";continue flat;";
  if (frames_.back().loop == index && !frames_.back().isFlat) return statements + "continue;";
  frame.needsLabel = true;
  return statements + (frame.op == Loop ? "continue " : "break ") + formatName('b', frame.label) + ";";
}

void FunctionPrinter::printTerminator(const std::string& statement) {
  stack_.emitStatement(statement, kJump);
  isReachable_ = false;
}

void FunctionPrinter::printBranch(u32 label) {
  const u32 arity = getArity(label);
  if (arity > 1) stack_.spillTop(arity);
  printTerminator(formatJump(label, stack_.pop(arity)));
}

void FunctionPrinter::printBranchIf(u32 label) {
  const Expression condition = stack_.pop();
  const std::string test = toCondition(condition.low).text;
  // A loop whose only back edge is its last instruction becomes a `do`-`while` loop.
  if (const Frame& frame = frames_.back(); label == 0 && frame.op == Loop && !frame.isFlat && !frame.isTarget &&
                                           frame.params.empty() && stack_.size() == frame.height &&
                                           code_.instructions[position_ + 1].op == End) {
    ++position_;
    return closeConstruct(test);
  }
  stack_.flushValues(kJump | condition.effects);
  stack_.spillTop(getArity(label));
  out_ += "if(" + test + "){" + formatJump(label, stack_.peek(getArity(label))) + "}\n";
}

void FunctionPrinter::printReferenceBranch(const Instruction& instruction) {
  stack_.flushValues();
  const Expression reference = stack_.peek(1)[0];
  const bool isOnNull = instruction.op == BrOnNull;
  if (isOnNull) stack_.pop();
  out_ += "if(" + reference.low.text + (isOnNull ? "===" : "!==") + "null){" +
          formatJump(instruction.index, stack_.peek(getArity(instruction.index))) + "}\n";
  return isOnNull ? stack_.push(reference) : stack_.truncate(stack_.size() - 1);
}

void FunctionPrinter::printBranchTable(const Instruction& table) {
  const std::span<const u32> labels = code_.getLabels(table);
  const Term selector = toExact(stack_.pop().low);
  stack_.flushValues();
  const size_t nonDefaultCount = labels.size() - static_cast<size_t>(std::ranges::count(labels, labels.back()));
  const bool listsAllCases = nonDefaultCount >= kMinJumpTableCases && 2 * nonDefaultCount < labels.size();
  std::map<u32, std::string> caseLabels;
  for (u32 i = 0; i + 1 < labels.size(); ++i)
    if (listsAllCases || labels[i] != labels.back()) caseLabels[labels[i]] += "case " + std::to_string(i) + ":";
  caseLabels[labels.back()] += "default:";

  out_ += "switch(" + selector.text + "){\n";
  std::vector<std::pair<u32, std::string>> cases;
  for (auto& [label, caseLabel] : caseLabels) {
    if (const u32 index = count(frames_) - 1 - label; frames_[index].isCase) {
      cases.emplace_back(index, std::move(caseLabel));
    } else {
      out_ += caseLabel + formatJump(label, stack_.peek(getArity(label))) + "\n";
    }
  }
  printCases(cases);
  out_ += "}";
  isReachable_ = false;
}

/// Prints the code after each case block early, innermost first. The main traversal later skips it as unreachable.
void FunctionPrinter::printCases(std::span<const std::pair<u32, std::string>> cases) {
  const u32 table = position_;
  std::vector<Frame> poppedFrames;
  ++depth_;
  for (const auto& [index, caseLabel] : cases) {
    position_ = matchingEnds_[frames_[index].opener] + 1;
    for (; frames_.size() > index; frames_.pop_back()) poppedFrames.push_back(std::move(frames_.back()));
    stack_.truncate(frames_.back().height);
    out_ += caseLabel;
    isReachable_ = true;
    printCodeUpTo(matchingEnds_[frames_.back().opener]);
    if (isReachable_) printBranch(0);
  }
  --depth_;
  for (Frame& frame : std::views::reverse(poppedFrames)) frames_.push_back(std::move(frame));
  position_ = table;
}

/// `c` is the result of the runtime's `caught`. The frame of `tryTable` must not be in `frames_`.
std::string FunctionPrinter::formatCatchClauses(const Instruction& tryTable) {
  std::string statements;
  for (const auto [tag, label, withReference] : code_.getCatches(tryTable)) {
    std::vector<Expression> values;
    u32 index = 0;
    const auto makePayloadTerm = [&] { return makeImmutableTerm("c.values[" + std::to_string(index++) + "]"); };
    if (tag != kNone)
      for (const ValType type : module_.types[module_.tags[tag].type].params)
        values.push_back({makePayloadTerm(), type == ValType::I64 ? makePayloadTerm() : Term()});
    if (withReference) values.push_back({makeImmutableTerm("c")});
    statements +=
        (tag == kNone ? "" : "if(c.tag===" + formatName('x', tag) + ")") + "{" + formatJump(label, values) + "}";
  }
  return statements;
}

}  // namespace whittle::translate
