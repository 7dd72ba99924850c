// Register allocation for locals, by greedy graph colouring in order of priority.
//
//   $a = f(); g($a, $a); $b = f(); g($b, $b)  =>  $0 = f(); g($0, $0); $0 = f(); g($0, $0)
//
// Two webs share a local only if they have the same type and disjoint live ranges. A variable never shares its local.
#include <algorithm>
#include <map>
#include <numeric>
#include <queue>

#include "codegen/steps.h"
#include "support/bit_set.h"
#include "support/sort.h"

namespace whittle::codegen {
namespace {

const BookkeepingRewrite kShareLocals{kCodegen, "share-locals",
                                      "Values whose live ranges do not overlap share a local."};

struct LocalAllocator {
  std::vector<ValType> assignIndices(wasm::Code& code) {
    findVirtualLocals(code);
    std::vector<ValType> types;
    types.reserve(virtuals.size());
    for (const VirtualLocal& virtualLocal : virtuals) types.push_back(virtualLocal.type);
    if (std::ranges::any_of(types, &ValType::isRef)) {
      fuseReferenceBranches(context, function.id, code, types);
      fixNonNullableLocals(code, types, paramCount);
    }
    for (const wasm::Instruction& instruction : code.instructions)
      if (accessesLocal(instruction.op)) ++virtuals[instruction.index].accessCount;
    for (u32 i = 0; i < virtuals.size(); ++i) virtuals[i].type = types[i];

    colourLocals();
    const std::vector<u32> order = computeDeclarationOrder();
    std::vector<u32> indices(locals.size());
    types.clear();
    for (u32 index = 0; index < order.size(); ++index) {
      indices[order[index]] = index;
      if (index >= paramCount) types.push_back(locals[order[index]].type);
    }
    for (wasm::Instruction& instruction : code.instructions)
      if (accessesLocal(instruction.op))
        instruction = {
            .op = instruction.op, .index = indices[virtuals[instruction.index].local], .origin = instruction.origin};
    return types;
  }

  /// A web or variable that needs a local. The function parameters come first.
  struct VirtualLocal {
    ValType type;
    const LiveRange* range;
    u32 accessCount = 0;
    u32 local = kNone;
  };

  struct Local {
    ValType type;
    BitSet occupied;  ///< Indexed by position. Maintained only if the local is searched for gaps.
    u32 accessCount = 0;
    u32 lastInsertedStart = kNone;  ///< A position in `occupied`, to detect nested ranges without a scan.
  };

  void findVirtualLocals(wasm::Code& code) {
    const u32 valueCount = function.getValueCount();
    fullRange.add({0, kNone});
    std::vector<u32> numbers(valueCount + function.variables.size(), kNone);
    const auto getVirtualLocal = [&](u32 name) {
      const Value web = name < valueCount ? webs.findLeader(Value(name)) : Value();
      u32& number = numbers[web ? web.index : name];
      if (number == kNone) {
        number = count(virtuals);
        virtuals.push_back(web ? VirtualLocal{function[web].result, &webs.getRange(web)}
                               : VirtualLocal{function.variables[name - valueCount], &fullRange});
      }
      return number;
    };
    for (u32 i = 0; i < paramCount; ++i)
      getVirtualLocal(plan.paramVariables[i] == kNone ? function[kEntry].params[i].index
                                                      : valueCount + plan.paramVariables[i]);
    for (wasm::Instruction& instruction : code.instructions)
      if (accessesLocal(instruction.op)) instruction.index = getVirtualLocal(instruction.index);
  }

  /// Allocates short, frequently accessed ranges first. Temporaries then use the same few locals in every function, so
  /// similar code has identical bytes, which reduces the compressed module size by several percent.
  void colourLocals() {
    std::vector<std::pair<u64, u32>> order;
    for (u32 index = 0; index < virtuals.size(); ++index) {
      const VirtualLocal& virtualLocal = virtuals[index];
      if (virtualLocal.accessCount == 0 && index >= paramCount) continue;
      u64 length = 0;
      for (const Interval interval : virtualLocal.range->getIntervals()) length += interval.end - interval.start;
      const u64 key = length * 16 / (virtualLocal.accessCount + 1);
      order.emplace_back(index < paramCount ? 0 : 1 + key, index);
    }
    sortAscending(order);
    std::map<u32, std::vector<u32>> searched;
    std::vector<u32> unassigned;
    for (const auto& [priority, index] : order)
      if (!tryAssignInGap(virtuals[index], searched[virtuals[index].type.toBits()], index < paramCount))
        unassigned.push_back(index);
    assignByLinearScan(unassigned);

    if (locals.size() == virtuals.size()) return;
    context.remarks.record(kShareLocals, {function.id}, [&] {
      return Change{std::to_string(virtuals.size()) + " values in locals", std::to_string(locals.size()) + " locals"};
    });
  }

