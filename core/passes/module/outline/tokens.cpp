#include "passes/module/outline/tokens.h"

#include <algorithm>

#include "ir/operators.h"
#include "passes/module/code_identity.h"
#include "passes/module/outline/run_time.h"

namespace whittle::passes::outlining {

using namespace wasm;

u32 getRequiredDepth(const Code& code, const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::Return || ir::isTailCall(op)) return kNone;
  if (op == Op::End || startsArm(op)) return 1;
  // A trap or throw is outlined only inside a construct, since a call would not make the stack polymorphic.
  if (op == Op::Unreachable || op == Op::Throw || op == Op::ThrowRef) return 1;
  if (op == Op::Delegate) return instruction.index + 2;
  if (op == Op::BrTable) return std::ranges::max(code.getLabels(instruction)) + 1;
  if (op != Op::TryTable) return hasLabel(op) ? instruction.index + 1 : 0;
  u32 depth = 0;
  for (const Catch& clause : code.getCatches(instruction)) depth = std::max(depth, clause.label + 1);
  return depth;
}

void TokenTable::internCode(const Code& code, Symbol* symbols) {
  for (const Instruction& instruction : code.instructions) {
    symbols->token = internToken(code, instruction, ValType::fromBits(symbols->token));
    ++symbols;
  }
}

u32 TokenTable::findOrAddToken(const Code& code, const Instruction& instruction, ValType type) {
  Token& existing = index_.findOrAddKey(mixHash(hashInstruction(code, instruction), type.toBits()), [&](Token other) {
    const Representative& entry = representatives_[other.index];
    return infos_[other.index].type == type && isSameInstruction(*entry.code, entry.instruction, code, instruction);
  });
  if (existing) return existing.index;

  const u32 token = existing.index = count(representatives_);
  u32 size = instruction.op == Op::Call ? callSizes_[instruction.index] : getEncodedSize(instruction);
  if (instruction.op == Op::BrTable || instruction.op == Op::TryTable) size += instruction.second;
  representatives_.push_back({&code, instruction});
  infos_.push_back(
      {.type = type,
       .argumentToken = token,
       .size = static_cast<u16>(std::min<u32>(size, UINT16_MAX)),
       .minTime = static_cast<u16>(estimateMinTime(module_, instruction)),
       .branches = hasLabel(instruction.op) || instruction.op == Op::If || startsArm(instruction.op),
       .nesting = static_cast<i8>(i32{opensConstruct(instruction.op)} - i32{closesConstruct(instruction.op)}),
       .requiredDepth = getRequiredDepth(code, instruction),
       .callee = instruction.op == Op::Call ? instruction.index : kNone});
  if (type.isVoid() || instruction.op == Op::LocalGet) return token;
  const u32 argument = internToken(code, {.op = Op::LocalGet}, type);
  infos_[token].argumentToken = argument;
  return token;
}

}  // namespace whittle::passes::outlining
