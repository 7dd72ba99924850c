// Optimizes one core module, subject to the size guarantee. file.h is the entry point for a whole file.
#pragma once

#include "context/progress.h"
#include "pipeline/output.h"
#include "pipeline/report.h"

namespace whittle {

struct Result : Output {
  Report report;
  /// With `debugFileUrl`: the module with its names and DWARF, which are stripped from `bytes`.
  Bytes debugFile;
  /// One for each of `Compilation::secondaryModules`.
  std::vector<Output> secondaryOutputs;
};

/// Throws an `Error` if `input` is rejected.
Result optimize(ByteView input, const Policy& policy, ProgressListener onProgress = {});

}  // namespace whittle
