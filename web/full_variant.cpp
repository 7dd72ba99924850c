// The bindings that only the engine's full variant has. npm/src/engine/glue.d.ts declares their types.
#include <emscripten/bind.h>
#include <emscripten/em_macros.h>

#include "explain/inspect.h"
#include "explain/queries.h"
#include "pipeline/facts_file.h"
#include "translate/translate.h"
#include "values.h"

namespace whittle::web {
namespace {

val inspectFile(const val& bytes) {
  return captureResult([&] { return toUtf8Array(whittle::inspectFile(InputFile(bytes).getBytes())); });
}

val disassembleFunction(const val& bytes, u32 function) {
  return captureResult(
      [&] { return toUtf8Array(whittle::disassembleFunction(InputFile(bytes).getBytes(), function)); });
}

val queryDataFlow(const val& bytes, u32 function, u32 offset) {
  return captureResult(
      [&] { return toUtf8Array(whittle::queryDataFlow(InputFile(bytes).getBytes(), function, offset)); });
}

val listPasses() {
  return captureResult([] { return toUtf8Array(whittle::listPasses()); });
}

val readFacts(const val& bytes) {
  return captureResult([&] { return toUtf8Array(whittle::readFacts(InputFile(bytes).getBytes())); });
}

val writeFacts(const val& bytes, const val& factsValue) {
  return captureResult([&] {
    const Json facts = toJson(factsValue);
    return toTypedArray<u8>(whittle::writeFacts(InputFile(bytes).getBytes(), factsValue.isNull() ? nullptr : &facts));
  });
}

val translate(const val& bytes, const val& policy, const val& onProgress) {
  return captureResult([&] {
    const InputFile input(bytes);
    const auto [fields, report] = translate::translateModule(input.getBytes(), readPolicy(toJson(policy)),
                                                             [&](double fraction) { onProgress(fraction); });
    val value = val::object();
    value.set("fields", toUtf8Array(fields));
    value.set("report", toUtf8Array(toJson(report)));
    return value;
  });
}

}  // namespace

/// Never called. The loader identifies a compiled module as the full variant by this export.
extern "C" EMSCRIPTEN_KEEPALIVE void markFullVariant() {}

EMSCRIPTEN_BINDINGS(full_variant) {
  emscripten::function("inspect", &inspectFile);
  emscripten::function("disassemble", &disassembleFunction);
  emscripten::function("dataFlowAt", &queryDataFlow);
  emscripten::function("listPasses", &listPasses);
  emscripten::function("readFacts", &readFacts);
  emscripten::function("writeFacts", &writeFacts);
  emscripten::function("translate", &translate);
}

}  // namespace whittle::web
