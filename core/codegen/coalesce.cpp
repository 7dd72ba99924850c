// SSA destruction by coalescing: each block parameter (phi) shares its local with as many of its arguments as possible.
//
//   loop(i): j = i + 1; goto loop(j)  =>  loop: $i = $i + 1; goto loop
//
// Values share a local only if their live ranges do not overlap. Any other argument is copied into the local, either on
// its edge or in a dominator after which the local is not live.
#include <algorithm>
#include <tuple>

#include "codegen/steps.h"
#include "support/hash.h"
#include "support/sort.h"

namespace whittle::codegen {
namespace {

const BookkeepingRewrite kInitialZero{kCodegen, "initial-zero",
                                      "A local is not set to zero, because it starts as zero."};
const BookkeepingRewrite kSharedWrite{kCodegen, "shared-write", "Several branches share one write of a local."};

/// Maximum number of extra locals that a function may use to avoid writing zeros.
constexpr u32 kMaxExtraZeroLocals = 2;
/// The copies at the end of a block are simultaneously live, so each needs its own local.
constexpr u8 kMaxCopiesPerBlock = 24;

/// Minimum uses of one constant for a shared edge block: it takes as many bytes as three constants and their drops.
constexpr u32 kMinSharedRepeats = 3;

struct Coalescer {
  void coalesceFunction() {
    collectMoves();
    mergeWebs();
    insertCopies();
    findRepeatedResults();
    for (const BlockId block : function.blocks.getIds()) splitEdgesWithMoves(block);
  }

  struct Move {
    Incoming edge;
    u32 index;
    Value param;
    Value arg;
    u32 priority;
    Value web;
  };

  bool isConditional(const Move& move) const { return function.getTerminator(move.edge.source).op != Op::Br; }

  void collectMoves() {
    for (const BlockId block : function.blocks.getIds()) {
      const Values& params = function[block].params;
      for (u32 i = plan.countStackArgs(function[block]); i < params.size(); ++i) {
        for (const Incoming& in : cfg.getInEdges(block)) {
          Move move{in, i, params[i], getEdge(function, in).args[i]};
          // A single-use value is written once whether or not it is coalesced. Copies on back edges execute most often.
          const bool isCheap =
              function[move.arg].op != Op::Param && liveness.getUseCount(move.arg) == 1 && !isConditional(move);
          move.priority = isCheap ? 0 : in.source >= block ? 2 : 1;
          pendingMoves.push_back(move);
        }
      }
    }
  }

  void coalesceMove(const Move& move) { getEdge(function, move.edge).args[move.index] = move.param; }

  /// A local has one type, so an argument of a subtype can share it only if no other use depends on that subtype.
  bool canShareLocal(const Move& move) const {
    const Inst& arg = function[move.arg];
    return !arg.isFloating() &&
           (arg.result == function[move.param].result || (arg.op != Op::Param && liveness.getUseCount(move.arg) == 1));
  }

  void mergeWebs() {
    sortAscending(pendingMoves, [](const Move& move) { return ~move.priority; });
    std::erase_if(pendingMoves, [&](const Move& move) {
      if (!canShareLocal(move) || !webs.tryMergeWebs(move.param, move.arg)) return false;
      plan.isInLocal[move.arg] = 1;
      coalesceMove(move);
      return true;
    });
  }

  /// Replaces the moves of one value into one web with a dominating copy, if the web is not live in between.
  void insertCopies() {
    for (Move& move : pendingMoves) move.web = webs.findLeader(move.param);
    const BlockId zeroLimit = findInitialZeroLimit();
    sortAscending(pendingMoves, [](const Move& move) { return std::tuple(move.web, move.arg, move.edge.source); });
    for (auto first = pendingMoves.begin(); first != pendingMoves.end();) {
      const auto last = std::find_if(first, pendingMoves.end(), [&](const Move& move) {
        return move.web != first->web || move.arg != first->arg;
      });
      std::vector<Move> group(first, last);
      if (isInitialValue(*first) && first->edge.source < zeroLimit) useInitialZero(group);
      for (std::span<const Move> rest = group; !rest.empty();) rest = rest.subspan(shareCopy(rest));
      first = last;
    }
  }

  bool isInitialValue(const Move& move) const {
    const Inst& arg = function[move.arg];
    return context.isEnabled(kInitialZero) && ((arg.isNumber() && arg.getBits() == 0) || arg.op == Op::RefNull);
  }

  /// A web that relies on its local's initial zero is live from the function entry, so no earlier web can share the
  /// local. Such webs are limited to the maximum block parameter count plus `kMaxExtraZeroLocals`, since that many
  /// locals are needed anyway. Returns the block that zeroes the first web beyond the limit.
  BlockId findInitialZeroLimit() const {
    std::vector<std::pair<Value, BlockId>> zeros;
    for (const Move& move : pendingMoves)
      if (isInitialValue(move)) zeros.emplace_back(move.web, move.edge.source);
    sortAscending(zeros);
    std::vector<BlockId> firstBlocks;
    for (u32 i = 0; i < zeros.size(); ++i)
      if (i == 0 || zeros[i].first != zeros[i - 1].first) firstBlocks.push_back(zeros[i].second);
    sortAscending(firstBlocks);
    u32 maxParamCount = 0;
    for (const BlockId block : IdRange(kEntry.getNextId(), BlockId(function.getBlockCount())))
      maxParamCount = std::max(maxParamCount, function[block].params.size());
    const u32 allowed = maxParamCount + kMaxExtraZeroLocals;
    return allowed < firstBlocks.size() ? firstBlocks[allowed] : BlockId(function.getBlockCount());
  }

