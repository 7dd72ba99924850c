// Type reordering: puts the private types in one recursion group, sorted by descending use count.
//
//   (type $A ...) (rec (type $B ...) (type $Unused ...))  =>  (rec (type $B ...) (type $A ...))
//
// Equivalent types are merged and all others have distinct indices, so the result of every cast is unchanged.
#include <algorithm>
#include <utility>

#include "analysis/public_types.h"
#include "passes/closed_world/world.h"
#include "support/sort.h"
#include "wasm/references.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const BookkeepingRewrite kRegroupTypes{kClosedWorld, "regroup-types",
                                       "The private types were put in one recursion group, with the most used first."};

class TypeRegrouper {
 public:
  explicit TypeRegrouper(Module& module) : module_(module), isPublic_(analysis::findPublicTypes(module)) {
    std::vector<bool> isReferenced(module.types.size());
    std::vector<u32> referenced;
    forEachReference(std::as_const(module), [&](Space space, u32 index) {
      if (space != Space::Type || isReferenced[index]) return;
      isReferenced[index] = true;
      referenced.push_back(index);
    });
    isPrivate_ = analysis::findReachableTypes(module.types, referenced, std::vector<bool>(module.types.size()));
    for (u32 type = 0; type < module.types.size(); ++type) {
      if (isPublic_[type]) isPrivate_[type] = false;
      leaders_.push_back(module.types.getCanonicalType(type));
    }
  }

  PrivateTypes buildGroup(const ModuleContext& context, bool shouldMerge) {
    if (shouldMerge) leaders_ = mergeTypes(context, isPrivate_);
    std::vector<u32> members;
    for (u32 type = 0; type < leaders_.size(); ++type)
      if (isPrivate_[type] && leaders_[type] == type) members.push_back(type);
    if (members.empty()) return {};
    newIndices_.assign(leaders_.size(), kNone);
    appendPublicTypes(analysis::findReachableTypes(module_.types, members, isPublic_));
    PrivateTypes group{count(order_)};
    appendPrivateTypes(members);
    group.size = findUniqueSize(count(order_) - group.first);
    order_.resize(group.first + group.size, kNone);
    appendPublicTypes(isPublic_);
    rebuildTypes(group);
    return group;
  }

 private:
  void appendType(u32 type) {
    newIndices_[type] = count(order_);
    order_.push_back(type);
  }

  void appendPublicTypes(const std::vector<bool>& isSelected) {
    for (u32 type = 0; type < leaders_.size(); ++type)
      if (isPublic_[type] && isSelected[type] && newIndices_[type] == kNone) appendType(type);
  }

  void appendWithSupertypes(u32 type) {
    std::vector<u32> chain;
    for (; type != kNone && newIndices_[leaders_[type]] == kNone; type = module_.types[chain.back()].supertype)
      chain.push_back(leaders_[type]);
    for (; !chain.empty(); chain.pop_back()) appendType(chain.back());
  }

  /// Returns the sort key of type `index`: its kind, then its supertypes, so that a hierarchy stays contiguous.
  std::vector<u32> computeSortKey(u32 index) const {
    const DefinedType& type = module_.types[index];
    std::vector<u32> key;
    for (u32 ancestor = type.supertype; ancestor != kNone; ancestor = module_.types[ancestor].supertype)
      key.push_back(leaders_[ancestor]);
    key.push_back(static_cast<u32>(type.kind));
    std::ranges::reverse(key);
    for (const ValType param : type.params) key.push_back(param.toBits());
    for (const ValType result : type.results) key.push_back(result.toBits());
    for (const Field& field : type.fields) key.push_back(field.type.toBits());
    return key;
  }

