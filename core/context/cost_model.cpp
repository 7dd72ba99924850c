#include "context/cost_model.h"

namespace whittle {

const CostModel& selectCostModel(Level level, Weight weight) {
  using enum Objective;
  // clang-format off
  static constexpr CostModel kModels[] = {
      // objective  inline  single caller  shared body  speculated  tail  block result
      {  Neutral,   0,      0,             kNone,       0,          0,    0},  // O0
      {  Neutral,   0,      0,             kNone,       0,          0,    0},  // O1
      {  Speed,     8,      2000,          kNone,       2,          12,   0},  // O2
      {  Speed,     24,     2000,          kNone,       2,          12,   0},  // O3
      {  Download,  0,      200,           300,         2,          24,   8},  // Os
      {  Size,      0,      2000,          0,           4,          0,    0},  // Oz
  };
  // clang-format on
  if (weight == kColdWeight && kModels[std::to_underlying(level)].objective == Speed) level = Level::Os;
  if (weight >= kMinHotWeight && level == Level::Os) level = Level::O2;
  return kModels[std::to_underlying(level)];
}

}  // namespace whittle
