#include "pipeline/file.h"

#include "pipeline/build_id.h"
#include "pipeline/component.h"
#include "pipeline/custom_sections.h"
#include "pipeline/debug_info.h"
#include "pipeline/wrong_file.h"
#include "support/error.h"
#include "wasm/framing.h"
#include "wasm/limits.h"

namespace whittle {
namespace {

Result optimizeCoreModule(ByteView module, const Policy& policy, ProgressListener onProgress) {
  const bool isModule = wasm::isModule(module);
  if (isModule) rejectIntermediateModule(module);
  const Extensions* dwarfExtensions = isModule && shouldEmitLines(module, policy) ? &getExtensions() : nullptr;
  Result result = optimize(module, policy, onProgress);
  if (dwarfExtensions != nullptr) emitLines(*dwarfExtensions, module, result);
  updateBuildId(module, result.bytes);
  if (policy.debugFileUrl) ensureBuildId(result.bytes);
  if (policy.sourceMapUrl) appendUrlSection(result.bytes, kSourceMapUrlSection, *policy.sourceMapUrl);
  if (policy.debugFileUrl) splitDebugFile(result, *policy.debugFileUrl);
  result.report.outputSize = count(result.bytes);
  return result;
}

}  // namespace

void checkFileSize(u64 size) {
  if (size > wasm::kMaxModuleSize.engineMax)
    throw Error(ErrorCode::Limit, "the file has " + std::to_string(size) + " bytes; the limit is " +
                                      std::to_string(wasm::kMaxModuleSize.engineMax));
}

Result optimizeFile(ByteView input, const Policy& policy, ProgressListener onProgress) {
  checkFileSize(input.size());
  rejectNonWasmFile(input);
  Result result = wasm::isComponent(input) ? optimizeComponent(input, policy, onProgress, optimizeCoreModule)
                                           : optimizeCoreModule(input, policy, onProgress);
  warnIfLinesMissing(input, policy, result.report.remarks);
  return result;
}

}  // namespace whittle
