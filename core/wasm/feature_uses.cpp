#include "wasm/feature_uses.h"

#include <ranges>

#include "wasm/references.h"
#include "wasm/text.h"

namespace whittle::wasm {
namespace {

Features collectFeatures(ValType type) {
  if (type == ValType::V128) return Feature::Simd;
  if (!type.isRef()) return {};
  if (type.getHeap() == AbstractHeap::Exn) return Feature::Exceptions;
  if (!type.isNullable() || type.getHeap().isIndex()) return Feature::TypedReferences;
  const bool isFuncOrExtern = type.getHeap() == AbstractHeap::Func || type.getHeap() == AbstractHeap::Extern;
  return isFuncOrExtern ? Feature::ReferenceTypes : Feature::Gc;
}

Features collectFeatures(const Memory& memory) {
  return (memory.limits.is64 ? Feature::Memory64 : Features()) | (memory.isShared ? Feature::Threads : Features());
}

Features collectFeatures(const Module& module, const Code& code, bool isConstant) {
  Features used;
  for (const Instruction& instruction : code.instructions) {
    const OpInfo& info = getOpcodeInfo(instruction.op);
    used |= info.feature;
    if (isConstant && info.hasFixedType && info.operandCount == 2) used |= Feature::ExtendedConstants;
    if (opensConstruct(instruction.op) && instruction.getBlockType().isIndex()) {
      used |= Feature::MultiValue;
    } else if (opensConstruct(instruction.op) || info.immediate == Immediate::ValueType) {
      used |= collectFeatures(instruction.getType());
    }
    const auto recordAccess = [&](u32 memory) {
      used |= collectFeatures(module.memories[memory]) | (memory > 0 ? Feature::MultipleMemories : Features());
    };
    if (getIndexSpaces(info.immediate).index == Space::Memory) recordAccess(instruction.index);
    if (getIndexSpaces(info.immediate).second == Space::Memory) recordAccess(instruction.second);
  }
  return used;
}

}  // namespace

Features collectFeatures(const DefinedType& type) {
  Features used = type.kind == DefinedType::Kind::Function ? Features() : Feature::Gc;
  if (type.results.size() > 1) used |= Feature::MultiValue;
  for (const auto& list : {type.params, type.results})
    for (const ValType element : list) used |= collectFeatures(element);
  for (const Field field : type.fields) used |= collectFeatures(field.type);
  return used;
}

Features collectFeatures(const Module& module, Space space, u32 index) {
  Features used;
  forEachEntryReference(module, space, index, [&](Space referencedSpace, u32 type) {
    if (referencedSpace == Space::Type) used |= collectFeatures(module.types[type]);
  });
  const auto collectConstantFeatures = [&](const Code& code) { return collectFeatures(module, code, true); };
  switch (space) {
    case Space::Function:
      for (const ValType local : module.functions[index].locals) used |= collectFeatures(local);
      return used | collectFeatures(module, module.functions[index].code, false);
    case Space::Global:
      return used | collectFeatures(module.globals[index].type) |
             collectConstantFeatures(module.globals[index].initializer);
    case Space::Table: return used | collectConstantFeatures(module.tables[index].initializer.value_or(Code()));
    case Space::Memory: return collectFeatures(module.memories[index]);
    case Space::Type: return collectFeatures(module.types[index]);
    case Space::Element:
      return used | collectConstantFeatures(module.elements[index].offset) |
             collectConstantFeatures(module.elements[index].items);
    case Space::Data: return collectConstantFeatures(module.data[index].offset);
    default: return used;
  }
}

std::string describeInputEntity(const Module& module, Space space, u32 index) {
  const u32 inputIndex = isImportable(space) ? module.getEntity(space, index).getInputIndex() : index;
  std::string_view name = module.getName(space, index);
  // A thunk has no input index, so it is identified by its export name.
  if (isImportable(space) && (name.empty() || inputIndex == kNone)) {
    if (const std::optional<Import>& import = module.getEntity(space, index).import) name = import->field;
    for (const Export& exported : std::views::reverse(module.exports))
      if (exported.space == space && exported.index == index) name = exported.name;
  }
  return std::string(getSpaceName(space)) + (inputIndex == kNone ? "" : " " + std::to_string(inputIndex)) +
         (name.empty() ? "" : " " + quoteName(name));
}

}  // namespace whittle::wasm
