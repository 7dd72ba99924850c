// Element segment packing: joins the adjacent segments of a table and omits null entries.
//
//   (elem (i32.const 1) $f) (elem (i32.const 2) $g)  =>  (elem (i32.const 1) $f $g)
//
// If no active segment can trap, only the resulting table image is observable. Only defined, null-initialized tables
// are packed, so null entries need not be written.
#include <algorithm>

#include "passes/module/common.h"
#include "passes/module/passes.h"
#include "passes/module/segment_image.h"
#include "wasm/references.h"
#include "wasm/segments.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;
/// Each cell is a function index, or `kNone` for null.
using Image = std::vector<Extent<u32>>;

const Rewrite kRepack(kPackElements, "repack-elements",
                      "A table's segments were joined where they touch, and their nulls left out.");

/// Returns the cells of `segment`, or `nullopt` if an item is neither `ref.func` nor `ref.null`.
std::optional<std::vector<u32>> collectCells(const ElementSegment& segment) {
  std::vector<u32> cells;
  for (const Instruction& item : segment.items.instructions) {
    if (item.op == Op::End) continue;
    if (item.op != Op::RefFunc && item.op != Op::RefNull) return std::nullopt;
    cells.push_back(item.op == Op::RefFunc ? item.index : kNone);
  }
  return cells;
}

std::vector<ElementSegment> buildSegments(const Module& module, u32 table, const Image& image) {
  std::vector<ElementSegment> segments;
  for (const Extent<u32>& extent : image) {
    for (u32 i = 0; i < extent.cells.size(); ++i) {
      if (extent.cells[i] == kNone) continue;
      if (i == 0 || extent.cells[i - 1] == kNone)
        segments.push_back({.table = table,
                            .offset = createAddressExpression(extent.start + i, module.tables[table].limits),
                            .type = ValType::makeRef(AbstractHeap::Func, false)});
      ++segments.back().size;
      std::vector<Instruction>& items = segments.back().items.instructions;
      items.insert(items.end(), {{.op = Op::RefFunc, .index = extent.cells[i]}, {.op = Op::End}});
    }
  }
  return segments;
}

u64 computeEncodedSize(const ElementSegment& segment) {
  const u32 header = (segment.table == 0 ? 1 : 2 + getUlebSize(segment.table)) + getEncodedSize(segment.offset) +
                     getUlebSize(segment.size);
  return header + getEncodedSize(segment.items) - (segment.isListOfFunctions() ? 2 * segment.size : 0);
}

struct TableWrites {
  Image writes;
  u64 size = 0;
  bool isPackable = false;
};

/// Returns the writes to each table, or an empty vector if a segment may trap.
std::vector<TableWrites> collectWrites(const Module& module) {
  std::vector<TableWrites> tables;
  tables.reserve(module.tables.size());
  for (const Table& table : module.tables)
    tables.push_back({.isPackable = !table.import && !table.initializer && table.type.getHeap() == AbstractHeap::Func});
  const std::vector<u32> uses = countUsesInFunctions(module, Space::Element)[Space::Element];
  for (u32 index = 0; index < module.elements.size(); ++index) {
    const ElementSegment& segment = module.elements[index];
    if (mayConstantTrap(segment.items)) return {};
    if (segment.mode != SegmentMode::Active) continue;
    const std::optional<u64> address = findFixedAddress(module, segment);
    if (!address) return {};
    TableWrites& table = tables[segment.table];
    std::optional<std::vector<u32>> cells = collectCells(segment);
    if (!cells || uses[index] != 0) table.isPackable = false;
    if (!table.isPackable) continue;
    table.writes.push_back({*address, std::move(*cells)});
    table.size += computeEncodedSize(segment);
  }
  return tables;
}

Changes packTables(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  if (!policy.isEnabled(kRepack)) return {};
  if (module.elements.empty() || (module.elements.size() == 1 && module.elements[0].isListOfFunctions())) return {};
  std::vector<TableWrites> tables = collectWrites(module);
  const u32 oldCount = count(module.elements);
  std::vector<bool> isPacked(module.tables.size());
  for (u32 table = 0; table < tables.size(); ++table) {
    if (!tables[table].isPackable) continue;
    std::vector<ElementSegment> packed = buildSegments(module, table, buildImage(tables[table].writes));
    u64 size = 0;
    for (const ElementSegment& segment : packed) size += computeEncodedSize(segment);
    if (size >= tables[table].size) continue;
    const auto formatSegments = [&](std::size_t segments, u64 bytes) {
      return describeEntity(module, Space::Table, table) + ": " + std::to_string(segments) + " segments in " +
             std::to_string(bytes) + " bytes";
    };
    remarks.record(kRepack, {}, [&] {
      return Change{formatSegments(tables[table].writes.size(), tables[table].size),
                    formatSegments(packed.size(), size)};
    });
    isPacked[table] = true;
    std::ranges::move(packed, std::back_inserter(module.elements));
  }
  if (!std::ranges::contains(isPacked, true)) return {};
  filterEntries(module, Space::Element, [&](u32 index) {
    const ElementSegment& segment = module.elements[index];
    return index >= oldCount || segment.mode != SegmentMode::Active || !isPacked[segment.table];
  });
  return Changed::Code;
}

}  // namespace

const ModulePass kPackElements{{"pack-elements", "Writes the initial contents of tables in the fewest bytes."},
                               packTables};

}  // namespace whittle::passes
