#include "wasm/module.h"

#include <utility>

#include "support/sort.h"
#include "wasm/origins.h"

namespace whittle::wasm {

std::string_view getSpaceName(Space space) {
  constexpr std::array<std::string_view, kSpaceCount> kNames{"function", "table", "memory",          "global",
                                                             "tag",      "type",  "element segment", "data segment"};
  return kNames[std::to_underlying(space)];
}

bool ElementSegment::isListOfFunctions() const {
  const auto isFunctionItem = [](const Instruction& item) { return item.op == Op::RefFunc || item.op == Op::End; };
  return type.getHeap() == AbstractHeap::Func && std::ranges::all_of(items.instructions, isFunctionItem);
}

u32 Module::getCount(Space space) const {
  switch (space) {
    case Space::Function: return count(functions);
    case Space::Table: return count(tables);
    case Space::Memory: return count(memories);
    case Space::Global: return count(globals);
    case Space::Tag: return count(tags);
    case Space::Type: return types.size();
    case Space::Element: return count(elements);
    case Space::Data: return count(data);
  }
  std::unreachable();
}

const Entity& Module::getEntity(Space space, u32 index) const {
  switch (space) {
    case Space::Function: return functions[index];
    case Space::Table: return tables[index];
    case Space::Memory: return memories[index];
    case Space::Global: return globals[index];
    default: return tags[index];
  }
}

u32 Module::getSignatureIndex(Space space, u32 index) const {
  return space == Space::Function ? functions[index].type : space == Space::Tag ? tags[index].type : kNone;
}

std::vector<ValType> Module::collectValueTypes(Space space, u32 index) const {
  if (space == Space::Global) return {globals[index].type};
  if (space == Space::Table) return {tables[index].type};
  const u32 signature = getSignatureIndex(space, index);
  if (signature == kNone) return {};
  std::vector<ValType> all = types[signature].params;
  all.insert(all.end(), types[signature].results.begin(), types[signature].results.end());
  return all;
}

std::vector<ValType> Module::collectLocalTypes(const Function& function) const {
  std::vector<ValType> all = types[function.type].params;
  all.insert(all.end(), function.locals.begin(), function.locals.end());
  return all;
}

std::string_view Module::getName(Space space, u32 index) const {
  switch (space) {
    case Space::Type: return index < typeOrigins.size() ? typeOrigins[index].name : std::string_view();
    case Space::Element: return elements[index].name;
    case Space::Data: return data[index].name;
    default: return getEntity(space, index).name;
  }
}

ValType Module::widenToExpressible(ValType type) const {
  if (!type.isRef() || features.has(Feature::TypedReferences)) return type;
  return type.getHeap() == AbstractHeap::NoExn ? type.asNullable()
                                               : ValType::makeRef(types.getTopType(type.getHeap()), true);
}

u32 Module::getInputOffset(u32 origin) const { return origins ? origins->getInputOffset(origin) : origin; }

Features Module::getRequiredFeatures() const {
  const Features all = features | encodingFeatures;
  return hasOnlyTags ? all.without(Feature::Exceptions) | Feature::LegacyExceptions : all;
}

Features Module::getDisallowedFeatures(Features allowed) const {
  if (hasOnlyTags && allowed.has(Feature::LegacyExceptions)) allowed |= Feature::Exceptions;
  return features.without(allowed);
}

u32 Module::mergeOrigins(u32 kept, u32 other) const { return origins ? origins->recordMerge(kept, other) : kept; }

std::vector<ImportEntry> collectImports(const Module& module) {
  std::vector<ImportEntry> imports;
  for (const Space space : kImportableSpaces) {
    for (u32 index = 0; index < module.getCount(space); ++index)
      if (const std::optional<Import>& import = module.getEntity(space, index).import)
        imports.push_back({&*import, space, index});
  }
  sortAscending(imports, [](const ImportEntry& entry) { return entry.import->position; });
  return imports;
}

}  // namespace whittle::wasm
