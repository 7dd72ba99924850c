// The parameters of each optimization level. Passes read the parameters and the cost model, never the level.
#pragma once

#include <array>
#include <utility>

#include "support/integers.h"

namespace whittle {

enum class Level : u8 { O0, O1, O2, O3, Os, Oz };

enum class Effort : u8 {
  None,
  CleanUp,  ///< One simplification round per function, and the module passes.
  Full,
};

/// The size metric that a level minimizes, and that `size-guard` prevents from increasing.
enum class SizeGoal : u8 { None, File, Download };

struct Parameters {
  Effort effort;
  SizeGoal sizeGoal;
  /// Maximum number of tail merging rounds. Each merge can expose another.
  u32 tailMergeRounds;
};

inline constexpr std::array<Parameters, 6> kLevelParameters{{
    {Effort::None, SizeGoal::None, 0},      // O0
    {Effort::CleanUp, SizeGoal::File, 0},   // O1
    {Effort::Full, SizeGoal::None, 1},      // O2
    {Effort::Full, SizeGoal::None, 1},      // O3
    {Effort::Full, SizeGoal::Download, 1},  // Os
    {Effort::Full, SizeGoal::File, 5},      // Oz
}};

}  // namespace whittle
