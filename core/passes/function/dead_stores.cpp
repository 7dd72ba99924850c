// Dead store elimination: removes a write that later ones to the same location overwrite on every path.
//
//   (global.set $g A) (global.set $g B)  =>  (drop A) (global.set $g B)
//
// No instruction between the two may read the location, or trap, throw or diverge, which would expose it to the host.
#include <algorithm>
#include <span>

#include "analysis/alias.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;
using analysis::AliasResult;

const Rewrite kDeadStore{kDeadStores, "overwritten", "A write that is overwritten before it can be read is removed."};

constexpr u32 kMaxTrackedWrites = 12;

struct LaterWrite {
  Value value;
  bool hasInterveningWrite = false;  ///< Another write lies between the current position and `value`.
};

using LaterWrites = SmallVector<LaterWrite, 2>;

/// Returns the writes that every path from the end of `block` reaches. A back edge contributes none, since its target
/// has not been visited yet.
LaterWrites intersectSuccessorWrites(const FunctionEditor& editor, const Block& block,
                                     const IdVector<BlockId, LaterWrites>& entryWrites) {
  if (block.edges.empty()) return {};
  LaterWrites common = entryWrites[block.edges[0].target];
  for (const Edge& edge : std::span(block.edges).subspan(1)) {
    common.eraseIf([&](const LaterWrite& write) {
      return std::ranges::none_of(entryWrites[edge.target], [&](const LaterWrite& other) {
        return analysis::queryAlias(editor.module, editor.function, editor.function[write.value],
                                    editor.function[other.value]) == AliasResult::MustAlias;
      });
    });
  }
  // Other blocks may assume that a write in this block did not trap, so a write that may trap must be kept.
  for (LaterWrite& write : common) write.hasInterveningWrite = true;
  return common;
}

/// Removes the dead stores of `block`, and updates `later` from the writes after its exit to those after its entry.
bool removeDeadStores(FunctionEditor& editor, Block& block, LaterWrites& later) {
  Function& function = editor.function;
  const auto getAlias = [&](const Inst& inst, const LaterWrite& write) {
    return analysis::queryAlias(editor.module, function, inst, function[write.value]);
  };
  bool changed = false;
  for (u32 i = block.code.size(); i-- > 0;) {
    const Inst& inst = function[block.code[i]];
    const bool isWrite = analysis::isPlainWrite(inst.op) && !analysis::accessesSharedMemory(editor.module, inst);
    if (later.empty() && !isWrite) continue;
    const Effects effects = editor.getEffects(inst);
    if (isWrite) {
      // If this write would trap, so does the overwriting write. No other write may take effect before that trap.
      const LaterWrite* overwriter = std::ranges::find_if(later, [&](const LaterWrite& write) {
        return getAlias(inst, write) == AliasResult::MustAlias &&
               !(write.hasInterveningWrite && effects.has(Effect::Traps));
      });
      if (overwriter != later.end()) {
        Inst& kept = function[overwriter->value];
        if (!inst.flags.has(InstFlag::CannotTrap)) kept.flags = kept.flags.without(InstFlag::CannotTrap);
        editor.record(kDeadStore, block.code[i], "");
        if (effects.has(Effect::Traps)) later = {*overwriter};
        block.code[i] = {};
        changed = true;
        continue;
      }
    }
    if (effects.has({Effect::Traps, Effect::Throws, Effect::Diverges, Effect::Synchronizes})) later.clear();
    later.eraseIf([&](const LaterWrite& write) {
      return wasm::getAliasingWrites(effects).has(editor.getEffects(function[write.value])) &&
             getAlias(inst, write) != AliasResult::NoAlias;
    });
    if (effects.has(wasm::kWrites))
      for (LaterWrite& write : later) write.hasInterveningWrite = true;
    if (isWrite && later.size() < kMaxTrackedWrites) later.push_back({block.code[i]});
  }
  if (changed) block.code.eraseIf([](Value value) { return !value; });
  return changed;
}

Changes eliminateDeadStores(FunctionContext& editor) {
  if (!editor.isEnabled(kDeadStore)) return {};
  bool changed = false;
  editor.orderBlocks();
  IdVector<BlockId, LaterWrites> entryWrites(editor.function.getBlockCount());
  for (const BlockId block : editor.function.blocks.getIds().asReversed()) {
    entryWrites[block] = intersectSuccessorWrites(editor, editor.function[block], entryWrites);
    changed = removeDeadStores(editor, editor.function[block], entryWrites[block]) || changed;
  }
  return toChanges(changed);
}

}  // namespace

const FunctionPass kDeadStores{{"dead-stores", "Removes unobservable writes to memory, globals and fields."},
                               eliminateDeadStores};

}  // namespace whittle::passes
