#include "analysis/alias.h"

#include "ir/operators.h"

namespace whittle::analysis {
namespace {

using namespace ir;
using enum AliasResult;

enum class LocationKind : u8 { Other, Memory, Global, Field, Element };
using enum LocationKind;

LocationKind getLocationKind(Op op) {
  if (isBetween(op, Op::I32Load, Op::I64Store32) || op == Op::V128Load || op == Op::V128Store) return Memory;
  if (op == Op::GlobalGet || op == Op::GlobalSet) return Global;
  if (isStructGet(op) || op == Op::StructSet) return Field;
  return isArrayGet(op) || op == Op::ArraySet ? Element : Other;
}

/// Compares two entities with different indices. They may alias if both are imported.
AliasResult queryEntityAlias(const wasm::Entity& first, const wasm::Entity& second) {
  return first.import && second.import ? MayAlias : NoAlias;
}

/// Splits the address of `access` into an optional base and an offset. The offset is 32-bit, because addition may wrap.
std::pair<Value, u32> decomposeAddress(const Function& function, const Inst& access) {
  const Inst& base = function[access.operands[0]];
  if (base.isInteger()) return {{}, base.second + access.second};
  if (to32BitOp(base.op) == Op::I32Add && function[base.operands[1]].isInteger())
    return {base.operands[0], function[base.operands[1]].second + access.second};
  return {access.operands[0], access.second};
}

AliasResult queryMemoryAlias(const Function& function, const Inst& first, const Inst& second) {
  if (first.operands[0] == second.operands[0] && first.getBits() == second.getBits() &&
      getAccessBytes(first) == getAccessBytes(second))
    return MustAlias;
  const auto [firstBase, firstOffset] = decomposeAddress(function, first);
  const auto [secondBase, secondOffset] = decomposeAddress(function, second);
  const bool areDisjoint =
      secondOffset - firstOffset >= getAccessBytes(first) && firstOffset - secondOffset >= getAccessBytes(second);
  return firstBase == secondBase && areDisjoint ? NoAlias : MayAlias;
}

/// The subtype relation is a tree, so an object can have two types only if one is a subtype of the other.
bool areSubtypeRelated(const wasm::TypeSpace& types, u32 first, u32 second) {
  return types.isSubtypeByIndex(first, second) || types.isSubtypeByIndex(second, first);
}

}  // namespace

bool isPlainWrite(Op op) {
  return isScalarStore(op) || op == Op::V128Store || op == Op::GlobalSet || op == Op::StructSet || op == Op::ArraySet;
}

bool isPlainRead(Op op) { return getLocationKind(op) != Other && !isPlainWrite(op); }

AliasResult queryAlias(const wasm::Module& module, const Function& function, const Inst& first, const Inst& second) {
  const LocationKind location = getLocationKind(first.op);
  if (location == Other || getLocationKind(second.op) == Other) return MayAlias;
  if (location != getLocationKind(second.op)) return NoAlias;
  if (location == Global)
    return first.index == second.index ? MustAlias
                                       : queryEntityAlias(module.globals[first.index], module.globals[second.index]);
  if (location == Memory)
    return first.index == second.index ? queryMemoryAlias(function, first, second)
                                       : queryEntityAlias(module.memories[first.index], module.memories[second.index]);

  if (first.second != second.second || !areSubtypeRelated(module.types, first.index, second.index)) return NoAlias;
  if (location == Element && first.operands[1] != second.operands[1])
    return function[first.operands[1]].isInteger() && function[second.operands[1]].isInteger() ? NoAlias : MayAlias;
  return first.operands[0] == second.operands[0] ? MustAlias : MayAlias;
}

}  // namespace whittle::analysis
