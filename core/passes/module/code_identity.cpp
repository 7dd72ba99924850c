#include "passes/module/code_identity.h"

#include <algorithm>

namespace whittle::passes {

using namespace wasm;

u64 hashPooledInstruction(const Code& code, const Instruction& instruction) {
  u64 hash = mixHash(static_cast<u32>(instruction.op), instruction.getBits());
  if (instruction.op == Op::BrTable) {
    for (const u32 label : code.getLabels(instruction)) hash = mixHash(hash, label);
  } else if (instruction.op == Op::TryTable) {
    for (const wasm::Catch& clause : code.getCatches(instruction))
      hash = mixHash(hash, u64{clause.tag} << 32 | clause.label);
  } else {
    for (const u8 byte : code.getVector(instruction)) hash = mixHash(hash, byte);
  }
  return hash;
}

bool hasSamePooledImmediates(const Code& leftCode, const Instruction& left, const Code& rightCode,
                             const Instruction& right) {
  if (left.op == Op::BrTable) return std::ranges::equal(leftCode.getLabels(left), rightCode.getLabels(right));
  if (left.op == Op::TryTable) return std::ranges::equal(leftCode.getCatches(left), rightCode.getCatches(right));
  return leftCode.getVector(left) == rightCode.getVector(right);
}

void appendInstruction(Code& to, const Code& from, Instruction instruction) {
  const auto copyToPool = [&](auto& pool, const auto& items) {
    instruction.index = count(pool);
    pool.insert(pool.end(), items.begin(), items.end());
  };
  if (instruction.op == Op::BrTable) {
    copyToPool(to.labelPool, from.getLabels(instruction));
  } else if (instruction.op == Op::TryTable) {
    copyToPool(to.catchPool, from.getCatches(instruction));
  } else if (usesPool(instruction.op)) {
    copyToPool(to.vectorPool, std::span(&from.getVector(instruction), 1));
  }
  to.instructions.push_back(instruction);
}

}  // namespace whittle::passes
