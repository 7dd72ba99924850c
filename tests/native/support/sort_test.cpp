#include "support/sort.h"

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "support/integers.h"

using namespace whittle;

TEST_CASE("sorting agrees with the standard library's stable sort") {
  using Item = std::pair<u32, u32>;
  std::minstd_rand random(1);
  for (u32 size = 0; size < 300; ++size) {
    std::vector<Item> items(size);
    for (u32 index = 0; index < size; ++index) items[index] = {random() % (size / 3 + 1), index};
    std::vector<Item> expected = items;
    std::ranges::stable_sort(expected, {}, &Item::first);
    sortAscending(items, &Item::first);
    CHECK(items == expected);
  }
}
