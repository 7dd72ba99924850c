// Generates seeded random integers, biased towards arithmetic edge cases.
#pragma once

#include <random>

#include "support/integers.h"

namespace whittle::testing {

class Sampler {
 public:
  explicit Sampler(u64 seed) : random_(seed) {}

  u64 pickBelow(u64 limit) { return random_() % limit; }

  /// Returns a value within `mask`, sometimes derived from the earlier sample `related`.
  u64 pickValue(u64 mask, u64 related = 0) {
    const auto width = static_cast<u64>(std::popcount(mask));
    const u64 power = u64{1} << pickBelow(width);
    const u64 choices[] = {pickBelow(2),
                           pickBelow(2),
                           pickBelow(width + 1),
                           width - 8 * (1 + pickBelow(2)),
                           -pickBelow(4),
                           power,
                           power - 1,
                           -power,
                           (mask >> 1) + pickBelow(2),
                           random_(),
                           random_() >> pickBelow(64),
                           related + pickBelow(3) - 1,
                           width - related,
                           ~related & random_()};
    return choices[pickBelow(std::size(choices))] & mask;
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace whittle::testing
