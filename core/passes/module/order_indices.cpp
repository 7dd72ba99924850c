// Index reordering: gives the shortest indices to the most referenced entities, and clusters similar functions.
//
//   global.get 200, used a thousand times  =>  global.get 0
//
// Imports keep their order, since a host may link them by position. A global follows the globals that its initializer
// reads, and a recursion group follows those that it references. Initializers cannot observe each other's effects.
#include <algorithm>
#include <ranges>

#include "passes/module/passes.h"
#include "passes/module/similarity_order.h"
#include "support/sort.h"
#include "wasm/references.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const BookkeepingRewrite kByUse(kOrderIndices, "order-by-use",
                                "The most used entities were given the shortest indices.");
const BookkeepingRewrite kBySimilarity(kOrderIndices, "order-by-similarity",
                                       "Similar functions were made adjacent, to compress better.");

std::vector<u32> createIdentityOrder(u32 size) { return std::ranges::to<std::vector>(std::views::iota(0U, size)); }

void sortByUses(std::span<u32> indices, std::span<const u32> uses) {
  sortAscending(indices, [&](u32 index) { return u64{~uses[index]} << 32 | index; });
}

/// Topologically orders items that each occupy a range of indices. Items must be added in a topological order.
class DependencyOrder {
 public:
  void addItem(u32 size, u32 uses, std::vector<u32> dependencies) {
    sortUnique(dependencies);
    sizes_.push_back(size);
    uses_.push_back(uses);
    dependencies_.push_back(std::move(dependencies));
  }

  /// Returns an order that greedily maximizes the uses of the first `capacity` indices. The rest keep their order.
  std::vector<u32> computeOrder(u32 capacity) {
    constexpr std::size_t kMaxCandidates = 256;
    std::vector<u32> candidates = createIdentityOrder(count(sizes_));
    sortByUses(candidates, uses_);
    candidates.resize(std::min(candidates.size(), kMaxCandidates));
    isSelected_.assign(sizes_.size(), false);
    std::vector<u32> order;
    for (Closure best; best = findBestClosure(candidates, capacity), best.size != 0; capacity -= best.size) {
      sortAscending(best.members);
      for (const u32 member : best.members) isSelected_[member] = true;
      order.insert(order.end(), best.members.begin(), best.members.end());
    }
    for (u32 index = 0; index < sizes_.size(); ++index)
      if (!isSelected_[index]) order.push_back(index);
    return order;
  }

 private:
  /// An item and its transitive dependencies that are not yet selected.
  struct Closure {
    std::vector<u32> members;
    u32 size = 0;
    u64 uses = 0;
  };

  /// Returns the closure of `root`. May stop early once its size exceeds `capacity`.
  Closure computeClosure(u32 root, u32 capacity) {
    Closure closure;
    const auto addMember = [&](u32 member) {
      if (isSelected_[member]) return;
      isSelected_[member] = true;
      closure.members.push_back(member);
      closure.size += sizes_[member];
      closure.uses += uses_[member];
    };
    addMember(root);
    for (u32 next = 0; next < closure.members.size() && closure.size <= capacity; ++next) {
      for (const u32 dependency : dependencies_[closure.members[next]]) {
        if (closure.size > capacity) break;
        addMember(dependency);
      }
    }
    for (const u32 member : closure.members) isSelected_[member] = false;
    return closure;
  }

  Closure findBestClosure(std::span<const u32> candidates, u32 capacity) {
    Closure best;
    for (const u32 candidate : candidates) {
      Closure closure = computeClosure(candidate, capacity);
      if (closure.size <= capacity && (best.size == 0 || closure.uses * best.size > best.uses * closure.size))
        best = std::move(closure);
    }
    return best;
  }

  std::vector<u32> sizes_;
  std::vector<u32> uses_;
  std::vector<std::vector<u32>> dependencies_;
  std::vector<bool> isSelected_;
};

u32 countImports(const auto& entities) {
  return static_cast<u32>(
      std::ranges::count_if(entities, [](const Entity& entity) { return entity.import.has_value(); }));
}

