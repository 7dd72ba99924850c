// Loads text-format test modules, and compares outputs with their snapshots.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "wasm/module.h"

namespace whittle::testing {

/// Returns the assembled bytes of `text`, valid until the process exits. `text` must be a raw string literal with the
/// delimiter `wat`, or a whole file in cases/, since the build assembles only those.
ByteView loadWat(std::string_view text);
/// Returns the decoded module for `text`, with the same requirements as `loadWat`.
wasm::Module loadModule(std::string_view text);

/// Returns the error that `action` throws. Fails the test if it does not throw.
Error captureError(const std::function<void()>& action);

/// Returns the sorted names of all file tests, as "area/name".
std::vector<std::string> listCaseNames();
std::string readCaseText(const std::string& name);
/// Compares `text` with cases/NAME.out.wat, or writes that file if UPDATE_SNAPSHOTS is set.
void checkSnapshot(const std::string& name, const std::string& text);

}  // namespace whittle::testing
