// Exception handler pruning: removes a `try` whose body cannot throw, or whose handlers only rethrow.
//
//   try { f() } catch_all { H }, where f cannot throw  =>  f()
//
// Its handlers either never run, or forward each exception to the scope that would receive it without them.
#include <algorithm>

#include "ir/operators.h"
#include "ir/promote.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kNonThrowingBody{kRedundantTries, "nothing-throws",
                               "A `try` around code that cannot throw is removed, with its handlers."};
const Rewrite kOnlyRethrows{kRedundantTries, "only-rethrows", "A `try` that only rethrows exceptions is removed."};

class TryRemover : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    editor_.orderBlocks();
    findThrows();
    for (const ScopeId scope : function_.scopes.getIds()) {
      State& state = scopes_[scope];
      state.replacement = scope;
      const Rewrite* rewrite = state.entry ? findRewrite(scope) : nullptr;
      if (rewrite == nullptr || !editor_.isEnabled(*rewrite)) continue;
      editor_.record(*rewrite, function_[state.entry].getTerminator(), "its body");
      function_.setJump(state.entry, function_[state.entry].edges[0]);
      state.replacement = scopes_[function_.scopes[scope].parent].replacement;
      changed_ = true;
    }
    if (!changed_) return false;

    for (Block& block : function_.blocks) block.scope = scopes_[block.scope].replacement;
    for (Scope& scope : function_.scopes) {
      if (scope.parent) scope.parent = scopes_[scope.parent].replacement;
      while (scope.delegate && scopes_[scope.delegate].replacement != scope.delegate)
        scope.delegate = scopes_[scope.delegate].nextCatcher;
    }
    editor_.invalidateCfg();
    promoteVariables(function_, editor_.getCfg());
    return true;
  }

 private:
  struct State {
    BlockId entry;        ///< The block that ends in the `Try`. Set only for a body scope.
    ScopeId catcher;      ///< The body or root scope that receives exceptions thrown directly in this scope.
    ScopeId nextCatcher;  ///< The scope that receives the exceptions that `catcher` does not catch.
    ScopeId replacement;  ///< The scope that this scope's blocks are moved to.
    bool mayCatch = false;
  };

  void findThrows() {
    for (const ScopeId id : function_.scopes.getIds()) {
      const Scope& scope = function_.scopes[id];
      scopes_[id].catcher = scope.kind == Scope::Kind::Handler ? scopes_[scope.parent].catcher : id;
      if (scope.parent) scopes_[id].nextCatcher = scope.delegate ? scope.delegate : scopes_[scope.parent].catcher;
    }
    for (const BlockId id : function_.blocks.getIds()) {
      const Block& block = function_[id];
      if (isTry(function_.getTerminator(id).op)) scopes_[function_[block.edges[0].target].scope].entry = id;
      const auto mayThrow = [&](Value value) {
        const Inst& inst = function_[value];
        return inst.op != Op::Catch && !isTailCall(inst.op) && editor_.getEffects(inst).has(Effect::Throws);
      };
      if (block.scope != kRootScope && std::ranges::any_of(block.code, mayThrow))
        scopes_[scopes_[block.scope].catcher].mayCatch = true;
    }
    for (const ScopeId id : function_.scopes.getIds().asReversed()) {
      const State& state = scopes_[id];
      if (state.entry && state.mayCatch && !hasCatchAll(function_, getHandlers(id)))
        scopes_[state.nextCatcher].mayCatch = true;
    }
  }

  std::span<const Edge> getHandlers(ScopeId body) const {
    return std::span(function_[scopes_[body].entry].edges).subspan(1);
  }

  bool isRethrowOnly(const Edge& edge) const {
    const Block& handler = function_[edge.target];
    const Inst& exit = function_.getTerminator(edge.target);
    if (handler.code.size() != 2) return false;
    if (exit.op == Op::Rethrow) return ScopeId(exit.index) == handler.scope;
    return exit.op == Op::ThrowRef && exit.operands[0] == handler.code[0] &&
           !function_[handler.code[0]].getType().isVoid();
  }

  const Rewrite* findRewrite(ScopeId body) const {
    const State& state = scopes_[body];
    if (!state.mayCatch) return &kNonThrowingBody;
    const bool isDelegating = state.nextCatcher != scopes_[function_.scopes[body].parent].catcher;
    const auto onlyRethrows = [&](const Edge& edge) { return isRethrowOnly(edge); };
    return !isDelegating && std::ranges::all_of(getHandlers(body), onlyRethrows) ? &kOnlyRethrows : nullptr;
  }

  IdVector<ScopeId, State> scopes_{function_.scopes.size()};
};

}  // namespace

const FunctionPass kRedundantTries{
    {"needless-tries", "Removes exception handling that has no effect."}, [](FunctionContext& editor) {
      return toChanges(editor.function.hasScopes() && TryRemover(editor).transformFunction());
    }};

}  // namespace whittle::passes
