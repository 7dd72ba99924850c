// Emits debug information. All of it follows the code section, so it changes no instruction offset.
#pragma once

#include "pipeline/extensions.h"
#include "pipeline/optimize.h"

namespace whittle {

/// Returns whether `policy` requests line information and `module` has DWARF.
bool shouldEmitLines(ByteView module, const Policy& policy);
void warnIfLinesMissing(ByteView file, const Policy& policy, RemarkLog& remarks);

/// Appends DWARF line information to `result`. Only warns if the DWARF of `input` is malformed.
void emitLines(const Extensions& extensions, ByteView input, Result& result);

void appendUrlSection(Bytes& module, std::string_view section, std::string_view url);

/// Moves names and DWARF to `result.debugFile`, and adds a section with `url` to the stripped module.
void splitDebugFile(Result& result, std::string_view url);

}  // namespace whittle
