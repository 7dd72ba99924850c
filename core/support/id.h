// Typed indices, and the flat arrays that they index.
#pragma once

#include <cassert>
#include <compare>
#include <utility>
#include <vector>

#include "support/integers.h"

namespace whittle {

/// A strongly typed index, distinguished by `Tag`. The default value is null and converts to false.
template <typename Tag>
struct Id {
  u32 index = kNone;

  constexpr Id() = default;
  explicit constexpr Id(u32 index) : index(index) {}

  explicit constexpr operator bool() const { return index != kNone; }
  constexpr Id getNextId() const { return Id(index + 1); }
  friend constexpr auto operator<=>(Id, Id) = default;
};

/// An ascending or descending range of consecutive ids.
template <typename Key>
class IdRange {
 public:
  struct Iterator {
    u32 index;
    u32 step;

    Key operator*() const { return Key(index); }
    void operator++() { index += step; }
    bool operator==(const Iterator& other) const { return index == other.index; }
  };

  IdRange(Key first, Key end, u32 step = 1) : first_(first.index), end_(end.index), step_(step) {}

  Iterator begin() const { return {first_, step_}; }
  Iterator end() const { return {end_, step_}; }
  IdRange asReversed() const { return {Key(end_ - step_), Key(first_ - step_), -step_}; }

 private:
  u32 first_;
  u32 end_;
  u32 step_;
};

template <typename Key, typename T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(u32 size) : items_(size) {}
  IdVector(u32 size, const T& fill) : items_(size, fill) {}

  u32 size() const { return count(items_); }
  IdRange<Key> getIds() const { return {Key(0), Key(size())}; }
  auto begin(this auto& self) { return self.items_.begin(); }
  auto end(this auto& self) { return self.items_.end(); }

  auto& operator[](this auto& self, Key key) {
    assert(key.index < self.items_.size());
    return self.items_[key.index];
  }

  template <typename Item = T>
  Key add(Item&& item) {
    items_.push_back(std::forward<Item>(item));
    return Key(size() - 1);
  }

  u32 capacity() const { return static_cast<u32>(items_.capacity()); }
  void reserve(u32 capacity) { items_.reserve(capacity); }
  void shrinkToFit() { items_.shrink_to_fit(); }
  void growTo(u32 size, const T& fill = {}) {
    if (size > items_.size()) items_.resize(size, fill);
  }

 private:
  std::vector<T> items_;
};

}  // namespace whittle
