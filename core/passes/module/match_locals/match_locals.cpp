// Compression-aware local allocation: renumbers locals so that structurally equal code has identical bytes.
//
//   (i32.load (local.get 3)) ... (i32.load (local.get 7))  =>  (i32.load (local.get 3)) ... (i32.load (local.get 3))
//
// A shape is a hash of an instruction window without local indices and some other immediates. Like an LZ match finder,
// each access looks up the last occurrences of its shapes and votes for the local used there. Webs are then coloured by
// their votes. Interfering webs get different locals, so every read yields the same value as before.
#include <algorithm>
#include <array>
#include <utility>

#include "passes/module/match_locals/stages.h"
#include "passes/module/passes.h"
#include "support/parallel.h"
#include "wasm/cost.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using namespace matching;

const BookkeepingRewrite kMatched{kMatchLocals, "matched-locals",
                                  "Locals were renumbered to match similar code elsewhere."};

constexpr u32 kBatchInstructions = 1 << 15;
/// A second pass saves about 0.25%, which justifies its time only for small modules.
constexpr u32 kMaxTwoPassInstructions = 1 << 19;

/// Runs the stages as a pipeline over batches, since match finding and recolouring must visit `functions` in order.
void matchFunctions(ModuleContext& context, std::span<const u32> functions, MatchFinder& finder,
                    std::vector<u8>& assigned) {
  std::array<std::vector<Job>, 4> batches;
  auto& [toAnalyze, toLookUp, toVote, toColour] = batches;
  while (!functions.empty() || !toLookUp.empty() || !toVote.empty() || !toColour.empty()) {
    for (u64 length = 0; length < kBatchInstructions && !functions.empty(); functions = functions.subspan(1)) {
      length += context.module.functions[functions[0]].code.instructions.size();
      toAnalyze.push_back({functions[0]});
    }
    context.remarks.forEachInParallel(2 + count(toAnalyze) + count(toVote), [&](RemarkLog& remarks, u32 item) {
      if (item == 0) {
        for (const Job& job : std::exchange(toColour, {})) {
          Function& function = context.module.functions[job.function];
          if (const u32 changed = recolourFunction(function, job, assigned); changed > 0)
            remarks.record(kMatched, {function.id},
                           [&] { return Change{std::to_string(changed) + " accesses", "renumbered"}; });
        }
      } else if (item == 1) {
        for (Job& job : toLookUp) finder.findMatches(job);
      } else if (item - 2 < toAnalyze.size()) {
        analyzeFunction(context.module, toAnalyze[item - 2]);
      } else {
        collectWebVotes(toVote[item - 2 - toAnalyze.size()]);
      }
    });
    std::rotate(batches.begin(), batches.end() - 1, batches.end());
  }
}

/// Pads local counts to a multiple of `kStep`, so that declarations repeat. Profitable only with many `functions`.
void padLocalCounts(Module& module, std::span<const u32> functions) {
  constexpr u32 kStep = 8;
  constexpr u32 kMinFunctions = 100;
  if (functions.size() < kMinFunctions) return;
  for (const u32 function : functions) {
    std::vector<ValType>& locals = module.functions[function].locals;
    while (locals.size() % kStep != 0 && locals.size() < cost::kOneByteIndices - kStep) locals.push_back(locals.back());
  }
}

Changes matchLocals(Compilation& compilation) {
  if (!compilation.policy.isEnabled(kMatched)) return {};
  std::vector<u32> functions;
  u64 length = 0;
  for (u32 index = 0; index < compilation.module.functions.size(); ++index) {
    length += compilation.module.functions[index].code.instructions.size();
    if (!compilation.module.functions[index].import) functions.push_back(index);
  }
  MatchFinder finder(length);
  std::vector<u8> assigned;
  // An initial reverse pass lets early functions match later ones.
  if (compilation.policy.converge || length <= kMaxTwoPassInstructions)
    matchFunctions(compilation, std::vector(functions.rbegin(), functions.rend()), finder, assigned);
  matchFunctions(compilation, functions, finder, assigned);
  padLocalCounts(compilation.module, functions);
  return Changed::Code;
}

}  // namespace

const ModulePass kMatchLocals{
    {"match-locals", "Chooses locals so that similar code has the same bytes, for a compressor."}, matchLocals};

}  // namespace whittle::passes
