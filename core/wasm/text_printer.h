// Text format primitives shared by the instruction and module printers.
#pragma once

#include "wasm/references.h"

namespace whittle::wasm {

/// Each `print` method appends a space and then its item to `text`.
class TextPrinter {
 public:
  explicit TextPrinter(const Module& module) : module_(module) {}

  /// Keeps identifiers unique, as parsers require: an entry with a duplicate name is then printed by index.
  void markDuplicateNames();
  /// Returns `$name`, or an empty string if the entry has no usable name.
  std::string getIdentifier(Space space, u32 index) const;

  void printToken(std::string_view item) { text.append(" ").append(item); }
  void printNumber(u64 value) { printToken(std::to_string(value)); }
  void printReference(Space space, u32 index);
  /// Prints a parenthesized reference, such as `(type 3)`.
  void printKeywordReference(std::string_view keyword, Space space, u32 index);
  void printValueType(ValType type);
  /// Prints a list such as `(param i32 i64)`, or nothing if `types` is empty.
  void printValueTypes(std::string_view keyword, std::span<const ValType> types);
  void printSignature(const DefinedType& type);
  void printInstruction(const Code& code, const Instruction& instruction);

  std::string text;

 private:
  void printHeapType(HeapType heap);
  void printBlockType(BlockType type);
  void printMemArg(const Instruction& access);
  void printCatches(std::span<const Catch> clauses);
  void printVector(Op op, const V128& bytes);
  void printIndices(const Instruction& instruction);

  const Module& module_;
  PerSpace<std::vector<bool>> isDuplicate_;
};

}  // namespace whittle::wasm
