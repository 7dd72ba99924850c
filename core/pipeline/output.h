// Serializes a module and validates the resulting bytes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "context/policy.h"
#include "wasm/origins.h"
#include "wasm/writer.h"

namespace whittle {

using wasm::OffsetPair;

struct Output {
  Bytes bytes;
  /// In output order. Empty unless the policy has `mapOffsets`, `debugCopy` or `DebugMode::Lines`.
  std::vector<OffsetPair> offsets;
  /// Resolves the origins in `offsets`.
  std::shared_ptr<const wasm::Origins> origins;
  /// With `debugCopy`: a name section that has every entry's label.
  Bytes labelSection;
  std::string symbolMap;
};

/// Thrown if the output exceeds an engine limit, such as the maximum number of locals in a function.
struct OutputLimitExceeded {
  std::string message;
};

/// Throws `OutputLimitExceeded`, or an `Error` if the output is invalid or would not load in the policy's target.
Output writeOutput(const wasm::Module& module, const Policy& policy);

}  // namespace whittle
