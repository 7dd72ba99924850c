// Loads and stores. For each typed array, such as `I0`, the runtime has two slow, exact fallbacks that take the same
// index, which may be fractional: the load function `I0f`, and the object `I0x`, which emulates the array.
#include <utility>

#include "ir/operators.h"
#include "translate/function_printer.h"

namespace whittle::translate {
namespace {

constexpr Effects kAccess{Effects::kState | Effects::kViews, 0, true};

/// Returns `number + offset` without wrapping.
Term addOffset(const Term& number, u64 offset) {
  return offset == 0 ? number : makeBinaryOp(number, "+", makeImmutableTerm(std::to_string(offset)));
}

/// The runtime treats a negative index as an address of 2 GiB or more, so `base` may be signed if there is no offset.
Term makeIndex(const Term& base, u64 offset, const ElementType& element, bool mayBeNegative) {
  const Term address =
      addOffset(mayBeNegative && base.form == Form::Exact ? base : toUnsigned(base), offset % element.size);
  return addOffset(element.size == 1 ? address : makeBinaryOp(address, "/", makeInt(element.size)),
                   offset / element.size);
}

std::string formatArrayName(const Instruction& access) {
  return formatName(getElementType(access.op).letter, access.index);
}

}  // namespace

Effects FunctionPrinter::openCheckGroup(const Instruction& access) {
  if (checkGroups_.indices[position_] == kNone) return {};
  const BoundsCheckGroup& group = checkGroups_.all[checkGroups_.indices[position_]];
  const u64 variables = Effects::getBit(count(locals_) + group.slot);
  if (group.leader != position_) return {variables};
  const u32 operands = getOpcodeInfo(access.op).operandCount;
  stack_.spillValueAt(operands - 1);
  // This may spill the base to a temporary, so it must precede reading the base's text.
  stack_.flushValues({stack_.peek(operands)[0].effects.reads | Effects::kViews, variables});
  const ElementType& element = getElementType(access.op);
  const Term index = makeIndex(stack_.peek(operands)[0].low, access.getBits() % element.size, element, false);
  const Term maxIndex =
      addOffset({formatName('p', group.slot) + "=" + index.text, Precedence::Assignment}, group.maxOffset);
  out_ +=
      fillPattern("$0=$1[$2]==null?$1x:$1;\n", {formatName('a', group.slot), formatArrayName(access), maxIndex.text});
  return {variables};
}

Term FunctionPrinter::makeElementAccess(const Instruction& access, const Term& base, u32 half, const Term* stored) {
  const ElementType& element = getElementType(access.op);
  const u64 offset = access.getBits() + u64{half} * element.size;
  const std::string array = formatArrayName(access);
  const std::string store = stored == nullptr ? "" : "=" + stored->text;
  if (checkGroups_.indices[position_] != kNone) {
    const u32 slot = checkGroups_.all[checkGroups_.indices[position_]].slot;
    return {formatName('a', slot) + "[" +
            addOffset(makeImmutableTerm(formatName('p', slot)), offset / element.size).text + "]" + store};
  }
  const wasm::Memory& memory = module_.memories[access.index];
  const u64 constantAddress = base.literal.value_or(0) + offset;
  if (base.literal && constantAddress % element.size == 0 &&
      constantAddress + element.size <= memory.convertPagesToBytes(memory.limits.minimum))
    return {array + "[" + std::to_string(constantAddress / element.size) + "]" + store};
  if (!hasAlignedHint(access) || base.literal) {
    const std::string address =
        base.literal ? std::to_string(constantAddress) : addOffset(toUnsigned(base), offset).text;
    return {fillPattern(
        stored == nullptr ? "$0.get$1($2,true)" : "$0.set$1($2,$3,true)",
        {formatName('v', access.index), std::string(element.name), address, stored == nullptr ? "" : stored->text})};
  }
  usesIndex_ = true;
  const std::string index = makeIndex(base, offset, element, offset == 0).text;
  if (stored == nullptr) return {fillPattern("$0[i=$1]??$0f(i)", {array, index}), Precedence::Coalescing};
  return {fillPattern("($0[i=$1]==null?$0x:$0)[i]", {array, index}) + store};
}

void FunctionPrinter::printAccess(const Instruction& instruction) {
  const wasm::OpInfo& info = getOpcodeInfo(instruction.op);
  const bool isStore = info.result == ValType::Void;
  // The array is read before the operands are evaluated.
  if ((combineEffects(stack_.peek(info.operandCount)).writes & Effects::kViews) != 0) stack_.flushValues(kAccess);
  if (isPairAccess(instruction.op)) stack_.spillValueAt(info.operandCount - 1);
  // Spill a half that contains a pending load: it could be omitted, or read memory that the other half overwrites.
  if (const Expression& value = stack_.peek(1)[0]; value.isPair() && (value.effects.reads & Effects::kState) != 0 &&
                                                   (isPairAccess(instruction.op) || !value.high.literal))
    stack_.spillTop(1);
  const Effects effects = kAccess | openCheckGroup(instruction);
  const std::vector<Expression> operands = stack_.pop(info.operandCount);
  const Term& base = operands[0].low;

  if (isStore) {
    const auto [low, high] = std::pair(toBits(operands[1].low), toBits(operands[1].high));
    // The high half is out of bounds if either half is, so it is stored first.
    std::string statement =
        isPairAccess(instruction.op) ? makeElementAccess(instruction, base, 1, &high).text + ";" : "";
    statement += makeElementAccess(instruction, base, 0, &low).text + ";";
    return stack_.emitStatement(statement, combineEffects(operands) | effects | Effects{.writes = Effects::kState});
  }
  Term low = makeElementAccess(instruction, base, 0, nullptr);
  if (info.name.ends_with("_u") && info.accessLog2 < 2) low.form = Form::NonNegative;
  const Term high = isPairAccess(instruction.op) ? makeElementAccess(instruction, base, 1, nullptr) : Term();
  stack_.push(makeExpression(operands, std::move(low), high, effects));
  if (info.result == ValType::I64 && !isPairAccess(instruction.op))
    printOperator(ir::isSignedLoad(instruction.op) ? wasm::Op::I64ExtendI32S : wasm::Op::I64ExtendI32U);
}

}  // namespace whittle::translate
