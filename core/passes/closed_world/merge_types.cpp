// Type merging: merges a private type into its supertype or a sibling with the same structure.
//
//   (type $A (sub (struct i32))) (type $B (sub $A (struct i32))), and nothing tests for $B  =>  $A in place of $B
//
// Only a cast, test or indirect call can distinguish two types, by referencing one. A tested type is therefore always
// kept, and a sibling is merged into it only if the sibling is never instantiated. Merging only adds subtyping, so all
// code stays valid. Under `trapsNeverHappen`, checks that can only fail by trapping are ignored.
#include "analysis/public_types.h"
#include "passes/closed_world/world.h"
#include "support/hash.h"
#include "support/partition.h"
#include "wasm/references.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const Rewrite kMergeTypes{kClosedWorld, "merge-types", "Two indistinguishable types were merged."};

/// Each round can merge the types that reference those merged in the previous round.
constexpr u32 kMaxRounds = 6;

class TypeMerger {
 public:
  TypeMerger(const ModuleContext& context, const std::vector<bool>& isPrivate)
      : context_(context), isPrivate_(isPrivate) {
    for (u32 type = 0; type < types_.size(); ++type) leaders_.push_back(types_.getCanonicalType(type));
  }

  std::vector<u32> computeLeaders() {
    if (!context_.policy.isEnabled(kMergeTypes)) return leaders_;
    forEachCode(module_, [&](const Code& code) {
      for (const Instruction& instruction : code.instructions) scanInstruction(instruction);
    });
    u32 round = 0;
    while (round < kMaxRounds && runMergeRound()) ++round;
    for (u32 type = 0; type < types_.size(); ++type) leaders_[type] = getLeader(type);
    return leaders_;
  }

 private:
  using Shape = std::vector<u32>;

  u32 getLeader(u32 type) const {
    while (leaders_[type] != type) type = leaders_[type];
    return type;
  }

  u32 getParent(u32 type) const { return types_[type].supertype == kNone ? kNone : getLeader(types_[type].supertype); }

  void markTypeInstantiated(u32 type) {
    for (type = getLeader(type); type != kNone && !isInstantiated_[type]; type = getParent(type))
      isInstantiated_[type] = true;
  }

  void scanInstruction(const Instruction& instruction) {
    if (instruction.op == Op::RefFunc) markTypeInstantiated(module_.functions[instruction.index].type);
    if (allocatesObject(instruction.op)) markTypeInstantiated(instruction.index);
    const bool isCastBranch = instruction.op == Op::BrOnCast || instruction.op == Op::BrOnCastFail;
    if (context_.policy.trapsNeverHappen && instruction.op != Op::RefTest && !isCastBranch) return;
    if (const u32 tested = analysis::getTestedType(instruction); tested != kNone) isTested_[getLeader(tested)] = true;
  }

  /// Returns the structure of type `index` as a sequence that starts with its supertype.
  Shape computeShape(u32 index) const {
    DefinedType type = types_[index];
    forEachReference(type, [&](Space, u32& referenced) { referenced = getLeader(referenced); });
    Shape shape{type.supertype, static_cast<u32>(type.kind), count(type.params)};
    for (const ValType param : type.params) shape.push_back(param.toBits());
    for (const ValType result : type.results) shape.push_back(result.toBits());
    for (const Field& field : type.fields) shape.insert(shape.end(), {field.type.toBits(), field.isMutable ? 1U : 0U});
    return shape;
  }

  void mergeType(u32 type, u32 target) {
    context_.remarks.record(kMergeTypes, {}, [&] {
      Change change{describeEntity(module_, Space::Type, type), describeEntity(module_, Space::Type, target)};
      // A type that Whittle added is labeled by its signature, which may not be unique.
      if (change.after == change.before) change.after = "another type with the same signature";
      return change;
    });
    leaders_[type] = target;
    if (isInstantiated_[type]) isInstantiated_[target] = true;
    hasMerged_ = true;
  }

  void mergeSiblings(std::span<const u32> siblings) {
    const auto leader =
        std::ranges::find_if(siblings, [&](u32 type) { return !isTested_[type] && isInstantiated_[type]; });
    const auto tested = std::ranges::find_if(siblings, [&](u32 type) { return bool{isTested_[type]}; });
    const u32 target = leader != siblings.end() ? *leader : tested != siblings.end() ? *tested : siblings.front();
    for (const u32 type : siblings)
      if (type != target && !isTested_[type]) mergeType(type, target);
  }

  bool runMergeRound() {
    hasMerged_ = false;
    std::vector<Shape> shapes(types_.size());
    std::vector<u32> remaining;
    for (u32 type = 0; type < types_.size(); ++type) {
      if (!isPrivate_[type] || leaders_[type] != type) continue;
      shapes[type] = computeShape(type);
      const u32 parent = getParent(type);
      if (!isTested_[type] && parent != kNone && isPrivate_[parent] &&
          std::ranges::equal(std::span<const u32>(computeShape(parent)).subspan(1),
                             std::span(shapes[type]).subspan(1))) {
        mergeType(type, parent);
      } else {
        remaining.push_back(type);
      }
    }
    Classes classes;
    appendEquivalenceClasses(
        classes, remaining, [&](u32 type) { return std::ranges::fold_left(shapes[type], u64{0}, mixHash); },
        [&](u32 left, u32 right) { return shapes[left] == shapes[right]; });
    for (const std::vector<u32>& siblings : classes) mergeSiblings(siblings);
    return hasMerged_;
  }

  const ModuleContext& context_;
  const Module& module_ = context_.module;
  const TypeSpace& types_ = module_.types;
  const std::vector<bool>& isPrivate_;
  std::vector<u32> leaders_;
  std::vector<bool> isTested_ = std::vector<bool>(types_.size());
  std::vector<bool> isInstantiated_ = std::vector<bool>(types_.size());  ///< Includes instances of subtypes.
  bool hasMerged_ = false;
};

}  // namespace

std::vector<u32> mergeTypes(const ModuleContext& context, const std::vector<bool>& isPrivate) {
  return TypeMerger(context, isPrivate).computeLeaders();
}

}  // namespace whittle::passes
