// Reference count optimization: removes retain/release pairs, and then strength-reduces the remaining releases.
#include "passes/annotations.h"
#include "passes/ref_counts/passes.h"

namespace whittle::passes {
namespace {

/// Each round cancels one more nesting level of pairs.
constexpr u32 kMaxRounds = 6;

Changes optimizeRefCounts(FunctionContext& editor) {
  const std::optional<RefCountFunctions>& functions = editor.compilation.annotations.refCountFunctions;
  if (!functions || functions->contains(editor.index)) return {};
  RefCountFunctions runtime = *functions;
  constexpr u32 kMaxRetainSize = 500;
  const Program::Entry& retain = editor.compilation.getProgram()[runtime.retain];
  if (retain.isPublished && retain.summary.size <= kMaxRetainSize) runtime.analyzeRetain(editor, retain.body);
  for (u32 round = 0;; ++round) {
    const RefCountEvents events(editor, runtime);
    if (events.objects.empty()) return toChanges(round > 0);
    if (round < kMaxRounds && cancelPairs(editor, runtime, events)) continue;
    if (editor.remarks.isFull()) explainRetains(editor, runtime, events);
    return toChanges(shareReleases(editor, runtime, events) || round > 0);
  }
}

template <bool isDeferred>
Changes setInliningDeferred(Compilation& compilation) {
  if (std::optional<RefCountFunctions>& runtime = compilation.annotations.refCountFunctions)
    runtime->forEachReference(
        [&](wasm::Space, u32 function) { compilation.getProgram()[function].isInliningDeferred = isDeferred; });
  return {};
}

}  // namespace

const FunctionPass kRefCounts{
    {"ref-counts", "Removes and simplifies the calls that the policy names as reference counting."}, optimizeRefCounts};
const ProgramPass kDeferRefCountInlining{makeRequiredPass("defer-inlining"), setInliningDeferred<true>};
const ProgramPass kAllowRefCountInlining{makeRequiredPass("allow-inlining"), setInliningDeferred<false>};

}  // namespace whittle::passes
