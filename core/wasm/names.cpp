#include "wasm/names.h"

#include "support/hash.h"
#include "wasm/byte_reader.h"
#include "wasm/labels.h"

namespace whittle::wasm {
namespace {

enum class Subsection : u8 { Module, Function, Local, Label, Type, Table, Memory, Global, Elem, Data, Field, Tag };

/// Returns the index space whose entries `subsection` names, if any.
std::optional<Space> findNamedSpace(Subsection subsection) {
  using enum Subsection;
  constexpr PerSpace<Subsection> kSubsections{{Function, Table, Memory, Global, Tag, Type, Elem, Data}};
  for (const Space space : kSpaces)
    if (kSubsections[space] == subsection) return space;
  return std::nullopt;
}

/// Computes a hash that changes whenever the local or label names of `function` may have become stale.
u64 computeFingerprint(const Module& module, const Function& function) {
  u64 hash = mixHash(module.types[function.type].params.size(), function.locals.size());
  for (const Instruction& instruction : function.code.instructions) {
    const u32 local = accessesLocal(instruction.op) ? instruction.index : 0;
    hash = mixHash(mixHash(hash, std::to_underlying(instruction.op)),
                   u64{module.getInputOffset(instruction.origin)} << 32 | local);
  }
  return hash;
}

TypeOrigin& getTypeOrigin(Module& module, u32 index) {
  module.typeOrigins.resize(module.types.size());
  return module.typeOrigins[index];
}

std::string& getMutableName(Module& module, Space space, u32 index) {
  switch (space) {
    case Space::Type: return getTypeOrigin(module, index).name;
    case Space::Element: return module.elements[index].name;
    case Space::Data: return module.data[index].name;
    default: return const_cast<Entity&>(module.getEntity(space, index)).name;
  }
}

/// Calls `visit` with each index and name of a name map, and returns the map's bytes.
ByteView readNameMap(ByteReader& in, auto visit) {
  const ByteView start = in.peekRest();
  for (u32 remaining = in.readLength(); remaining > 0; --remaining) {
    const u32 index = in.readLeb32();
    visit(index, in.readName());
  }
  return start.first(start.size() - in.getBytesLeft());
}

/// Reads a subsection into `module`, or only validates it if `module` is null. Out-of-range indices are ignored.
void readSubsection(Subsection subsection, ByteReader in, Module* module) {
  const auto hasEntry = [&](Space space, u32 index) { return module != nullptr && index < module->getCount(space); };
  if (const std::optional<Space> space = findNamedSpace(subsection)) {
    readNameMap(in, [&](u32 index, std::string_view name) {
      if (hasEntry(*space, index)) getMutableName(*module, *space, index) = name;
    });
  } else if (subsection == Subsection::Module) {
    const std::string_view name = in.readName();
    if (module != nullptr) module->name = name;
  } else if (subsection == Subsection::Field) {
    for (u32 remaining = in.readLength(); remaining > 0; --remaining) {
      const u32 type = in.readLeb32();
      readNameMap(in, [&](u32 field, std::string_view name) {
        if (!hasEntry(Space::Type, type) || field >= module->types[type].fields.size()) return;
        getTypeOrigin(*module, type).fields.resize(module->types[type].fields.size());
        getTypeOrigin(*module, type).fields[field] = name;
      });
    }
  } else if (subsection == Subsection::Local || subsection == Subsection::Label) {
    for (u32 remaining = in.readLength(); remaining > 0; --remaining) {
      const u32 index = in.readLeb32();
      const ByteView map = readNameMap(in, [](u32, std::string_view) {});
      if (!hasEntry(Space::Function, index)) continue;
      InnerNames& names = module->functions[index].innerNames;
      (subsection == Subsection::Local ? names.locals : names.labels) = map;
      if (!names.fingerprint) names.fingerprint = computeFingerprint(*module, module->functions[index]);
    }
  }
}

void readSubsections(ByteView payload, Module* module) {
  for (ByteReader in(payload); !in.isAtEnd();) {
    const Subsection subsection{in.readByte()};
    readSubsection(subsection, in.readSizedSlice(), module);
  }
}

void addName(VectorWriter& map, u32 index, std::string_view name) {
  if (!name.empty()) map.addMapEntry(index).writeName(name);
}

void addInnerNames(VectorWriter& maps, const Module& module, ByteView InnerNames::* member) {
  for (u32 index = 0; index < module.functions.size(); ++index) {
    const Function& function = module.functions[index];
    const ByteView map = function.innerNames.*member;
    if (map.size() <= 1 || function.innerNames.fingerprint != computeFingerprint(module, function)) continue;
    maps.addMapEntry(index).writeBytes(map);
  }
}

void addFieldNames(VectorWriter& maps, const Module& module) {
  for (u32 type = 0; type < module.typeOrigins.size(); ++type) {
    const std::vector<std::string>& fields = module.typeOrigins[type].fields;
    VectorWriter map;
    for (u32 field = 0; field < fields.size(); ++field) addName(map, field, fields[field]);
    if (map.getEntryCount() != 0) map.writeTo(maps.addMapEntry(type));
  }
}

}  // namespace

bool readNames(ByteView payload, Module& module) {
  try {
    readSubsections(payload, nullptr);
  } catch (const Error&) {
    return false;
  }
  readSubsections(payload, &module);
  return true;
}

void writeNames(ByteWriter& out, const Module& module, Naming naming) {
  if (!module.name.empty()) {
    out.writeByte(std::to_underlying(Subsection::Module));
    out.writeLeb(getUlebSize(module.name.size()) + module.name.size());
    out.writeName(module.name);
  }
  for (u8 id = std::to_underlying(Subsection::Function); id <= std::to_underlying(Subsection::Tag); ++id) {
    const Subsection subsection{id};
    VectorWriter entries;
    if (const std::optional<Space> space = findNamedSpace(subsection)) {
      for (u32 index = 0; index < module.getCount(*space); ++index)
        addName(entries, index,
                naming == Naming::Labels ? getLabel(module, *space, index) : module.getName(*space, index));
    } else if (subsection == Subsection::Field) {
      addFieldNames(entries, module);
    } else {
      addInnerNames(entries, module, subsection == Subsection::Local ? &InnerNames::locals : &InnerNames::labels);
    }
    entries.writeSection(out, id);
  }
}

}  // namespace whittle::wasm
