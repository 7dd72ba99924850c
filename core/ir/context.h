// The module-level state available to a pass, and the log in which it records its rewrites.
#pragma once

#include "context/lowered_ops.h"
#include "context/remark_log.h"
#include "ir/fixed_table.h"
#include "ir/function.h"
#include "ir/text.h"
#include "wasm/module.h"

namespace whittle::ir {

using wasm::Effect;
using wasm::Effects;

struct Context {
  const wasm::Module& module;
  const Policy& policy;
  RemarkLog& remarks;
  /// The effects of a call, indexed by function. Empty until computed.
  std::span<const Effects> callEffects;
  /// Indexed by table; a mutable table has no writes. Empty until computed.
  std::span<const FixedTable> fixedTables;

  Context withRemarks(RemarkLog& other) const { return {module, policy, other, callEffects, fixedTables}; }

  Effects getEffects(const Inst& inst) const {
    const Effects opcodeEffects = wasm::getOpcodeInfo(inst.op).effects;
    return opcodeEffects.empty() && inst.op != Op::Catch ? opcodeEffects : refineEffects(inst, opcodeEffects);
  }

  /// Returns whether `inst` can be deleted if its result is unused.
  bool isRemovable(const Inst& inst) const { return !getEffects(inst).has(wasm::kSideEffects); }

  bool mayIntroduce(const wasm::Instruction& instruction) const {
    return wasm::getOpcodeInfo(instruction.op).feature.without(module.features).empty() &&
           !isLowered(policy, instruction);
  }

  bool isEnabled(const RegistryEntry& entry) const { return policy.isEnabled(entry); }

  /// Records that `after` is about to replace `subject`. `after` is a value, a description, or "" for a deletion.
  void record(const Rewrite& rewrite, const Function& function, Value subject, auto after) const {
    remarks.record(rewrite, {function.id, function[subject].origin},
                   [&] { return describeChange(function, subject, after); });
  }

  /// Runs `change`, which modifies `subject` in place, and records the rewrite.
  void applyEdit(const Rewrite& rewrite, const Function& function, Value subject, auto change) const {
    const SourceLocation location{function.id, function[subject].origin};
    Change before = remarks.isFull() ? describeChange(function, subject, "") : Change();
    change();
    remarks.record(rewrite, location, [&] { return describeEdit(function, subject, std::move(before)); });
  }

 private:
  Change describeChange(const Function& function, Value subject, Value after) const;
  Change describeChange(const Function& function, Value subject, const char* after) const;
  Change describeEdit(const Function& function, Value subject, Change before) const;
  Effects refineEffects(const Inst& inst, Effects effects) const;
};

}  // namespace whittle::ir
