// Scalarization: expands each SIMD instruction to per-lane scalar instructions, for lowering and constant folding.
#pragma once

#include <optional>

#include "ir/function.h"
#include "support/function_ref.h"

namespace whittle::analysis {

enum class Shape : u8 { I8, I16, I32, I64, F32, F64 };

constexpr u32 getLaneBytes(Shape shape) {
  return shape == Shape::F32 ? 4 : shape == Shape::F64 ? 8 : 1U << std::to_underlying(shape);
}
constexpr u32 getLaneCount(Shape shape) { return 16 / getLaneBytes(shape); }
constexpr Shape getIntegerShape(u32 bytes) { return static_cast<Shape>(std::countr_zero(bytes)); }
wasm::ValType getLaneType(Shape shape);

/// A vector as scalar lanes, or one scalar in `values[0]`. An 8- or 16-bit lane is an i32 with unspecified upper bits.
struct Lanes {
  Shape shape = Shape::I64;
  std::array<ir::Value, 16> values;
  /// Whether each lane is known to be all ones or all zeros.
  bool isMask = false;
};

struct LaneShapes {
  Shape operands;
  Shape result;
};

/// Returns `nullopt` if `op` accepts any shape: a bitwise operation, a shuffle, a constant or a memory access.
std::optional<LaneShapes> findLaneShapes(wasm::Op op);
/// Returns the largest lane width in bytes, at most 8, whose lanes `shuffle` moves without splitting them.
u32 computeShuffleGranularity(const wasm::V128& shuffle);

struct LaneForm;

class LaneExpander {
 public:
  /// Emits a scalar instruction that cannot be folded. It may return an invalid value, which propagates to all users.
  using Emitter = FunctionRef<ir::Value(wasm::Op, const ir::Values&)>;

  LaneExpander(ir::Function& function, Emitter emit) : function_(function), emit_(emit) {}

  Lanes splitConstant(const wasm::V128& constant, Shape shape);
  Lanes reshapeVector(const Lanes& vector, Shape shape);
  /// Expands a non-relaxed SIMD `instruction` other than a memory access or constant. Vector `operands` must have the
  /// shape that `findLaneShapes` returns, or else share one integer shape whose lanes a shuffle does not split.
  Lanes expandInstruction(const wasm::Instruction& instruction, std::span<const Lanes> operands);

 private:
  ir::Value emitOp(wasm::Op op, std::initializer_list<ir::Value> list);
  ir::Value getNumber(wasm::ValType type, i64 value) { return function_.getNumber(type, static_cast<u64>(value)); }
  ir::Value getI32(i64 value) { return getNumber(wasm::ValType::I32, value); }
  /// Sign- or zero-extends `lane` from shape `from` to the full lane type of shape `to`.
  ir::Value extendLane(ir::Value lane, Shape from, Shape to, bool isSigned);
  ir::Value saturateLane(ir::Value value, Shape shape, bool isSigned);
  ir::Value computeLane(const LaneForm& form, std::span<const Lanes> operands, u32 lane);
  ir::Value convertLane(const LaneForm& form, std::span<const Lanes> operands, u32 lane);
  ir::Value reduceLanes(const LaneForm& form, const Lanes& vector);
  Lanes expandSwizzle(const Lanes& bytes, const Lanes& indices);
  Lanes expandBitwiseOp(wasm::Op op, std::span<const Lanes> operands);

  ir::Function& function_;
  Emitter emit_;
};

/// Folds `inst`, which the expander must support, or returns an invalid value. `inst` must not refer into `function`.
ir::Value foldVector(ir::Function& function, const ir::Inst& inst);

}  // namespace whittle::analysis
