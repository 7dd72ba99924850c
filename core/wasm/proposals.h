// The encodings of unsupported proposals, used to name the proposal in error messages.
#pragma once

#include <string_view>

#include "support/integers.h"

namespace whittle::wasm {

inline constexpr std::string_view kSharedEverything = "shared-everything threads";
inline constexpr std::string_view kCustomDescriptors = "custom descriptors";
inline constexpr std::string_view kStrings = "reference-typed strings";
inline constexpr std::string_view kAcquireRelease = "acquire-release atomics";
inline constexpr std::string_view kMultibyteArrays = "multibyte array access";

/// Returns the name of the proposal that defines the encoding, or an empty string if none is known.
std::string_view findOpcodeProposal(u8 prefix, u32 code);
std::string_view findTypeCodeProposal(u8 code);

}  // namespace whittle::wasm
