// WebAssembly text format output. Code is printed unfolded, one instruction per line.
#pragma once

#include <string>

#include "wasm/module.h"

namespace whittle::wasm {

/// Returns `bytes` as a string literal that contains only printable ASCII.
std::string quoteBytes(std::string_view bytes);
/// Returns the valid UTF-8 `name` as a string literal, escaping control and bidirectional formatting characters.
std::string quoteName(std::string_view name);
/// Formats `name` as `$name`, or as `$"a name"` if it needs quoting.
std::string formatIdentifier(std::string_view name);

std::string toText(ValType type);
std::string toText(const Module& module, ValType type);
/// Formats `instruction`. References are printed by label or name if available, otherwise by index.
std::string toText(const Module& module, const Code& code, const Instruction& instruction);
/// Formats the instructions in `run`, one per line.
std::string toText(const Module& module, const Code& code, std::span<const Instruction> run);

/// Formats an entry for reports, such as "function $main" or "global 3", followed by any import names.
std::string describeEntity(const Module& module, Space space, u32 index);

struct TextLine {
  std::string text;  ///< Includes indentation, up to a maximum depth.
  u32 origin;        ///< Of the line's instruction, or `kNone`.
};

/// Formats `function` with the locals and code of `body`.
std::vector<TextLine> formatFunction(const Module& module, u32 function, const Function& body);
/// Formats `module`, excluding custom sections.
std::string toText(const Module& module);

}  // namespace whittle::wasm
