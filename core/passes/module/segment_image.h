// Computes the contents of a memory or table after a sequence of writes.
#pragma once

#include <algorithm>
#include <vector>

#include "support/integers.h"
#include "support/sort.h"

namespace whittle::passes {

template <typename Cell>
struct Extent {
  u64 start;
  std::vector<Cell> cells;

  u64 getEnd() const { return start + cells.size(); }
};

/// Merges adjacent or overlapping `writes` into extents sorted by address. Later writes overwrite earlier ones.
template <typename Cell>
std::vector<Extent<Cell>> buildImage(const std::vector<Extent<Cell>>& writes) {
  std::vector<std::pair<u64, u32>> byAddress;
  for (u32 index = 0; index < writes.size(); ++index)
    if (!writes[index].cells.empty()) byAddress.emplace_back(writes[index].start, index);
  sortAscending(byAddress);
  std::vector<Extent<Cell>> image;
  std::vector<u32> extentByWrite(writes.size(), kNone);
  for (const auto& [start, index] : byAddress) {
    if (image.empty() || start > image.back().getEnd()) image.push_back({start, {}});
    Extent<Cell>& extent = image.back();
    extent.cells.resize(std::max(extent.getEnd(), writes[index].getEnd()) - extent.start);
    extentByWrite[index] = count(image) - 1;
  }
  for (u32 index = 0; index < writes.size(); ++index) {
    if (extentByWrite[index] == kNone) continue;
    Extent<Cell>& extent = image[extentByWrite[index]];
    std::ranges::copy(writes[index].cells, extent.cells.data() + (writes[index].start - extent.start));
  }
  return image;
}

}  // namespace whittle::passes
