#include "ir/cfg.h"

#include <algorithm>
#include <memory>

#include "support/union_find.h"

namespace whittle::ir {
namespace {

/// Code generation always adds an exit block, which should not cause a reallocation.
constexpr u32 kExtraBlockCapacity = 1;

/// Lists the reachable blocks. Ties are broken in favor of the target with the lower edge index.
std::vector<BlockId> computeReversePostorder(const Function& function) {
  struct Visit {
    BlockId block;
    const Edge* first;
    const Edge* unvisitedEnd;
  };
  std::vector<BlockId> order(function.getBlockCount());
  IdVector<BlockId, u8> isVisited(function.getBlockCount());
  const auto path = std::make_unique_for_overwrite<Visit[]>(function.getBlockCount());
  u32 depth = 0;
  u32 firstIndex = count(order);
  for (Visit visit{kEntry, function[kEntry].edges.begin(), function[kEntry].edges.end()};;) {
    if (visit.unvisitedEnd == visit.first) {
      order[--firstIndex] = visit.block;
      if (depth == 0) break;
      visit = path[--depth];
    } else if (const BlockId target = (--visit.unvisitedEnd)->target; std::exchange(isVisited[target], 1) == 0) {
      path[depth++] = std::exchange(visit, {target, function[target].edges.begin(), function[target].edges.end()});
    }
  }
  order.erase(order.begin(), order.begin() + firstIndex);
  return order;
}

/// A dominator tree built in reverse postorder. One pass suffices because the graph is reducible.
struct DominatorTree {
  struct Node {
    u32 parent = kNone;
    u32 skip = 0;
    u32 depth = 0;
    u32 size = 1;
  };

  explicit DominatorTree(u32 size) : nodes(size) { nodes[0].parent = 0; }

  void addEdge(u32 source, u32 target) {
    u32& parent = nodes[target].parent;
    parent = parent == kNone ? source : findCommonAncestor(parent, source);
  }

  /// Computes the depth and jump pointer of node `index`. All its incoming forward edges must have been added.
  void finalizeNode(u32 index) {
    Node& node = nodes[index];
    const Node& parent = nodes[node.parent];
    const Node& skipped = nodes[parent.skip];
    node.depth = parent.depth + 1;
    node.skip = parent.depth - skipped.depth == skipped.depth - nodes[skipped.skip].depth ? skipped.skip : node.parent;
  }

  u32 findCommonAncestor(u32 left, u32 right) const {
    if (nodes[left].depth < nodes[right].depth) std::swap(left, right);
    const u32 depth = nodes[right].depth;
    while (nodes[left].depth > depth)
      left = nodes[nodes[left].skip].depth >= depth ? nodes[left].skip : nodes[left].parent;
    while (left != right) {
      const bool canSkip = nodes[left].skip != nodes[right].skip;
      left = canSkip ? nodes[left].skip : nodes[left].parent;
      right = canSkip ? nodes[right].skip : nodes[right].parent;
    }
    return left;
  }

