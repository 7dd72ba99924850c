// Prints all instructions except control flow, loads and stores.
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "translate/function_printer.h"
#include "translate/operators.h"
#include "wasm/stack_effect.h"

namespace whittle::translate {

using enum wasm::Op;

Expression FunctionPrinter::getLocal(u32 index) const {
  return {makeVariable(formatName('l', index)),
          locals_[index] == ValType::I64 ? makeVariable(formatName('h', index)) : Term(),
          {Effects::getBit(index)}};
}

void FunctionPrinter::pushConstant(const Instruction& constant) {
  switch (constant.op) {
    case I32Const: return stack_.push({makeInt(constant.second)});
    case I64Const: return stack_.push({makeInt(constant.second), makeInt(constant.third)});
    case F32Const:
    case F64Const: {
      const bool isSingle = constant.op == F32Const;
      const double value = isSingle ? std::bit_cast<float>(constant.second) : std::bit_cast<double>(constant.getBits());
      // The literal `NaN` has no sign or payload, whereas a number constructed from bits usually preserves them.
      if (!std::isnan(value)) return stack_.push({makeFloat(value)});
      return stack_.push({isSingle ? makeCall("singleOf", {makeInt(constant.second)})
                                   : makeCall("doubleOf", {makeInt(constant.second), makeInt(constant.third)})});
    }
    default: {
      std::string words;
      for (const u32 word : std::bit_cast<std::array<u32, 4>>(code_.getVector(constant)))
        appendItem(words, makeInt(word).text);
      return stack_.push({makeImmutableTerm("[" + words + "]")});
    }
  }
}

void FunctionPrinter::printOperator(wasm::Op op) {
  const wasm::OpInfo& info = getOpcodeInfo(op);
  if (needsSpilledOperands(op, stack_.peek(info.operandCount))) stack_.spillTop(info.operandCount);
  Expression result = applyOperator(op, stack_.pop(info.operandCount));
  if (info.result != ValType::I64 || result.isPair()) return stack_.push(std::move(result));
  pushResults(std::move(result), std::array{ValType(ValType::I64)});
}

void FunctionPrinter::printAssignment(const Expression& target) {
  const Expression value = stack_.pop();
  if (value.low.text == target.low.text && value.high.text == target.high.text) return;
  stack_.flushValues(value.effects | Effects{.writes = target.effects.reads});
  const std::string low = makeAssignment(target.low, value.low).text + ";";
  const std::string high = value.isPair() ? makeAssignment(target.high, value.high).text + ";" : "";
  // Either half of `value` may read either half of `target`. With globals, it may do so through an alias, or trap.
  const bool mayInterleave = !value.isPair() || (target.effects.reads & value.effects.reads & Effects::kState) == 0;
  if (mayInterleave && !value.high.text.contains(target.low.text)) {
    out_ += low + high;
  } else if (mayInterleave && !value.low.text.contains(target.high.text)) {
    out_ += high + low;
  } else {
    const Term temporary = stack_.createTemporary(false).low;
    out_ += makeAssignment(temporary, value.high).text + ";" + low + makeAssignment(target.high, temporary).text + ";";
  }
  out_ += '\n';
}

void FunctionPrinter::printTee(u32 index) {
  const Expression target = getLocal(index);
  if (target.isPair() || stack_.peek(1)[0].low.text == target.low.text) {
    printAssignment(target);
    return stack_.push(target);
  }
  const std::vector<Expression> value = stack_.pop(1);
  Expression teed =
      makeExpression(value, makeAssignment(target.low, value[0].low), {}, {.writes = target.effects.reads});
  teed.teedLocal = index;
  stack_.push(std::move(teed));
}

/// Unlike `select`, JavaScript's `?:` evaluates the condition first, and then only one of the other operands.
void FunctionPrinter::printSelect() {
  if (stack_.peek(2)[0].isPair()) stack_.spillTop(1);
  const Expression condition = stack_.pop();
  stack_.flushValues({.writes = condition.effects.writes});
  for (const u32 depth : {1U, 0U})
    if (stack_.peek(depth + 1)[0].effects.hasEffect()) stack_.spillValueAt(depth);
  std::vector<Expression> operands = stack_.pop(2);
  Term low = makeTernaryOp(condition.low, operands[0].low, operands[1].low);
  Term high = operands[0].isPair() ? makeTernaryOp(condition.low, operands[0].high, operands[1].high) : Term();
  operands.push_back(condition);
  stack_.push(makeExpression(operands, std::move(low), std::move(high)));
}

/// In a function with handlers a call counts as reading every local, since a handler may read any after a throw.
Effects FunctionPrinter::getCallEffects(const Instruction& instruction) const {
  return {code_.catchPool.empty() ? Effects::kState : Effects::kAll,
          Effects::kState | (scope_.mayGrow(instruction) ? Effects::kViews : 0), true};
}

void FunctionPrinter::printCall(const Instruction& instruction) {
  const wasm::DefinedType& signature = *getCalleeSignature(module_, instruction);
  const wasm::OpInfo& info = getOpcodeInfo(instruction.op);
  Expression callee{makeImmutableTerm(formatName('f', instruction.index))};
  if (info.immediate != wasm::Immediate::Function) {
    const std::vector<Expression> target = stack_.pop(1);
    // Each function object stores itself as a property under its type's key, so this lookup also checks the signature.
    const Term found = info.immediate == wasm::Immediate::Type
                           ? makeCall("notNull", {target[0].low})
                           : Term{fillPattern("($0[$1]?.[$2]??miss())",
                                              {formatName('T', instruction.second), toExact(target[0].low).text,
                                               formatName('y', instruction.index)})};
    callee = makeExpression(target, found, {}, kTrap);
    // JavaScript evaluates the callee before the arguments.
    stack_.flushValues(callee.effects);
  }
  std::vector<Expression> operands = stack_.pop(count(signature.params));
  const std::string list = joinTexts(flattenValues(operands));
  if (info.feature.has(wasm::Feature::TailCalls))
    return printTerminator("return tail(" + callee.low.text + ",[" + list + "]);");
  operands.push_back(callee);
  pushResults(makeExpression(operands, {callee.low.text + "(" + list + ")"}, {}, getCallEffects(instruction)),
              signature.results);
}

void FunctionPrinter::printHelperCall(const Instruction& instruction, const std::string& prefix) {
  // `prefix` is evaluated before the operands. It may read a memory's byte array, or a segment that they drop.
  const bool readsSegment = instruction.op == MemoryInit || instruction.op == TableInit;
  stack_.flushValues({.reads = Effects::kViews | (readsSegment ? Effects::kState : 0)});
  const std::vector<Expression> operands = stack_.pop(getOperandCount(module_, instruction));
  const std::string list = joinTexts(flattenValues(operands));
  const bool needsComma = !list.empty() && !prefix.ends_with('(');
  const ValType result = getResultType(module_, instruction, {});
  pushResults(
      makeExpression(operands, {prefix + (needsComma ? "," : "") + list + ")"}, {}, getCallEffects(instruction)),
      std::span(&result, result.isVoid() ? 0 : 1));
}

void FunctionPrinter::printValue(const Instruction& instruction) {
  const wasm::OpInfo& info = getOpcodeInfo(instruction.op);
  const auto formatIndex = [&](char kind) { return formatName(kind, instruction.index); };
  const auto formatSecondIndex = [&](char kind) { return formatName(kind, instruction.second); };
  const auto printHelper = [&](const std::string& prefix) { printHelperCall(instruction, prefix); };
  const auto formatWord = [&](u32 half) { return std::to_string(2 * instruction.lane + half); };
  switch (instruction.op) {
    case Nop:
    case AtomicFence: return;
    case Drop: {
      const std::vector<Expression> dropped = stack_.pop(1);
      if (dropped[0].effects.hasEffect())
        stack_.emitStatement(joinTexts(flattenValues(dropped)) + ";", dropped[0].effects);
      return;
    }
    case Select:
    case SelectTyped: return printSelect();
    case LocalGet: return stack_.push(getLocal(instruction.index));
    case LocalSet: return printAssignment(getLocal(instruction.index));
    case LocalTee: return printTee(instruction.index);
    case GlobalGet: return stack_.push(scope_.getGlobal(instruction.index));
    case GlobalSet: return printAssignment(scope_.getGlobal(instruction.index));
    case I32Const:
    case I64Const:
    case F32Const:
    case F64Const:
    case V128Const: return pushConstant(instruction);
    case RefNull: return stack_.push({makeImmutableTerm("null")});
    case RefFunc: return stack_.push({makeImmutableTerm(formatIndex('f'))});
    case RefIsNull:
    case RefAsNonNull: {
      const std::vector<Expression> reference = stack_.pop(1);
      return stack_.push(instruction.op == RefIsNull
                             ? makeExpression(reference, makeBinaryOp(reference[0].low,
                                                                      "===", makeImmutableTerm("null"), Form::Boolean))
                             : makeExpression(reference, makeCall("notNull", {reference[0].low}), {}, kTrap));
    }
    case I64x2ExtractLane: {
      stack_.spillTop(1);
      const std::vector<Expression> vector = stack_.pop(1);
      const std::string& name = vector[0].low.text;
      return stack_.push(
          makeExpression(vector, {name + "[" + formatWord(0) + "]"}, {name + "[" + formatWord(1) + "]"}));
    }
    case I64x2ReplaceLane: return printHelper("replaceLane(" + formatWord(0));
    case MemorySize: return printHelper(formatIndex('m') + ".size(");
    case MemoryGrow: return printHelper(formatIndex('m') + ".grow(");
    case MemoryFill: return printHelper(formatIndex('m') + ".fill(");
    case MemoryCopy: return printHelper(formatIndex('m') + ".copy(" + formatSecondIndex('m') + ".bytes");
    case MemoryInit: return printHelper(formatSecondIndex('m') + ".copy(" + formatIndex('d'));
    case DataDrop: return stack_.emitStatement(formatIndex('d') + "=decode(\"\");", {.writes = Effects::kState});
    case TableGet: return printHelper(formatIndex('t') + ".get(");
    case TableSet: return printHelper(formatIndex('t') + ".set(");
    case TableSize: return printHelper(formatIndex('t') + ".size(");
    case TableGrow: return printHelper(formatIndex('t') + ".grow(");
    case TableFill: return printHelper(formatIndex('t') + ".fill(");
    case TableCopy: return printHelper(formatIndex('t') + ".copy(" + formatSecondIndex('T'));
    case TableInit: return printHelper(formatSecondIndex('t') + ".copy(" + formatIndex('e'));
    case ElemDrop: return stack_.emitStatement(formatIndex('e') + "=[];", {.writes = Effects::kState});
    default: break;
  }
  if (getCalleeSignature(module_, instruction) != nullptr) return printCall(instruction);
  if (info.feature.has(wasm::Feature::Threads))
    return printHelper(fillPattern(
        "atomic($0,$1,$2,$3", {formatIndex('m'), formatString(info.name), std::to_string(getAccessBytes(instruction)),
                               std::to_string(instruction.getBits())}));
  return info.immediate == wasm::Immediate::Access ? printAccess(instruction) : printOperator(instruction.op);
}

}  // namespace whittle::translate
