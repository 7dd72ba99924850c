// Tail call lowering: removes tail calls while preserving constant stack usage.
//
// A self-recursive tail call becomes a loop, and one that is on no tail call cycle becomes a plain call. Any other is
// deferred: the function stores the operands and a target id in globals and returns zeros. Its caller sees the pending
// id and runs a trampoline, which executes deferred calls until none is pending. A call in a `try` is always deferred,
// since it must run outside the handlers.
//
// The id is cleared before any possible trap, so it is never stale. The host calls wrappers that run the trampoline.
#include <numeric>

#include "analysis/host_access.h"
#include "ir/operators.h"
#include "lower/features/signatures.h"
#include "lower/features/tail_cycles.h"
#include "wasm/stack_effect.h"

namespace whittle::lower {
namespace {

using enum Op;

enum class Strategy : u8 { Loop, Plain, Trampoline };

Instruction asPlainCall(Instruction call) {
  call.op = ir::toNonTailCall(call.op);
  return call;
}

class NestingTracker {
 public:
  void trackInstruction(const Instruction& instruction) {
    if (opensConstruct(instruction.op)) isInTry_.push_back(isInTry_.back() || ir::isTry(instruction.op));
    if (closesConstruct(instruction.op) && getDepth() > 0) isInTry_.pop_back();
  }
  u32 getDepth() const { return count(isInTry_) - 1; }
  bool isInTry() const { return isInTry_.back(); }

 private:
  std::vector<bool> isInTry_{false};
};

class TailCallRemover {
 public:
  explicit TailCallRemover(const Job& job) : job_(job) {}

  std::string_view removeTailCalls() {
    const u32 functionCount = count(module_.functions);
    for (u32 function = 0; function < functionCount; ++function)
      if (const std::string_view reason = analyzeFunction(function); !reason.empty()) return reason;
    if (!targets_.empty()) pending_ = job_.linker.addGlobal("tail.pending", 0);
    for (u32 function = 0; function < functionCount; ++function)
      if (!module_.functions[function].import) rewriteFunction(function);
    wrapEntries(functionCount);
    for (const auto& [type, trampoline] : trampolines_) emitTrampoline(trampoline);
    return {};
  }

 private:
  Strategy chooseStrategy(u32 function, const Instruction& call, const NestingTracker& nesting) const {
    if (call.op == ReturnCall && call.index == function) return Strategy::Loop;
    return nesting.isInTry() || cycles_.mayBeOnCycle(function, call) ? Strategy::Trampoline : Strategy::Plain;
  }

  std::string_view analyzeFunction(u32 function) {
    for (NestingTracker nesting; const Instruction& call : module_.functions[function].code.instructions) {
      nesting.trackInstruction(call);
      if (!ir::isTailCall(call.op)) continue;
      // The host can create a cycle at any time, and a host function on it would receive the placeholder zero results.
      if (!ir::isDirectCall(call.op) && referencesEscape_)
        return "indirect tail calls may form a cycle through functions that the host can call or replace; if the host "
               "does not need the table, drop that export";
      if (chooseStrategy(function, call, nesting) != Strategy::Trampoline) continue;
      if (!std::ranges::all_of(module_.getSignature(function).results, &ValType::isDefaultable))
        return "a function that returns a non-null reference makes tail calls that may form a cycle";
      mayDefer_[function] = true;
      if (targetIds_.try_emplace(getCallKey(call), count(targets_) + 1).second) targets_.push_back(asPlainCall(call));
    }
    if (mayDefer_[function] && isReferenced_[function] && !referencesEscape_)
      for (const u32 type : cycles_.collectTypeNodes(function)) mayDefer_[type] = true;
    return {};
  }

  static std::tuple<Op, u32, u32> getCallKey(const Instruction& call) { return {call.op, call.index, call.second}; }

