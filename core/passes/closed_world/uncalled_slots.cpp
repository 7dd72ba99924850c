// Virtual function elimination: overwrites the table slots that are never called, so that their functions become dead.
//
//   (elem $f $g $h), where no call's index can be 1  =>  (elem $f $f $h)
//
// Only `call_indirect` reads such a table, and `FlowAnalysis` knows every index, so the slot is unobservable.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "passes/closed_world/flow.h"
#include "wasm/segments.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;
using wasm::Space;

const Rewrite kUncalledSlot{kClosedWorld, "uncalled-slot", "A table entry that is never called is overwritten."};

/// Gap in slots. A segment header is about as large as 3 slots, and 32 repeated indices compress to less than a header.
constexpr u32 kMaxGapForBytes = 3;
constexpr u32 kMaxGapForDownload = 32;

}  // namespace

void overwriteUncalledSlots(ClosedWorld& world, FlowAnalysis& flow) {
  Program& program = world.program;
  if (!program.policy.isEnabled(kUncalledSlot)) return;
  const u32 maxGap = program.policy.getCostModel().objective == Objective::Size ? kMaxGapForBytes : kMaxGapForDownload;
  for (wasm::ElementSegment& segment : world.module.elements) {
    if (segment.mode != wasm::SegmentMode::Active || !flow.isDispatchTable(segment.table)) continue;
    const std::optional<u64> start = findFixedAddress(world.module, segment);
    if (!start || segment.size == 0) continue;
    // An uncalled slot duplicates the previous called slot, which compresses best.
    std::vector<wasm::Instruction>& items = segment.items.instructions;
    u32 first = 0;
    while (first < segment.size && !flow.isCalled(segment.table, *start + first)) ++first;
    const auto& writes = program.getContext().fixedTables[segment.table].writes;
    u32 placeholder = first < segment.size ? items[2 * first].index : writes[0].function;
    for (u32 i = 0; i < segment.size; ++i) {
      if (flow.isCalled(segment.table, *start + i)) placeholder = items[2 * i].index;
      const u32 old = std::exchange(items[2 * i].index, placeholder);
      if (old != placeholder)
        world.record(kUncalledSlot, {}, [&] { return Change{describeEntity(world.module, Space::Function, old), ""}; });
    }
    // A call to an empty slot would trap. Filling a short gap allows two segments to be merged.
    const auto next = std::ranges::lower_bound(writes, *start + segment.size, {}, &FixedTable::Write::slot);
    if (!program.policy.trapsNeverHappen || next == writes.end() || next->slot - *start - segment.size > maxGap)
      continue;
    for (; *start + segment.size < next->slot; ++segment.size)
      items.insert(items.end(), {{.op = Op::RefFunc, .index = placeholder}, {.op = Op::End}});
  }
}

}  // namespace whittle::passes
