#include "analysis/evaluate.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include "ir/operators.h"

namespace whittle::analysis {
namespace {

using wasm::Op;
using enum wasm::Op;
using Result = std::optional<u64>;

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, u32, u64>;

template <typename Float>
Float toFloat(u64 bits) {
  return std::bit_cast<Float>(static_cast<BitsOf<Float>>(bits));
}

template <typename Float>
Result toResult(Float value) {
  return std::isnan(value) ? Result() : std::bit_cast<BitsOf<Float>>(value);
}

/// `op` must be the i32 opcode, regardless of the width of `Unsigned`.
template <typename Unsigned>
Result evaluateInteger(Op op, Unsigned a, Unsigned b) {
  using Signed = std::make_signed_t<Unsigned>;
  const auto sa = static_cast<Signed>(a);
  const auto sb = static_cast<Signed>(b);
  const int shift = static_cast<int>(b % std::numeric_limits<Unsigned>::digits);
  switch (op) {
    case I32Eqz: return a == 0;
    case I32Eq: return a == b;
    case I32Ne: return a != b;
    case I32LtS: return sa < sb;
    case I32LtU: return a < b;
    case I32GtS: return sa > sb;
    case I32GtU: return a > b;
    case I32LeS: return sa <= sb;
    case I32LeU: return a <= b;
    case I32GeS: return sa >= sb;
    case I32GeU: return a >= b;
    case I32Clz: return std::countl_zero(a);
    case I32Ctz: return std::countr_zero(a);
    case I32Popcnt: return std::popcount(a);
    case I32Add: return a + b;
    case I32Sub: return a - b;
    case I32Mul: return a * b;
    case I32DivS:
      if (sb == -1 && sa == std::numeric_limits<Signed>::min()) return {};
      return b == 0 ? Result() : static_cast<Unsigned>(sa / sb);
    case I32DivU: return b == 0 ? Result() : a / b;
    case I32RemS: return b == 0 ? Result() : static_cast<Unsigned>(sb == -1 ? 0 : sa % sb);
    case I32RemU: return b == 0 ? Result() : a % b;
    case I32And: return a & b;
    case I32Or: return a | b;
    case I32Xor: return a ^ b;
    case I32Shl: return a << shift;
    case I32ShrS: return static_cast<Unsigned>(sa >> shift);
    case I32ShrU: return a >> shift;
    case I32Rotl: return std::rotl(a, shift);
    case I32Rotr: return std::rotr(a, shift);
    default: return {};
  }
}

/// `op` must be the f32 opcode, regardless of the width of `Float`.
template <typename Float>
Result evaluateFloat(Op op, u64 left, u64 right) {
  constexpr u64 kSign = u64{1} << (sizeof(Float) * 8 - 1);
  const auto a = toFloat<Float>(left);
  const auto b = toFloat<Float>(right);
  switch (op) {
    case F32Eq: return a == b;
    case F32Ne: return a != b;
    case F32Lt: return a < b;
    case F32Gt: return a > b;
    case F32Le: return a <= b;
    case F32Ge: return a >= b;
    case F32Abs: return left & ~kSign;
    case F32Neg: return left ^ kSign;
    case F32Copysign: return (left & ~kSign) | (right & kSign);
    case F32Ceil: return toResult(std::ceil(a));
    case F32Floor: return toResult(std::floor(a));
    case F32Trunc: return toResult(std::trunc(a));
    case F32Nearest: return toResult(std::nearbyint(a));
    case F32Sqrt: return toResult(std::sqrt(a));
    case F32Add: return toResult(a + b);
    case F32Sub: return toResult(a - b);
    case F32Mul: return toResult(a * b);
    case F32Div: return toResult(a / b);
    // Equal values have different bits only if they are zeros of opposite sign.
    case F32Min: return a == b ? left | right : a < b ? left : b < a ? right : Result();
    case F32Max: return a == b ? left & right : a > b ? left : b > a ? right : Result();
    default: return {};
  }
}

template <typename Integer>
Result evaluateTruncation(double value, bool saturates) {
  using Limits = std::numeric_limits<Integer>;
  const auto toBits = [](Integer integer) { return static_cast<std::make_unsigned_t<Integer>>(integer); };
  const double truncated = std::trunc(value);
  if (truncated >= static_cast<double>(Limits::min()) && truncated < std::ldexp(1.0, Limits::digits))
    return toBits(static_cast<Integer>(truncated));
  if (!saturates) return {};
  return std::isnan(value) ? 0 : toBits(value < 0 ? Limits::min() : Limits::max());
}

Result evaluateConversion(Op op, u64 a) {
  const bool saturates = op >= I32TruncSatF32S;
  const double operand =
      wasm::getOpcodeInfo(op).operands[0] == wasm::ValType::F32 ? toFloat<float>(a) : toFloat<double>(a);
  switch (op) {
      // clang-format off
    case I32TruncF32S: case I32TruncF64S: case I32TruncSatF32S: case I32TruncSatF64S: return evaluateTruncation<i32>(operand, saturates);
    case I32TruncF32U: case I32TruncF64U: case I32TruncSatF32U: case I32TruncSatF64U: return evaluateTruncation<u32>(operand, saturates);
    case I64TruncF32S: case I64TruncF64S: case I64TruncSatF32S: case I64TruncSatF64S: return evaluateTruncation<i64>(operand, saturates);
    case I64TruncF32U: case I64TruncF64U: case I64TruncSatF32U: case I64TruncSatF64U: return evaluateTruncation<u64>(operand, saturates);
    case I32ReinterpretF32: case I64ReinterpretF64: case F32ReinterpretI32: case F64ReinterpretI64: return a;
    case I32WrapI64: case I64ExtendI32U: return static_cast<u32>(a);
    case I64ExtendI32S: case I64Extend32S: return static_cast<i64>(static_cast<i32>(a));
    case F32ConvertI32U: case F32ConvertI64U: return toResult(static_cast<float>(a));
    case F64ConvertI32U: case F64ConvertI64U: return toResult(static_cast<double>(a));
    // clang-format on
    case F32ConvertI32S: return toResult(static_cast<float>(static_cast<i32>(a)));
    case F32ConvertI64S: return toResult(static_cast<float>(static_cast<i64>(a)));
    case F64ConvertI32S: return toResult(static_cast<double>(static_cast<i32>(a)));
    case F64ConvertI64S: return toResult(static_cast<double>(static_cast<i64>(a)));
    case F32DemoteF64: return toResult(static_cast<float>(operand));
    case F64PromoteF32: return toResult(operand);
    case I32Extend8S: return static_cast<u32>(static_cast<i8>(a));
    case I32Extend16S: return static_cast<u32>(static_cast<i16>(a));
    case I64Extend8S: return static_cast<i64>(static_cast<i8>(a));
    case I64Extend16S: return static_cast<i64>(static_cast<i16>(a));
    default: return {};
  }
}

}  // namespace

std::optional<u64> evaluateScalar(Op op, u64 left, u64 right) {
  using ir::isBetween;
  const Op narrow = ir::to32BitOp(op);
  if (isBetween(narrow, I32Eqz, I32GeU) || isBetween(narrow, I32Clz, I32Rotr))
    return narrow == op ? evaluateInteger(op, static_cast<u32>(left), static_cast<u32>(right))
                        : evaluateInteger(narrow, left, right);
  if (isBetween(narrow, F32Eq, F32Ge) || isBetween(narrow, F32Abs, F32Copysign))
    return narrow == op ? evaluateFloat<float>(op, left, right) : evaluateFloat<double>(narrow, left, right);
  return evaluateConversion(op, left);
}

}  // namespace whittle::analysis
