// A module's defined types, with their equivalence and subtyping.
#pragma once

#include <unordered_map>
#include <vector>

#include "wasm/value_type.h"

namespace whittle::wasm {

struct Field {
  ValType type;
  bool isMutable = false;

  friend bool operator==(const Field&, const Field&) = default;
};

struct DefinedType {
  enum class Kind : u8 { Function, Struct, Array };

  Kind kind = Kind::Function;
  bool isFinal = true;
  u32 supertype = kNone;
  std::vector<ValType> params;
  std::vector<ValType> results;
  std::vector<Field> fields;  ///< An array type has exactly one field.
};

class TypeSpace {
 public:
  struct Group {
    u32 first;
    u32 size;
  };

  u32 size() const { return count(types_); }
  const DefinedType& operator[](u32 index) const { return types_[index]; }
  std::span<const Group> getGroups() const { return groups_; }
  Group getGroup(u32 index) const { return groups_[groupIndex_[index]]; }

  /// Appends a recursion group, and returns the index of its first type. A supertype must precede its subtypes.
  u32 addGroup(std::vector<DefinedType> group);
  /// Returns the index of the final, non-recursive function type with `params` and `results`, or `kNone`.
  u32 findSignature(std::span<const ValType> params, std::span<const ValType> results) const;
  /// Returns the index that `findSignature` would, first adding the type if it does not exist.
  u32 internSignature(std::span<const ValType> params, std::span<const ValType> results);

  /// Returns the lowest index of a type equivalent to type `index`.
  u32 getCanonicalType(u32 index) const { return canonical_[index]; }
  ValType getCanonicalType(ValType type) const;
  /// Returns the length of the declared supertype chain of type `index`.
  u32 getDepth(u32 index) const { return depth_[index]; }
  bool isSubtype(HeapType sub, HeapType super) const;
  bool isSubtype(ValType sub, ValType super) const;
  bool isSubtypeByIndex(u32 sub, u32 super) const {
    return isSubtype(HeapType::fromIndex(sub), HeapType::fromIndex(super));
  }
  /// Returns the least common supertype of `left` and `right`, which must be in the same hierarchy.
  ValType getCommonSupertype(ValType left, ValType right) const;
  HeapType getTopType(HeapType heap) const;
  HeapType getBottomType(HeapType heap) const;
  bool isFunctionReference(ValType type) const {
    return type.isRef() && getTopType(type.getHeap()) == AbstractHeap::Func;
  }

 private:
  using Shape = std::vector<u32>;
  struct ShapeHash {
    std::size_t operator()(const Shape& shape) const;
  };

  /// Computes a key that is equal exactly for equivalent groups. `first` is the type index at which `group` starts.
  Shape computeShape(std::span<const DefinedType> group, u32 first) const;
  HeapType getAbstractSupertype(HeapType heap) const;
  HeapType getCommonSupertype(HeapType left, HeapType right) const;

  std::vector<DefinedType> types_;
  std::vector<Group> groups_;
  std::vector<u32> canonical_;
  std::vector<u32> depth_;
  std::vector<u32> groupIndex_;
  std::unordered_map<Shape, u32, ShapeHash> firstOfShape_;
};

}  // namespace whittle::wasm
