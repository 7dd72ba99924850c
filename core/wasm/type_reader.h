// Reads and validates types and indices, and records the features that they use.
#pragma once

#include "wasm/byte_reader.h"
#include "wasm/module.h"

namespace whittle::wasm {

class TypeReader {
 public:
  TypeReader(ByteReader& in, const Module& module, Features& used)
      : in_(in), module_(module), used_(used), typeCount_(module.types.size()) {}

  /// Reads an index and checks that it is in bounds for `space`.
  u32 readIndex(Space space);
  u32 readSignatureIndex();
  HeapType readHeapType();
  ValType readValueType();
  /// Reads the element type of a table or element segment, where `funcref` requires no feature.
  ValType readElementType();
  BlockType readBlockType();
  bool readMutability();
  /// Reads a recursion group and appends it to `types`, which must be the module's type space.
  void readRecursionGroup(TypeSpace& types);

 private:
  DefinedType readDefinedType(u32 typeIndex);
  Field readField();
  std::vector<ValType> readValueTypes(Limit limit);
  void checkSupertype(u32 index) const;
  u32 checkIndex(Space space, u32 index, u32 size) const;
  [[noreturn]] void rejectTypeCode(u8 code, std::string_view expected) const;

  ByteReader& in_;
  const Module& module_;
  Features& used_;
  u32 typeCount_;  ///< Includes the recursion group being read.
};

}  // namespace whittle::wasm
