#include "wasm/module_builder.h"

namespace whittle::wasm {
namespace {

template <typename T>
u32 appendEntity(std::vector<T>& entities, u32& nextId, std::string name, T entity) {
  static_cast<Identity&>(entity) = {.id = nextId++};
  entity.name = std::move(name);
  // Grow by 1/8: doubling the capacity would account for 20% of a large module's memory use.
  if (entities.size() == entities.capacity()) entities.reserve(entities.size() + entities.size() / 8 + 8);
  entities.push_back(std::move(entity));
  return count(entities) - 1;
}

}  // namespace

u32 addFunction(Module& module, std::string name, Function function) {
  return appendEntity(module.functions, module.nextIds[Space::Function], std::move(name), std::move(function));
}

u32 addGlobal(Module& module, std::string name, ValType type, bool isMutable, Code initializer) {
  return appendEntity(module.globals, module.nextIds[Space::Global], std::move(name),
                      {.type = type, .isMutable = isMutable, .initializer = std::move(initializer)});
}

BlockType internBlockType(Module& module, std::span<const ValType> params, std::span<const ValType> results) {
  if (params.empty() && results.size() <= 1) return results.empty() ? ValType() : results[0];
  return BlockType::fromIndex(module.types.internSignature(params, results));
}

Code makeZeroInitializer(ValType type) {
  if (type.isRef()) return makeInitializer({.op = Op::RefNull, .third = type.asNullable().toBits()});
  Code code = makeInitializer({.op = getConstantOp(type)});
  if (type == ValType::V128) code.vectorPool.emplace_back();
  return code;
}

u32 ScratchGlobals::getGlobal(ValType type, u32 ordinal) {
  const auto [entry, isNew] = globals_.try_emplace({type.toBits(), ordinal}, count(module_.globals));
  if (isNew)
    addGlobal(module_, std::string(namePrefix_) + std::to_string(entry->second), type, true, makeZeroInitializer(type));
  return entry->second;
}

std::vector<u32> ScratchGlobals::getGlobals(std::span<const ValType> types) {
  std::map<u32, u32> usedCounts;
  std::vector<u32> globals;
  globals.reserve(types.size());
  for (const ValType type : types)
    globals.push_back(getGlobal(type.asNullable(), usedCounts[type.asNullable().toBits()]++));
  return globals;
}

}  // namespace whittle::wasm
