// The binding of `optimize`, which both variants of the engine have. npm/src/engine/glue.d.ts declares its type.
#include <emscripten/bind.h>

#include "pipeline/file.h"
#include "values.h"

namespace whittle::web {
namespace {

/// Copies `records` into one `Uint32Array`. Every field of `Record` must be a `u32`.
template <typename Record>
val toUint32Array(const std::vector<Record>& records) {
  return toTypedArray(
      std::span(reinterpret_cast<const u32*>(records.data()), std::span(records).size_bytes() / sizeof(u32)));
}

val createDebugCopy(const Output& output) {
  Bytes named = output.bytes;
  named.insert(named.end(), output.labelSection.begin(), output.labelSection.end());
  std::vector<OffsetPair> offsets = output.offsets;
  for (OffsetPair& pair : offsets) pair.origin = output.origins->getInputOffset(pair.origin);
  const wasm::InlinedCalls inlined = findInlinedCalls(*output.origins, output.offsets);
  val copy = val::object();
  copy.set("bytes", toTypedArray<u8>(named));
  copy.set("origins", toUint32Array(offsets));
  copy.set("inlinedCalls", toUint32Array(inlined.calls));
  copy.set("innermostCalls", toUint32Array(inlined.innermost));
  copy.set("mergedOrigins", toUint32Array(inlined.merged));
  return copy;
}

val optimize(const val& bytes, const val& policyValue, const val& onProgress) {
  return captureResult([&] {
    const Policy policy = readPolicy(toJson(policyValue));
    const InputFile input(bytes);
    const Result result = optimizeFile(input.getBytes(), policy, [&](double fraction) { onProgress(fraction); });

    val value = val::object();
    value.set("bytes", toTypedArray<u8>(result.bytes));
    value.set("debugFile", toTypedArray<u8>(result.debugFile));
    value.set("symbolMap", toUtf8Array(result.symbolMap));
    if (policy.debugCopy) value.set("debugCopy", createDebugCopy(result));
    if (policy.mapOffsets) {
      value.set("origins", toUint32Array(result.offsets));
      value.set("alternatives", toUint32Array(listSourceOrigins(*result.origins)));
    }
    // A full report can be far larger than its module, so its JSON is copied out in chunks.
    val report = val::array();
    const auto appendChunk = [&](std::string_view chunk) { report.call<void>("push", toUtf8Array(chunk)); };
    appendChunk(toJson(result.report, appendChunk));
    value.set("report", report);
    return value;
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(whittle) { emscripten::function("optimize", &optimize); }

}  // namespace whittle::web
