// Interprocedural constant and type propagation, through the parameters and results of private functions.
//
//   func f(a, n) { return a * n }, called only as f(x, 8) and f(y, 8)  =>  func f(a, n) { return a * 8 }
//
// All call sites of a private function are known, so a property of an argument at every call holds for the parameter,
// and a property of every returned value holds for the result. `dead-arguments` then removes unused values.
#include <algorithm>
#include <ranges>

#include "ir/operators.h"
#include "passes/program/passes.h"
#include "support/parallel.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kConstantArgument{kThroughCalls, "constant-argument",
                                "A parameter that gets the same constant from every call is that constant."};
const Rewrite kKnownReturn{kThroughCalls, "known-return",
                           "The result of a call that always returns one constant or argument becomes that value."};
const Rewrite kNarrowerType{kThroughCalls, "narrower-type",
                            "A parameter or result type is narrowed to that of its actual values."};

/// Returns whether a narrower operand type could make `op` redundant.
bool inspectsType(Op op) {
  return op == Op::RefCast || op == Op::RefTest || op == Op::RefAsNonNull || op == Op::RefIsNull;
}

class CallPropagator {
 public:
  explicit CallPropagator(Program& program)
      : program_(program), isInspected_(program.size()), changed_(program.size()) {
    std::vector<std::vector<CallSite>> sitesByCaller(program.size());
    forEachInParallel(count(sitesByCaller), [&](u32 function) {
      const auto isPrivate = [&](u32 callee) { return program.isPrivate(callee); };
      if (isPrivate(function) || std::ranges::any_of(program.getCallGraph().getCallees(function), isPrivate))
        sitesByCaller[function] = findCallSites(function);
    });
    sites_ = Buckets<CallSite>(count(sitesByCaller), [&](auto add) {
      for (const std::vector<CallSite>& sites : sitesByCaller)
        for (const CallSite& site : sites) add(site.callee, site);
    });
  }

  Changes propagateValues() {
    for (const u32 function : std::views::reverse(program_.getCallGraph().getBottomUpOrder()))
      for (u32 i = 0; program_.isPrivate(function) && i < program_[function].body[kEntry].params.size(); ++i)
        propagateArgument(function, i);
    for (const u32 function : program_.getCallGraph().getBottomUpOrder())
      if (program_.isPrivate(function) && program_[function].body.results.size() == 1) propagateResult(function);
    program_.forEachBody([&](u32 function) { return changed_[function] != 0; },
                         [&](FunctionEditor& editor, u32 function) {
                           editor.function.applyReplacements();
                           program_[function].isDirty = true;
                           program_.updateSummary(function);
                         });
    return toChanges(std::ranges::contains(changed_, 1));
  }

 private:
  struct Usage {
    bool isUsed = false;
    bool isInspected = false;
  };

  struct CallSite {
    u32 caller = 0;
    u32 callee = 0;
    Value call;
    BlockId block;
    u32 position = 0;
    Usage usage;
    bool isTailCall = false;
  };

  static IdVector<Value, Usage> findUsages(const Function& body) {
    IdVector<Value, Usage> usages(body.getValueCount());
    for (const BlockId block : body.blocks.getIds()) {
      body.forEachUse(block, [&](Value use) { usages[use].isUsed = true; });
      for (const Value value : body[block].code)
        if (inspectsType(body[value].op)) usages[body[value].operands[0]].isInspected = true;
    }
    return usages;
  }

  /// Records which parameters of `function` have their type inspected, and returns its calls to private functions.
  std::vector<CallSite> findCallSites(u32 function) {
    const Function& body = program_[function].body;
    const IdVector<Value, Usage> usages = findUsages(body);
    for (const Value param : body[kEntry].params) isInspected_[function].push_back(usages[param].isInspected);
    std::vector<CallSite> sites;
    for (const BlockId block : body.blocks.getIds()) {
      for (u32 position = 0; position < body[block].code.size(); ++position) {
        const Value value = body[block].code[position];
        if (const Inst& inst = body[value]; isDirectCall(inst.op) && program_.isPrivate(inst.index))
          sites.push_back({function, inst.index, value, block, position, usages[value], inst.op == Op::ReturnCall});
      }
    }
    return sites;
  }

  /// Returns whether `inst` is a constant that is valid in any function. A v128 immediate is a function-local index.
  static bool isPortable(const Inst& inst) { return inst.isFloating() && inst.op != Op::V128Const; }

  ValType joinTypes(ValType joined, ValType type) const {
    return joined.isVoid() || !type.isRef() ? type : program_.module.types.getCommonSupertype(joined, type);
  }

  bool tryRecordNarrowing(const Function& body, const char* kind, u32 index, u32 total, ValType from,
                          ValType to) const {
    const wasm::Module& module = program_.module;
    if (to.isVoid() || from == to || !module.features.has(wasm::Feature::Gc) || !context_.isEnabled(kNarrowerType))
      return false;
    program_.remarks.record(kNarrowerType, {body.id}, [&] {
      return Change{describeSignatureItem(module, kind, from, index, total),
                    std::string("(") + kind + " " + toText(module, to) + ")"};
    });
    return true;
  }

