#include "pipeline/output.h"

#include <bit>

#include "context/pass_timer.h"
#include "pipeline/symbol_map.h"
#include "pipeline/target.h"
#include "support/error.h"
#include "wasm/framing.h"
#include "wasm/names.h"
#include "wasm/reader.h"

namespace whittle {
namespace {

/// Returns the features that `output` requires. Throws if it is invalid, so that a bug never produces a corrupt file.
wasm::Features validateOutput(ByteView output, wasm::Features allowed) {
  std::string message;
  try {
    const wasm::Module module = wasm::validateModule(output, wasm::LimitKind::Engines);
    const wasm::Features added = module.getDisallowedFeatures(allowed);
    if (added.empty()) return module.getRequiredFeatures();
    message = "it uses " + std::string(getFeatureName(static_cast<wasm::Feature>(std::countr_zero(added.toBits())))) +
              ", which the input did not";
  } catch (const Error& error) {
    if (error.code == ErrorCode::Limit) throw OutputLimitExceeded{error.message};
    message = error.message + ", at output offset " + std::to_string(error.offset);
    if (error.function != kNone) message += " in output function " + std::to_string(error.function);
  }
  throw Error(ErrorCode::Internal, "a bug in Whittle produced invalid output: " + message);
}

Bytes buildLabelSection(const wasm::Module& module) {
  wasm::ByteWriter names;
  wasm::writeNames(names, module, wasm::Naming::Labels);
  Bytes section;
  wasm::appendCustomSection(section, wasm::kNameSection, names.getBytes());
  return section;
}

}  // namespace

Output writeOutput(const wasm::Module& module, const Policy& policy) {
  const PassTimer::Scope timing(policy.timer.get(), "write");
  Output output;
  output.bytes = wasm::writeModule(module, module.origins ? &output.offsets : nullptr);
  checkTarget(module, validateOutput(output.bytes, module.features | module.residualFeatures), policy);
  output.origins = module.origins;
  if (policy.debugCopy) output.labelSection = buildLabelSection(module);
  if (policy.symbolMap) output.symbolMap = writeSymbolMap(module);
  return output;
}

}  // namespace whittle
