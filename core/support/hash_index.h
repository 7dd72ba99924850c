// An open-addressing hash set of ids. The caller supplies the hash and the equality predicate.
#pragma once

#include <utility>
#include <vector>

#include "support/integers.h"

namespace whittle {

template <typename Key>
class HashIndex {
 public:
  HashIndex() = default;
  explicit HashIndex(u32 expectedCount) : slots_(std::bit_ceil(expectedCount * 2 + 2)) {}

  /// Returns the key with this `hash` that satisfies `matches`, or a null id.
  Key find(u64 hash, auto matches) const { return size_ == 0 ? Key() : slots_[findSlot(foldHash(hash), matches)].key; }

  /// Returns the slot of the key with this `hash` that satisfies `matches`. The caller must fill it if it is null.
  Key& findOrAddKey(u64 hash, auto matches) {
    if (size_ * 2 >= slots_.size()) growTable();
    Slot& slot = slots_[findSlot(foldHash(hash), matches)];
    if (!slot.key) ++size_;
    slot.hash = foldHash(hash);
    return slot.key;
  }

 private:
  struct Slot {
    u32 hash = 0;
    Key key;
  };

  static u32 foldHash(u64 hash) { return static_cast<u32>(hash >> 32); }

  u32 findSlot(u32 hash, auto matches) const {
    const u32 mask = count(slots_) - 1;
    u32 index = hash & mask;
    while (slots_[index].key && !(slots_[index].hash == hash && matches(slots_[index].key))) index = (index + 1) & mask;
    return index;
  }

  void growTable() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 32 : slots_.size() * 2)))
      if (slot.key) slots_[findSlot(slot.hash, [](Key) { return false; })] = slot;
  }

  std::vector<Slot> slots_;
  u32 size_ = 0;
};

}  // namespace whittle
