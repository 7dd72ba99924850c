#include "translate/translate.h"

#include "passes/module/passes.h"
#include "pipeline/file.h"
#include "support/error.h"
#include "translate/float_bits.h"
#include "translate/module_printer.h"
#include "translate/partition.h"
#include "wasm/framing.h"
#include "wasm/reader.h"

namespace whittle::translate {
namespace {

void rejectUnsupportedFeatures(const wasm::Module& module) {
  const auto rejectFeature = [](const std::string& feature) {
    throw Error(ErrorCode::Unsupported, "the module uses " + feature + ", which cannot be translated to JavaScript");
  };
  if (module.features.has(wasm::Feature::Gc)) rejectFeature("GC");
  if (module.features.has(wasm::Feature::Memory64)) rejectFeature("a 64-bit memory or table (memory64)");
  if (std::ranges::any_of(module.memories, &wasm::Memory::isShared)) rejectFeature("a shared memory (threads)");
}

}  // namespace

Translation translateModule(ByteView input, Policy policy, ProgressListener onProgress) {
  using enum Lowering;
  if (wasm::isComponent(input))
    throw Error(ErrorCode::Unsupported, "a component cannot be translated to JavaScript; translate its core modules");
  if (policy.mapOffsets || policy.debugFileUrl || policy.debugCopy || !policy.target.empty())
    throw Error(ErrorCode::Policy, "sourceMap, debugFileURL, debugCopy and target do not apply to a translation");
  if (wasm::isModule(input)) rejectUnsupportedFeatures(wasm::readModule(input));
  policy.isForTranslation = true;
  policy.lower = {Js, SignExtension, NontrappingConversion, Simd, WideArithmetic, TailCalls, LegacyExceptions};
  policy.debug = DebugMode::Strip;
  // The disabled passes save little in JavaScript, and could lose a float's NaN bits in an argument or a global.
  for (const Pass* pass : {&passes::kOutline, &passes::kMergeSimilar, &passes::kShareConstants})
    policy.passFilter.disableEntry(*pass);
  Result result = optimizeFile(input, policy, onProgress);

  wasm::Module module = wasm::readModule(result.bytes);
  preserveFloatBits(module);
  partitionLongFunctions(module);
  return {printModule(module), std::move(result.report)};
}

}  // namespace whittle::translate