  void assignLocal(VirtualLocal& virtualLocal, u32 local) {
    if (local == locals.size()) locals.push_back({virtualLocal.type});
    virtualLocal.local = local;
    locals[local].accessCount += virtualLocal.accessCount;
  }

  bool tryAssignInGap(VirtualLocal& virtualLocal, std::vector<u32>& searched, bool isParam) {
    const bool mayShare = virtualLocal.range != &fullRange && context.isEnabled(kShareLocals);
    const std::span<const Interval> intervals = virtualLocal.range->getIntervals();
    const auto isFree = [&](u32 local) {
      const u32 occupiedPosition = locals[local].lastInsertedStart;
      return std::ranges::none_of(intervals, [&](Interval interval) {
        return (interval.start <= occupiedPosition && occupiedPosition < interval.end) ||
               locals[local].occupied.intersectsRange(interval.start, interval.end);
      });
    };
    const auto found = mayShare && !isParam ? std::ranges::find_if(searched, isFree) : searched.end();
    const bool isNew = found == searched.end();
    const bool isSearched = mayShare && (!isNew || searched.size() < cost::kOneByteIndices);
    if (mayShare && !isSearched && !isParam) return false;
    assignLocal(virtualLocal, isNew ? count(locals) : *found);
    if (!isSearched) return true;
    if (isNew) searched.push_back(virtualLocal.local);
    Local& local = locals[virtualLocal.local];
    for (const Interval interval : intervals) {
      local.occupied.insertRange(interval.start, interval.end);
      if (interval.start < interval.end) local.lastInsertedStart = interval.start;
    }
    return true;
  }

  /// Allocates the ranges that fit no gap. A local is reused only after its last interval, which is cheap to check.
  void assignByLinearScan(std::vector<u32>& indices) {
    using FreeLocal = std::pair<u32, u32>;
    std::map<u32, std::priority_queue<FreeLocal, std::vector<FreeLocal>, std::greater<>>> freeLocals;
    sortAscending(indices, [&](u32 index) { return std::pair(virtuals[index].range->getStart(), index); });
    for (const u32 index : indices) {
      VirtualLocal& virtualLocal = virtuals[index];
      auto& queue = freeLocals[virtualLocal.type.toBits()];
      const bool canReuse = !queue.empty() && queue.top().first <= virtualLocal.range->getStart();
      assignLocal(virtualLocal, canReuse ? queue.top().second : count(locals));
      if (canReuse) queue.pop();
      queue.emplace(virtualLocal.range->getEnd(), virtualLocal.local);
    }
  }

  /// Groups the locals by type, except that the most accessed locals get the one-byte indices.
  std::vector<u32> computeDeclarationOrder() const {
    std::vector<u32> order(locals.size());
    std::iota(order.begin(), order.end(), 0);
    const std::span<u32> declared = std::span(order).subspan(paramCount);
    const u32 shortCount = std::clamp(cost::kOneByteIndices, paramCount, count(order)) - paramCount;
    if (shortCount < declared.size()) sortAscending(declared, [&](u32 local) { return ~locals[local].accessCount; });
    const auto getTypeKey = [&](u32 local) { return u64{locals[local].type.toBits()} << 32 | local; };
    sortAscending(declared.first(shortCount), getTypeKey);
    sortAscending(declared.subspan(shortCount), getTypeKey);
    return order;
  }

  const Context& context;
  const Function& function;
  const Plan& plan;
  Webs& webs;
  u32 paramCount = function[kEntry].params.size();
  LiveRange fullRange;
  std::vector<VirtualLocal> virtuals;
  std::vector<Local> locals;
};

}  // namespace

std::vector<ValType> assignLocals(const Context& context, const Function& function, const Plan& plan, Webs& webs,
                                  wasm::Code& code) {
  return LocalAllocator{context, function, plan, webs}.assignIndices(code);
}

}  // namespace whittle::codegen
