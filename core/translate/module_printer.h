// Prints a lowered module: an interface descriptor, and a function that creates an instance's code and state.
#pragma once

#include <string>

#include "wasm/module.h"

namespace whittle::translate {

std::string printModule(const wasm::Module& module);

}  // namespace whittle::translate
