// Decoded stack code for a function body or a constant expression.
#pragma once

#include <array>
#include <vector>

#include "wasm/cost.h"
#include "wasm/opcode.h"

namespace whittle::wasm {

/// An opcode and its immediates. `Immediate` specifies which fields an opcode uses; the others are zero.
struct Instruction {
  Op op = Op::Nop;
  u8 alignLog2 : 6 = 0;
  /// For `if` and `br_if`: the condition is negated relative to the origin, so a branch hint must be inverted.
  bool isInverted : 1 = false;
  /// For a local read during code generation: a nullable value would fail validation here.
  bool mustBeNonNull : 1 = false;
  u8 lane = 0;
  u32 index = 0;
  u32 second = 0;
  u32 third = 0;
  /// The input offset of the source instruction, or `kNone`. An inlined or merged instruction may have a derived
  /// origin instead, which `Module::getInputOffset` resolves to an offset.
  u32 origin = kNone;

  u64 getBits() const { return second | u64{third} << 32; }
  void setBits(u64 bits) {
    second = static_cast<u32>(bits);
    third = static_cast<u32>(bits >> 32);
  }
  BlockType getBlockType() const { return BlockType::fromBits(third); }
  void setBlockType(BlockType type) { third = type.toBits(); }
  ValType getType() const { return ValType::fromBits(third); }
  void setType(ValType type) { third = type.toBits(); }
  ValType getCastSource() const { return ValType::fromBits(second); }

  /// Compares the opcode, the immediates and `isInverted`. Pooled immediates are compared by pool index.
  bool isIdenticalTo(const Instruction& other) const {
    return op == other.op && index == other.index && second == other.second && third == other.third &&
           alignLog2 == other.alignLog2 && lane == other.lane && isInverted == other.isInverted;
  }
};
static_assert(sizeof(Instruction) == 20);

/// Creates a numeric constant, truncating `bits` to the width of its type.
inline Instruction makeConstant(Op op, u64 bits) {
  const bool isWide = op == Op::I64Const || op == Op::F64Const;
  return {.op = op, .second = static_cast<u32>(bits), .third = isWide ? static_cast<u32>(bits >> 32) : 0};
}

inline u32 getAccessBytes(const Instruction& access) { return 1U << getOpcodeInfo(access.op).accessLog2; }

using V128 = std::array<u8, 16>;

/// One clause of a `try_table`.
struct Catch {
  u32 tag = kNone;  ///< `kNone` for `catch_all`.
  u32 label = 0;
  bool withReference = false;

  friend bool operator==(const Catch&, const Catch&) = default;
};

/// Variable-length immediates are stored in pools: `index` is the first element, and `second` is the list length.
struct Code {
  std::vector<Instruction> instructions;  ///< Includes the final `end`.
  std::vector<u32> labelPool;
  std::vector<Catch> catchPool;
  std::vector<V128> vectorPool;

  auto getLabels(this auto& self, const Instruction& table) {
    return std::span(self.labelPool).subspan(table.index, table.second);
  }
  auto getCatches(this auto& self, const Instruction& tryTable) {
    return std::span(self.catchPool).subspan(tryTable.index, tryTable.second);
  }
  const V128& getVector(const Instruction& instruction) const { return vectorPool[instruction.index]; }
};

/// Returns whether evaluating `expression` may trap. The only possible cause is an oversized array allocation.
bool mayConstantTrap(const Code& expression);

u32 getEncodedSize(HeapType heap);
u32 getEncodedSize(ValType type);
u32 getEncodedSize(BlockType type);
/// Returns the size of `instruction` in bytes, excluding pooled labels and catch clauses.
u32 getEncodedSize(const Instruction& instruction);
/// Returns the size of `instruction` in bytes, including pooled labels and catch clauses.
u32 getEncodedSize(const Code& code, const Instruction& instruction);
u32 getEncodedSize(const Code& code);

}  // namespace whittle::wasm
