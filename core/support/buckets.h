// Items grouped by a small integer key, in two flat arrays.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "support/integers.h"

namespace whittle {

template <typename T>
class Buckets {
 public:
  Buckets() = default;

  /// Calls `enumerate(add)` twice. It must make the same `add(key, item)` calls each time; buckets keep their order.
  Buckets(u32 keyCount, const auto& enumerate) : starts_(keyCount + 2) {
    u32* const starts = starts_.data();
    enumerate([=](u32 key, const T&) { ++starts[key + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_ = std::vector<T>(starts_.back());
    enumerate([=, items = items_.data()](u32 key, const T& item) { items[starts[key + 1]++] = item; });
  }

  /// Returns the items of all buckets, in key order.
  std::span<const T> getItems() const { return items_; }
  u32 getKeyCount() const { return count(starts_) - 2; }
  auto operator[](this auto& self, u32 key) {
    return std::span(self.items_.data() + self.starts_[key], self.starts_[key + 1] - self.starts_[key]);
  }

 private:
  std::vector<u32> starts_;
  std::vector<T> items_;
};

}  // namespace whittle