  std::vector<ValType> getOperandTypes(const Instruction& call) const {
    std::vector<ValType> types = getCalleeSignature(module_, call)->params;
    if (ir::isTableCall(call.op)) types.push_back(module_.tables[call.second].limits.getAddressType());
    if (ir::isReferenceCall(call.op)) types.push_back(ValType::makeRef(HeapType::fromIndex(call.index), true));
    return types;
  }

  /// Emits code that pushes the pending target id and clears its global.
  void emitTakePending(CodeBuilder& body) const {
    body.emit({makeOp(GlobalGet, pending_), makeI32(0), makeOp(GlobalSet, pending_)});
  }

  /// Emits `call`, followed by a conditional trampoline call if the callee may defer a tail call.
  void emitCall(CodeBuilder& body, const Instruction& call) {
    body.emit(call);
    if (!mayDefer_[cycles_.getCalleeNode(call)]) return;
    const std::vector<ValType> results = getCalleeSignature(module_, call)->results;
    const u32 type = module_.types.internSignature(std::array{ValType(ValType::I32)}, results);
    if (!trampolines_.contains(type))
      trampolines_[type] =
          addFunction(module_, "whittle.trampoline." + std::to_string(trampolines_.size()), {.type = type});
    const std::vector<u32> locals = body.spillValues(results);
    body.emit(GlobalGet, pending_);
    body.openConstruct(If, {}, {});
    emitTakePending(body);
    body.emit(Call, trampolines_[type]);
    for (u32 i = count(locals); i-- > 0;) body.emit(LocalSet, locals[i]);
    body.emit(End);
    body.reloadValues(locals, results);
    body.releaseScratch();
  }

  void emitDeferredCall(CodeBuilder& body, const Instruction& call, Types results) {
    body.writeGlobals(globals_.getGlobals(getOperandTypes(call)));
    body.emit({makeI32(targetIds_[getCallKey(call)]), makeOp(GlobalSet, pending_)});
    for (const ValType type : results) body.emitZero(type);
    body.emit(Return);
  }

  void rewriteFunction(u32 function) {
    const DefinedType signature = module_.getSignature(function);
    CodeBuilder body(module_, function);
    const bool hasSelfCall = std::ranges::any_of(
        body.oldCode, [&](const Instruction& call) { return call.op == ReturnCall && call.index == function; });
    if (hasSelfCall) {
      body.openConstruct(Loop, {}, signature.results);
      for (u32 i = 0; i < body.locals.size(); ++i) {
        if (!body.locals[i].isDefaultable()) continue;
        body.emitZero(body.locals[i]);
        body.emit(LocalSet, count(signature.params) + i);
      }
      // This block replaces the function body as a branch target.
      body.openConstruct(Block, {}, signature.results);
    }
    for (NestingTracker nesting; const Instruction& instruction : body.oldCode) {
      nesting.trackInstruction(instruction);
      body.origin = instruction.origin;
      if (ir::isTailCall(instruction.op)) {
        const size_t start = body.size();
        const std::string_view replacement = replaceTailCall(body, function, instruction, nesting);
        job_.recorder.recordLowering(Lowering::TailCalls, function, instruction, replacement, body.getCodeFrom(start),
                                     body.code);
      } else if (getCalleeSignature(module_, instruction) != nullptr) {
        emitCall(body, instruction);
      } else {
        body.emitCopy(instruction);
      }
    }
    if (hasSelfCall) body.emit({makeOp(End), makeOp(End)});
    body.finishFunction();
  }

  std::string_view replaceTailCall(CodeBuilder& body, u32 function, const Instruction& call,
                                   const NestingTracker& nesting) {
    switch (chooseStrategy(function, call, nesting)) {
      case Strategy::Loop:
        for (u32 param = count(module_.getSignature(function).params); param-- > 0;) body.emit(LocalSet, param);
        body.emit(Br, nesting.getDepth() + 1);
        return "a loop";
      case Strategy::Plain:
        emitCall(body, asPlainCall(call));
        body.emit(Return);
        return "a plain call, if it is on no cycle";
      case Strategy::Trampoline: emitDeferredCall(body, call, module_.getSignature(function).results); break;
    }
    return "a return to a trampoline, which makes the call";
  }

