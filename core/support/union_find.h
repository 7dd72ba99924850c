// Disjoint sets of ids.
#pragma once

#include "support/id.h"

namespace whittle {

template <typename Key>
class UnionFind {
 public:
  explicit UnionFind(u32 size) : parents_(size) {}

  /// Returns the representative of `key`'s set. An id that was never united, even if out of range, is a singleton.
  Key find(Key key) {
    if (key.index >= parents_.size()) return key;
    while (const Key parent = parents_[key]) {
      if (parents_[parent]) parents_[key] = parents_[parent];
      key = parent;
    }
    return key;
  }

  /// Merges `member`'s set into `leader`'s, preserving the representative of `leader`.
  void unite(Key leader, Key member) {
    parents_.growTo((leader < member ? member : leader).index + 1);
    leader = find(leader);
    member = find(member);
    if (leader != member) parents_[member] = leader;
  }

 private:
  IdVector<Key, Key> parents_;
};

}  // namespace whittle
