// Inlining: selects the calls to inline. inline_calls.cpp clones the callee's body.
//
//   (func $inc (i32.add (local.get 0) (i32.const 1))), and (call $inc X)  =>  (i32.add X (i32.const 1))
//
// Arguments are still evaluated once, and returns become jumps. `canInline` rejects calls whose handlers would change.
#include "analysis/size.h"
#include "passes/program/inline_calls.h"
#include "passes/program/passes.h"

namespace whittle::passes {

const Pass kInline{{"inline", "Replaces calls by the code of their callees."}};

namespace {

using namespace ir;

const Rewrite kCheapCall{kInline, "inline-cheap",
                         "A call is replaced by a copy of its callee, which costs little more than the call."};
const Rewrite kSingleCall{kInline, "inline-only-call", "A function with one call site is inlined there."};

/// Engines compile very large functions slowly and optimize them late.
constexpr u32 kMaxCallerBytes = 48'000;
constexpr u32 kMaxSpeedInlineCallerBytes = 8'000;
constexpr u32 kMaxSpecializedCalleeBytes = 1000;

struct Caller {
  bool shouldInline(const Inst& call, Weight weight, bool isInLoop) const {
    const Program::Entry& entry = program[call.index];
    const Flags<InstFlag> hints = program.getInlineHints(call);
    if (!entry.isPublished || entry.isGenerated || entry.isRecursive || hints.has(InstFlag::NeverInline)) return false;
    const Summary& callee = entry.summary;
    if (callee.growth <= 0 || hints.has(InstFlag::AlwaysInline)) return true;
    if (callee.size <= kMaxSpecializedCalleeBytes) {
      const std::optional<u32> pathSize = analysis::estimateSpecializedSize(program[index].body, call, entry.body);
      if (pathSize && *pathSize <= cost::kCall + cost::kAccess * call.operands.size()) return true;
    }
    // Inlining every call removes the callee, and possibly its type.
    const u32 callCount = program.getCallGraph().getCallCount(call.index);
    const i64 freedBytes = i64{callee.size} + cost::kFunction + cost::getSignatureCost(0) / 2;
    if (!entry.isEscaping && callCount > 1 && i64{callee.growth} * callCount <= freedBytes) return true;
    const CostModel& costModel = context.policy.getCostModel(weight);
    if (costModel.objective != Objective::Speed || callee.hasLoops || size > kMaxSpeedInlineCallerBytes ||
        hints.has(InstFlag::FavourSize))
      return false;
    const i32 frequency = std::min(weight * (isInLoop ? kLoopWeight : 1), int{kMinHotWeight});
    return callee.growth <= costModel.inlineThreshold * frequency / (callee.hasCalls ? 3 : 1);
  }

  /// Records the inlining of `call` and returns the callee's body, or returns null if it is illegal or too large.
  const Function* tryAcceptCall(const Rewrite& rewrite, Value call, BlockId block) {
    const Function& body = program[index].body;
    const Program::Entry& callee = program[body[call].index];
    const u32 addedBytes = static_cast<u32>(std::max(callee.summary.growth, 0));
    if ((addedBytes > 0 && size + addedBytes > kMaxCallerBytes) || !canInline(body, call, block, callee.body))
      return nullptr;
    size += addedBytes;
    const i32 saved = &rewrite == &kSingleCall ? cost::kCall + cost::kFunction : -callee.summary.growth;
    recordInlining(context, rewrite, index, body, call, saved);
    return &callee.body;
  }

  const Program& program;
  const Context& context;
  u32 index;
  u32 size;
};

/// Inlines top-down from `root`, so that no code is copied twice in a call chain. A function with one call site is
/// reachable from only one root, so only one thread accesses it.
void inlineSingleCallSites(u32 root, Program& program, const Context& context, const std::vector<bool>& hasOneCall) {
  for (std::vector<u32> worklist{root}; !worklist.empty();) {
    Program::Entry& entry = program[worklist.back()];
    Caller caller{program, context, worklist.back(), entry.summary.size};
    worklist.pop_back();
    std::vector<u32> inlined;
    inlineCalls(context, entry.body, true, [&](Value call, BlockId block) -> const Function* {
      const u32 callee = entry.body[call].index;
      if (!hasOneCall[callee]) return nullptr;
      const bool isNoInline = program.getInlineHints(entry.body[call]).has(InstFlag::NeverInline);
      const Function* accepted = isNoInline ? nullptr : caller.tryAcceptCall(kSingleCall, call, block);
      (accepted != nullptr ? inlined : worklist).push_back(callee);
      return accepted;
    });
    entry.isDirty = entry.isDirty || !inlined.empty();
    for (const u32 callee : inlined) program[callee].body = {};
  }
}

Changes inlineCheapCalls(FunctionContext& editor) {
  const Program& program = editor.compilation.getProgram();
  if (!editor.isEnabled(kCheapCall) || program.getCallGraph().getCallees(editor.index).empty()) return {};
  Function& body = editor.function;
  const bool needsLoops = std::ranges::any_of(body.blocks, [&](const Block& block) {
    return editor.policy.getCostModel(block.weight).objective == Objective::Speed;
  });
  const Cfg* cfg = needsLoops ? &editor.getCfg() : nullptr;
  Caller caller{program, editor, editor.index, 2 * body.getValueCount()};
  const bool changed = inlineCalls(editor, body, false, [&](Value call, BlockId block) -> const Function* {
    if (!caller.shouldInline(body[call], body[block].weight, cfg != nullptr && cfg->getLoop(block))) return nullptr;
    body.hasForcedInlining = body.hasForcedInlining || program.getInlineHints(body[call]).has(InstFlag::AlwaysInline);
    return caller.tryAcceptCall(kCheapCall, call, block);
  });
  return toChanges(changed, Changed::ControlFlow);
}

Changes inlineSingleCalls(Compilation& compilation) {
  Program& program = compilation.getProgram();
  if (!program.policy.isEnabled(kSingleCall)) return {};
  std::vector<bool> hasOneCall(program.size());
  for (u32 function = 0; function < program.size(); ++function)
    hasOneCall[function] = program.isPrivate(function) && program.getCallGraph().getCallCount(function) == 1 &&
                           program[function].summary.size <= program.policy.getCostModel().maxSingleCallerBytes;
  const auto isRoot = [&](u32 function) {
    return !hasOneCall[function] && std::ranges::any_of(program.getCallGraph().getCallees(function),
                                                        [&](u32 callee) { return hasOneCall[callee]; });
  };
  program.forEachBody(
      isRoot, [&](FunctionEditor& editor, u32 root) { inlineSingleCallSites(root, program, editor, hasOneCall); });
  return toChanges(std::ranges::contains(hasOneCall, true));
}

}  // namespace

const FunctionPass kInlineCheapCalls{makePhasePass(kInline, "inline.cheap-calls"), inlineCheapCalls};
const ProgramPass kInlineOnlyCalls{makePhasePass(kInline, "inline.only-calls"), inlineSingleCalls};

}  // namespace whittle::passes
