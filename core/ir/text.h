// IR printing.
#pragma once

#include <string>

#include "ir/function.h"
#include "wasm/module.h"

namespace whittle::ir {

/// Formats `value` as a depth-limited folded expression, using the input's names and indices. `subject` is the value
/// being explained; a local that belongs to a different input function than `subject` is annotated.
std::string toText(const wasm::Module& module, const Function& function, Value value, Value subject);
inline std::string toText(const wasm::Module& module, const Function& function, Value value) {
  return toText(module, function, value, value);
}

/// Formats `function` with one instruction per line. Values are named by id, as in `%12`.
std::string toText(const wasm::Module& module, const Function& function);

}  // namespace whittle::ir
