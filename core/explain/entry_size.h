// Computes the number of bytes that one entry of a module occupies, over all standard sections and the name section.
#pragma once

#include "wasm/code_writer.h"
#include "wasm/module.h"

namespace whittle {

/// Returns the size of a length-prefixed sequence of `length` bytes.
inline u32 getPrefixedSize(size_t length) { return getUlebSize(length) + static_cast<u32>(length); }

inline u32 computeExportSize(const wasm::Export& exported) {
  return getPrefixedSize(exported.name.size()) + 1 + getUlebSize(exported.index);
}

/// Returns the size of the type of entry `index` of `space`, which must be importable.
inline u32 computeEntityTypeSize(const wasm::Module& module, wasm::Space space, u32 index) {
  using enum wasm::Space;
  const auto getLimitsSize = [](const wasm::Limits& limits) -> u32 {
    return 1 + getUlebSize(limits.minimum) + (limits.maximum ? getUlebSize(*limits.maximum) : 0);
  };
  switch (space) {
    case Function: return getUlebSize(module.functions[index].type);
    case Table: return getEncodedSize(module.tables[index].type) + getLimitsSize(module.tables[index].limits);
    case Memory: return getLimitsSize(module.memories[index].limits);
    case Global: return getEncodedSize(module.globals[index].type) + 1;
    default: return 1 + getUlebSize(module.tags[index].type);
  }
}

inline u32 computeSegmentSize(const wasm::ElementSegment& segment) {
  const u32 headerSize = 1 + getEncodedSize(segment.offset) + getUlebSize(segment.size);
  if (!segment.isListOfFunctions()) return headerSize + getEncodedSize(segment.type) + getEncodedSize(segment.items);
  u32 size = headerSize;
  for (const wasm::Instruction& item : segment.items.instructions)
    if (item.op == wasm::Op::RefFunc) size += getUlebSize(item.index);
  return size;
}

/// Returns the size of entry `index` of `space` in the name section, including its locals, labels and fields.
inline u32 computeNamesSize(const wasm::Module& module, wasm::Space space, u32 index) {
  const auto getNameSize = [](u32 key, std::string_view name) -> u32 {
    return name.empty() ? 0 : getUlebSize(key) + getPrefixedSize(name.size());
  };
  u32 size = getNameSize(index, module.getName(space, index));
  if (space == wasm::Space::Function) {
    const wasm::InnerNames& names = module.functions[index].innerNames;
    for (const ByteView map : {names.locals, names.labels}) size += map.empty() ? 0 : getUlebSize(index) + count(map);
  } else if (space == wasm::Space::Type && index < module.typeOrigins.size()) {
    const std::vector<std::string>& fields = module.typeOrigins[index].fields;
    if (!fields.empty()) size += getUlebSize(index) + getUlebSize(fields.size());
    for (u32 field = 0; field < fields.size(); ++field) size += getNameSize(field, fields[field]);
  }
  return size;
}

/// Returns the size of the import or definition of entry `index` of `space`, excluding a function's body.
inline u32 computeDeclarationSize(const wasm::Module& module, wasm::Space space, u32 index) {
  using enum wasm::Space;
  if (space == Element) return computeSegmentSize(module.elements[index]);
  if (space == Data)
    return 1 + getEncodedSize(module.data[index].offset) + getPrefixedSize(module.data[index].bytes.size());
  if (space == Type) {
    wasm::ByteWriter encoding;
    wasm::CodeWriter(encoding, module).writeDefinedType(module.types[index]);
    const auto [first, size] = module.types.getGroup(index);
    return encoding.size() + (size > 1 && index == first ? 1 + getUlebSize(size) : 0);
  }
  const u32 typeSize = computeEntityTypeSize(module, space, index);
  if (const std::optional<wasm::Import>& import = module.getEntity(space, index).import) {
    // Compact imports share their module name.
    const bool isCompact = (module.features | module.encodingFeatures).has(wasm::Feature::CompactImports);
    return (isCompact ? 0 : getPrefixedSize(import->module.size())) + getPrefixedSize(import->field.size()) + 1 +
           typeSize;
  }
  if (space == Global) return typeSize + getEncodedSize(module.globals[index].initializer);
  if (space != Table) return typeSize;
  const std::optional<wasm::Code>& initializer = module.tables[index].initializer;
  return typeSize + (initializer ? 2 + getEncodedSize(*initializer) : 0);
}

}  // namespace whittle