  /// Appends `members`. The most used heap types get the one-byte encodings, and the rest follow by total use count.
  void appendPrivateTypes(std::vector<u32> members) {
    std::vector<u32> uses(leaders_.size());
    const auto countUse = [&](Space space, u32 index) {
      if (space == Space::Type) ++uses[leaders_[index]];
    };
    forEachReference(std::as_const(module_), countUse);
    for (const u32 member : members) forEachReference(module_.types[member], countUse);
    std::vector<u32> heapUses = uses;
    for (const Function& function : module_.functions) --heapUses[leaders_[function.type]];
    forEachCode(module_, [&](const Code& code) {
      for (const Instruction& instruction : code.instructions)
        if (getIndexSpaces(getOpcodeInfo(instruction.op).immediate).index == Space::Type)
          --heapUses[leaders_[instruction.index]];
    });
    const auto appendByCount = [&](const std::vector<u32>& counts, u32 limit) {
      sortAscending(members, [&](u32 type) { return u64{~counts[type]} << 32 | type; });
      for (const u32 member : members)
        if (order_.size() < limit) appendWithSupertypes(member);
    };
    appendByCount(heapUses, cost::kOneByteHeapTypes);
    appendByCount(uses, cost::kOneByteIndices);
    // All later indices take at least two bytes. Similar definitions compress best when adjacent.
    std::vector<std::vector<u32>> keys(leaders_.size());
    for (const u32 member : members) keys[member] = computeSortKey(member);
    sortAscending(members, [&](u32 type) -> const std::vector<u32>& { return keys[type]; });
    for (const u32 member : members) appendWithSupertypes(member);
  }

  /// Returns the smallest group size from `size` up that no public group has, nor 1, so the private group stays unique.
  u32 findUniqueSize(u32 size) const {
    std::vector<u32> usedSizes{1};
    for (const TypeSpace::Group group : module_.types.getGroups())
      if (group.size > 0 && isPublic_[group.first]) usedSizes.push_back(group.size);
    while (std::ranges::contains(usedSizes, size)) ++size;
    return size;
  }

  void rebuildTypes(PrivateTypes group) {
    const auto renumberType = [&](Space space, u32& index) {
      if (space == Space::Type) index = newIndices_[leaders_[index]];
    };
    const TypeSpace old = std::exchange(module_.types, {});
    while (module_.types.size() < order_.size()) {
      const u32 first = module_.types.size();
      const bool isPrivate = first == group.first;
      std::vector<DefinedType> members(isPrivate ? group.size : old.getGroup(order_[first]).size,
                                       {.kind = DefinedType::Kind::Struct});
      for (u32 i = 0; i < members.size() && order_[first + i] != kNone; ++i) {
        DefinedType& type = members[i] = old[order_[first + i]];
        forEachReference(type, renumberType);
        if (!isPrivate) continue;
        type.isFinal = true;
        if (type.supertype != kNone && type.supertype >= first) members[type.supertype - first].isFinal = false;
      }
      module_.types.addGroup(std::move(members));
    }
    forEachReference(module_, renumberType);
    std::vector<TypeOrigin> origins = std::exchange(module_.typeOrigins, {});
    for (const u32 type : order_)
      module_.typeOrigins.push_back(type < origins.size() ? std::move(origins[type]) : TypeOrigin());
  }

  Module& module_;
  std::vector<bool> isPublic_;
  std::vector<bool> isPrivate_;
  std::vector<u32> leaders_;  ///< For each type, its merge target or itself.
  std::vector<u32> order_;    ///< The old index for each new index, or `kNone` for padding.
  std::vector<u32> newIndices_;
};

PrivateTypes regroupTypes(ModuleContext& context, bool shouldMerge) {
  auto& [module, policy, remarks, progress] = context;
  if (!policy.closedWorld || !module.features.has(Feature::Gc) || !policy.isEnabled(kRegroupTypes)) return {};
  const u32 before = module.types.size();
  const PrivateTypes group = TypeRegrouper(module).buildGroup(context, shouldMerge);
  if (group.size == 0) return group;
  remarks.record(kRegroupTypes, {}, [&] {
    return Change{std::to_string(before) + " types", std::to_string(module.types.size()) + " types, " +
                                                         std::to_string(group.size) + " of them in one group"};
  });
  return group;
}

Changes gatherPrivateTypes(Compilation& compilation) {
  compilation.privateTypes = regroupTypes(compilation, false);
  return toChanges(compilation.privateTypes.size > 0);
}

Changes packTypes(Compilation& compilation) { return toChanges(regroupTypes(compilation, true).size > 0); }

}  // namespace

const ModulePass kGatherPrivateTypes{makePhasePass(kClosedWorld, "closed-world.gather-types"), gatherPrivateTypes};
const ModulePass kPackTypes{makePhasePass(kClosedWorld, "closed-world.pack-types"), packTypes};

}  // namespace whittle::passes
