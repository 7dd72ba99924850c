#include "wasm/import_writer.h"

#include <algorithm>

#include "wasm/binary_format.h"

namespace whittle::wasm {
namespace {

using Imports = std::span<const EncodedImport>;

Imports takeWhile(Imports imports, auto predicate) {
  return {imports.begin(), std::ranges::find_if_not(imports, predicate)};
}

/// Returns the size of a group header: the length-prefixed module name, an empty name, the group kind and a count.
u64 getGroupHeaderSize(Imports imports) { return imports[0].import->module.size() + 4; }

ByteWriter& beginGroup(VectorWriter& entries, Imports imports, ImportGroup kind) {
  ByteWriter& out = entries.addEntry();
  out.writeName(imports[0].import->module);
  out.writeName("");
  out.writeByte(kind);
  return out;
}

void writeUngroupedImports(VectorWriter& entries, Imports imports) {
  for (const auto& [import, type] : imports) {
    ByteWriter& out = entries.addEntry();
    out.writeName(import->module);
    out.writeName(import->field);
    out.writeBytes(type);
  }
}

void writeGroupOfManyTypes(VectorWriter& entries, Imports imports) {
  if (imports.empty() || imports.size() * (imports[0].import->module.size() + 1) <= getGroupHeaderSize(imports))
    return writeUngroupedImports(entries, imports);
  ByteWriter& out = beginGroup(entries, imports, kGroupOfManyTypes);
  out.writeLeb(imports.size());
  for (const auto& [import, type] : imports) {
    out.writeName(import->field);
    out.writeBytes(type);
  }
}

void writeGroupOfOneType(VectorWriter& entries, Imports imports) {
  ByteWriter& out = beginGroup(entries, imports, kGroupOfOneType);
  out.writeBytes(imports[0].type);
  out.writeLeb(imports.size());
  for (const EncodedImport& entry : imports) out.writeName(entry.import->field);
}

/// Writes `imports`, giving a run of one type a separate group if the savings exceed the size of the extra headers.
void writeImportsOfModule(VectorWriter& entries, Imports imports) {
  size_t written = 0;
  for (size_t next = 0; next < imports.size();) {
    const Imports run =
        takeWhile(imports.subspan(next), [&](const EncodedImport& entry) { return entry.type == imports[next].type; });
    const u64 newGroups = (next > written ? 1 : 0) + (next + run.size() < imports.size() ? 1 : 0);
    if ((run.size() - 1) * run[0].type.size() > newGroups * getGroupHeaderSize(run)) {
      writeGroupOfManyTypes(entries, imports.first(next).subspan(written));
      writeGroupOfOneType(entries, run);
      written = next + run.size();
    }
    next += run.size();
  }
  writeGroupOfManyTypes(entries, imports.subspan(written));
}

}  // namespace

void writeImportEntries(VectorWriter& entries, Imports imports, bool mayGroup) {
  if (!mayGroup) return writeUngroupedImports(entries, imports);
  while (!imports.empty()) {
    const Imports run = takeWhile(
        imports, [&](const EncodedImport& entry) { return entry.import->module == imports[0].import->module; });
    writeImportsOfModule(entries, run);
    imports = imports.subspan(run.size());
  }
}

}  // namespace whittle::wasm
