// Reads and writes the `compiler.facts` section as JSON, without changing the rest of the file.
#pragma once

#include <string>

#include "support/json.h"

namespace whittle {

/// Returns the JSON text `null` if `file` has no facts. Throws an `Error` if the section is malformed.
std::string readFacts(ByteView file);

/// Replaces the facts section of `file` with `facts`, or removes it if `facts` is null.
Bytes writeFacts(ByteView file, const Json* facts);

}  // namespace whittle