std::vector<u32> orderGlobals(const Module& module, std::span<const u32> uses) {
  const u32 imports = countImports(module.globals);
  if (module.globals.size() <= cost::kOneByteIndices || imports >= cost::kOneByteIndices)
    return createIdentityOrder(count(module.globals));
  DependencyOrder defined;
  for (u32 index = imports; index < module.globals.size(); ++index) {
    std::vector<u32> dependencies;
    for (const Instruction& instruction : module.globals[index].initializer.instructions)
      if (instruction.op == Op::GlobalGet && instruction.index >= imports)
        dependencies.push_back(instruction.index - imports);
    defined.addItem(1, uses[index], std::move(dependencies));
  }
  std::vector<u32> order = createIdentityOrder(imports);
  for (const u32 index : defined.computeOrder(cost::kOneByteIndices - imports)) order.push_back(imports + index);
  return order;
}

std::vector<u32> orderTypes(const Module& module, std::span<const u32> uses) {
  const TypeSpace& types = module.types;
  if (types.size() <= cost::kOneByteHeapTypes) return createIdentityOrder(types.size());
  std::vector<u32> groupByType;
  DependencyOrder groups;
  for (u32 index = 0; index < types.getGroups().size(); ++index) {
    const auto [first, size] = types.getGroups()[index];
    groupByType.resize(first + size, index);
    std::vector<u32> dependencies;
    u32 groupUses = 0;
    for (u32 type = first; type < first + size; ++type) {
      groupUses += uses[type];
      forEachReference(types[type], [&](Space, u32 referenced) { dependencies.push_back(groupByType[referenced]); });
    }
    groups.addItem(size, groupUses, std::move(dependencies));
  }
  std::vector<u32> order;
  for (const u32 index : groups.computeOrder(cost::kOneByteIndices)) {
    const auto [first, size] = types.getGroups()[index];
    for (u32 type = first; type < first + size; ++type) order.push_back(type);
  }
  return order;
}

/// Moves the most used functions to one-byte indices, then two-byte indices, keeping the input order within each range.
void orderFunctionsByUse(std::span<u32> order, u32 imports, std::span<const u32> uses) {
  sortByUses(order.subspan(imports), uses);
  u32 start = imports;
  for (const u32 limit : {cost::kOneByteIndices, cost::kTwoByteIndices, kNone}) {
    const u32 end = std::clamp(limit, start, count(order));
    sortAscending(order.subspan(start, end - start));
    start = end;
  }
}

PerSpace<std::vector<u32>> countUses(const Module& module) {
  PerSpace<std::vector<u32>> uses = countUsesInFunctions(module, {Space::Function, Space::Global, Space::Type});
  const auto visit = [&](Space space, u32 index) { ++uses[space][index]; };
  forEachReferenceOutsideFunctions(module, visit);
  for (u32 index = 0; index < module.types.size(); ++index) forEachReference(module.types[index], visit);
  return uses;
}

Changes orderSpaces(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  const PerSpace<std::vector<u32>> uses = countUses(module);
  Ordering ordering;
  const auto setOrder = [&](const Rewrite& rewrite, Space space, const std::vector<u32>& order) {
    if (std::ranges::is_sorted(order)) return;
    remarks.record(rewrite, {}, [&] {
      return Change{std::to_string(order.size()) + " " + std::string(getSpaceName(space)) + "s", "reordered"};
    });
    ordering[space] = order;
  };
  if (policy.isEnabled(kByUse)) {
    setOrder(kByUse, Space::Global, orderGlobals(module, uses[Space::Global]));
    setOrder(kByUse, Space::Type, orderTypes(module, uses[Space::Type]));
  }
  const u32 imports = countImports(module.functions);
  const Objective objective = policy.getCostModel().objective;
  std::vector<u32> functions = createIdentityOrder(count(module.functions));
  // A compressor already encodes frequent indices compactly, and gains more from ordering by similarity alone.
  if ((objective == Objective::Speed || objective == Objective::Download) && policy.isEnabled(kBySimilarity)) {
    orderBySimilarity(module, std::span(functions).subspan(imports));
    setOrder(kBySimilarity, Space::Function, functions);
  } else if (policy.isEnabled(kByUse)) {
    orderFunctionsByUse(functions, imports, uses[Space::Function]);
    setOrder(kByUse, Space::Function, functions);
  }
  if (std::ranges::none_of(ordering.values, [](const auto& order) { return order.has_value(); })) return {};
  renumberModule(module, ordering);
  return Changed::Code;
}

}  // namespace

const ModulePass kOrderIndices{
    {"order-indices", "Orders functions, globals and types for a smaller file and a smaller download."}, orderSpaces};

}  // namespace whittle::passes
