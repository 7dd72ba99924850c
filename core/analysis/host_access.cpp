#include "analysis/host_access.h"

#include <algorithm>

#include "support/sort.h"
#include "wasm/segments.h"

namespace whittle::analysis {

using namespace wasm;

HostAccess::HostAccess(const Module& module) : module_(module) {
  for (const Space space : kImportableSpaces)
    for (u32 index = 0; index < module.getCount(space); ++index)
      isPublic_[space].push_back(module.getEntity(space, index).import.has_value());
  for (const Export& exported : module.exports) isPublic_[exported.space][exported.index] = true;

  if (!std::ranges::contains(isPublic_[Space::Table], false) ||
      !module.features.has({Feature::ReferenceTypes, Feature::BulkMemory}))
    return;
  for (const Instruction& access : findInstructions(module, Op::TableGet, Op::TableSet, Op::TableFill, Op::TableCopy,
                                                    Op::TableInit, Op::TableGrow)) {
    switch (access.op) {
      case Op::TableGet: isReadByCode_[access.index] = true; break;
      case Op::TableGrow: isGrownByCode_[access.index] = true; break;
      case Op::TableInit: isWrittenByCode_[access.second] = true; break;
      case Op::TableCopy: isReadByCode_[access.second] = true; [[fallthrough]];
      default: isWrittenByCode_[access.index] = true;
    }
  }
}

std::vector<ir::FixedTable> HostAccess::findFixedTables() const {
  std::vector<ir::FixedTable> tables(module_.tables.size());
  std::vector<bool> isUnknown = isWrittenByCode_;
  const u32 firstSkippable = findFirstSkippableElement(module_);
  for (u32 index = 0; index < module_.elements.size(); ++index) {
    const ElementSegment& segment = module_.elements[index];
    if (segment.mode != SegmentMode::Active || isPublic(Space::Table, segment.table)) continue;
    const std::vector<Instruction>& offset = segment.offset.instructions;
    if (offset.size() != 2 || offset[0].op == Op::GlobalGet || index >= firstSkippable) isUnknown[segment.table] = true;
    u64 slot = offset[0].getBits();
    const std::vector<Instruction>& items = segment.items.instructions;
    for (size_t i = 1; i < items.size() && !isUnknown[segment.table]; ++i)
      if (items[i].op == Op::End)
        tables[segment.table].writes.push_back({slot++, items[i - 1].op == Op::RefFunc ? items[i - 1].index : kNone});
  }
  for (u32 table = 0; table < tables.size(); ++table) {
    if (isUnknown[table]) tables[table] = {};
    sortAscending(tables[table].writes, &ir::FixedTable::Write::slot);
  }
  return tables;
}

bool HostAccess::canPassFunctions(bool closedWorld) const {
  const TypeSpace& types = module_.types;
  const auto isFunction = [&](ValType type) { return types.isFunctionReference(type); };
  bool hasFunctionFields = false;
  for (u32 type = 0; type < types.size() && !closedWorld; ++type)
    hasFunctionFields = hasFunctionFields || std::ranges::any_of(types[type].fields, isFunction, &Field::type);

  const auto mayHoldFunction = [&](ValType type) { return hasFunctionFields ? type.isRef() : isFunction(type); };
  for (const Space space : kImportableSpaces)
    for (u32 index = 0; index < module_.getCount(space); ++index)
      if (isPublic(space, index) && std::ranges::any_of(module_.collectValueTypes(space, index), mayHoldFunction))
        return true;
  return false;
}

std::vector<bool> HostAccess::findComparableFunctions(bool closedWorld) const {
  std::vector<bool> isComparable = isPublic_[Space::Function];
  if (!canPassFunctions(closedWorld)) return isComparable;
  const auto markReferences = [&](const Code& code) {
    for (const Instruction& instruction : code.instructions)
      if (instruction.op == Op::RefFunc) isComparable[instruction.index] = true;
  };
  if (module_.features.has(Feature::ReferenceTypes)) markReferences({findInstructions(module_, Op::RefFunc)});
  for (const Global& global : module_.globals) markReferences(global.initializer);
  for (const Table& table : module_.tables)
    if (table.initializer) markReferences(*table.initializer);
  for (const ElementSegment& segment : module_.elements)
    if (segment.mode != SegmentMode::Active || !isSealed(segment.table)) markReferences(segment.items);
  return isComparable;
}

std::vector<bool> findEscapesOutsideCode(const Module& module) {
  std::vector<bool> isEscaping(module.functions.size());
  forEachReferenceOutsideFunctions(module, [&](Space space, u32 index) {
    if (space == Space::Function) isEscaping[index] = true;
  });
  return isEscaping;
}

}  // namespace whittle::analysis
