// The `build_id` section, which a symbolizer uses to find a module's debug information.
#pragma once

#include <string_view>

#include "support/integers.h"

namespace whittle {

inline constexpr std::string_view kBuildIdSection = "build_id";

/// Returns whether `payload` is exactly one byte vector, as the tool conventions specify.
bool isValidBuildId(ByteView payload);

/// Replaces the id in `output` with a hash of `output` of the same length. Preserves the id if all standard sections
/// equal those of `input`, because the input's debug information is then still valid.
void updateBuildId(ByteView input, std::span<u8> output);
/// Appends a build id to `output` if it has none.
void ensureBuildId(Bytes& output);

}  // namespace whittle
