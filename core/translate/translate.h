// Translates a module to JavaScript. docs/translation.md describes the code, and npm/src/runtime runs it.
#pragma once

#include "pipeline/optimize.h"

namespace whittle::translate {

struct Translation {
  /// The fields of an object literal. npm/src/runtime/translation.ts gives their types.
  std::string fields;
  Report report;
};

/// Optimizes, lowers and translates `input`. Throws an `Error` if it is invalid or unsupported.
Translation translateModule(ByteView input, Policy policy, ProgressListener onProgress = {});

}  // namespace whittle::translate
