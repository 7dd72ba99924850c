// The Lengauer-Tarjan algorithm with path compression. Nodes are indexed by depth-first number internally.
#include "support/dominators.h"

#include <utility>

namespace whittle {
namespace {

class LengauerTarjan {
 public:
  explicit LengauerTarjan(const Buckets<u32>& successors)
      : successors_(successors), numbers_(successors.getKeyCount(), kNone) {}

  DominatorTree computeTree() && {
    numberDepthFirst();
    const Buckets<u32> predecessors(count(order_), [&](auto add) {
      for (const u32 node : order_)
        for (const u32 next : successors_[node]) add(numbers_[next], numbers_[node]);
    });
    for (u32 node = count(order_); --node > 0;) {
      Node& current = nodes_[node];
      for (const u32 predecessor : predecessors[node])
        current.semi = std::min(current.semi, nodes_[findMinSemiNode(predecessor)].semi);
      current.nextInBucket = std::exchange(nodes_[current.semi].bucketHead, node);
      current.ancestor = current.parent;
      for (u32 member = std::exchange(nodes_[current.parent].bucketHead, kNone); member != kNone;
           member = nodes_[member].nextInBucket) {
        const u32 best = findMinSemiNode(member);
        nodes_[member].dominator = nodes_[best].semi < nodes_[member].semi ? best : current.parent;
      }
    }
    std::vector<u32> dominators(numbers_.size(), kNone);
    for (u32 node = 1; node < order_.size(); ++node) {
      Node& current = nodes_[node];
      if (current.dominator != current.semi) current.dominator = nodes_[current.dominator].dominator;
      dominators[order_[node]] = order_[current.dominator];
    }
    return {std::move(order_), std::move(dominators)};
  }

 private:
  struct Node {
    u32 parent;
    u32 semi;
    u32 best;  ///< The node with the minimum semidominator on the path to `ancestor`.
    u32 ancestor = kNone;
    u32 dominator = kNone;
    u32 bucketHead = kNone;  ///< Linked list of the nodes that this node semidominates.
    u32 nextInBucket = kNone;
  };

  void numberDepthFirst() {
    for (std::vector<std::pair<u32, u32>> pending{{0, kNone}}; !pending.empty();) {
      const auto [node, parent] = pending.back();
      pending.pop_back();
      if (numbers_[node] != kNone) continue;
      const u32 number = numbers_[node] = count(order_);
      order_.push_back(node);
      nodes_.push_back({parent, number, number});
      for (const u32 next : successors_[node])
        if (numbers_[next] == kNone) pending.emplace_back(next, number);
    }
  }

  u32 findMinSemiNode(u32 node) {
    if (nodes_[node].ancestor == kNone) return node;
    for (u32 cursor = node; nodes_[nodes_[cursor].ancestor].ancestor != kNone; cursor = nodes_[cursor].ancestor)
      path_.push_back(cursor);
    for (; !path_.empty(); path_.pop_back()) {
      Node& descendant = nodes_[path_.back()];
      const Node& ancestorNode = nodes_[descendant.ancestor];
      if (nodes_[ancestorNode.best].semi < nodes_[descendant.best].semi) descendant.best = ancestorNode.best;
      descendant.ancestor = ancestorNode.ancestor;
    }
    return nodes_[node].best;
  }

  const Buckets<u32>& successors_;
  std::vector<u32> numbers_;
  std::vector<u32> order_;
  std::vector<Node> nodes_;
  std::vector<u32> path_;
};

}  // namespace

DominatorTree findDominators(const Buckets<u32>& successors) { return LengauerTarjan(successors).computeTree(); }

}  // namespace whittle
