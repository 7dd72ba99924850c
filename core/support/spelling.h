// Detects misspelled identifiers.
#pragma once

#include <string_view>

namespace whittle {

/// Returns whether `text` is within two edits of `expected`, or one if `expected` is short. An edit inserts, deletes or
/// replaces a character, or transposes two. Letter case and the separators `-`, `_` and space are ignored.
bool isMisspelling(std::string_view text, std::string_view expected);

}  // namespace whittle
