// Soundness: a direct call always targets the function with the new signature. Indirect calls change only if no
// function reference can enter or leave the module. Types stay distinct, so a signature mismatch still traps.
#include "lower/features/signatures.h"

#include <numeric>
#include <set>

#include "analysis/host_access.h"
#include "ir/operators.h"
#include "wasm/references.h"
#include "wasm/stack_effect.h"

namespace whittle::lower {
namespace {

using enum Op;

/// Returns a key for the results of `signature`. Two functions have equal keys if one may tail-call the other.
std::vector<u32> computeResultShape(const DefinedType& signature) {
  std::vector<u32> shape;
  shape.reserve(signature.results.size());
  for (const ValType type : signature.results) shape.push_back(type.isRef() ? 0 : type.toBits());
  return shape;
}

void redirectReferences(Module& module, std::span<const u32> targets) {
  forEachCode(module, [&](Code& code) {
    for (Instruction& instruction : code.instructions)
      if (instruction.op == RefFunc) instruction.index = targets[instruction.index];
  });
}

class SignatureChanger {
 public:
  SignatureChanger(const Job& job, CallingConvention& convention, std::optional<Lowering> lowering,
                   std::string_view replacement)
      : job_(job), convention_(convention), lowering_(lowering), replacement_(replacement) {}

  void rewriteModule() {
    chooseTypes();
    if (std::ranges::count(newTypes_, kNone) == std::ssize(newTypes_)) return;
    const u32 functionCount = count(module_.functions);
    std::vector<bool> isEntryPoint =
        changesReferences_ ? std::vector<bool>(functionCount) : findReferencedFunctions(module_);
    for (const Export& exported : module_.exports)
      if (exported.space == Space::Function) isEntryPoint[exported.index] = true;
    for (const Function& function : module_.functions) oldTypes_.push_back(function.type);

    callees_.resize(functionCount);
    std::iota(callees_.begin(), callees_.end(), 0);
    std::vector<u32> entries = callees_;
    for (u32 function = 0; function < functionCount; ++function) {
      if (newTypes_[oldTypes_[function]] == kNone) continue;
      if (module_.functions[function].import) {
        callees_[function] = wrapImport(function);
      } else if (isEntryPoint[function]) {
        entries[function] = addThunk(function);
      }
    }
    for (u32 function = 0; function < functionCount; ++function)
      if (!module_.functions[function].import) rewriteFunction(function);
    if (changesReferences_) redirectReferences(module_, callees_);
    redirectEntries(module_, entries, !changesReferences_);
  }

 private:
  /// Pins the result shapes that must not change. Both ends of a tail call must use the same return convention, so
  /// a shape is pinned if a callee's type cannot change, or if the call needs an upcast that `convention_` cannot do.
  void pinResults(const std::vector<bool>& isReferenced) {
    std::vector<bool> hasReferencedImport(module_.types.size());
    for (u32 function = 0; function < module_.functions.size(); ++function)
      if (module_.functions[function].import && isReferenced[function])
        hasReferencedImport[module_.types.getCanonicalType(module_.functions[function].type)] = true;
    for (u32 function = 0; function < module_.functions.size(); ++function) {
      for (const Instruction& call : module_.functions[function].code.instructions) {
        if (!ir::isTailCall(call.op)) continue;
        const DefinedType& callee = *getCalleeSignature(module_, call);
        const bool isCalleeFixed =
            ir::isDirectCall(call.op)
                ? module_.functions[call.index].import.has_value()
                : !changesReferences_ || hasReferencedImport[module_.types.getCanonicalType(call.index)];
        if (isCalleeFixed || !convention_.canUpcastResults(callee.results, module_.getSignature(function).results))
          pinnedResults_.insert(computeResultShape(callee));
      }
    }
  }

  /// Returns the call from a thunk or import wrapper of type `oldType` to `callee`. It must not add a stack frame to a
  /// tail call cycle, and only functions with pinned results can be on a cycle that contains it.
  Instruction makeForwardingCall(u32 callee, u32 oldType) const {
    return makeOp(pinnedResults_.contains(computeResultShape(module_.types[oldType])) ? ReturnCall : Call, callee);
  }