  void wrapEntries(u32 functionCount) {
    std::vector<bool> isEntryPoint = referencesEscape_ ? isReferenced_ : std::vector<bool>(functionCount);
    for (const Export& exported : module_.exports)
      if (exported.space == Space::Function) isEntryPoint[exported.index] = true;
    if (module_.start != kNone) isEntryPoint[module_.start] = true;
    std::vector<u32> entries(functionCount);
    std::iota(entries.begin(), entries.end(), 0);
    for (u32 function = 0; function < functionCount; ++function) {
      if (!isEntryPoint[function] || !mayDefer_[function]) continue;
      entries[function] =
          addFunction(module_, "whittle.entry." + std::to_string(function), {.type = module_.functions[function].type});
      CodeBuilder body(module_, entries[function]);
      for (u32 param = 0; param < module_.getSignature(function).params.size(); ++param) body.emit(LocalGet, param);
      emitCall(body, makeOp(Call, function));
      body.emit(End);
      body.finishFunction();
    }
    redirectEntries(module_, entries, referencesEscape_);
  }

  /// Emits a loop around a switch on the target id, with a case for each target whose result types match `trampoline`.
  void emitTrampoline(u32 trampoline) {
    const std::vector<ValType> results = module_.getSignature(trampoline).results;
    const auto isSubtype = [&](ValType sub, ValType super) { return module_.types.isSubtype(sub, super); };
    std::vector<u32> cases;
    for (u32 i = 0; i < targets_.size(); ++i)
      if (std::ranges::equal(getCalleeSignature(module_, targets_[i])->results, results, isSubtype)) cases.push_back(i);
    CodeBuilder body(module_, trampoline);
    body.code.labelPool.assign(targets_.size() + 1, 0);
    for (u32 i = 0; i < cases.size(); ++i) body.code.labelPool[cases[i] + 1] = i;

    body.openConstruct(Loop, {}, {});
    for (u32 i = 0; i < cases.size(); ++i) body.openConstruct(Block, {}, {});
    body.emit({makeOp(LocalGet, 0), {.op = BrTable, .second = count(body.code.labelPool)}});
    for (u32 i = 0; i < cases.size(); ++i) {
      Instruction call = targets_[cases[i]];
      const std::vector<ValType> operands = getOperandTypes(call);
      body.emit(End);
      body.readGlobals(globals_.getGlobals(operands), operands);
      body.emit(call);
      emitTakePending(body);
      body.emit({makeOp(LocalTee, 0), makeOp(BrIf, count(cases) - 1 - i), makeOp(Return)});
    }
    body.emit({makeOp(End), makeOp(Unreachable), makeOp(End)});
    body.finishFunction();
  }

  const Job& job_;
  Module& module_ = job_.module;
  /// Whether function references can enter or leave the module.
  bool referencesEscape_ = analysis::HostAccess(module_).canPassFunctions(job_.policy.closedWorld);
  std::vector<bool> isReferenced_ = findReferencedFunctions(module_);
  TailCycles cycles_{module_, isReferenced_};
  std::vector<bool> mayDefer_ = std::vector<bool>(cycles_.size());  ///< Indexed by node of `cycles_`.
  std::map<std::tuple<Op, u32, u32>, u32> targetIds_;
  std::vector<Instruction> targets_;  ///< Indexed by target id minus 1.
  std::map<u32, u32> trampolines_;    ///< Maps a type index to a function index.
  ScratchGlobals globals_{module_, "whittle.tail."};
  u32 pending_ = kNone;
};

}  // namespace

std::string_view lowerTailCalls(const Job& job) { return TailCallRemover(job).removeTailCalls(); }

}  // namespace whittle::lower
