#include "passes/program/inline_calls.h"

#include <algorithm>

#include "ir/builder.h"
#include "wasm/origins.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;

class BodyCloner {
 public:
  BodyCloner(wasm::Origins* origins, Function& caller, const Function& callee, ScopeId scope)
      : origins_(origins), caller_(caller), callee_(callee), callScope_(scope) {}

  /// Returns the clone's entry block. Returns become jumps to `continuation`, unless it is null.
  BlockId cloneBody(BlockId continuation, u32 callOrigin, u32 callWeight) {
    caller_.variables.insert(caller_.variables.end(), callee_.variables.begin(), callee_.variables.end());
    caller_.hasForcedInlining = caller_.hasForcedInlining || callee_.hasForcedInlining;
    copyScopes();
    for (const Block& block : callee_.blocks) {
      const auto weight = static_cast<Weight>(std::min<u32>(block.weight * callWeight, kMaxWeight));
      const BlockId copy = caller_.addBlock(remapScope(block.scope), weight);
      for (const Value param : block.params) {
        valueMap_[param] =
            caller_.addParam(copy, callee_[param].result, getCloneOrigin(callee_[param].origin, callOrigin));
        caller_[valueMap_[param]].flags = callee_[param].flags;
      }
      for (const Value value : block.code) {
        valueMap_[value] = caller_.appendInst(copy, remapImmediates(callee_[value]), callee_[value].result);
        caller_[valueMap_[value]].flags = callee_[value].flags;
        caller_[valueMap_[value]].origin = getCloneOrigin(callee_[value].origin, callOrigin);
      }
    }
    for (const BlockId block : callee_.blocks.getIds()) {
      for (const Value value : callee_[block].code) {
        Values operands = remapValues(callee_[value].operands);
        caller_[valueMap_[value]].operands = std::move(operands);
      }
      for (const Edge& edge : callee_[block].edges)
        caller_[remapBlock(block)].edges.push_back({remapBlock(edge.target), remapValues(edge.args)});
      if (continuation) redirectExit(remapBlock(block), continuation);
    }
    return remapBlock(kEntry);
  }

 private:
  u32 getCloneOrigin(u32 origin, u32 callOrigin) const {
    // A helper function added by lowering has no input origin, so its code inherits the call's.
    if (origin == kNone) return callee_.isAdded ? callOrigin : kNone;
    return origins_ != nullptr ? origins_->recordInlinedCopy(origin, callOrigin) : origin;
  }

  BlockId remapBlock(BlockId block) const { return BlockId(firstBlock_ + block.index); }
  ScopeId remapScope(ScopeId scope) const {
    return scope == kRootScope ? callScope_ : ScopeId(firstScope_ + scope.index);
  }

  Values remapValues(const Values& values) {
    Values mapped;
    for (const Value value : values) {
      if (!valueMap_[value])
        valueMap_[value] = caller_.getConstant(remapImmediates(callee_[value]), callee_[value].result);
      mapped.push_back(valueMap_[value]);
    }
    return mapped;
  }

  void copyScopes() {
    if (!callee_.hasScopes()) return;
    ScopeId delegateTarget = callScope_;
    while (caller_.scopes[delegateTarget].kind == Scope::Kind::Handler)
      delegateTarget = caller_.scopes[delegateTarget].parent;
    for (const ScopeId id : IdRange(kRootScope.getNextId(), ScopeId(callee_.scopes.size()))) {
      Scope scope = callee_.scopes[id];
      scope.parent = remapScope(scope.parent);
      if (scope.delegate) scope.delegate = scope.delegate == kRootScope ? delegateTarget : remapScope(scope.delegate);
      caller_.scopes.add(scope);
    }
  }

  wasm::Instruction remapImmediates(wasm::Instruction instruction) {
    if (instruction.op == Op::LocalGet || instruction.op == Op::LocalSet) instruction.index += firstVariable_;
    if (instruction.op == Op::Rethrow) instruction.index = remapScope(ScopeId(instruction.index)).index;
    return caller_.importInstruction(instruction, callee_);
  }