  std::vector<Node> nodes;
};

}  // namespace

Cfg::Cfg(Function& function) {
  orderBlocks(function);
  incoming_ = Buckets<Incoming>(function.getBlockCount(), [&](auto add) {
    for (const BlockId block : function.blocks.getIds()) {
      u32 edgeIndex = 0;
      for (const Edge& edge : function[block].edges) {
        hasLoops_ |= edge.target <= block;
        add(edge.target.index, Incoming{block, edgeIndex++});
      }
    }
  });
  rankScopes(function);
}

bool Cfg::isUpToDate(const Function& function) const {
  if (function.getBlockCount() != nodes_.size()) return false;
  i64 unmatched = 0;
  for (const BlockId block : function.blocks.getIds()) {
    unmatched += i64{function[block].edges.size()} - count(getInEdges(block));
    for (const Incoming& in : getInEdges(block))
      if (in.edge >= function[in.source].edges.size() || getEdge(function, in).target != block) return false;
  }
  return unmatched == 0;
}

void Cfg::orderBlocks(Function& function) {
  const std::vector<BlockId> order = computeReversePostorder(function);
  const u32 size = count(order);
  IdVector<BlockId, u32> ranks(function.getBlockCount());
  for (u32 rank = 0; rank < size; ++rank) ranks[order[rank]] = rank;

  DominatorTree tree(size);
  for (u32 rank = 0; rank < size; ++rank) {
    if (rank > 0) tree.finalizeNode(rank);
    for (const Edge& edge : function[order[rank]].edges)
      if (ranks[edge.target] > rank) tree.addEdge(rank, ranks[edge.target]);
  }
  for (u32 rank = size - 1; rank > 0; --rank) tree.nodes[tree.nodes[rank].parent].size += tree.nodes[rank].size;

  // During id assignment, `dominatedEnd` holds the id for the block's next child.
  nodes_ = IdVector<BlockId, Node>(size);
  nodes_[kEntry] = {.skip = kEntry, .dominatedEnd = kEntry.getNextId()};
  std::vector<BlockId> ids(size, kEntry);
  bool isReordered = size != function.getBlockCount();
  for (u32 rank = 1; rank < size; ++rank) {
    const DominatorTree::Node& node = tree.nodes[rank];
    BlockId& nextChild = nodes_[ids[node.parent]].dominatedEnd;
    ids[rank] = std::exchange(nextChild, BlockId(nextChild.index + node.size));
    nodes_[ids[rank]] = {.dominator = ids[node.parent], .skip = ids[node.skip], .dominatedEnd = ids[rank].getNextId()};
    isReordered = isReordered || ids[rank] != order[rank];
  }
  if (!isReordered) return;

  std::vector<BlockId> oldIds(size);
  for (u32 rank = 0; rank < size; ++rank) oldIds[ids[rank].index] = order[rank];
  IdVector<BlockId, Block> blocks;
  blocks.reserve(size + kExtraBlockCapacity);
  for (const BlockId old : oldIds) {
    for (Edge& edge : function[old].edges) edge.target = ids[ranks[edge.target]];
    blocks.add(std::move(function[old]));
  }
  function.blocks = std::move(blocks);
}

void Cfg::findLoops() const {
  loops_.growTo(nodes_.size());
  // Inner loops are found first, and each is then collapsed into its header.
  UnionFind<BlockId> collapsed(nodes_.size());
  std::vector<BlockId> worklist;
  for (const BlockId header : nodes_.getIds().asReversed()) {
    for (const Incoming& in : getInEdges(header))
      if (in.source >= header) worklist.push_back(in.source);
    if (worklist.empty()) continue;
    LoopNode& loop = loops_[header];
    loop.loop = header;
    loop.loopEnd = header.getNextId();
    loop.loopRankEnd = 1;
    while (!worklist.empty()) {
      const BlockId member = collapsed.find(worklist.back());
      worklist.pop_back();
      if (member == header) continue;
      collapsed.unite(header, member);
      LoopNode& node = loops_[member];
      const bool isInner = isLoopHeader(member);
      (isInner ? node.outerLoop : node.loop) = header;
      loop.loopEnd = std::max(loop.loopEnd, isInner ? node.loopEnd : member.getNextId());
      if (isInner) {
        node.loopRank = loop.loopRankEnd;
        loop.loopRankEnd += node.loopRankEnd;
      }
      for (const Incoming& in : getInEdges(member))
        if (in.source < member) worklist.push_back(in.source);
    }
  }

  // Here `loopRank` is relative to the outer loop and `loopRankEnd` is a count. Make both absolute.
  u32 outermostEnd = 0;
  for (const BlockId block : nodes_.getIds()) {
    LoopNode& node = loops_[block];
    if (node.loop != block) continue;
    node.loopRank += node.outerLoop ? loops_[node.outerLoop].loopRank : outermostEnd;
    node.loopRankEnd += node.loopRank;
    if (!node.outerLoop) outermostEnd = node.loopRankEnd;
  }
}

void Cfg::rankScopes(const Function& function) {
  scopeRanks_ = IdVector<ScopeId, Ranks>(function.scopes.size(), {0, 1});
  const IdRange inner(kRootScope.getNextId(), ScopeId(function.scopes.size()));
  for (const ScopeId scope : inner.asReversed()) {
    Ranks& parent = scopeRanks_[function.scopes[scope].parent];
    scopeRanks_[scope].first = parent.end;
    parent.end += scopeRanks_[scope].end;
  }
  for (const ScopeId scope : inner) {
    scopeRanks_[scope].first += getScopeRank(function.scopes[scope].parent);
    scopeRanks_[scope].end += getScopeRank(scope);
  }
}

BlockId Cfg::findCommonDominator(BlockId left, BlockId right) const {
  while (!dominates(left, right)) left = dominates(nodes_[left].skip, right) ? getDominator(left) : nodes_[left].skip;
  return left;
}

BlockId Cfg::findHighestDominator(BlockId block, BlockId limit) const {
  while (block != kEntry && getDominator(block) >= limit)
    block = nodes_[block].skip >= limit ? nodes_[block].skip : getDominator(block);
  return block;
}

bool Cfg::isInLoop(BlockId block, BlockId header) const {
  if (!getLoop(block)) return false;
  const u32 rank = loops_[getLoop(block)].loopRank;
  return loops_[header].loopRank <= rank && rank < loops_[header].loopRankEnd;
}

}  // namespace whittle::ir
