// Every instruction's encoding, name, type, effects and feature. The rows are in opcodes.def.
#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string_view>
#include <utility>

#include "wasm/effects.h"
#include "wasm/features.h"
#include "wasm/space.h"
#include "wasm/value_type.h"

namespace whittle::wasm {

/// Named after the text format: `i64.extend_i32_s` is `I64ExtendI32S`.
enum class Op : u16 {
#define WHITTLE_OP(name, ...) name,
#include "wasm/opcodes.def"
#undef WHITTLE_OP
};

/// The kind of an opcode's immediates. Each comment lists the `Instruction` members that store them.
enum class Immediate : u8 {
  None,
  BlockType,   ///< `getBlockType()`
  TryTable,    ///< `getBlockType()`; `Code::getCatches()`
  LabelTable,  ///< `Code::getLabels()`, with the default label last
  BranchCast,  ///< `index` is the label; `getCastSource()`, `getType()`
  Label,       ///< `index`; likewise for the next nine
  Function,
  Local,
  Global,
  Table,
  Memory,
  Tag,
  Type,
  Data,
  Element,
  TypeAndTable,  ///< `index` and `second`, in that order; likewise for the next nine
  TypeAndField,
  TypeAndLength,
  TypeAndType,  ///< Destination first; likewise for two tables or memories
  TypeAndData,
  TypeAndElement,
  TableAndTable,
  MemoryAndMemory,
  ElementAndTable,
  DataAndMemory,
  Access,         ///< `index` is the memory, `getBits()` the offset; `alignLog2`
  AccessAndLane,  ///< As for `Access`, plus `lane`
  Lane,           ///< `lane`
  I32,            ///< `getBits()`, zero-extended; likewise for the next three
  I64,
  F32,
  F64,
  V128,       ///< `Code::getVector()`: a constant or a shuffle mask
  ValueType,  ///< `getType()`, for typed `select`, `ref.null`, `ref.test` and `ref.cast`
  ZeroByte,   ///< `atomic.fence`
};

constexpr bool isSingleIndex(Immediate kind) { return Immediate::Label <= kind && kind <= Immediate::Element; }

/// The index spaces of an instruction's `index` and `second` immediates.
struct IndexSpaces {
  std::optional<Space> index;
  std::optional<Space> second;
};

constexpr IndexSpaces getIndexSpaces(Immediate immediate) {
  switch (immediate) {
    case Immediate::Function: return {Space::Function};
    case Immediate::Global: return {Space::Global};
    case Immediate::Table: return {Space::Table};
    case Immediate::Memory:
    case Immediate::Access:
    case Immediate::AccessAndLane: return {Space::Memory};
    case Immediate::Tag: return {Space::Tag};
    case Immediate::Type:
    case Immediate::TypeAndField:
    case Immediate::TypeAndLength: return {Space::Type};
    case Immediate::Data: return {Space::Data};
    case Immediate::Element: return {Space::Element};
    case Immediate::TypeAndTable: return {Space::Type, Space::Table};
    case Immediate::TypeAndType: return {Space::Type, Space::Type};
    case Immediate::TypeAndData: return {Space::Type, Space::Data};
    case Immediate::TypeAndElement: return {Space::Type, Space::Element};
    case Immediate::TableAndTable: return {Space::Table, Space::Table};
    case Immediate::MemoryAndMemory: return {Space::Memory, Space::Memory};
    case Immediate::ElementAndTable: return {Space::Element, Space::Table};
    case Immediate::DataAndMemory: return {Space::Data, Space::Memory};
    default: return {};
  }
}

struct OpInfo {
  std::string_view name;
  u8 prefix;  ///< 0 for single-byte opcodes.
  u16 code;
  Immediate immediate;
  /// Whether `operands` and `result` fully describe the type. Addresses are listed as i32, even for 64-bit memories.
  bool hasFixedType;
  u8 operandCount;
  std::array<ValType::Kind, 3> operands;
  ValType::Kind result;
  u8 accessLog2;  ///< Log2 of the lane or memory access size in bytes, which is also the natural alignment.
  Effects effects;
  Features feature;
  Spaces referencedSpaces;  ///< Index spaces that the immediates can reference, directly or through a type.
};

/// The `code` of IR-only instructions.
inline constexpr u16 kNoCode = 0xFFFF;
inline constexpr u32 kOpCount = static_cast<u32>(Op::Copy) + 1;

extern const OpInfo kOpInfo[];

/// The `Op` of each one-byte opcode, or `kNoCode`.
extern const std::array<u16, 256> kOpByByte;

constexpr bool isPrefix(u8 byte) { return byte >= 0xFB && byte <= 0xFE; }

/// Returns the `Op` encoded by `prefix` and `code`, if any. `prefix` is 0 for single-byte opcodes.
std::optional<Op> decodeOp(u8 prefix, u32 code);

inline const OpInfo& getOpcodeInfo(Op op) { return kOpInfo[static_cast<u16>(op)]; }

[[gnu::always_inline]] constexpr bool isOneOf(Op op, std::same_as<Op> auto... ops) { return ((op == ops) || ...); }
constexpr bool opensConstruct(Op op) { return isOneOf(op, Op::Block, Op::Loop, Op::If, Op::Try, Op::TryTable); }
constexpr bool isWideArithmetic(Op op) { return Op::I64Add128 <= op && op <= Op::I64MulWideU; }
constexpr bool closesConstruct(Op op) { return op == Op::End || op == Op::Delegate; }
constexpr bool neverFallsThrough(Op op) {
  using enum Op;
  return isOneOf(op, Br, BrTable, Return, ReturnCall, ReturnCallIndirect, ReturnCallRef, Unreachable, Throw, ThrowRef,
                 Rethrow);
}
constexpr bool startsArm(Op op) { return op == Op::Else || op == Op::Catch || op == Op::CatchAll; }
constexpr bool isNumberConstant(Op op) { return Op::I32Const <= op && op <= Op::F64Const; }
/// Returns the constant opcode for `type`, which must be a number type or `v128`.
constexpr Op getConstantOp(ValType type) {
  return type == ValType::V128 ? Op::V128Const
                               : static_cast<Op>(std::to_underlying(Op::I32Const) + type.getKind() - ValType::I32);
}
inline bool accessesLocal(Op op) { return getOpcodeInfo(op).immediate == Immediate::Local; }
/// Returns whether `op` has a label immediate: any branch, `rethrow` or `delegate`.
inline bool hasLabel(Op op) {
  const Immediate immediate = getOpcodeInfo(op).immediate;
  return immediate == Immediate::Label || immediate == Immediate::LabelTable || immediate == Immediate::BranchCast;
}

}  // namespace whittle::wasm
