// Dead argument elimination for functions that are called through a method table.
//
//   (call_indirect (param i32 i64) X Y I), where no possible target uses Y  =>  (call_indirect (param i32) X I)
//
// The possible targets of a call form a family, whose signatures and call sites change together. They must have no
// other references. A call with a mismatched signature might no longer trap, so this requires `trapsNeverHappen`.
#include <algorithm>
#include <string>
#include <vector>

#include "ir/operators.h"
#include "passes/closed_world/flow.h"
#include "support/union_find.h"
#include "wasm/references.h"

namespace whittle::passes {
namespace {

using namespace ir;
using wasm::Space;
using FunctionId = Id<wasm::Function>;

const Rewrite kDeadMethodArgument{kClosedWorld, "dead-method-argument",
                                  "A parameter or result that no method of a family needs is removed."};

/// In a liveness mask, bits 0 to 62 represent the parameters, and bit 63 the results.
constexpr u32 kResultBit = 63;
constexpr u64 kResults = u64{1} << kResultBit;
constexpr u64 kAllLive = ~u64{0};

class DeadArgumentEliminator {
 public:
  DeadArgumentEliminator(Program& program, FlowAnalysis& flow) : program_(program), flow_(flow) {}

  /// Returns whether any signature changed.
  bool removeArguments() {
    pinExternalUses();
    std::vector<Call> calls;
    for (u32 function = 0; function < program_.size(); ++function)
      if (program_.hasBody(function)) scanFunction(function, calls);
    for (u32 function = 0; function < program_.size(); ++function)
      liveMasks_[getFamily(function)] |= liveMasks_[function];
    // Functions with only direct calls are handled better by `dead-arguments`.
    std::vector<bool> isMethod(program_.size());
    for (const Call& call : calls)
      if (!isDirectCall(program_[call.caller].body[call.value].op)) isMethod[getFamily(call.callee)] = true;
    std::vector<bool> isShrunk(program_.size());
    for (u32 function = 0; function < program_.size(); ++function)
      isShrunk[function] = isMethod[getFamily(function)] && shrinkSignature(function);
    for (const auto [caller, value, callee] : calls) {
      if (!isShrunk[callee]) continue;
      Inst& call = program_[caller].body[value];
      const u64 live = liveMasks_[getFamily(callee)];
      removeDeadValues(call.operands, live, call.operands.size() - (isDirectCall(call.op) ? 0 : 1));
      if (!isDirectCall(call.op)) call.index = module_.functions[callee].type;
      if ((live & kResults) == 0) call.result = {};
      program_[caller].isDirty = true;
    }
    return std::ranges::contains(isShrunk, true);
  }

 private:
  struct Call {
    u32 caller;
    Value value;
    u32 callee;  ///< Any one of the possible targets.
  };

  u32 getFamily(u32 function) { return families_.find(FunctionId(function)).index; }

  void pinExternalUses() {
    const auto pinFunction = [&](Space space, u32 index) {
      if (space == Space::Function) liveMasks_[index] = kAllLive;
    };
    for (const Space space : {Space::Global, Space::Table})
      for (u32 index = 0; index < module_.getCount(space); ++index)
        forEachEntryReference(module_, space, index, pinFunction);
    for (const wasm::ElementSegment& segment : module_.elements)
      if (segment.mode != wasm::SegmentMode::Active || !flow_.isDispatchTable(segment.table))
        forEachReference(segment.items, pinFunction);
    for (const wasm::Export& exported : module_.exports) pinFunction(exported.space, exported.index);
    if (module_.start != kNone) pinFunction(Space::Function, module_.start);
  }

  void scanFunction(u32 function, std::vector<Call>& calls) {
    const Function& body = program_[function].body;
    const IdVector<Value, u32> uses = body.countUses();
    for (const Inst& inst : body.insts)
      if (inst.op == Op::RefFunc) liveMasks_[inst.index] = kAllLive;
    for (u32 i = 0; i < body[kEntry].params.size() && i < kResultBit; ++i)
      if (uses[body[kEntry].params[i]] > 0) liveMasks_[function] |= u64{1} << i;
    if (body.results.size() != 1) liveMasks_[function] |= kResults;
    forEachInstruction(body, [&](BlockId, Value value) {
      const Inst& call = body[value];
      if (isTailCall(call.op)) liveMasks_[function] |= kResults;
      u32 callee = isDirectCall(call.op) ? call.index : kNone;
      // The targets of any other indirect call are referenced elsewhere, so their signatures are already pinned.
      if (isTableCall(call.op) && flow_.isDispatchTable(call.second))
        callee = unionTargets(flow_.findTargets(call, flow_.getSet(function, call.operands.back())), call.index);
      if (callee == kNone) return;
      if (uses[value] > 0 || isTailCall(call.op)) liveMasks_[callee] |= kResults;
      calls.push_back({function, value, callee});
    });
  }

  /// Merges the functions in `targets` into one family. Returns one of them, or `kNone` if there is none.
  u32 unionTargets(u32 targets, u32 type) {
    u32& first = leaders_[packPair(targets, type)];
    if (first != kNone) return first;
    for (const u32 member : flow_.sets[targets]) {
      const Atom& atom = flow_.sets.atoms[member];
      if (atom.kind != Atom::Function) continue;
      const auto function = static_cast<u32>(atom.bits);
      if (first == kNone) first = function;
      families_.unite(FunctionId(first), FunctionId(function));
      if (flow_.sets.hasUnknown(targets) ||
          module_.types.getCanonicalType(atom.type) != module_.types.getCanonicalType(type))
        liveMasks_[function] = kAllLive;
    }
    return first;
  }

  static void removeDeadValues(Values& values, u64 live, u32 paramCount) {
    filterValues(values, [&](u32 i) { return i >= std::min(paramCount, kResultBit) || (live >> i & 1) != 0; });
  }

  bool shrinkSignature(u32 function) {
    Function& body = program_[function].body;
    const u64 live = liveMasks_[getFamily(function)];
    const u32 paramCount = body[kEntry].params.size();
    removeDeadValues(body[kEntry].params, live, paramCount);
    if (paramCount == body[kEntry].params.size() && (live & kResults) != 0) return false;
    if ((live & kResults) == 0) {
      body.results.clear();
      for (const BlockId block : body.blocks.getIds())
        if (body.getTerminator(block).op == Op::Return) body.getTerminator(block).operands.clear();
    }
    program_.remarks.record(kDeadMethodArgument, {body.id}, [&] {
      return Change{std::to_string(paramCount) + " parameters",
                    std::to_string(body[kEntry].params.size()) + " parameters"};
    });
    program_.updateSignature(function);
    return program_[function].isDirty = true;
  }

  Program& program_;
  wasm::Module& module_ = program_.module;
  FlowAnalysis& flow_;
  UnionFind<FunctionId> families_{program_.size()};
  std::vector<u64> liveMasks_ = std::vector<u64>(program_.size());
  Memo leaders_;  ///< The result of `unionTargets`, by target set and call type.
};

}  // namespace

void removeDeadMethodArguments(ClosedWorld& world, FlowAnalysis& flow) {
  const Policy& policy = world.program.policy;
  if (policy.trapsNeverHappen && policy.isEnabled(kDeadMethodArgument) &&
      DeadArgumentEliminator(world.program, flow).removeArguments())
    world.isChanged = true;
}

}  // namespace whittle::passes
