// Control-flow structuring: nests the basic blocks in `block`, `loop`, `if` and `try` according to `Placement`.
//
//   a: A; br_if c -> b, d;  b: B; goto d;  d: D  =>  A  c  if  B  end  D
//
// The graph is reducible, so each edge can be a fall-through, or a branch to a construct that encloses its source.
// In this file, `next` is the fall-through successor of the code being emitted. A jump to it needs no instruction.
#include <algorithm>
#include <ranges>

#include "codegen/placement.h"
#include "codegen/stack_builder.h"
#include "codegen/steps.h"
#include "ir/lift.h"

namespace whittle::codegen {
namespace {

struct Structurer {
  wasm::Code emitFunction() {
    if (plan.exit) states[plan.exit].label = getFunctionLabel();
    tasks.push_back({Action::Block, kEntry, plan.exit});
    while (!tasks.empty()) {
      const Task task = tasks.back();
      tasks.pop_back();
      runTask(task);
    }
    closeLoops(getBlockType(plan.exit));
    if (!plan.exit && !function.results.empty() && endsInConstruct) builder.addExit({.op = Op::Unreachable}, {});
    return builder.finishCode(getFunctionLabel());
  }

  enum class Action : u8 {
    Block,    ///< Emit a block and all blocks placed under it.
    Edge,     ///< Emit an edge, as an inline block or as a jump.
    Label,    ///< End the label of a follower.
    NextArm,  ///< Start the arm for an edge of an `if` or `try`.
    End,      ///< Close the construct of a block's terminator.
  };

  struct Task {
    Action action;
    BlockId block;
    BlockId next;
    u32 edge = 0;
  };

  struct State {
    /// The label of an open construct whose end leads to this block, which makes a separate `block` unnecessary.
    Label label;
    Label shadowed;  ///< The label that `next` had before this block's construct was opened.
    u32 remainingBackEdges = 0;
  };

  Label getBlockLabel(BlockId block) const { return Label(block.index); }
  Label getLoopLabel(BlockId header) const { return Label(function.getBlockCount() + header.index); }
  Label getConstructLabel(BlockId block) const { return Label(2 * function.getBlockCount() + block.index); }
  Label getFunctionLabel() const { return Label(3 * function.getBlockCount()); }

  BlockId getTarget(BlockId block, u32 edge) const { return function[block].edges[edge].target; }
  const Inst& getFirstInst(BlockId block) const { return function[function[block].code[0]]; }
  bool isInline(BlockId source, u32 edge) const {
    return getTarget(source, edge) > source && placement.isInline(getTarget(source, edge));
  }

  /// Returns the label for a branch from `source` to `target`, and counts a back edge as emitted.
  Label useLabel(BlockId source, BlockId target) {
    if (target > source) return states[target].label ? states[target].label : getBlockLabel(target);
    --states[target].remainingBackEdges;
    return getLoopLabel(target);
  }

  wasm::BlockType getBlockType(BlockId block) const {
    if (!block) return {};
    SmallVector<ValType, 4> types;
    for (const Value param : std::span(function[block].params).first(plan.countStackArgs(function[block])))
      types.push_back(function[param].result);
    if (getFirstInst(block).op == Op::Catch) types.append(getPayloadTypes(context.module, getFirstInst(block)));
    if (types.size() > 1) return wasm::BlockType::fromIndex(context.module.types.findSignature({}, types));
    return types.empty() ? ValType() : types[0];
  }

  /// Closes each innermost open loop whose back edges have all been emitted.
  void closeLoops(wasm::BlockType type) {
    while (!openConstructs.empty() && openConstructs.back() && states[openConstructs.back()].remainingBackEdges == 0) {
      openConstructs.pop_back();
      builder.closeConstruct(type);
      endsInConstruct = true;
    }
  }

  void runTask(const Task& task) {
    switch (task.action) {
      case Action::Block: return emitBlock(task.block, task.next);
      case Action::Edge: return emitEdge(task.block, task.edge, task.next);
      case Action::Label:
        closeLoops(getBlockType(task.block));
        return builder.closeBlock(getBlockLabel(task.block), getBlockType(task.block));
      case Action::NextArm:
        closeLoops(getBlockType(task.next));
        return builder.startNextArm(createArmOpener(task.block, task.edge));
      case Action::End: return closeConstruct(task.block, task.next);
    }
  }

