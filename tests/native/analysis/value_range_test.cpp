// Soundness tests: the range and known bits inferred for a value must contain that value.
#include "analysis/value_range.h"

#include <catch2/catch_test_macros.hpp>

#include "analysis/evaluate.h"
#include "ir/operators.h"
#include "testing/samples.h"

namespace whittle::analysis {
namespace {

using wasm::Op;
using wasm::ValType;

constexpr u32 kTrialCount = 2000;

/// Returns a random range with known bits that contains `value`.
ValueRange sampleRange(testing::Sampler& samples, u64 mask, u64 value) {
  const u64 knownMask = samples.pickValue(mask);
  const u64 lowerMargin = samples.pickValue(mask);
  const u64 upperMargin = std::min(samples.pickValue(mask), mask - lowerMargin);
  return ValueRange::fromBits(mask, ~value & knownMask, value & knownMask)
      .intersectRanges(ValueRange::fromBounds(mask, value - lowerMargin, value + upperMargin));
}

bool containsValue(const ValueRange& range, u64 value) {
  return range.contains(value) && range.getUnsignedMin() <= value && value <= range.getUnsignedMax();
}

void checkOperator(Op op) {
  const wasm::OpInfo& info = wasm::getOpcodeInfo(op);
  const u64 mask = ValueRange::getTypeMask(info.operands[0]);
  testing::Sampler samples(static_cast<u64>(op));
  for (u32 i = 0; i < kTrialCount; ++i) {
    const u64 a = samples.pickValue(mask);
    const u64 b = samples.pickValue(mask, a);
    const ValueRange left = sampleRange(samples, mask, a);
    const ValueRange right = sampleRange(samples, mask, b);
    const std::optional<u64> result = evaluateScalar(op, a, b);
    const bool isSound = containsValue(left, a) && containsValue(left.joinRanges(right), a) &&
                         containsValue(left.joinRanges(right), b) &&
                         (!result || containsValue(inferRange(op, left, right), *result)) &&
                         (!ir::isComparison(op) || result == 0 || containsValue(constrainRange(op, left, right), a));
    if (!isSound) FAIL(info.name << " on " << a << " and " << b << ", in trial " << i);
  }
}

}  // namespace

TEST_CASE("ranges and known bits are sound for every integer operator", "[knowledge]") {
  u32 checkedCount = 0;
  for (auto code = static_cast<u16>(Op::I32Eqz); code <= static_cast<u16>(Op::I64Extend32S); ++code) {
    if (!ValType(wasm::kOpInfo[code].operands[0]).isInteger() || !ValType(wasm::kOpInfo[code].result).isInteger())
      continue;
    checkOperator(static_cast<Op>(code));
    ++checkedCount;
  }
  CHECK(checkedCount == 66);
}

TEST_CASE("one range supports both signed and unsigned comparisons", "[knowledge]") {
  constexpr u64 kMask = ValueRange::getTypeMask(ValType::I32);
  const ValueRange small = ValueRange::fromBounds(kMask, -u64{5}, 5);
  CHECK(inferRange(Op::I32LtS, small, ValueRange::fromConstant(kMask, 6)).isNonzero());
  CHECK_FALSE(inferRange(Op::I32LtU, small, ValueRange::fromConstant(kMask, 6)).isConstant());
  const ValueRange nonNegative = constrainRange(Op::I32GeS, small, ValueRange::fromConstant(kMask, 0));
  CHECK(nonNegative.getUnsignedMax() == 5);
  CHECK(nonNegative.zeros == (kMask & ~u64{7}));
}

TEST_CASE("the evaluator does not fold operations that trap or produce a nondeterministic NaN", "[evaluate]") {
  const auto toBits = [](double value) { return std::bit_cast<u64>(value); };
  CHECK_FALSE(evaluateScalar(Op::I32DivS, 0x80000000, 0xFFFFFFFF));
  CHECK(evaluateScalar(Op::I32RemS, 0x80000000, 0xFFFFFFFF) == 0);
  CHECK_FALSE(evaluateScalar(Op::F64Div, toBits(0), toBits(0)));
  CHECK(evaluateScalar(Op::F64Neg, 0x7FF0000000000001) == 0xFFF0000000000001);
  CHECK(evaluateScalar(Op::F64Min, toBits(0), toBits(-0.0)) == toBits(-0.0));
  CHECK(evaluateScalar(Op::F64Nearest, toBits(2.5)) == toBits(2));
  CHECK(evaluateScalar(Op::I32TruncF64U, toBits(-0.9)) == 0);
  CHECK_FALSE(evaluateScalar(Op::I32TruncF64S, toBits(2147483648.0)));
  CHECK(evaluateScalar(Op::I32TruncSatF64S, toBits(2147483648.0)) == 0x7FFFFFFF);
}

}  // namespace whittle::analysis
