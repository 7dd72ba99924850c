// Instruction scheduling for a stack machine: sinks the definition of each operand to just before its user.
//
//   a = load p; b = load q; f(b, a)  =>  b = load q; a = load p; f(b, a)
//
// A definition moves only within its block, not past its first use, and not past a conflicting effect.
#include <algorithm>

#include "codegen/steps.h"
#include "ir/operators.h"
#include "support/union_find.h"

namespace whittle::codegen {
namespace {

const BookkeepingRewrite kSchedule{kCodegen, "move-to-use",
                                   "A value is computed just before its first use, so it stays on the stack."};

constexpr u32 kMaxMoveDistance = 96;

struct Scheduler {
  void scheduleBlocks() {
    for (const Block& block : function.blocks)
      for (const Edge& edge : block.edges)
        for (u32 i = plan.countStackArgs(function[edge.target]); i < edge.args.size(); ++i)
          if (!function[edge.args[i]].isFloating()) webs.unite(function[edge.target].params[i], edge.args[i]);
    for (Block& block : function.blocks) scheduleBlock(block);
  }

  void scheduleBlock(Block& block) {
    if (block.code.size() < 3) return;
    slots.clear();
    for (const Value value : block.code) {
      slotIndices[value] = count(slots);
      slots.push_back({value, context.getEffects(function[value])});
      forEachStackOperand(block, value, [&](Value operand) {
        if (slotIndices[operand] != kNone) ++slots[slotIndices[operand]].remainingUses;
      });
    }

    next = count(slots);
    for (top = count(slots); top > 0;) {
      u32 barrier = 0;
      scheduleSlot(block, top - 1);
      while (!worklist.empty()) {
        const auto [index, user] = worklist.back();
        worklist.pop_back();
        if (--slots[index].remainingUses > 0) continue;
        if (index >= barrier && canSink(block, index)) {
          if (index + 1 != top) context.record(kSchedule, function, slots[index].value, "the same, further down");
          plan.stackUsers[slots[index].value] = user;
          scheduleSlot(block, index);
        } else if (uses[slots[index].value] == 1) {
          // The value can stay on the stack without moving, if the operands to its left are computed before it.
          barrier = std::max(barrier, index);
        }
      }
    }
    for (const Slot& slot : slots) slotIndices[slot.value] = kNone;
  }

  struct Slot {
    Value value;
    Effects effects;
    u32 remainingUses = 0;
    bool isScheduled = false;
  };

  void forEachStackOperand(const Block& block, Value value, auto visit) const {
    if (value == block.getTerminator())
      for (const Edge& edge : block.edges)
        for (u32 i = 0; i < plan.countStackArgs(function[edge.target]); ++i) visit(edge.args[i]);
    for (const Value operand : function[value].operands) visit(operand);
  }

  void scheduleSlot(Block& block, u32 index) {
    const Value value = slots[index].value;
    slots[index].isScheduled = true;
    while (top > 0 && slots[top - 1].isScheduled) --top;
    block.code[--next] = value;
    orderOperands(function[value]);
    forEachStackOperand(block, value, [&](Value operand) {
      if (slotIndices[operand] != kNone) worklist.emplace_back(slotIndices[operand], value);
    });
  }

  /// Swaps the two operands of `inst` if they are computed in reverse order and the opcode permits it.
  void orderOperands(Inst& inst) {
    if (inst.operands.size() != 2) return;
    const u32 left = slotIndices[inst.operands[0]];
    const u32 right = slotIndices[inst.operands[1]];
    if (left == kNone || right == kNone || left <= right || slots[right].remainingUses != 1) return;
    if (getSwappedOp(inst.op)) swapOperands(inst);
  }

  bool canSink(const Block& block, u32 index) {
    const Inst& inst = function[slots[index].value];
    if (index + 1 == top) return true;
    // No instruction may separate an `Extract` from its producer.
    if (function[block.code[next]].op == Op::Extract) return false;
    if (top - index > kMaxMoveDistance || isPinned(inst) || inst.result.isVoid() || !context.isEnabled(kSchedule))
      return false;
    const Effects conflicts = wasm::getConflicts(slots[index].effects);
    for (u32 other = index + 1; other < top; ++other) {
      if (slots[other].isScheduled) continue;
      if (conflicts.has(slots[other].effects)) return false;
      // Reading a value after the definition of another value in its web would prevent coalescing them.
      const Value web = webs.find(slots[other].value);
      if (std::ranges::any_of(inst.operands, [&](Value operand) { return webs.find(operand) == web; })) return false;
    }
    return true;
  }

  const Context& context;
  Function& function;
  Plan& plan;
  IdVector<Value, u32> uses = function.countUses();
  IdVector<Value, u32> slotIndices{function.getValueCount(), kNone};  ///< Original indices in the current block.
  UnionFind<Value> webs{function.getValueCount()};                    ///< Coalescing candidates, connected by edges.
  std::vector<Slot> slots;
  std::vector<std::pair<u32, Value>> worklist;  ///< Pairs of an operand's slot index and its user.
  u32 top = 0;                                  ///< One past the last unscheduled slot.
  u32 next = 0;                                 ///< The start of the scheduled suffix of the block.
};

}  // namespace

void scheduleInstructions(const Context& context, Function& function, Plan& plan) {
  plan.stackUsers.growTo(function.getValueCount());
  Scheduler{context, function, plan}.scheduleBlocks();
}

}  // namespace whittle::codegen
