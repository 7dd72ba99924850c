#include "passes/facts/compare.h"

#include <limits>

#include "ir/operators.h"

namespace whittle::passes {
namespace {

using analysis::ValueRange;
using enum Order;
using enum wasm::Op;

/// Evaluates `op` on each pair from `lefts` and `rights`. All ranges hold, so any constant result is conclusive.
std::optional<bool> compareRanges(wasm::Op op, std::span<const ValueRange> lefts, std::span<const ValueRange> rights) {
  for (const ValueRange& left : lefts)
    for (const ValueRange& right : rights)
      if (const ValueRange result = analysis::inferRange(op, left, right); result.isConstant()) return result.low != 0;
  return std::nullopt;
}

std::optional<bool> compareMembers(wasm::Op op, const Assumption& set, const Assumption& other) {
  if (!set.numbers) return std::nullopt;
  std::optional<bool> common;
  for (const u64 number : *set.numbers) {
    const ValueRange member = ValueRange::fromConstant(set.getRange().mask, number);
    const std::optional<bool> result = compareRanges(op, {&member, 1}, other.ranges);
    if (!result || result != common.value_or(*result)) return std::nullopt;
    common = result;
  }
  return common;
}

struct Interval {
  double low;
  double high;
};

template <typename Float, typename Bits>
std::vector<Interval> computeIntervals(const Assumption& value) {
  using Limits = std::numeric_limits<Float>;
  constexpr std::array<Interval, 4> kPositive{{{0, 0},
                                               {Limits::min(), Limits::max()},
                                               {Limits::denorm_min(), Limits::min() - Limits::denorm_min()},
                                               {Limits::infinity(), Limits::infinity()}}};
  std::vector<Interval> intervals;
  if (value.numbers) {
    // A NaN interval compares false with every bound, so it adds no order.
    for (const u64 bits : *value.numbers) {
      const double number = std::bit_cast<Float>(static_cast<Bits>(bits));
      intervals.push_back({number, number});
    }
    return intervals;
  }
  for (u32 bit = 0; bit < 2 * kPositive.size(); ++bit) {
    const Interval positive = kPositive[bit / 2];
    if ((value.classes >> bit & 1) != 0)
      intervals.push_back(bit % 2 == 0 ? positive : Interval{-positive.high, -positive.low});
  }
  return intervals;
}

}  // namespace

Orders getSatisfyingOrders(wasm::Op comparison) {
  switch (ir::to32BitOp(comparison)) {
      // clang-format off
    case I32Eq: case F32Eq: return Equal;
    case I32LtS: case I32LtU: case F32Lt: return Less;
    case I32GtS: case I32GtU: case F32Gt: return Greater;
    case I32LeS: case I32LeU: case F32Le: return {Less, Equal};
    case I32GeS: case I32GeU: case F32Ge: return {Greater, Equal};
    // clang-format on
    default: return {Less, Greater, Unordered};
  }
}

std::optional<bool> evaluateComparison(wasm::Op comparison, Orders possible) {
  const bool mayBeTrue = possible.has(getSatisfyingOrders(comparison));
  const bool mayBeFalse = !possible.without(getSatisfyingOrders(comparison)).empty();
  return mayBeTrue != mayBeFalse ? std::optional(mayBeTrue) : std::nullopt;
}

std::optional<bool> compareIntegers(wasm::Op comparison, const Assumption& left, const Assumption& right) {
  if (const std::optional<bool> result = compareRanges(comparison, left.ranges, right.ranges)) return result;
  if (const std::optional<bool> result = compareMembers(comparison, left, right)) return result;
  const std::optional<wasm::Op> mirrored = ir::getSwappedOp(comparison);
  return mirrored ? compareMembers(*mirrored, right, left) : std::nullopt;
}

Orders computeFloatOrders(const Assumption& left, const Assumption& right) {
  const auto getIntervals =
      left.type == wasm::ValType::F32 ? computeIntervals<float, u32> : computeIntervals<double, u64>;
  Orders possible;
  if (((left.classes | right.classes) >> static_cast<u32>(facts::FloatClass::Nan) & 1) != 0) possible |= Unordered;
  const std::vector<Interval> rights = getIntervals(right);
  for (const Interval a : getIntervals(left)) {
    for (const Interval b : rights) {
      if (a.low < b.high) possible |= Less;
      if (a.high > b.low) possible |= Greater;
      if (a.low <= b.high && b.low <= a.high) possible |= Equal;
    }
  }
  return possible;
}

}  // namespace whittle::passes
