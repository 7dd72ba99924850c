// Symbol maps, as Emscripten's `--emit-symbol-map` writes them: a line `index:name` for each function, in order.
#pragma once

#include "context/remark_log.h"
#include "wasm/module.h"

namespace whittle {

/// Assigns the names in `text` to the unnamed functions. Only warns if the map does not match `module`.
void readSymbolMap(std::string_view text, wasm::Module& module, RemarkLog& remarks);

/// Uses a function's label if it has no name.
std::string writeSymbolMap(const wasm::Module& module);

}  // namespace whittle
