// The name section. Names are stored in the named entities, so they need no renumbering.
#pragma once

#include "wasm/byte_writer.h"
#include "wasm/module.h"

namespace whittle::wasm {

enum class Naming : u8 { Names, Labels };

/// Reads the names in `payload` into `module`. Returns false and leaves `module` unchanged if `payload` is malformed.
bool readNames(ByteView payload, Module& module);

void writeNames(ByteWriter& out, const Module& module, Naming naming = Naming::Names);

}  // namespace whittle::wasm