  void chooseTypes() {
    const std::vector<bool> isReferenced = findReferencedFunctions(module_);
    pinResults(isReferenced);
    std::vector<bool> isCalledIndirectly(module_.types.size());
    for (const Instruction& call : findInstructions(module_, CallIndirect, ReturnCallIndirect))
      isCalledIndirectly[module_.types.getCanonicalType(call.index)] = changesReferences_;
    std::vector<bool> isUsed = isCalledIndirectly;
    for (u32 function = 0; function < module_.functions.size(); ++function) {
      const u32 type = module_.types.getCanonicalType(module_.functions[function].type);
      isUsed[type] = true;
      if (changesReferences_ && isReferenced[function]) isCalledIndirectly[type] = true;
    }

    std::set<u32> reservedTypes;
    for (u32 type = 0; type < isUsed.size(); ++type)
      if (isCalledIndirectly[type]) reservedTypes.insert(type);
    newTypes_.assign(isUsed.size(), kNone);
    for (u32 type = 0; type < isUsed.size(); ++type) {
      const DefinedType old = module_.types[type];
      if (!isUsed[type]) newTypes_[type] = newTypes_[module_.types.getCanonicalType(type)];
      if (!isUsed[type] || !convention_.needsLowering(old)) continue;
      const std::vector<ValType> results = convention_.lowerResults(old.results);
      if (pinnedResults_.contains(computeResultShape(old)) && results != old.results) continue;
      std::vector<ValType> params = convention_.lowerParams(old.params);
      const auto internType = [&] { return module_.types.internSignature(params, results); };
      // Unused padding parameters keep the type distinct from the other indirectly called types.
      while (isCalledIndirectly[type] && !reservedTypes.insert(internType()).second) params.emplace_back(ValType::I32);
      newTypes_[type] = internType();
    }
  }

  /// Emits `call` with the new signature, given operands of `oldType` on the stack.
  void emitCall(CodeBuilder& body, Instruction call, u32 oldType) {
    const DefinedType old = module_.types[oldType];
    std::vector<u32> tableIndex;
    if (!ir::isDirectCall(call.op))
      tableIndex = body.spillValues(std::array{module_.tables[call.second].limits.getAddressType()});
    convention_.sendArguments(body, old.params);
    const size_t paramCount = module_.types[newTypes_[oldType]].params.size();
    for (size_t i = convention_.lowerParams(old.params).size(); i < paramCount; ++i) body.emit(makeI32(0));
    if (!ir::isDirectCall(call.op)) body.emit(LocalGet, tableIndex[0]);
    call.index = ir::isDirectCall(call.op) ? callees_[call.index] : newTypes_[oldType];
    body.emit(call);
    if (!ir::isTailCall(call.op)) convention_.receiveResults(body, old.results);
    body.releaseScratch();
  }

  /// Pushes the arguments of the signature `old`, reconstructed from the new parameters.
  void receiveArguments(CodeBuilder& body, const DefinedType& old) {
    for (u32 i = 0, end = count(convention_.lowerParams(old.params)); i < end; ++i) body.emit(LocalGet, i);
    convention_.receiveArguments(body, old.params);
    body.releaseScratch();
  }

  std::string getFunctionName(u32 function) const {
    const std::string& name = module_.functions[function].name;
    return name.empty() ? std::to_string(function) : name;
  }

  u32 wrapImport(u32 import) {
    const u32 oldType = oldTypes_[import];
    const DefinedType old = module_.types[oldType];
    const u32 wrapper = addFunction(module_, "whittle.import." + getFunctionName(import), {.type = newTypes_[oldType]});
    CodeBuilder body(module_, wrapper);
    receiveArguments(body, old);
    body.emit(makeForwardingCall(import, oldType));
    convention_.sendResults(body, old.results);
    body.emit(End);
    body.finishFunction();
    return wrapper;
  }

  u32 addThunk(u32 function) {
    const u32 thunk = addFunction(module_, "whittle.thunk." + getFunctionName(function), {.type = oldTypes_[function]});
    CodeBuilder body(module_, thunk);
    for (u32 i = 0; i < module_.types[oldTypes_[function]].params.size(); ++i) body.emit(LocalGet, i);
    emitCall(body, makeForwardingCall(function, oldTypes_[function]), oldTypes_[function]);
    body.emit(End);
    body.finishFunction();
    return thunk;
  }

