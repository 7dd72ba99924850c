// Function-level printing: instruction traversal, variable declarations and results.
#include "translate/function_printer.h"

#include <array>
#include <utility>

#include "analysis/live_locals.h"

namespace whittle::translate {
namespace {

using enum wasm::Op;

/// Returns the array element that holds result `slot`, which must be at least 1.
std::string formatResultSlot(u32 slot, ValType type) {
  return (type.isInteger() ? "W[" : "R[") + std::to_string(slot - 1) + "]";
}

std::string_view formatZero(ValType type) { return type.isRef() ? "null" : type == ValType::V128 ? "[0,0,0,0]" : "0"; }

}  // namespace

FunctionPrinter::FunctionPrinter(const Scope& scope, const wasm::DefinedType& signature, Types locals,
                                 const wasm::Code& code)
    : scope_(scope), signature_(signature), code_(code), matchingEnds_(analysis::pairConstructs(code)) {
  locals_.insert(locals_.end(), locals.begin(), locals.end());
  checkGroups_ = findCheckGroups(scope_, code_, count(locals_), matchingEnds_);
}

std::string FunctionPrinter::printFunction() && {
  frames_.push_back({.op = Return, .isReturned = true});
  printCodeUpTo(count(code_.instructions) - 1);
  if (isReachable_ && !signature_.results.empty()) printInstruction({.op = Return});
  return formatHeader() + out_ + "}";
}

void FunctionPrinter::printCodeUpTo(u32 end) {
  for (; position_ < end; ++position_) {
    const Instruction& instruction = code_.instructions[position_];
    if (!isReachable_ && opensConstruct(instruction.op)) {
      position_ = matchingEnds_[position_];
    } else if (isReachable_ || instruction.op == End || instruction.op == Else) {
      if (isReachable_) stack_.reclaimTemporaries(frames_.back().height, frames_.back().temporaryCount);
      printInstruction(instruction);
    }
  }
}

std::string FunctionPrinter::formatHeader() const {
  std::vector<std::string> params;
  for (u32 index = 0; index < signature_.params.size(); ++index)
    for (std::string& name : flattenValues(std::array{getLocal(index)})) params.push_back(std::move(name));

  // Minifiers name variables in declaration order, and the text compresses better if the memory access variables have
  // the same names in every function. So they come first, even as parameters, whose values are then copied out.
  std::string variables;
  if (usesIndex_ || checkGroups_.slotCount > 0) {
    const auto first = std::to_array<std::string>({"i", formatName('a', 0), formatName('p', 0)});
    for (size_t slot = params.size(); slot < first.size(); ++slot) appendItem(variables, first[slot]);
    for (size_t slot = 0; slot < std::min(params.size(), first.size()); ++slot)
      appendItem(variables, std::exchange(params[slot], first[slot]) + "=" + first[slot]);
  }

  const analysis::LiveLocals live =
      analysis::findLiveLocals(code_, locals_, matchingEnds_, analysis::WritePolicy::Preserved);
  for (u32 index = count(signature_.params); index < locals_.size(); ++index) {
    const bool startsAsZero = (live.liveBefore[0] >> live.localBits[index] & 1) != 0;
    for (const std::string& name : flattenValues(std::array{getLocal(index)}))
      appendItem(variables, startsAsZero ? name + "=" + std::string(formatZero(locals_[index])) : name);
  }
  for (u32 index = 0; index < stack_.getPeakTemporaryCount(); ++index) appendItem(variables, formatName('s', index));
  for (u32 slot = 1; slot < checkGroups_.slotCount; ++slot)
    appendItem(variables, formatName('a', slot) + "," + formatName('p', slot));
  if (flatCaseCount_ > 0) appendItem(variables, "j,q");
  return "(" + joinTexts(params) + "){\n" + (variables.empty() ? "" : "var " + variables + ";\n");
}

void FunctionPrinter::pushResults(Expression call, Types results) {
  if (results.size() == 1 && results[0] != ValType::I64) return stack_.push(std::move(call));
  if (results.empty()) return stack_.emitStatement(call.low.text + ";", call.effects);
  const u32 targetLocal = results.size() == 1 ? findTargetLocal(position_) : kNone;
  std::vector<Expression> targets;
  std::string statements;
  for (u32 slot = 0; const ValType type : results) {
    targets.push_back(targetLocal != kNone ? getLocal(targetLocal) : stack_.createTemporary(type == ValType::I64));
    for (const std::string& name : flattenValues(std::span(targets).last(1))) {
      statements += name + "=" + (slot == 0 ? call.low.text : formatResultSlot(slot, type)) + ";";
      ++slot;
    }
  }
  stack_.emitStatement(statements, call.effects | Effects{.writes = combineEffects(targets).reads});
  for (Expression& target : targets) stack_.push(std::move(target));
}

u32 FunctionPrinter::findTargetLocal(u32 position) const {
  const Instruction& next = code_.instructions[position + 1];
  return next.op == LocalSet || next.op == LocalTee ? next.index : kNone;
}

std::string FunctionPrinter::formatReturn(std::span<const Expression> values) const {
  std::string statements;
  for (u32 i = 0, slot = 0; i < values.size(); ++i)
    for (const std::string& text : flattenValues(values.subspan(i, 1)))
      if (slot++ > 0) statements += formatResultSlot(slot - 1, signature_.results[i]) + "=" + text + ";";
  return statements + (values.empty() ? "return;" : "return " + toExact(values[0].low).text + ";");
}

void FunctionPrinter::printInstruction(const Instruction& instruction) {
  switch (instruction.op) {
    case Block:
    case Loop:
    case If:
    case TryTable: return openConstruct(instruction);
    case Else: return beginElse();
    case End: return closeConstruct();
    case Unreachable: return printTerminator("throw trap(\"unreachable\");");
    case Return: return printBranch(count(frames_) - 1);
    case Br: return printBranch(instruction.index);
    case BrIf: return printBranchIf(instruction.index);
    case BrTable: return printBranchTable(instruction);
    case BrOnNull:
    case BrOnNonNull: return printReferenceBranch(instruction);
    case Throw: {
      const auto payload = stack_.pop(count(module_.types[module_.tags[instruction.index].type].params));
      return printTerminator("throw raise(" + formatName('x', instruction.index) + ",[" +
                             joinTexts(flattenValues(payload)) + "]);");
    }
    case ThrowRef: return printTerminator("throw notNull(" + stack_.pop().low.text + ").thrown;");
    default: return printValue(instruction);
  }
}

}  // namespace whittle::translate
