// Identical code folding: keeps one function of each equivalence class.
//
//   (func $a BODY) (func $b BODY), and (call $b)  =>  (func $a BODY), and (call $a)
//
// Partition refinement splits classes of equal shape until their members also reference equivalent functions, so equal
// call cycles merge too. A function that the host can compare keeps its identity: only calls to it are redirected, and
// it may become a thunk. Imports never merge, since the host may supply two functions for one name.
#include <algorithm>
#include <numeric>

#include "analysis/host_access.h"
#include "passes/module/common.h"
#include "passes/module/function_shapes.h"
#include "passes/module/passes.h"
#include "wasm/references.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const Rewrite kMerge(kMergeIdentical, "identical-function", "A function was replaced by an equal one.");
const Rewrite kThunk(kMergeIdentical, "identical-body", "A function that must stay distinct now calls an equal one.");

/// Each round distinguishes functions that differ one call level deeper. Real modules need fewer than ten rounds.
constexpr u32 kMaxRounds = 32;

bool isFunctionReference(const Instruction& instruction) {
  return getOpcodeInfo(instruction.op).immediate == Immediate::Function;
}

class IdenticalMerger {
 public:
  explicit IdenticalMerger(const ModuleContext& context) : context_(context) {}

  Changes mergeFunctions() {
    if (context_.policy.isEnabled(kMerge)) findClasses();
    for (u32 round = 0; splitClasses(round < kMaxRounds);) ++round;
    if (!classes_.empty()) mergeClasses();
    return toChanges(!classes_.empty());
  }

 private:
  void findClasses() {
    classes_ = partitionByShape(
        module_, [&](u32 type) { return module_.types.getCanonicalType(type); },
        [](const Instruction& inst) { return isFunctionReference(inst) ? static_cast<u64>(inst.op) : 0; });
    references_.resize(module_.functions.size());
    for (const std::vector<u32>& members : classes_) {
      for (const u32 member : members)
        std::ranges::copy_if(module_.functions[member].code.instructions, std::back_inserter(references_[member]),
                             isFunctionReference);
    }
  }

  /// Chooses each class's leader, preferring a host-comparable member, which then needs no thunk.
  void chooseLeaders() {
    std::iota(leader_.begin(), leader_.end(), 0);
    for (const std::vector<u32>& members : classes_) {
      const auto comparable = std::ranges::find_if(members, [&](u32 member) { return isComparable_[member]; });
      for (const u32 member : members) leader_[member] = comparable == members.end() ? members[0] : *comparable;
    }
  }

  u32 getMergedTarget(const Instruction& use) const {
    return use.op == Op::RefFunc && isComparable_[use.index] ? use.index : leader_[use.index];
  }

  /// Returns whether any class was split. Unless `isOptimistic`, members must reference identical function indices.
  bool splitClasses(bool isOptimistic) {
    chooseLeaders();
    const auto getTarget = [&](const Instruction& use) { return isOptimistic ? getMergedTarget(use) : use.index; };
    const auto hashTargets = [&](u32 member) {
      u64 hash = 0;
      for (const Instruction& use : references_[member]) hash = mixHash(hash, getTarget(use));
      return hash;
    };
    const auto areEqual = [&](u32 left, u32 right) {
      return std::ranges::equal(references_[left], references_[right], {}, getTarget, getTarget);
    };
    Classes refined;
    for (const std::vector<u32>& members : classes_) appendEquivalenceClasses(refined, members, hashTargets, areEqual);
    return std::exchange(classes_, refined) != refined;
  }

  void replaceWithThunk(u32 index) {
    const u32 thunkSize =
        cost::kAccess * count(module_.getSignature(index).params) + getUlebSize(module_.functions.size()) + 2;
    if (!context_.policy.isEnabled(kThunk) || getEncodedSize(module_.functions[index].code) <= thunkSize) return;
    recordMerge(context_, kThunk, index, leader_[index]);
    convertToThunk(module_, index, leader_[index]);
  }

  void mergeClasses() {
    forEachCodeInParallel(module_, [&](Code& code) {
      for (Instruction& instruction : code.instructions)
        if (isFunctionReference(instruction)) instruction.index = getMergedTarget(instruction);
    });
    if (module_.start != kNone) module_.start = leader_[module_.start];
    for (u32 index = 0; index < module_.functions.size(); ++index) {
      if (leader_[index] == index) continue;
      mergeOrigins(module_, module_.functions[leader_[index]].code, module_.functions[index].code);
      if (isComparable_[index]) {
        replaceWithThunk(index);
      } else {
        recordMerge(context_, kMerge, index, leader_[index]);
      }
    }
    filterEntries(module_, Space::Function, [&](u32 index) { return leader_[index] == index || isComparable_[index]; });
  }

  const ModuleContext& context_;
  Module& module_ = context_.module;
  std::vector<bool> isComparable_ = analysis::HostAccess(module_).findComparableFunctions(context_.policy.closedWorld);
  std::vector<u32> leader_ = std::vector<u32>(module_.functions.size());
  Classes classes_;
  std::vector<std::vector<Instruction>> references_;
};

Changes runMergeIdentical(Compilation& compilation) { return IdenticalMerger(compilation).mergeFunctions(); }

}  // namespace

const ModulePass kMergeIdentical{{"merge-identical", "Merges identical functions."}, runMergeIdentical};

}  // namespace whittle::passes