  /// Converts the old parameters to locals, and opens a block that replaces the function body as a branch target.
  void openFunction(CodeBuilder& body, const DefinedType& old, u32 shift) {
    body.locals.insert(body.locals.begin(), old.params.begin(), old.params.end());
    receiveArguments(body, old);
    for (u32 i = count(old.params); i-- > 0;) body.emit(LocalSet, shift + i);
    body.openConstruct(Block, {}, old.results);
  }

  void rewriteCall(CodeBuilder& body, u32 function, const Instruction& call, u32 oldType) {
    const size_t start = body.size();
    body.origin = call.origin;
    emitCall(body, call, oldType);
    if (lowering_ && call.origin != kNone)
      job_.recorder.recordLowering(*lowering_, function, call, replacement_, body.getCodeFrom(start));
  }

  void rewriteFunction(u32 function) {
    const DefinedType old = module_.types[oldTypes_[function]];
    const u32 newType = newTypes_[oldTypes_[function]];
    const bool isChanged = newType != kNone;
    if (isChanged) module_.functions[function].type = newType;
    const u32 shift = isChanged ? count(module_.types[newType].params) : 0;
    CodeBuilder body(module_, function);
    if (isChanged) openFunction(body, old, shift);
    for (u32 depth = 0; Instruction instruction : body.oldCode) {
      depth += opensConstruct(instruction.op) ? 1 : closesConstruct(instruction.op) ? -1 : 0;
      if (accessesLocal(instruction.op)) instruction.index += shift;
      if (instruction.op == Return && isChanged) instruction = {.op = Br, .index = depth, .origin = instruction.origin};
      u32 calleeType = ir::isDirectCall(instruction.op) ? oldTypes_[instruction.index] : kNone;
      if (changesReferences_ && ir::isTableCall(instruction.op)) calleeType = instruction.index;
      if (calleeType != kNone && newTypes_[calleeType] != kNone) {
        rewriteCall(body, function, instruction, calleeType);
      } else {
        body.emitCopy(instruction);
      }
    }
    if (isChanged) closeFunction(body, function, old);
    body.finishFunction();
  }

  void closeFunction(CodeBuilder& body, u32 function, const DefinedType& old) {
    const size_t start = body.size();
    convention_.sendResults(body, old.results);
    if (lowering_ && body.size() > start && body.origin != kNone)
      job_.recorder.recordLowering(*lowering_, function, {.op = Return, .origin = body.origin}, replacement_,
                                   body.getCodeFrom(start));
    body.emit(End);
  }

  const Job& job_;
  Module& module_ = job_.module;
  CallingConvention& convention_;
  std::optional<Lowering> lowering_;
  std::string_view replacement_;
  /// Typed references would require changing the type of every location that holds one.
  bool changesReferences_ =
      !module_.features.has(Feature::TypedReferences) && !analysis::HostAccess(module_).canPassFunctions(false);
  std::set<std::vector<u32>> pinnedResults_;  ///< Result shapes.
  std::vector<u32> newTypes_;                 ///< Indexed by old type; `kNone` if unchanged.
  std::vector<u32> oldTypes_;                 ///< Indexed by function.
  std::vector<u32> callees_;                  ///< Per function: the callee with the new signature.
};

}  // namespace

void changeSignatures(const Job& job, CallingConvention& convention, std::optional<Lowering> lowering,
                      std::string_view replacement) {
  SignatureChanger(job, convention, lowering, replacement).rewriteModule();
}

void redirectEntries(Module& module, std::span<const u32> entries, bool withReferences) {
  for (Export& exported : module.exports)
    if (exported.space == Space::Function) exported.index = entries[exported.index];
  if (module.start != kNone) module.start = entries[module.start];
  if (withReferences) redirectReferences(module, entries);
}

std::vector<bool> findReferencedFunctions(const Module& module) {
  std::vector<bool> isReferenced(module.functions.size());
  forEachCode(module, [&](const Code& code) {
    for (const Instruction& instruction : code.instructions)
      if (instruction.op == RefFunc) isReferenced[instruction.index] = true;
  });
  return isReferenced;
}

}  // namespace whittle::lower
