// A fast, host-independent hash function.
#pragma once

#include "support/integers.h"

namespace whittle {

constexpr u64 mixHash(u64 seed, u64 value) {
  const u64 product = (seed ^ value) * 0x9E3779B97F4A7C15;
  return product ^ (product >> 29);
}

}  // namespace whittle
