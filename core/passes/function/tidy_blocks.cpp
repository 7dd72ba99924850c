// CFG simplification: removes trivial phis, bypasses empty blocks, and merges blocks that always run in sequence.
//
//   a: br_if c -> b, d;  b: goto d  =>  a: goto d
//
// Every path keeps its effects. Contracting an edge keeps the graph reducible, and no edge is moved into a scope.
#include <algorithm>

#include "ir/operators.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const BookkeepingRewrite kSkipEmpty{kTidyBlocks, "skip-empty-block",
                                    "A branch to a block that only jumps is redirected to the final target."};
const Rewrite kSameTargets{kTidyBlocks, "same-targets", "A branch whose targets are all equal becomes a jump."};
const BookkeepingRewrite kJoinBlocks{kTidyBlocks, "join-blocks", "A block with one predecessor is merged into it."};
const Rewrite kJumpToTrap{kTidyBlocks, "jump-to-trap", "A jump to `unreachable` becomes `unreachable`."};

/// Bypassing a block copies the arguments of its outgoing edge to each incoming edge.
constexpr u32 kMaxCopiedArgs = 256;

class CfgSimplifier : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    if (function_.getBlockCount() == 1) return false;
    bool changed = removeTrivialParams();
    changed = skipEmptyBlocks() || changed;
    changed = mergeBlocks() || changed;
    // Removes the empty blocks that merging leaves.
    editor_.orderBlocks();
    return changed;
  }

 private:
  /// Removes trivial phis: replaces a parameter whose arguments, apart from itself, are all the same value.
  bool removeTrivialParams() {
    const Cfg& cfg = editor_.getCfg();
    bool changed = false;
    for (u32 round = 0, found = 1; found > 0 && round < (cfg.hasLoops() ? 4 : 1); ++round) {
      found = 0;
      for (const BlockId block : IdRange(kEntry.getNextId(), BlockId(function_.getBlockCount()))) {
        for (u32 i = 0; i < function_[block].params.size(); ++i) {
          const Value param = function_[block].params[i];
          if (function_[param].replacement) continue;
          const Value first = function_.resolveValue(getEdge(function_, cfg.getInEdges(block)[0]).args[i]);
          const bool isSame = std::ranges::all_of(cfg.getInEdges(block), [&](Incoming in) {
            const Value arg = function_.resolveValue(getEdge(function_, in).args[i]);
            return arg == first || arg == param;
          });
          if (!isSame) continue;
          function_.setReplacement(param, first);
          ++found;
          changed = true;
        }
      }
    }
    if (changed) function_.applyReplacements();
    return changed;
  }

  bool isForwardingBlock(BlockId id) {
    const Block& block = function_[id];
    if (block.code.size() != 1 || function_.getTerminator(id).op != Op::Br || block.edges[0].target == id) return false;
    if (block.params.empty()) return true;
    if (uses_.size() == 0) uses_ = function_.countUses();
    const Values& args = block.edges[0].args;
    return args.size() * block.params.size() <= kMaxCopiedArgs && std::ranges::all_of(block.params, [&](Value param) {
             return std::cmp_equal(uses_[param], std::ranges::count(args, param));
           });
  }

  void bypassTarget(Edge& edge) {
    const Block& forwarder = function_[edge.target];
    Edge forwarded = forwarder.edges[0];
    for (Value& arg : forwarded.args)
      if (const Value* param = std::ranges::find(forwarder.params, arg); param != forwarder.params.end())
        arg = edge.args[static_cast<u32>(param - forwarder.params.begin())];
    if (uses_.size() != 0)
      for (const Value arg : forwarded.args) ++uses_[arg];
    edge = std::move(forwarded);
  }

  bool skipEmptyBlocks() {
    const Cfg& cfg = editor_.getCfg();
    IdVector<BlockId, u8> isSkipped(function_.getBlockCount());
    inDegrees_.growTo(function_.getBlockCount());
    bool changed = false;
    // In reverse order, a chain of empty blocks is bypassed in one pass.
    for (const BlockId id : function_.blocks.getIds().asReversed()) {
      const Value terminator = function_[id].getTerminator();
      if (isTry(function_[terminator].op)) continue;
      for (Edge& edge : function_[id].edges) {
        if (isSkipped[edge.target] == 0) continue;
        editor_.record(kSkipEmpty, terminator, "the same, to the later target");
        bypassTarget(edge);
        changed = true;
      }
      changed = mergeEqualEdges(id) || changed;
      changed = inlineTrap(id) || changed;
      isSkipped[id] = editor_.isEnabled(kSkipEmpty) && !cfg.isLoopHeader(id) && isForwardingBlock(id);
    }
    assert(uses_.size() == 0 || std::ranges::equal(uses_, function_.countUses(), std::greater_equal()));
    inDegrees_[kEntry] = 1;
    for (const BlockId id : function_.blocks.getIds()) {
      if (inDegrees_[id] == 0) function_[id] = {};
      for (const Edge& edge : function_[id].edges) ++inDegrees_[edge.target];
    }
    if (changed) editor_.invalidateCfg();
    return changed;
  }

  bool mergeEqualEdges(BlockId id) {
    auto& edges = function_[id].edges;
    if (edges.empty() || function_.getTerminator(id).op == Op::Br || !editor_.isEnabled(kSameTargets)) return false;
    const bool merged = function_.getTerminator(id).op == Op::BrTable && mergeEqualCases(id);
    if (edges.size() > 2 || edges.front() != edges.back()) return merged;
    editor_.applyEdit(kSameTargets, function_[id].getTerminator(), [&] { function_.setJump(id, edges[0]); });
    return true;
  }

  bool mergeEqualCases(BlockId id) {
    auto& edges = function_[id].edges;
    caseEdges_.growTo(function_.getBlockCount(), kNone);
    std::vector<u32> newIndices(edges.size());
    u32 kept = 0;
    for (u32 i = 0; i < edges.size(); ++i) {
      u32& earlier = caseEdges_[edges[i].target];
      if (earlier >= kept || edges[earlier] != edges[i]) {
        earlier = kept++;
        if (earlier != i) edges[earlier] = std::move(edges[i]);
      }
      newIndices[i] = earlier;
    }
    if (kept == edges.size()) return false;
    edges.truncate(kept);
    for (u32& edge : function_.tables[function_.getTerminator(id).index]) edge = newIndices[edge];
    return true;
  }

  bool inlineTrap(BlockId id) {
    if (function_.getTerminator(id).op != Op::Br || !editor_.isEnabled(kJumpToTrap)) return false;
    const Value first = function_[function_[id].edges[0].target].code[0];
    if (function_[first].op != Op::Unreachable) return false;
    editor_.record(kJumpToTrap, function_[id].getTerminator(), first);
    function_.getTerminator(id) = function_[first];
    function_[id].edges.clear();
    return true;
  }

  bool mergeBlocks() {
    if (!editor_.isEnabled(kJoinBlocks)) return false;
    bool changed = false;
    bool replacedParams = false;
    for (Block& block : function_.blocks) {
      while (!block.code.empty() && function_[block.getTerminator()].op == Op::Br) {
        const Edge edge = block.edges[0];
        Block& next = function_[edge.target];
        if (inDegrees_[edge.target] != 1 || next.scope != block.scope) break;
        editor_.record(kJoinBlocks, block.getTerminator(), "");
        for (u32 i = 0; i < edge.args.size(); ++i) function_.setReplacement(next.params[i], edge.args[i]);
        replacedParams = replacedParams || !edge.args.empty();
        block.code.pop_back();
        block.code.append(next.code);
        block.edges = std::move(next.edges);
        next = {};
        changed = true;
      }
    }
    if (replacedParams) function_.applyReplacements();
    if (changed) editor_.invalidateCfg();
    return changed;
  }

  IdVector<Value, u32> uses_;  ///< Upper bounds on the use counts, computed lazily.
  IdVector<BlockId, u32> caseEdges_;
  IdVector<BlockId, u32> inDegrees_;  ///< Incoming edge counts, after empty blocks are bypassed.
};

}  // namespace

const FunctionPass kTidyBlocks{{"tidy-blocks", "Removes redundant blocks and branches."}, [](FunctionContext& editor) {
                                 return toChanges(CfgSimplifier(editor).transformFunction());
                               }};

}  // namespace whittle::passes
