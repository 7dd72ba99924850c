#include "passes/module/reachability.h"

#include <algorithm>
#include <utility>

#include "analysis/host_access.h"
#include "ir/operators.h"
#include "wasm/segments.h"

namespace whittle::passes {

using namespace wasm;

Reachability::Reachability(const Module& module, bool prunesEntries)
    : module_(module),
      isSealed_(module.tables.size()),
      dependencies_(module.functions.size()),
      isCalled_(module.types.size()),
      pendingEntries_(module.types.size()) {
  for (const Space space : kSpaces) isLive_[space].resize(module.getCount(space));
  for (const Space space : {Space::Table, Space::Memory}) activeSegments_[space].resize(module.getCount(space));
  if (prunesEntries) {
    const analysis::HostAccess access(module);
    for (u32 table = 0; table < isSealed_.size(); ++table) isSealed_[table] = access.isSealed(table);
  }
  collectDependencies();
  markRoots();
  propagateLiveness();
}

void Reachability::addRoot(Space space, u32 index) {
  markEntity(space, index);
  propagateLiveness();
}

void Reachability::addStubRoot(u32 function) {
  dependencies_[function].clear();
  forEachEntryReference(module_, Space::Function, function, [&](Space space, u32 index) { markEntity(space, index); });
  addRoot(Space::Function, function);
}

void Reachability::collectDependencies() {
  const bool hasSealedTable = std::ranges::contains(isSealed_, true);
  forEachInParallel(count(dependencies_), [&](u32 function) {
    SmallVector<Dependency, 4>& dependencies = dependencies_[function];
    // Skip consecutive references to the same index of a space, such as memory 0, which covers most duplicates.
    PerSpace<u32> last;
    last.values.fill(kNone);
    forEachEntryReference(module_, Space::Function, function, [&](Space space, u32 index) {
      if (std::exchange(last[space], index) != index) dependencies.push_back({index, std::to_underlying(space), false});
    });
    if (!hasSealedTable) return;
    for (const Instruction& call : module_.functions[function].code.instructions)
      if (ir::isTableCall(call.op) && isSealed_[call.second]) dependencies.push_back({call.index, 0, true});
  });
}

void Reachability::markRoots() {
  for (const Export& exported : module_.exports) markEntity(exported.space, exported.index);
  for (const auto [space, index] : module_.pinnedReferences) markEntity(space, index);
  if (module_.start != kNone) markEntity(Space::Function, module_.start);
  for (u32 index = 0; index < module_.globals.size(); ++index)
    if (mayConstantTrap(module_.globals[index].initializer)) markEntity(Space::Global, index);
  for (u32 index = 0; index < module_.tables.size(); ++index)
    if (const auto& initializer = module_.tables[index].initializer; initializer && mayConstantTrap(*initializer))
      markEntity(Space::Table, index);
  for (u32 index = 0; index < module_.elements.size(); ++index) {
    const ElementSegment& segment = module_.elements[index];
    if (mayConstantTrap(segment.items)) markEntity(Space::Element, index);
    if (segment.mode != SegmentMode::Active) continue;
    if (module_.tables[segment.table].import) markEntity(Space::Table, segment.table);
    if (!findFixedAddress(module_, segment)) markEntity(Space::Element, index);
    if (segment.size != 0) activeSegments_[Space::Table][segment.table].push_back(index);
  }
  for (u32 index = 0; index < module_.data.size(); ++index) {
    const DataSegment& segment = module_.data[index];
    if (segment.mode != SegmentMode::Active) continue;
    if (module_.memories[segment.memory].import) markEntity(Space::Memory, segment.memory);
    if (!findFixedAddress(module_, segment)) markEntity(Space::Data, index);
    if (!segment.bytes.empty()) activeSegments_[Space::Memory][segment.memory].push_back(index);
  }
}

void Reachability::markEntity(Space space, u32 index) {
  if (space == Space::Type) index = module_.types.getCanonicalType(index);
  if (isLive_[space][index]) return;
  // A type's identity depends on its whole recursion group.
  const TypeSpace::Group group = space == Space::Type ? module_.types.getGroup(index) : TypeSpace::Group{index, 1};
  for (u32 member = group.first; member < group.first + group.size; ++member) {
    isLive_[space][member] = true;
    worklist_.push_back({space, member});
  }
}

void Reachability::propagateLiveness() {
  while (!worklist_.empty()) {
    const Reference item = worklist_.back();
    worklist_.pop_back();
    scanReferences(item);
  }
}

void Reachability::scanReferences(Reference item) {
  const auto visit = [&](Space space, u32 index) {
    if (!isLive_[space][index]) markEntity(space, index);
  };
  switch (item.space) {
    case Space::Type: return forEachReference(module_.types[item.index], visit);
    case Space::Function:
      for (const Dependency dependency : dependencies_[item.index])
        dependency.isCalledType ? recordCalledType(dependency.index) : visit(Space(dependency.space), dependency.index);
      return;
    case Space::Table:
    case Space::Memory:
      for (const u32 segment : activeSegments_[item.space][item.index])
        markEntity(item.space == Space::Table ? Space::Element : Space::Data, segment);
      break;
    case Space::Element: {
      const ElementSegment& segment = module_.elements[item.index];
      if (segment.mode != SegmentMode::Active || !isSealed_[segment.table] || !segment.isListOfFunctions()) break;
      markEntity(Space::Table, segment.table);
      forEachReference(segment.offset, visit);
      return scanEntries(segment);
    }
    default: break;
  }
  forEachEntryReference(module_, item.space, item.index, visit);
}

void Reachability::scanEntries(const ElementSegment& segment) {
  const TypeSpace& types = module_.types;
  for (const Instruction& entry : segment.items.instructions) {
    if (entry.op != Op::RefFunc) continue;
    if (!module_.hasExactType(entry.index)) markEntity(Space::Function, entry.index);
    for (u32 type = module_.functions[entry.index].type; type != kNone; type = types[type].supertype) {
      if (isCalled_[types.getCanonicalType(type)]) {
        markEntity(Space::Function, entry.index);
      } else {
        pendingEntries_[types.getCanonicalType(type)].push_back(entry.index);
      }
    }
  }
}

void Reachability::recordCalledType(u32 type) {
  type = module_.types.getCanonicalType(type);
  isCalled_[type] = true;
  for (const u32 function : std::exchange(pendingEntries_[type], {})) markEntity(Space::Function, function);
}

}  // namespace whittle::passes
