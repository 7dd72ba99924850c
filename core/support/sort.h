// A stable merge sort, independent of the standard library. An instantiation has 10% of the code size of `std::sort`.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

namespace whittle {
namespace detail {

template <typename T>
void sortByInsertion(std::span<T> items, const auto& isLess) {
  for (std::size_t next = 1; next < items.size(); ++next) {
    const T item = items[next];
    std::size_t index = next;
    for (; index > 0 && isLess(item, items[index - 1]); --index) items[index] = items[index - 1];
    items[index] = item;
  }
}

/// Sorts `items`. `scratch` must have capacity for half of them, or be null to use insertion sort.
template <typename T>
[[gnu::noinline]] void mergeSort(std::span<T> items, T* scratch, const auto& isLess) {
  if (scratch == nullptr || items.size() <= 12) return sortByInsertion(items, isLess);
  const std::size_t half = items.size() / 2;
  mergeSort(items.first(half), scratch, isLess);
  mergeSort(items.subspan(half), scratch, isLess);
  if (!isLess(items[half], items[half - 1])) return;

  const T* const leftEnd = std::copy_n(items.data(), half, scratch);
  const T* const rightEnd = items.data() + items.size();
  const T* right = items.data() + half;
  T* out = items.data();
  for (const T* left = scratch; left != leftEnd;)
    *out++ = right != rightEnd && isLess(*right, *left) ? *right++ : *left++;
}

}  // namespace detail

void sortAscending(auto&& range, auto getKey) {
  const std::span items(range.data(), range.size());
  if (items.size() < 2) return;
  using T = decltype(items)::value_type;
  std::vector<T> scratch(items.size() > 24 ? items.size() / 2 : 0);
  detail::mergeSort(items, scratch.data(), [&](const T& left, const T& right) {
    return std::invoke(getKey, left) < std::invoke(getKey, right);
  });
}

void sortAscending(auto&& range) {
  if (range.size() > 1) sortAscending(std::span(range.data(), range.size()), std::identity());
}

template <typename T>
void sortUnique(std::vector<T>& items) {
  sortAscending(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace whittle
