// Function merging: functions that differ only in constants or callees (the "holes") share one body.
//
//   (func $a BODY(1)) (func $b BODY(2))  =>  (func $s (param $k) BODY($k)) (func $a (call $s 1)) (func $b (call $s 2))
//
// The shared body never writes its extra parameters. Each member becomes a thunk, which preserves its identity. A thunk
// that is only called directly is inlined if that is smaller. Passing a callee requires typed references.
#include <algorithm>

#include "analysis/host_access.h"
#include "ir/operators.h"
#include "passes/module/code_identity.h"
#include "passes/module/common.h"
#include "passes/module/function_shapes.h"
#include "passes/module/passes.h"
#include "wasm/limits.h"
#include "wasm/module_builder.h"
#include "wasm/references.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using ir::isDirectCall;

const Rewrite kShare(kMergeSimilar, "similar-function",
                     "A function's body was replaced by a shared one that takes the differences as parameters.");

constexpr u32 kMaxExtraParams = 16;
/// Maximum number of members tried as the seed of a `MergeGroup` if a class does not merge as a whole.
constexpr u32 kMaxSeeds = 8;

/// Functions of equal shape that will share a body, and the holes in which they differ.
struct MergeGroup {
  std::vector<u32> members;
  /// Extra-parameter index of each hole, or `kNone` if the hole is equal in all members.
  std::vector<u32> paramByHole;
  std::vector<u32> holeByParam;
  i64 saving = 0;
};

class SimilarMerger {
 public:
  explicit SimilarMerger(const ModuleContext& context) : context_(context) {}

  Changes mergeFunctions() {
    if (context_.policy.getCostModel().minSharedBodyBytes == kNone || !context_.policy.isEnabled(kShare)) return {};
    Classes classes = partitionByShape(module_, std::identity(),
                                       [&](const Instruction& inst) { return isHole(inst) ? getHoleKey(inst) : 0; });
    if (classes.empty()) return {};
    const size_t oldCount = module_.functions.size();
    countUses();
    for (std::vector<u32>& members : classes) mergeClass(std::move(members));
    inlineThunks();
    return toChanges(module_.functions.size() > oldCount);
  }

 private:
  bool isHole(const Instruction& instruction) const {
    return isNumberConstant(instruction.op) ||
           (isDirectCall(instruction.op) && module_.features.has(Feature::TypedReferences));
  }

  /// Returns the key that mergeable holes must share: the opcode and, for a call, the callee's type.
  u64 getHoleKey(const Instruction& hole) const {
    return u64{isDirectCall(hole.op) ? module_.functions[hole.index].type : 0} << 16 | static_cast<u16>(hole.op);
  }

  void countUses() {
    callCounts_ = countUsesInFunctions(module_, Space::Function)[Space::Function];
    escapes_ = analysis::findEscapesOutsideCode(module_);
    if (module_.features.has(Feature::ReferenceTypes))
      for (const Instruction& reference : findInstructions(module_, Op::RefFunc)) escapes_[reference.index] = true;
  }

  const Instruction& getHole(u32 function, u32 hole) const {
    return module_.functions[function].code.instructions[holes_[hole]];
  }
  u64 getHoleValue(u32 function, u32 hole) const {
    return isDirectCall(getHole(function, hole).op) ? getHole(function, hole).index : getHole(function, hole).getBits();
  }

  Instruction createArgument(u32 function, u32 hole) const {
    const Instruction& instruction = getHole(function, hole);
    return isDirectCall(instruction.op) ? Instruction{.op = Op::RefFunc, .index = instruction.index} : instruction;
  }

  /// Adds parameters for `member`, one per set of always-equal holes. Returns false above `kMaxExtraParams`.
  bool refineGroup(MergeGroup& group, u32 member) const {
    std::vector<u32> holeByParam;
    std::vector<u32> paramByHole(holes_.size(), kNone);
    const u32 seed = group.members[0];
    for (u32 hole = 0; hole < holes_.size(); ++hole) {
      if (group.paramByHole[hole] == kNone && getHoleValue(member, hole) == getHoleValue(seed, hole)) continue;
      const auto equalHole = std::ranges::find_if(holeByParam, [&](u32 other) {
        return group.paramByHole[other] == group.paramByHole[hole] &&
               getHole(seed, other).op == getHole(seed, hole).op &&
               getHoleValue(seed, other) == getHoleValue(seed, hole) &&
               getHoleValue(member, other) == getHoleValue(member, hole);
      });
      paramByHole[hole] = static_cast<u32>(equalHole - holeByParam.begin());
      if (equalHole == holeByParam.end()) holeByParam.push_back(hole);
      if (holeByParam.size() > kMaxExtraParams) return false;
    }
    group.paramByHole = std::move(paramByHole);
    group.holeByParam = std::move(holeByParam);
    return true;
  }

