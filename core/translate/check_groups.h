// Bounds check merging. A typed array is fast, but ignores an out-of-bounds or fractional index, so each access needs a
// check. Accesses with the same base form a group that shares one check and two variables: an array and a base index.
//
//   x = i32.load offset=4 b; i32.store offset=8 b y    =>    a=I0[(p=(b>>>0)/4)+2]==null?I0x:I0; x=a[p+1]; a[p+2]=y
//
// If the base is misaligned or the highest access is out of bounds, the group uses the runtime's slow fallback array,
// which gives each access its exact result or trap.
#pragma once

#include "translate/scope.h"

namespace whittle::translate {

struct ElementType {
  char letter;
  std::string_view name;  ///< As spelled in the names of the typed array and the `DataView` methods.
  u32 size;
};

inline constexpr ElementType kElementTypes[] = {{'I', "Int32", 4},  {'B', "Uint8", 1}, {'U', "Uint16", 2},
                                                {'C', "Int8", 1},   {'S', "Int16", 2}, {'D', "Float64", 8},
                                                {'F', "Float32", 4}};

const ElementType& getElementType(wasm::Op access);
/// Returns whether `access` uses two typed array elements, for the halves of an i64.
bool isPairAccess(wasm::Op access);
/// Returns whether the alignment hint of `access` is at least its element size. Other accesses use a `DataView`.
bool hasAlignedHint(const Instruction& access);

struct BoundsCheckGroup {
  u32 leader;         ///< Position of the first access, which dominates the others.
  u32 end = 0;        ///< End of the live range of the group's variables.
  u64 maxOffset = 0;  ///< The highest offset from the base index, in elements.
  u32 cost = 0;       ///< Cost of separate checks: 1 per element loaded and 2 per element stored.
  u32 slot = kNone;   ///< Index of the group's pair of variables.
};

struct BoundsCheckGroups {
  std::vector<BoundsCheckGroup> all;
  std::vector<u32> indices;  ///< Per instruction: the group index of an access, or `kNone`.
  u32 slotCount = 0;
};

/// `matchingEnds` pairs the first and last instruction of each construct.
BoundsCheckGroups findCheckGroups(const Scope& scope, const wasm::Code& code, u32 localCount,
                                  std::span<const u32> matchingEnds);

}  // namespace whittle::translate