  void emitBlock(BlockId id, BlockId next) {
    for (const BlockId follower : std::views::reverse(placement.getFollowers(id))) {
      tasks.push_back({Action::Block, follower, std::exchange(next, follower)});
      tasks.push_back({Action::Label, follower});
    }
    const Block& block = function[id];
    if (cfg.isLoopHeader(id)) {
      states[id].remainingBackEdges =
          static_cast<u32>(std::ranges::count_if(cfg.getInEdges(id), [&](Incoming in) { return in.source >= id; }));
      openConstructs.push_back(id);
      builder.openLoop(getLoopLabel(id));
    }
    endsInConstruct = false;
    builder.enterBlock(block);
    builder.addBody(block);

    Inst terminator = function[block.getTerminator()];
    switch (terminator.op) {
      case Op::Br: return emitEdge(id, 0, next);
      case Op::BrIf: return emitBranch(id, next);
      case Op::BrTable: return emitTable(id);
      case Op::Try:
      case Op::TryTable: return emitTry(id, next);
      case Op::Rethrow:
        terminator.index = getConstructLabel(placement.getScopeEntry(ScopeId(terminator.index))).index;
        break;
      default: break;
    }
    builder.addExit(terminator, terminator.operands);
  }

  void emitEdge(BlockId source, u32 index, BlockId next) {
    const Edge& edge = function[source].edges[index];
    closeLoops({});
    endsInConstruct = false;
    wasm::Instruction branch{.origin = function.getTerminator(source).origin};
    if (isInline(source, index)) {
      tasks.push_back({Action::Block, edge.target, next});
    } else if (edge.target != next) {
      branch.op = edge.target == plan.exit ? Op::Return : Op::Br;
      if (branch.op == Op::Br) branch.index = useLabel(source, edge.target).index;
    }
    builder.addJump(edge, branch);
  }

  /// Returns whether a block dominated by the target of `edge` branches to `next`.
  bool canReachBlock(BlockId source, u32 edge, BlockId next) const {
    const BlockId arm = getTarget(source, edge);
    if (!next) return false;
    const std::span<const Incoming> incoming = cfg.getInEdges(next);
    const auto found = std::ranges::lower_bound(incoming, arm, {}, &Incoming::source);
    return found != incoming.end() && found->source < cfg.getDominatedEnd(arm);
  }

  void emitBranch(BlockId block, BlockId next) {
    const bool isNegationFree = builder.isNegationFree(function.getTerminator(block));
    if (isInline(block, 0) && isInline(block, 1)) return emitTwoArms(block, next, isNegationFree);
    if (!isInline(block, 0) && !isInline(block, 1)) {
      const bool prefersEdge1 =
          getTarget(block, 0) == next || (isNegationFree && getTarget(block, 1) != next &&
                                          (getTarget(block, 0) == plan.exit || getTarget(block, 1) <= block));
      return emitBranchIf(block, prefersEdge1 ? 1 : 0, next);
    }

    const u32 arm = isInline(block, 0) ? 0 : 1;
    const BlockId skipped = getTarget(block, 1 - arm);
    const bool hasLabel = states[skipped].label || builder.isTargeted(getBlockLabel(skipped));
    // An `if` is one byte larger than a `br_if`, but provides a label and may avoid negating the condition.
    if (skipped != next || (hasLabel && (isNegationFree || arm == 1))) return emitBranchIf(block, 1 - arm, next);
    emitIf(block, arm, next, plan.countStackArgs(function[next]) > 0);
  }

  void emitTwoArms(BlockId block, BlockId next, bool isNegationFree) {
    const std::array fallsThrough{canReachBlock(block, 0, next), canReachBlock(block, 1, next)};
    if (fallsThrough[0] && fallsThrough[1]) return emitIf(block, 0, next, true);
    u32 first = fallsThrough[0] ? 1 : 0;
    if (!fallsThrough[0] && !fallsThrough[1] && isNegationFree) {
      const auto computeRank = [&](u32 edge) {
        const BlockId arm = getTarget(block, edge);
        const bool leavesLoop = cfg.getLoop(block) && !cfg.isInLoop(arm, cfg.getLoop(block));
        return std::pair(leavesLoop && (!next || !cfg.isInLoop(next, cfg.getLoop(block))),
                         cfg.getDominatedEnd(arm).index - arm.index);
      };
      first = computeRank(1) < computeRank(0) ? 1 : 0;
    }
    // The first arm cannot fall through, so the second needs no `else`.
    tasks.push_back({Action::Edge, block, next, 1 - first});
    emitIf(block, first, {}, false);
  }