  u32 computeArgumentSize(u32 member, std::span<const u32> holes) const {
    u32 size = 0;
    for (const u32 hole : holes)
      size += getEncodedSize(createArgument(member, hole)) + (isDirectCall(getHole(member, hole).op) ? 2 : 0);
    return size;
  }

  u32 computeFunctionSize(u32 index) const { return getEncodedSize(module_.functions[index].code) + cost::kFunction; }

  u32 computeThunkSize(u32 member, u32 arguments) const {
    return cost::kFunction + cost::kCall + cost::kAccess * count(module_.getSignature(member).params) + arguments;
  }

  bool needsThunk(u32 member, u32 arguments) const {
    return escapes_[member] || u64{callCounts_[member]} * arguments > computeThunkSize(member, arguments);
  }

  i64 computeCost(u32 member, std::span<const u32> holes) const {
    const u32 arguments = computeArgumentSize(member, holes);
    return needsThunk(member, arguments) ? computeThunkSize(member, arguments) : callCounts_[member] * arguments;
  }

  /// Builds a group around `seed` from the functions in `remaining` that save more than their added parameters cost.
  MergeGroup buildGroup(u32 seed, std::vector<u32>& remaining) const {
    const i64 size = computeFunctionSize(seed);
    MergeGroup group{{seed}, std::vector<u32>(holes_.size(), kNone)};
    std::erase_if(remaining, [&](u32 member) {
      MergeGroup extended{{seed}, group.paramByHole};
      if (!refineGroup(extended, member)) return false;
      const i64 addedCost = group.members.size() == 1
                                ? 0
                                : computeCost(seed, extended.holeByParam) - computeCost(seed, group.holeByParam);
      if (size <= computeCost(member, extended.holeByParam) + addedCost * std::ssize(group.members)) return false;
      group.members.push_back(member);
      group.paramByHole = std::move(extended.paramByHole);
      group.holeByParam = std::move(extended.holeByParam);
      return true;
    });
    group.saving = -size - computeOverhead(group);
    for (const u32 member : group.members)
      group.saving += computeFunctionSize(member) - computeCost(member, group.holeByParam);
    return group;
  }

  /// Returns the size of the shared function and any new type, minus the size of the seed, in bytes.
  i64 computeOverhead(const MergeGroup& group) const {
    const u32 seed = group.members[0];
    const auto [params, results] = buildSignature(group);
    const bool isNewType = module_.types.findSignature(params, results) == kNone;
    i64 size = isNewType ? cost::getSignatureCost(count(params) + count(results)) : 0;
    for (u32 hole = 0; hole < holes_.size(); ++hole)
      if (group.paramByHole[hole] != kNone)
        size += isDirectCall(getHole(seed, hole).op) ? 2 : 2 - i64{getEncodedSize(getHole(seed, hole))};
    return size;
  }

  std::pair<std::vector<ValType>, std::vector<ValType>> buildSignature(const MergeGroup& group) const {
    const u32 seed = group.members[0];
    std::vector<ValType> params = module_.getSignature(seed).params;
    for (const u32 hole : group.holeByParam) {
      const Instruction& instruction = getHole(seed, hole);
      params.push_back(isDirectCall(instruction.op)
                           ? ValType::makeRef(HeapType::fromIndex(module_.functions[instruction.index].type), false)
                           : getOpcodeInfo(instruction.op).result);
    }
    return {params, module_.getSignature(seed).results};
  }

  void mergeClass(std::vector<u32> remaining) {
    const Function& representative = module_.functions[remaining[0]];
    const std::size_t params = module_.types[representative.type].params.size() + kMaxExtraParams;
    const u32 size = computeFunctionSize(remaining[0]);
    if (params > kMaxParams.engineMax || params + representative.locals.size() > kMaxLocals.engineMax) return;
    if (size < context_.policy.getCostModel().minSharedBodyBytes || size > kMaxBodySize.engineMax / 4) return;
    holes_.clear();
    for (u32 i = 0; i < representative.code.instructions.size(); ++i)
      if (isHole(representative.code.instructions[i])) holes_.push_back(i);
    for (u32 seeds = 0; seeds < kMaxSeeds && remaining.size() > 1 && module_.functions.size() < kMaxFunctions.engineMax;
         ++seeds) {
      const u32 seed = remaining[0];
      remaining.erase(remaining.begin());
      if (const MergeGroup group = buildGroup(seed, remaining); group.saving > 0) mergeGroup(group);
    }
  }

