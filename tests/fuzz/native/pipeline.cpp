// Checks that any file, under any policy, is optimized or rejected cleanly. `optimize` validates its output, so an
// invalid output appears as an internal error.
#include "explain/inspect.h"
#include "pipeline/file.h"
#include "support/error.h"

using namespace whittle;

namespace {

/// Derives a policy from a hash of `bytes`, so that each corpus input is a plain module and reproduces its failure.
Policy derivePolicy(ByteView bytes) {
  u64 choices = 0;
  for (const u8 byte : bytes) choices = (choices + byte + 1) * 0x9E3779B97F4A7C15;
  choices >>= 24;
  const auto chooseOption = [&](u32 optionCount) {
    return static_cast<u32>(std::exchange(choices, choices / optionCount) % optionCount);
  };

  Policy policy;
  policy.level = static_cast<Level>(chooseOption(6));
  policy.facts = static_cast<FactsPolicy>(chooseOption(3));
  if (chooseOption(4) == 0) policy.lower = Flags<Lowering>::fromBits(chooseOption(16));
  policy.trapsNeverHappen = chooseOption(3) == 0;
  policy.closedWorld = chooseOption(3) == 0;
  policy.privateStack = chooseOption(3) == 0;
  policy.debug = static_cast<DebugMode>(chooseOption(3));
  policy.mapOffsets = chooseOption(4) == 0;
  policy.fullReport = chooseOption(4) == 0;
  return policy;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  const ByteView bytes(data, size);
  try {
    const Policy policy = derivePolicy(bytes);
    toJson(optimizeFile(bytes, policy).report);
    if (!policy.lower.empty()) inspectFile(bytes);
  } catch (const Error& error) {
    if (error.code == ErrorCode::Internal) throw;
  }
  return 0;
}
