#include "analysis/lane_forms.h"

#include <algorithm>

namespace whittle::analysis {
namespace {

using enum wasm::Op;
using wasm::Op;

struct Row {
  std::string_view prefix;
  Family family;
  /// For results of i32 or narrower, i64, f32 and f64. The unsigned variant of a signed opcode is the next opcode.
  std::array<Op, 4> scalars{};
};

/// An instruction uses the first row whose `prefix` matches its name after the dot.
constexpr auto kRows = std::to_array<Row>({
    {"add_sat", Family::Saturating, {I32Add}},
    {"sub_sat", Family::Saturating, {I32Sub}},
    {"add", Family::Plain, {I32Add, I64Add, F32Add, F64Add}},
    {"sub", Family::Plain, {I32Sub, I64Sub, F32Sub, F64Sub}},
    {"mul", Family::Plain, {I32Mul, I64Mul, F32Mul, F64Mul}},
    {"div", Family::Plain, {Nop, Nop, F32Div, F64Div}},
    {"sqrt", Family::Plain, {Nop, Nop, F32Sqrt, F64Sqrt}},
    {"ceil", Family::Plain, {Nop, Nop, F32Ceil, F64Ceil}},
    {"floor", Family::Plain, {Nop, Nop, F32Floor, F64Floor}},
    {"trunc_sat_f32", Family::Convert, {I32TruncSatF32S}},
    {"trunc_sat_f64", Family::Convert, {I32TruncSatF64S}},
    {"trunc", Family::Plain, {Nop, Nop, F32Trunc, F64Trunc}},
    {"nearest", Family::Plain, {Nop, Nop, F32Nearest, F64Nearest}},
    {"abs", Family::Absolute, {I32Sub, I64Sub, F32Abs, F64Abs}},
    {"neg", Family::Negate, {I32Sub, I64Sub, F32Neg, F64Neg}},
    {"min_", Family::MinMax, {I32LtS}},
    {"max_", Family::MinMax, {I32GtS}},
    {"min", Family::Plain, {Nop, Nop, F32Min, F64Min}},
    {"max", Family::Plain, {Nop, Nop, F32Max, F64Max}},
    {"pmin", Family::PseudoMinMax, {Nop, Nop, F32Gt, F64Gt}},
    {"pmax", Family::PseudoMinMax, {Nop, Nop, F32Lt, F64Lt}},
    {"eq", Family::Compare, {I32Eq, I64Eq, F32Eq, F64Eq}},
    {"ne", Family::Compare, {I32Ne, I64Ne, F32Ne, F64Ne}},
    {"lt", Family::Compare, {I32LtS, I64LtS, F32Lt, F64Lt}},
    {"gt", Family::Compare, {I32GtS, I64GtS, F32Gt, F64Gt}},
    {"le", Family::Compare, {I32LeS, I64LeS, F32Le, F64Le}},
    {"ge", Family::Compare, {I32GeS, I64GeS, F32Ge, F64Ge}},
    {"shl", Family::Shift, {I32Shl, I64Shl}},
    {"shr", Family::Shift, {I32ShrS, I64ShrS}},
    {"avgr", Family::Average},
    {"q15mulr", Family::Q15Product},
    {"popcnt", Family::CountBits},
    {"splat", Family::Splat},
    {"replace", Family::Replace},
    {"extend", Family::Extend},
    {"extmul", Family::ExtendedProduct},
    {"extadd", Family::PairwiseSum},
    {"dot", Family::Dot},
    {"narrow", Family::Narrow},
    {"convert", Family::Convert, {Nop, Nop, F32ConvertI32S, F64ConvertI32S}},
    {"demote", Family::Convert, {Nop, Nop, F32DemoteF64}},
    {"promote", Family::Convert, {Nop, Nop, Nop, F64PromoteF32}},
    {"swizzle", Family::Swizzle},
    {"extract", Family::Extract},
    {"all_true", Family::AllTrue},
    {"bitmask", Family::Bitmask},
});

constexpr auto kShapeNames = std::to_array<std::string_view>({"i8x16", "i16x8", "i32x4", "i64x2", "f32x4", "f64x2"});

std::optional<Shape> findShape(std::string_view text) {
  for (u32 shape = 0; shape < kShapeNames.size(); ++shape)
    if (text.contains(kShapeNames[shape])) return static_cast<Shape>(shape);
  return std::nullopt;
}

}  // namespace

std::optional<LaneForm> findLaneForm(Op op) {
  const std::string_view name = getOpcodeInfo(op).name;
  const size_t dot = name.find('.');
  const std::optional<Shape> shape = findShape(name.substr(0, dot));
  if (!shape) return std::nullopt;
  const std::string_view operation = name.substr(dot + 1);
  const std::span rows(kRows);
  const auto row =
      std::ranges::find_if(rows, [&](const Row& candidate) { return operation.starts_with(candidate.prefix); });
  if (row == rows.end()) return std::nullopt;
  const bool isUnsigned = operation.ends_with("_u") || operation.ends_with("_u_zero");
  Op scalar = row->scalars[std::to_underlying(std::max(*shape, Shape::I32)) - std::to_underlying(Shape::I32)];
  if (isUnsigned && getOpcodeInfo(scalar).name.ends_with("_s"))
    scalar = static_cast<Op>(std::to_underlying(scalar) + 1);
  const Shape result = row->family == Family::Compare ? getIntegerShape(getLaneBytes(*shape)) : *shape;
  return LaneForm{
      row->family, scalar, {findShape(operation).value_or(*shape), result}, !isUnsigned, operation.contains("_high")};
}

std::optional<LaneShapes> findLaneShapes(Op op) {
  return findLaneForm(op).transform([](const LaneForm& form) { return form.shapes; });
}

}  // namespace whittle::analysis
