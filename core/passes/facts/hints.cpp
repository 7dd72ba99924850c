// Hint-driven inlining: inlines calls hinted `always`, and calls to small functions hinted `prefer` or `hot`.
//
//   (call $f X), with an `always` hint on $f  =>  the code of $f, on X
//
// Hints only select among calls that are legal to inline, so they cannot change the module's semantics.
#include "analysis/size.h"
#include "passes/facts/passes.h"
#include "passes/program/inline_calls.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {

const Pass kHints{{"hints", "Inlines calls according to hints."}};
const Rewrite kInlineAlways{kHints, "inline-always", "A call is inlined because a hint says that it always should be."};

namespace {

using namespace ir;

const Rewrite kPreferred{kHints, "inline-preferred",
                         "A call to a small function is inlined because hints say that it is hot, or prefer it."};

constexpr u32 kMaxPreferredBytes = 128;
/// Maximum caller sizes for applying hints, so that chained hints cannot cause unbounded code growth.
constexpr u32 kMaxCallerValues = 20'000;
constexpr u32 kMaxPreferredCallerValues = 4'000;

class HintInliner {
 public:
  explicit HintInliner(FunctionContext& context) : context_(context) {}

  bool inlineHintedCalls() {
    forEachInstruction(body_, [&](BlockId, Value value) {
      if (wasm::getCalleeSignature(context_.module, body_[value]) != nullptr) applyCallHints(body_[value]);
    });
    return inlineCalls(context_, body_, false, [&](Value call, BlockId block) { return chooseCallee(call, block); });
  }

 private:
  void applyCallHints(Inst& call) {
    const auto setFlag = [&](u32 flagIndex, u32) { call.flags |= static_cast<InstFlag>(flagIndex); };
    base_.forEach(Subject::CallHint, context_.module.getInputOffset(call.origin), setFlag);
    if (!call.flags.has({InstFlag::FavourSpeed, InstFlag::FavourSize}))
      base_.forEach(Subject::CallerHint, body_.id, setFlag);
  }

  void markFactUsed(const Inst& call, InstFlag flag) {
    const auto flagIndex = static_cast<u32>(flag);
    for (const u32 hint : {base_.find(Subject::CallHint, context_.module.getInputOffset(call.origin), flagIndex),
                           base_.find(Subject::CalleeHint, context_.module.functions[call.index].id, flagIndex),
                           base_.find(Subject::CallerHint, body_.id, flagIndex)})
      base_.markFactUsed(base_[hint]);
  }

  const Function* chooseCallee(Value value, BlockId block) {
    const Inst& call = body_[value];
    const Flags<InstFlag> hints = program_.getInlineHints(call);
    if (hints.has(InstFlag::NeverInline)) {
      markFactUsed(call, InstFlag::NeverInline);
      return nullptr;
    }
    const bool isAlways = hints.has(InstFlag::AlwaysInline);
    if (!isAlways && hints.has(InstFlag::FavourSize) &&
        context_.policy.getCostModel(body_[block].weight).objective == Objective::Speed)
      markFactUsed(call, InstFlag::FavourSize);
    const bool isPreferred = hints.has(InstFlag::FavourSpeed) && !hints.has(InstFlag::FavourSize) &&
                             context_.policy.getParameters().effort == Effort::Full;
    if ((!isAlways && !isPreferred) || !program_[call.index].isPublished) return nullptr;

    const Function& callee = program_[call.index].body;
    const Rewrite& rewrite = isAlways ? kInlineAlways : kPreferred;
    const bool isSmall =
        callee.getValueCount() <= kMaxPreferredBytes && analysis::estimateSize(callee) <= kMaxPreferredBytes;
    if (body_.getValueCount() + callee.getValueCount() > (isAlways ? kMaxCallerValues : kMaxPreferredCallerValues) ||
        (!isAlways && !isSmall) || !context_.isEnabled(rewrite) || !canInline(body_, value, block, callee))
      return nullptr;
    markFactUsed(call, isAlways ? InstFlag::AlwaysInline : InstFlag::FavourSpeed);
    context_.remarks.countFactRewrite(rewrite);
    recordInlining(context_, rewrite, context_.index, body_, value, -program_[body_[value].index].summary.growth);
    body_.hasForcedInlining = body_.hasForcedInlining || isAlways;
    return &callee;
  }

  FunctionContext& context_;
  const Program& program_ = context_.compilation.getProgram();
  FactBase& base_ = context_.compilation.annotations.facts;
  Function& body_ = context_.function;
};

Changes applyHints(FunctionContext& context) {
  // Hint flags are set on calls even if none is inlined.
  return HintInliner(context).inlineHintedCalls() ? Changed::ControlFlow : Changed::Code;
}

}  // namespace

const FunctionPass kApplyHints{makePhasePass(kHints, "hints"), applyHints};

}  // namespace whittle::passes
