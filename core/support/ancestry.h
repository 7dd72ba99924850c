// An append-only forest with O(log n) ancestor queries, using Myers's skew-binary jump pointers.
#pragma once

#include "support/id.h"

namespace whittle {

template <typename Key>
class Ancestry {
 public:
  explicit Ancestry(u32 size) : nodes_(size) {}

  /// Adds `key` as a child of the existing node `parent`, or as a root if `parent` is null.
  void add(Key key, Key parent) {
    if (!parent) {
      nodes_[key] = {.skip = key};
      return;
    }
    const Node& parentNode = nodes_[parent];
    const Node& skipNode = nodes_[parentNode.skip];
    const bool spansMatch = parentNode.depth - skipNode.depth == skipNode.depth - nodes_[skipNode.skip].depth;
    nodes_[key] = {parent, spansMatch ? skipNode.skip : parent, parentNode.depth + 1};
  }

  /// Returns the highest ancestor that satisfies `predicate`, which must be monotonic along the path and true of `key`.
  Key findHighestAncestor(Key key, auto predicate) const {
    while (nodes_[key].parent && predicate(nodes_[key].parent))
      key = predicate(nodes_[key].skip) ? nodes_[key].skip : nodes_[key].parent;
    return key;
  }

 private:
  struct Node {
    Key parent;
    Key skip;
    u32 depth = 0;
  };

  IdVector<Key, Node> nodes_;
};

}  // namespace whittle
