// The operand and control stacks of the specification's validation algorithm.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "wasm/module.h"

namespace whittle::wasm {

class TypeStack {
 public:
  using Types = std::span<const ValType>;

  /// The type popped from an empty stack in unreachable code. It matches every type.
  static constexpr ValType kUnknown = ValType::Void;
  /// Like `kUnknown`, but matches only reference types.
  static constexpr ValType kUnknownReference = ValType::makeRef(HeapType::fromBits((1U << 27) - 1), false);

  struct Frame {
    Op op;  ///< The opcode that began the current arm: `if` changes to `else`, and `try` to `catch`.
    bool isUnreachable;
    BlockType type;
    ValType result;  ///< A copy of `type.getResult()` that a span can point to.
    u32 height;
    u32 initializedLocals;  ///< Number of non-defaultable locals initialized at frame entry.
  };

  explicit TypeStack(const TypeSpace& types) : types_(types) {}

  void reset();
  void setCurrentInstruction(const Instruction& instruction) { current_ = &instruction; }
  [[noreturn]] void throwInvalid(std::string_view message) const;
  [[noreturn]] void throwMismatch(std::string_view expected, ValType found) const;

  void push(ValType type) {
    if (size_ == values_.size()) [[unlikely]]
      growValues();
    lowWaterMark_ = std::min(lowWaterMark_, size_);
    values_[size_++] = type;
  }
  void push(Types types) {
    for (const ValType type : types) push(type);
  }
  /// Pops a value and returns its type, which must be a subtype of `expected`.
  ValType pop(ValType expected) {
    if (size_ > frameBase_ && values_[size_ - 1] == expected) [[likely]]
      return values_[--size_];
    return popSubtype(expected);
  }
  void pop(Types expected) {
    for (std::size_t i = expected.size(); i-- > 0;) pop(expected[i]);
  }
  ValType popAnyType();
  ValType popReference();
  /// Checks that the top of the stack matches `expected`, without popping.
  void checkTop(Types expected);
  bool matchesType(ValType found, ValType expected) const;

  Types getValues() const { return {values_.data(), size_}; }
  /// Returns the number of values at the bottom of the stack that are unchanged since the previous call.
  u32 takeLowWaterMark() { return std::min(std::exchange(lowWaterMark_, size_), size_); }

  u32 getDepth() const { return count(frames_); }
  bool isUnreachable() const { return frames_.back().isUnreachable; }
  const Frame& getFrame(u32 label) const;
  Types getParams(BlockType type) const { return type.isIndex() ? Types(types_[type.getIndex()].params) : Types(); }
  /// `getResults` and `getLabelTypes` return spans that are invalidated when the frame is moved or destroyed.
  Types getResults(const Frame& frame) const;
  Types getLabelTypes(u32 label) const;

  void pushFrame(Op op, BlockType type, u32 initializedLocals);
  /// Checks that exactly the result values remain, then pops them and the frame.
  Frame popFrame();
  void markFrameUnreachable();

 private:
  void growValues();
  ValType popSubtype(ValType expected);

  const TypeSpace& types_;
  const Instruction* current_ = nullptr;
  std::vector<ValType> values_;
  u32 size_ = 0;
  u32 lowWaterMark_ = 0;
  u32 frameBase_ = 0;  ///< The height of the innermost frame.
  std::vector<Frame> frames_;
};

}  // namespace whittle::wasm