  void useInitialZero(std::vector<Move>& group) {
    LiveRange& web = webs.getRange(group[0].web);
    LiveRange zero;
    std::erase_if(group, [&](const Move& move) {
      const Point use = liveness.getExitPoint(move.edge.source);
      const std::optional<LiveRange> range =
          liveness.computeDisjointRange(web, Liveness::getEntryPoint(), {&use, 1}, zero);
      if (!range) return false;
      context.record(kInitialZero, function, function[move.edge.source].getTerminator(),
                     "the same, with no write before it");
      zero.add(*range);
      coalesceMove(move);
      return true;
    });
    web.add(zero);
  }

  /// Replaces the longest possible prefix of `moves` with one copy. Returns the number of moves processed.
  u32 shareCopy(std::span<const Move> moves) {
    const LiveRange& web = webs.getRange(moves[0].web);
    LiveRange range;
    BlockId copyBlock = moves[0].edge.source;
    u32 moveCount = 0;
    for (; moveCount < (context.isEnabled(kSharedWrite) ? moves.size() : 1); ++moveCount) {
      const BlockId source = moves[moveCount].edge.source;
      const BlockId common = cfg.findCommonDominator(copyBlock, source);
      if (copyCounts[common] == kMaxCopiesPerBlock) break;
      const std::array uses{liveness.getExitPoint(copyBlock), liveness.getExitPoint(source)};
      const std::optional<LiveRange> extension =
          liveness.computeDisjointRange(web, liveness.getCopyPoint(common), uses);
      if (!extension) break;
      range.add(*extension);
      copyBlock = common;
    }
    if (moveCount == 0 || (moveCount == 1 && (!isConditional(moves[0]) || plan.mustSplitEdges[copyBlock] != 0)))
      return 1;

    if (moveCount > 1)
      context.record(kSharedWrite, function, function[copyBlock].getTerminator(), "the same, after the one write");
    const Value copy = function.createInst({.op = Op::Copy, .origin = function.getTerminator(copyBlock).origin},
                                           function[moves[0].web].result, {moves[0].arg});
    function.insertBeforeTerminator(copyBlock, copy);
    ++copyCounts[copyBlock];
    webs.addCopy(moves[0].web, copy, range);
    plan.isInLocal.growTo(function.getValueCount());
    plan.isInLocal[copy] = 1;
    for (const Move& move : moves.first(moveCount)) coalesceMove(move);
    return moveCount;
  }

  /// Finds `br_if`s that carry the same constant. Each must push and drop it, so a shared edge block can be smaller.
  void findRepeatedResults() {
    IdVector<Value, u32> repeats;
    for (const BlockId block : function.blocks.getIds()) {
      if (cfg.getInEdges(block).size() < kMinSharedRepeats || plan.countStackArgs(function[block]) != 1) continue;
      repeats.growTo(function.getValueCount());
      const auto forEachConstant = [&](auto visit) {
        for (const Incoming& in : cfg.getInEdges(block))
          if (const Value arg = getEdge(function, in).args[0];
              function[arg].isFloating() && function.getTerminator(in.source).op == Op::BrIf)
            visit(in.source, repeats[arg]);
      };
      forEachConstant([](BlockId, u32& repeatCount) { ++repeatCount; });
      forEachConstant(
          [&](BlockId source, u32 repeatCount) { repeatsResult[source] |= repeatCount >= kMinSharedRepeats ? 1 : 0; });
      forEachConstant([](BlockId, u32& repeatCount) { repeatCount = 0; });
    }
  }

  /// Splits each conditional edge of `source` that has moves, or values that its branch cannot carry.
  void splitEdgesWithMoves(BlockId source) {
    const Op branch = function.getTerminator(source).op;
    if (branch == Op::Br) return;
    for (u32 i = 0; i < function[source].edges.size(); ++i) {
      const Edge edge = function[source].edges[i];
      const Block& target = function[edge.target];
      const u32 carried = branch == Op::BrIf && plan.countStackArgs(target) == 1 && repeatsResult[source] == 0 ? 1 : 0;
      if (std::equal(edge.args.begin() + carried, edge.args.end(), target.params.begin() + carried)) continue;

      // Equal edges share a block, except that a back edge never shares one with a forward edge.
      const bool isBackEdge = edge.target <= source;
      const ScopeId scope = function[source].scope;
      u64 hash = mixHash(edge.target.index, scope.index * 2 + (isBackEdge ? 1 : 0));
      for (const Value arg : edge.args) hash = mixHash(hash, arg.index);
      BlockId& shared = edgeBlocks[isBackEdge].findOrAddKey(
          hash, [&](BlockId other) { return function[other].scope == scope && function[other].edges[0] == edge; });
      if (shared) {
        function[source].edges[i] = {shared, {}};
      } else {
        shared = function.splitEdge(source, i);
      }
    }
  }

  const Context& context;
  Function& function;
  const Cfg& cfg;
  Plan& plan;
  Liveness& liveness;
  Webs& webs;
  std::vector<Move> pendingMoves;
  IdVector<BlockId, u8> copyCounts{function.getBlockCount()};
  IdVector<BlockId, u8> repeatsResult{function.getBlockCount()};
  std::array<HashIndex<BlockId>, 2> edgeBlocks;
};

}  // namespace

void coalesceParams(const Context& context, Function& function, const Cfg& cfg, Plan& plan, Liveness& liveness,
                    Webs& webs) {
  Coalescer{context, function, cfg, plan, liveness, webs}.coalesceFunction();
}

}  // namespace whittle::codegen
