// Formats the literals and identifiers of the generated JavaScript.
#pragma once

#include <string>
#include <string_view>

#include "wasm/module.h"

namespace whittle::translate {

/// Returns an ASCII string literal for the UTF-8 `text`. It is safe inside an HTML `<script>` element.
std::string formatString(std::string_view text);
/// Encodes `bytes` as a string literal. Text is unchanged, so it compresses better than base64. Zero is `~`. Any other
/// byte below space or from `z` up is one of `z{|}` for its top two bits, followed by `=` plus its low six bits.
std::string formatBytes(ByteView bytes);
/// `value` must not be a NaN.
std::string formatNumber(double value);

/// Returns the identifier for `index` with the prefix letter `kind`:
/// - Module scope: f function, g global, t table, T its items, m memory, v its `DataView`, other capitals its typed
///   arrays, x tag, y type key, d data segment, e element segment.
/// - Function scope: l local, h its high half, s temporary, a and p a check group's array and base index, b label.
///   Without an index: i array index, c caught exception, j and q the state of the dispatch loop.
inline std::string formatName(char kind, u32 index) { return kind + std::to_string(index); }

/// Returns `pattern` with `$0`, `$1` and so on replaced by `arguments`.
std::string fillPattern(std::string_view pattern, std::initializer_list<std::string> arguments);

/// Appends `item` to the comma-separated `list`.
inline void appendItem(std::string& list, std::string_view item) { list.append(list.empty() ? "" : ",").append(item); }

}  // namespace whittle::translate