  void propagateArgument(u32 function, u32 index) {
    Function& body = program_[function].body;
    const Value param = body[kEntry].params[index];
    std::optional<Inst> constant;
    bool isConstant = true;
    ValType type;
    for (const CallSite& site : sites_[function]) {
      Function& caller = program_[site.caller].body;
      const Value arg = caller.resolveValue(caller[site.call].operands[index]);
      if (site.caller == function && arg == param) continue;
      isConstant = isConstant && isPortable(caller[arg]) && (!constant || constant->isIdenticalTo(caller[arg]));
      if (!isConstant && !caller[arg].result.isRef()) return;
      if (!constant) constant = caller[arg];
      type = joinTypes(type, caller[arg].result);
    }
    if (constant && isConstant && context_.isEnabled(kConstantArgument)) {
      const Value value = body.getConstant(*constant, constant->result);
      context_.record(kConstantArgument, body, param, value);
      recreateParam(function, index, body[param].result);
      replaceUses(function, param, value);
    } else if (isInspected_[function][index] &&
               tryRecordNarrowing(body, "param", index, body[kEntry].params.size(), body[param].result, type)) {
      replaceUses(function, param, recreateParam(function, index, type));
      program_.updateSignature(function);
    }
  }

  /// Replaces parameter `index` with a new value of `type`, so that the uses of the old value can be replaced.
  Value recreateParam(u32 function, u32 index, ValType type) {
    Function& body = program_[function].body;
    return body[kEntry].params[index] = body.createInst({.op = Op::Param}, type);
  }

  /// Assigns the call at `site` a new value id. Returns the old id, which its uses still reference.
  Value recreateCall(CallSite& site) {
    Function& caller = program_[site.caller].body;
    const Value old = std::exchange(site.call, caller.insts.add(caller[site.call]));
    caller[site.block].code[site.position] = site.call;
    return old;
  }

  void replaceUses(u32 function, Value value, Value replacement) {
    program_[function].body.setReplacement(value, replacement);
    changed_[function] = 1;
  }

  void propagateResult(u32 function) {
    Function& body = program_[function].body;
    Value returned;
    bool isSame = true;
    ValType type;
    for (const BlockId block : body.blocks.getIds()) {
      const Inst& exit = body.getTerminator(block);
      if (isTailCall(exit.op)) return;
      if (exit.op != Op::Return) continue;
      const Value value = body.resolveValue(exit.operands[0]);
      isSame = isSame && (!returned || returned == value);
      returned = value;
      type = joinTypes(type, body[value].result);
    }
    if (!returned || (isSame && forwardResult(function, returned))) return;
    if (std::ranges::none_of(sites_[function], [](const CallSite& site) { return site.usage.isInspected; }) ||
        !tryRecordNarrowing(body, "result", 0, 1, body.results[0], type))
      return;
    body.results[0] = type;
    program_.updateSignature(function);
    for (CallSite& site : sites_[function]) {
      if (program_[site.caller].body[site.call].op != Op::Call) continue;
      const Value old = recreateCall(site);
      program_[site.caller].body[site.call].result = type;
      replaceUses(site.caller, old, site.call);
    }
  }

  /// Replaces the used call results with `returned`, a constant or parameter, if the saved `drop`s cover the cost.
  bool forwardResult(u32 function, Value returned) {
    const Inst source = program_[function].body[returned];
    const Values& params = program_[function].body[kEntry].params;
    const auto index = static_cast<u32>(std::ranges::find(params, returned) - params.begin());
    if ((index == params.size() && !isPortable(source)) ||
        std::ranges::any_of(sites_[function], &CallSite::isTailCall) || !context_.isEnabled(kKnownReturn))
      return false;
    const auto usedCount = static_cast<u32>(
        std::ranges::count_if(sites_[function], [](const CallSite& site) { return site.usage.isUsed; }));
    const u32 bytesPerUse = source.isFloating() ? wasm::getEncodedSize(source) - 2 : 2;
    if (usedCount * bytesPerUse > count(sites_[function]) - usedCount + 3) return false;

    for (CallSite& site : sites_[function]) {
      if (!site.usage.isUsed) continue;
      Function& caller = program_[site.caller].body;
      const Value value =
          source.isFloating() ? caller.getConstant(source, source.result) : caller[site.call].operands[index];
      context_.record(kKnownReturn, caller, site.call, value);
      replaceUses(site.caller, recreateCall(site), value);
    }
    return true;
  }

  Program& program_;
  Context context_ = program_.getContext();
  Buckets<CallSite> sites_;
  std::vector<SmallVector<bool, 8>> isInspected_;  ///< By function and parameter.
  std::vector<u8> changed_;
};

}  // namespace

const ProgramPass kThroughCalls{
    {"through-calls", "Propagates constants and types into and out of private functions."},
    [](Compilation& compilation) { return CallPropagator(compilation.getProgram()).propagateValues(); }};

}  // namespace whittle::passes
