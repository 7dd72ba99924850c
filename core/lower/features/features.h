// Lowerings of whole features, which change signatures and control flow. `lowerFeatures` defines their order.
#pragma once

#include "lower/linker.h"
#include "lower/recorder.h"

namespace whittle::lower {

/// The state shared by all lowerings.
struct Job {
  Module& module;
  const Policy& policy;
  RemarkLog& remarks;
  Linker& linker;
  Recorder& recorder;
};

/// Applies the feature lowerings in `job.policy`, and warns about uses that cannot be lowered.
void lowerFeatures(const Job& job);

void lowerLegacyExceptions(const Job& job);
void lowerRelaxedSimd(const Job& job);
void lowerWideArithmetic(const Job& job);
/// Returns why the module's tail calls cannot be lowered, or an empty string on success.
std::string_view lowerTailCalls(const Job& job);
void lowerExtendedConstants(const Job& job);

/// Splits each v128 parameter, result and global into two i64. Does not change vectors within a function.
void lowerVectorSignatures(const Job& job);
/// Passes all results but the first through globals. Does not change block types. `shouldRecord` is false if only other
/// lowerings introduced multiple results, so that the report omits them.
void lowerMultipleResults(const Job& job, bool shouldRecord);

}  // namespace whittle::lower
