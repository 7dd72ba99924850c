// Writes import section entries, in compact groups if the module allows them.
#pragma once

#include "wasm/byte_writer.h"
#include "wasm/module.h"

namespace whittle::wasm {

struct EncodedImport {
  const Import* import;
  Bytes type;  ///< Includes the external kind byte.
};

void writeImportEntries(VectorWriter& entries, std::span<const EncodedImport> imports, bool mayGroup);

}  // namespace whittle::wasm