  void emitBranchIf(BlockId block, u32 taken, BlockId next) {
    const Edge& edge = function[block].edges[taken];
    builder.addBranchIf(function.getTerminator(block), taken == 1, edge, useLabel(block, edge.target));
    emitEdge(block, 1 - taken, next);
  }

  void emitIf(BlockId block, u32 first, BlockId next, bool hasElse) {
    if (hasElse) first = 0;
    builder.openIf(function.getTerminator(block), first == 1, getConstructLabel(block));
    openConstruct(block, next);
    if (hasElse) {
      tasks.push_back({Action::Edge, block, next, 1 - first});
      tasks.push_back({Action::NextArm, block, next, 1 - first});
    }
    tasks.push_back({Action::Edge, block, next, first});
  }

  void emitTable(BlockId block) {
    const Inst& terminator = function.getTerminator(block);
    std::vector<Label> targets;
    for (const Edge& edge : function[block].edges) targets.push_back(useLabel(block, edge.target));
    std::vector<Label> labels;
    for (const u32 edge : function.tables[terminator.index]) labels.push_back(targets[edge]);
    builder.addTable(terminator, labels);
  }

  void emitTry(BlockId block, BlockId next) {
    const Inst& terminator = function.getTerminator(block);
    std::vector<wasm::Catch> clauses;
    for (const Edge& edge : std::span(function[block].edges).subspan(1))
      clauses.push_back({getFirstInst(edge.target).index, getBlockLabel(edge.target).index,
                         !getFirstInst(edge.target).getType().isVoid()});
    builder.openTry(terminator, clauses, getConstructLabel(block));
    openConstruct(block, next);
    for (u32 edge = function[block].edges.size() - 1; edge > 0 && terminator.op == Op::Try; --edge) {
      tasks.push_back({Action::Edge, block, next, edge});
      tasks.push_back({Action::NextArm, block, next, edge});
    }
    tasks.push_back({Action::Edge, block, next, 0});
  }

  wasm::Instruction createArmOpener(BlockId block, u32 edge) const {
    if (function.getTerminator(block).op == Op::BrIf) return {.op = Op::Else};
    const Inst& handler = getFirstInst(getTarget(block, edge));
    if (handler.index == kNone) return {.op = Op::CatchAll, .origin = handler.origin};
    return {.op = Op::Catch, .index = handler.index, .origin = handler.origin};
  }

  void openConstruct(BlockId block, BlockId next) {
    openConstructs.emplace_back();
    if (next) states[block].shadowed = std::exchange(states[next].label, getConstructLabel(block));
    tasks.push_back({Action::End, block, next});
  }

  void closeConstruct(BlockId block, BlockId next) {
    closeLoops(getBlockType(next));
    openConstructs.pop_back();
    if (next) states[next].label = states[block].shadowed;
    endsInConstruct = true;
    const ScopeId delegate = function.scopes[function[getTarget(block, 0)].scope].delegate;
    if (function.getTerminator(block).op != Op::Try || !delegate) return builder.closeConstruct(getBlockType(next));
    const Label target =
        delegate == kRootScope ? getFunctionLabel() : getConstructLabel(placement.getScopeEntry(delegate));
    builder.closeConstruct(getBlockType(next), {.op = Op::Delegate, .index = target.index});
  }

  const Context& context;
  const Function& function;
  const Cfg& cfg;
  Plan& plan;
  Placement placement{function, cfg, plan.exit};
  StackBuilder builder{context, function, plan, getFunctionLabel().index + 1};
  IdVector<BlockId, State> states{function.getBlockCount()};
  std::vector<Task> tasks;
  /// The header of each open loop, or an invalid id for an `if` or `try`.
  std::vector<BlockId> openConstructs;
  bool endsInConstruct = false;
};

}  // namespace

wasm::Code structureControlFlow(const Context& context, const Function& function, const Cfg& cfg, Plan& plan) {
  return Structurer{context, function, cfg, plan}.emitFunction();
}

}  // namespace whittle::codegen
