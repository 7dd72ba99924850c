#include "analysis/public_types.h"

#include <algorithm>

#include "ir/operators.h"
#include "wasm/references.h"

namespace whittle::analysis {

using namespace wasm;

namespace {

/// Returns whether the host can pass the module a function whose type is not in `isPublic`.
bool canReceiveFunctions(const Module& module, std::span<const ValType> exposed, const std::vector<bool>& isPublic) {
  for (u32 function = 0; function < module.functions.size(); ++function)
    if (!module.hasExactType(function)) return true;
  const TypeSpace& types = module.types;
  const auto isFunction = [&](ValType type) { return types.isFunctionReference(type); };
  for (u32 index = 0; index < isPublic.size(); ++index) {
    const DefinedType& type = types[index];
    if (isPublic[index] &&
        (std::ranges::any_of(type.params, isFunction) || std::ranges::any_of(type.results, isFunction) ||
         std::ranges::any_of(type.fields, isFunction, &Field::type)))
      return true;
  }
  return std::ranges::any_of(exposed, isFunction);
}

}  // namespace

std::vector<bool> findReachableTypes(const TypeSpace& types, std::span<const u32> roots,
                                     const std::vector<bool>& includesGroup) {
  std::vector<bool> isReached(types.size());
  for (std::vector<u32> worklist(roots.begin(), roots.end()); !worklist.empty();) {
    const u32 type = types.getCanonicalType(worklist.back());
    worklist.pop_back();
    if (isReached[type]) continue;
    const auto [first, size] = includesGroup[type] ? types.getGroup(type) : TypeSpace::Group{type, 1};
    for (u32 member = first; member < first + size; ++member) {
      isReached[member] = true;
      forEachReference(types[member], [&](Space, u32 referenced) { worklist.push_back(referenced); });
    }
  }
  return isReached;
}

std::vector<bool> findPublicTypes(const Module& module) {
  std::vector<u32> roots;
  std::vector<ValType> exposed;
  const auto exposeEntity = [&](Space space, u32 index) {
    if (const u32 signature = module.getSignatureIndex(space, index); signature != kNone) roots.push_back(signature);
    for (const ValType type : module.collectValueTypes(space, index)) {
      exposed.push_back(type);
      forEachReference(type, [&](Space, u32 referenced) { roots.push_back(referenced); });
    }
  };
  for (const ImportEntry& imported : collectImports(module)) exposeEntity(imported.space, imported.index);
  for (const Export& exported : module.exports) exposeEntity(exported.space, exported.index);
  const std::vector<bool> all(module.types.size(), true);
  if (std::vector<bool> isPublic = findReachableTypes(module.types, roots, all);
      !canReceiveFunctions(module, exposed, isPublic))
    return isPublic;
  // A function from another module must still match the types that it is tested against.
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function.code.instructions) {
      const u32 type = getTestedType(instruction);
      if (type != kNone && module.types[type].kind == DefinedType::Kind::Function) roots.push_back(type);
    }
  }
  return findReachableTypes(module.types, roots, all);
}

bool mayMakeTypesPublic(const Module& module, Space space, u32 index) {
  if (!isImportable(space) || !module.getEntity(space, index).import) return false;
  const u32 signature = module.getSignatureIndex(space, index);
  if (signature != kNone && (module.types.getGroup(signature).size > 1 || module.types[signature].supertype != kNone))
    return true;
  return std::ranges::any_of(module.collectValueTypes(space, index), [](ValType type) {
    return type.isRef() && (type.getHeap().isIndex() || type.getHeap() == AbstractHeap::Func);
  });
}

u32 getTestedType(const Instruction& instruction) {
  using enum Op;
  const Op op = instruction.op;
  if (ir::isTableCall(op)) return instruction.index;
  const bool isCast = op == RefTest || op == RefCast || op == BrOnCast || op == BrOnCastFail;
  return isCast && instruction.getType().getHeap().isIndex() ? instruction.getType().getHeap().getIndex() : kNone;
}

}  // namespace whittle::analysis