  Function createSharedFunction(const MergeGroup& group) {
    const auto [params, results] = buildSignature(group);
    const Function& seed = module_.functions[group.members[0]];
    const u32 paramCount = count(module_.types[seed.type].params);
    Function shared{.type = module_.types.internSignature(params, results), .locals = seed.locals};
    u32 hole = 0;
    for (Instruction instruction : seed.code.instructions) {
      if (accessesLocal(instruction.op) && instruction.index >= paramCount)
        instruction.index += count(group.holeByParam);
      if (const u32 param = isHole(instruction) ? group.paramByHole[hole++] : kNone; param != kNone) {
        shared.code.instructions.push_back(
            {.op = Op::LocalGet, .index = paramCount + param, .origin = instruction.origin});
        if (!isDirectCall(instruction.op)) continue;
        instruction.op = instruction.op == Op::Call ? Op::CallRef : Op::ReturnCallRef;
        instruction.index = module_.functions[instruction.index].type;
      }
      appendInstruction(shared.code, seed.code, instruction);
    }
    return shared;
  }

  void mergeGroup(const MergeGroup& group) {
    for (const u32 member : std::span(group.members).subspan(1))
      mergeOrigins(module_, module_.functions[group.members[0]].code, module_.functions[member].code);
    const std::string& seedName = module_.functions[group.members[0]].name;
    const std::string prefix = seedName.empty() ? "shared." : seedName + ".shared.";
    const u32 shared =
        addFunction(module_, prefix + std::to_string(module_.nextIds[Space::Function]), createSharedFunction(group));
    for (const u32 member : group.members) {
      std::vector<Instruction> arguments;
      arguments.reserve(group.holeByParam.size());
      for (const u32 hole : group.holeByParam) arguments.push_back(createArgument(member, hole));
      recordMerge(context_, kShare, member, shared, member != group.members[0]);
      isInlined_[member] = !needsThunk(member, computeArgumentSize(member, group.holeByParam));
      convertToThunk(module_, member, shared, arguments);
    }
  }

  /// Inlines the thunks flagged in `isInlined_` at direct calls. A thunk that is passed by reference remains.
  void inlineThunks() {
    if (!std::ranges::contains(isInlined_, true)) return;
    isInlined_.resize(module_.functions.size());
    const auto isInlinedCall = [&](const Instruction& inst) { return isDirectCall(inst.op) && isInlined_[inst.index]; };
    // No data race: thunks call only shared bodies, which are never inlined, so no thunk is modified.
    forEachCodeInParallel(module_, [&](Code& code) {
      if (std::ranges::none_of(code.instructions, isInlinedCall)) return;
      if (getEncodedSize(code) > kMaxBodySize.engineMax / (kMaxExtraParams * 8)) return;
      for (Instruction instruction : std::exchange(code.instructions, {})) {
        if (isInlinedCall(instruction)) {
          const std::vector<Instruction>& thunk = module_.functions[instruction.index].code.instructions;
          const u32 params = count(module_.getSignature(instruction.index).params);
          for (Instruction argument : std::span(thunk.begin() + params, thunk.end() - 2)) {
            argument.origin = instruction.origin;
            code.instructions.push_back(argument);
          }
          instruction.index = thunk.end()[-2].index;
        }
        code.instructions.push_back(instruction);
      }
      code.instructions.shrink_to_fit();
    });
  }

  const ModuleContext& context_;
  Module& module_ = context_.module;
  std::vector<u32> callCounts_;
  std::vector<bool> escapes_;
  std::vector<bool> isInlined_ = std::vector<bool>(module_.functions.size());
  std::vector<u32> holes_;  ///< Instruction indices of the holes in the current class.
};

Changes runMergeSimilar(Compilation& compilation) { return SimilarMerger(compilation).mergeFunctions(); }

}  // namespace

const ModulePass kMergeSimilar{
    {"merge-similar", "Shares one body among functions that differ only in constants or callees."}, runMergeSimilar};

}  // namespace whittle::passes
