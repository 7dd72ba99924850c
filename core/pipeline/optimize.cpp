// `size-guard`: if the output is larger than the input, retries with fewer passes, then falls back to the input's code.
#include "pipeline/optimize.h"

#include <optional>
#include <string>
#include <utility>

#include "context/pass_timer.h"
#include "passes/facts/passes.h"
#include "passes/ref_counts/passes.h"
#include "pipeline/run_pipeline.h"
#include "pipeline/size_guard.h"
#include "pipeline/target.h"
#include "support/error.h"

namespace whittle {
namespace {

const Pass kSizeGuard{
    {"size-guard", "Keeps the input's code where O1 or Oz would enlarge the file, or Os the download."}};

/// Returns the size metric that is guaranteed not to increase under `policy`.
SizeGoal getSizeGuarantee(const Policy& policy, const Result& result) {
  const bool isExempt = !policy.lower.empty() || policy.getUnsupportedFeatures().has(result.report.features) ||
                        result.report.remarks.getCounter(passes::kInlineAlways).count > 0;
  return policy.isEnabled(kSizeGuard) && !isExempt ? policy.getParameters().sizeGoal : SizeGoal::None;
}

bool meetsSizeGuarantee(ByteView input, SizeGoal guarantee, const Result& result) {
  SizeGuard guard(input, result.report.facts.used > 0);
  if (guarantee == SizeGoal::Download) return guard.estimateDownloadGain(result.bytes).isSignificant();
  return guarantee == SizeGoal::None || !guard.enlargesFile(result.bytes);
}

/// Some producers emit code so regular that it compresses better unchanged. If `rebuild` saved little, retries with
/// only the module passes, and stores the better output in `result`. Returns whether its gain is significant.
bool improveDownloadSize(ByteView input, const Policy& policy, Result& result, Progress& progress) {
  constexpr i64 kMinRetryCodeBytes = 1 << 14;
  SizeGuard guard(input, result.report.facts.used > 0);
  const auto estimateGain = [&](const Result& candidate) {
    const PassTimer::Scope timing(policy.timer.get(), kSizeGuard.id);
    return guard.estimateDownloadGain(candidate.bytes);
  };
  const DownloadGain gain = estimateGain(result);
  const bool usesAnnotations =
      result.report.facts.used > 0 || !result.report.facts.rejections.empty() || policy.refCounts;
  if (gain.code.saved > gain.code.baseline / 20 || gain.code.baseline < kMinRetryCodeBytes || usesAnnotations)
    return gain.isSignificant();
  Policy retryPolicy = policy;
  retryPolicy.passFilter.disableEntry(kRebuild);
  try {
    Result retry = runPipeline(input, retryPolicy, progress);
    const DownloadGain retryGain = estimateGain(retry);
    if (!retryGain.isSignificant() ||
        (gain.isSignificant() && retryGain.code.saved < gain.code.saved + gain.code.baseline / 100))
      return gain.isSignificant();
    retry.report.remarks.warn(
        "this module's functions compress better as they are, so only the module passes were applied");
    result = std::move(retry);
    return true;
  } catch (const OutputLimitExceeded&) {
    return gain.isSignificant();
  }
}

/// Applies `policy` at `O0`, without facts and `refCounts` if they would violate the size guarantee.
Result runMinimalPipeline(ByteView input, const Policy& policy, Progress& progress) {
  Policy unoptimizedPolicy = policy;
  unoptimizedPolicy.level = Level::O0;
  Result result = runPipeline(input, unoptimizedPolicy, progress);
  if ((result.report.remarks.getTotal().factBasedCount == 0 && !policy.refCounts) ||
      meetsSizeGuarantee(input, getSizeGuarantee(policy, result), result))
    return result;
  unoptimizedPolicy.passFilter.disableEntry(passes::kFacts);
  unoptimizedPolicy.passFilter.disableEntry(passes::kRefCounts);
  return runPipeline(input, unoptimizedPolicy, progress);
}

/// Falls back to the input's code if the optimized code is larger, provided that the input is within engine limits.
Result runWithSizeGuard(ByteView input, const Policy& policy, Progress& progress) {
  std::optional<Result> optimized;
  std::string limitMessage;
  try {
    optimized = runPipeline(input, policy, progress);
    const SizeGoal guarantee = getSizeGuarantee(policy, *optimized);
    if (guarantee == SizeGoal::Download ? improveDownloadSize(input, policy, *optimized, progress)
                                        : meetsSizeGuarantee(input, guarantee, *optimized))
      return std::move(*optimized);
  } catch (const OutputLimitExceeded& error) {
    limitMessage = error.message;
  }
  try {
    Result result = runMinimalPipeline(input, policy, progress);
    std::string reason = "would have exceeded an engine limit (" + limitMessage + ")";
    if (optimized)
      reason = policy.getParameters().sizeGoal == SizeGoal::Download
                   ? "would not have made this module's download clearly smaller"
                   : "would have made this module larger";
    result.report.remarks.warn("optimizing " + reason + ", so its code is unchanged");
    return result;
  } catch (const OutputLimitExceeded&) {
    if (!optimized) throw Error(ErrorCode::Limit, "the output would exceed an engine limit: " + limitMessage);
    optimized->report.remarks.warn("this module has grown, to satisfy engine limits");
    return std::move(*optimized);
  }
}

/// Returns whether `policy`, which accepts at least hints, would have used or rejected any fact in `ignored`.
bool wouldHaveReadFacts(FactsPolicy policy, const facts::Totals& ignored) {
  return ignored.blockedHints > 0 || (policy == FactsPolicy::Trust && ignored.blockedAssertions > 0) ||
         !ignored.rejections.empty();
}

}  // namespace

Result optimize(ByteView input, const Policy& policy, ProgressListener onProgress) {
  Progress progress(onProgress);
  Policy resolved = resolveLowerings(input, policy);
  // Facts refer to the signatures, locals and instructions that feature lowerings replace.
  if (resolved.lower.has(kFeatureLowerings)) resolved.facts = FactsPolicy::Ignore;
  Result result = runWithSizeGuard(input, resolved, progress);
  if (resolved.facts != policy.facts && wouldHaveReadFacts(policy.facts, result.report.facts))
    result.report.remarks.warn("facts were ignored, as lowering has changed the code that they describe");
  warnIfI64FunctionEscapes(result.bytes, policy, result.report.remarks);
  progress.reportFraction(1);
  return result;
}

}  // namespace whittle