  /// A tail call becomes a regular call. Its frame replaces the inlined function's, so stack depth does not increase.
  void redirectExit(BlockId block, BlockId continuation) {
    const Value exit = caller_[block].getTerminator();
    const Op op = caller_[exit].op;
    if (op == Op::Return) return caller_.setJump(block, {continuation, caller_[exit].operands});
    if (!isTailCall(op)) return;
    caller_[exit].op = toNonTailCall(op);
    caller_.appendJump(block, {continuation, Builder{caller_, block}.emitResults(exit, callee_.results)});
  }

  wasm::Origins* origins_;
  Function& caller_;
  const Function& callee_;
  IdVector<Value, Value> valueMap_{callee_.getValueCount()};
  u32 firstBlock_ = caller_.getBlockCount();
  u32 firstScope_ = caller_.scopes.size() - 1;
  u32 firstVariable_ = count(caller_.variables);
  ScopeId callScope_;
};

}  // namespace

void recordInlining(const Context& context, const Rewrite& rewrite, u32 index, const Function& caller, Value call,
                    i32 saved) {
  const std::vector<wasm::Function>& functions = context.module.functions;
  const u32 callee = caller[call].index;
  context.remarks.record(rewrite, {caller.id, caller[call].origin}, [&] {
    return Change{toText(context.module, caller, call),
                  "the code of " + describeEntity(context.module, wasm::Space::Function, callee), saved,
                  functions[callee].id};
  });
  context.remarks.recordTransfer({CodeTransfer::Kind::Inlined, functions[callee].id, functions[index].id});
}

bool canInline(const Function& caller, Value call, BlockId block, const Function& callee) {
  // A tail call exits the enclosing try scopes before its callee runs. Inlined code or a regular call does not.
  if (caller[call].op == Op::ReturnCall) return caller[block].scope == kRootScope;
  return !callee.hasScopes() || std::ranges::none_of(callee.blocks, [&](const Block& calleeBlock) {
    return calleeBlock.scope != kRootScope && isTailCall(callee[calleeBlock.getTerminator()].op);
  });
}

bool inlineCalls(const Context& context, Function& caller, bool isTransitive, CalleeSelector selectCallee) {
  bool changed = false;
  const u32 originalBlockCount = caller.getBlockCount();
  std::vector<u8> isContinuation(originalBlockCount);
  for (BlockId id = kEntry; id.index < (isTransitive ? caller.getBlockCount() : originalBlockCount);
       id = id.getNextId()) {
    if (id.index < isContinuation.size() && isContinuation[id.index] != 0) continue;
    if (std::ranges::none_of(caller[id].code, [&](Value value) { return isDirectCall(caller[value].op); })) continue;
    auto edges = std::move(caller[id].edges);
    BlockId current = id;
    Value inlined;
    for (const Value value : std::exchange(caller[id].code, {})) {
      if (caller[value].op == Op::Extract && caller[value].operands[0] == inlined) {
        caller.setReplacement(value, caller[current].params[caller[value].index]);
        continue;
      }
      const Function* callee = isDirectCall(caller[value].op) ? selectCallee(value, id) : nullptr;
      if (callee == nullptr) {
        caller[current].code.push_back(value);
        continue;
      }
      BlockId continuation;
      if (caller[value].op == Op::Call) {
        continuation = caller.addBlock(caller[id].scope, caller[id].weight);
        for (const ValType type : callee->results) caller.addParam(continuation, type, caller[value].origin);
        if (callee->results.size() == 1) caller.setReplacement(value, caller[continuation].params[0]);
        isContinuation.resize(caller.getBlockCount());
        isContinuation[continuation.index] = 1;
      }
      const BlockId entry = BodyCloner(context.module.origins.get(), caller, *callee, caller[id].scope)
                                .cloneBody(continuation, caller[value].origin, caller[id].weight);
      caller.appendJump(std::exchange(current, continuation), {entry, caller[value].operands}, caller[value].origin);
      inlined = value;
      changed = true;
    }
    if (current) caller[current].edges = std::move(edges);
  }
  if (changed) caller.applyReplacements();
  return changed;
}

}  // namespace whittle::passes
