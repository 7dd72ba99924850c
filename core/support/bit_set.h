// A dynamically sized bit set with range operations.
#pragma once

#include <algorithm>
#include <vector>

#include "support/integers.h"

namespace whittle {

/// All ranges are half-open, [`start`, `end`), and must be non-empty.
class BitSet {
 public:
  bool intersectsRange(u32 start, u32 end) const {
    for (u32 word = start / 64; word < std::min(countWords(end), count(words_)); ++word)
      if ((words_[word] & computeMask(word, start, end)) != 0) return true;
    return false;
  }

  void insertRange(u32 start, u32 end) {
    if (words_.size() < countWords(end)) words_.resize(countWords(end));
    for (u32 word = start / 64; word < countWords(end); ++word) words_[word] |= computeMask(word, start, end);
  }

 private:
  static u32 countWords(u32 end) { return (end - 1) / 64 + 1; }

  static u64 computeMask(u32 word, u32 start, u32 end) {
    constexpr u64 kAll = ~u64{0};
    return (word == start / 64 ? kAll << start % 64 : kAll) &
           (word + 1 == countWords(end) ? kAll >> (63 - (end - 1) % 64) : kAll);
  }

  std::vector<u64> words_;
};

}  // namespace whittle
