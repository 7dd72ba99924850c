// Partitions functions by structural equality, for the merging passes.
#pragma once

#include "passes/module/code_identity.h"
#include "support/partition.h"
#include "wasm/module.h"

namespace whittle::passes {

/// Returns the ascending indices of the mergeable functions whose instruction count is not unique.
std::vector<u32> findMergeCandidates(const wasm::Module& module);

/// Partitions the merge candidates by locals, code and `getTypeKey`. An instruction for which `getHoleKey` is nonzero
/// is compared by that key only.
Classes partitionByShape(const wasm::Module& module, auto getTypeKey, auto getHoleKey) {
  const auto hashFunction = [&](u32 index) {
    const wasm::Function& function = module.functions[index];
    u64 hash = getTypeKey(function.type);
    for (const wasm::ValType local : function.locals) hash = mixHash(hash, local.toBits());
    for (const wasm::Instruction& inst : function.code.instructions)
      hash = mixHash(hash, getHoleKey(inst) != 0 ? getHoleKey(inst) : hashInstruction(function.code, inst));
    return hash;
  };
  const auto areEqual = [&](u32 left, u32 right) {
    const wasm::Function& first = module.functions[left];
    const wasm::Function& second = module.functions[right];
    const auto isEquivalent = [&](const wasm::Instruction& leftInst, const wasm::Instruction& rightInst) {
      if (getHoleKey(leftInst) != 0) return getHoleKey(leftInst) == getHoleKey(rightInst);
      return isSameInstruction(first.code, leftInst, second.code, rightInst);
    };
    return getTypeKey(first.type) == getTypeKey(second.type) && first.locals == second.locals &&
           std::ranges::equal(first.code.instructions, second.code.instructions, isEquivalent);
  };
  Classes classes;
  appendEquivalenceClasses(classes, findMergeCandidates(module), hashFunction, areEqual);
  return classes;
}

}  // namespace whittle::passes
