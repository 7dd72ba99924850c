// Interned sets of abstract values for the flow analysis. Comparisons take constant time, and operations are memoized.
#pragma once

#include <span>
#include <vector>

#include "passes/closed_world/passes.h"

namespace whittle::passes {

/// An abstract value: one number, one function, or one class of objects.
struct Atom {
  enum Kind : u8 {
    /// Any number, or any reference that does not come from a `ref.func` or an allocation in this module.
    Unknown,
    Null,
    Function,
    Object,
    I32,
    OtherNumber,
  };

  Kind kind = Unknown;
  bool hasEscaped = false;
  u32 type = kNone;
  u32 firstCell = kNone;
  u64 bits = 0;  ///< A number, or a function's index.
};

/// A map whose values default to `kNone`. A lookup invalidates references to earlier values.
struct Memo {
  u32& operator[](u64 key);

  std::vector<u64> keys;
  std::vector<u32> values;
  HashIndex<Id<Memo>> index;
};

class AtomSets {
 public:
  static constexpr u32 kUnknownAtom = 0;
  /// Ids of the predefined sets.
  enum : u32 { kEmpty, kUnknown, kNull, kUnknownOrNull };

  AtomSets(const wasm::Module& module, PrivateTypes types);

  std::span<const u32> operator[](u32 set) const { return sets_[set]; }
  /// Returns the atom of `set` if it is a singleton, or else the unknown atom.
  const Atom& getSingleAtom(u32 set) const { return atoms[sets_[set].size() == 1 ? sets_[set][0] : kUnknownAtom]; }
  bool hasUnknown(u32 set) const { return set != kEmpty && sets_[set][0] == kUnknownAtom; }

  /// Registers `atom` and returns its singleton set.
  u32 addAtom(const Atom& atom);
  /// Returns the set of `members`, which may be unsorted and contain duplicates.
  u32 fromMembers(std::vector<u32> members);
  u32 internNumber(wasm::ValType type, u64 bits);
  u32 joinSets(u32 left, u32 right);
  u32 joinSets(std::vector<u32> sets);
  /// Returns the subset of `set` that can have `type`.
  u32 filterSet(u32 set, wasm::ValType type);
  /// Returns the possible results of the scalar `op`. If `op` is unary, `right` must be any singleton number set.
  u32 evaluateOp(wasm::Op op, u32 left, u32 right);

  std::vector<Atom> atoms;
  u64 work = 0;  ///< The number of members visited, which bounds both memory and time.
  /// Creating a set throws `BudgetExceeded` once `work` exceeds this limit.
  u64 budget = ~u64{0};
  struct BudgetExceeded {};

 private:
  u32 internSet(std::vector<u32> sorted);

  const wasm::TypeSpace& types_;
  PrivateTypes privateTypes_;
  std::vector<std::vector<u32>> sets_;
  std::vector<bool> isSeen_;  ///< Indexed by atom. All false between calls.
  HashIndex<Id<Atom>> index_;
  Memo i32s_, otherNumbers_, joins_, filters_;
  std::vector<Memo> evaluations_;  ///< Indexed by opcode.
};

inline u64 packPair(u32 high, u32 low) { return u64{high} << 32 | low; }

}  // namespace whittle::passes
