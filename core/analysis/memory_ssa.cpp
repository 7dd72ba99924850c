#include "analysis/memory_ssa.h"

#include "analysis/alias.h"

namespace whittle::analysis {
namespace {

using namespace ir;

constexpr u32 kMaxWalkSteps = 32;

/// Treats an atomic as writing every location, because other threads' writes may become visible after it.
Effects getWrites(Effects effects) {
  return effects.has(Effect::Synchronizes) ? wasm::kWrites : effects & wasm::kWrites;
}

}  // namespace

MemorySsa::MemorySsa(const Context& context, const Function& function, const Cfg& cfg)
    : context_(context), function_(function), cfg_(cfg), blocks_(function.getBlockCount()) {
  current_ = defs_.add({.writes = wasm::kWrites});
  blocks_[kEntry].onEntry = current_;
  for (const BlockId block : function.blocks.getIds().asReversed()) {
    if (!cfg.getLoop(block)) continue;
    Effects& loopWrites = blocks_[cfg.getLoop(block)].loopWrites;
    for (const Value value : function[block].code) loopWrites |= getWrites(context.getEffects(function[value]));
    if (cfg.isLoopHeader(block) && cfg.getOuterLoop(block)) blocks_[cfg.getOuterLoop(block)].loopWrites |= loopWrites;
  }
}

void MemorySsa::recordEdge(BlockId target) {
  BlockState& state = blocks_[target];
  state.needsPhi = state.needsPhi || (state.onEntry && state.onEntry != current_);
  state.onEntry = current_;
  const Version base = blocks_[cfg_.getDominator(target)].onExit;
  Version version = current_;
  for (u32 steps = 0; version > base && steps < kMaxWalkSteps; ++steps, version = defs_[version].previous)
    state.writesSinceDominator |= defs_[version].writes;
  if (version != base) state.writesSinceDominator = wasm::kWrites;
}

void MemorySsa::enterBlock(BlockId block) {
  const BlockState& state = blocks_[block];
  current_ = state.needsPhi ? defs_.add({blocks_[cfg_.getDominator(block)].onExit, {}, state.writesSinceDominator})
                            : state.onEntry;
  if (!state.loopWrites.empty()) current_ = defs_.add({current_, {}, state.loopWrites});
}

void MemorySsa::recordInstruction(Value value, Effects effects) {
  const Effects writes = getWrites(effects);
  if (!writes.empty() || function_[value].op == Op::StructNew) current_ = defs_.add({current_, value, writes});
}

MemorySsa::Clobber MemorySsa::findClobber(const Inst& access, Effects writes) const {
  Version version = current_;
  for (u32 steps = 0; steps < kMaxWalkSteps; ++steps, version = defs_[version].previous) {
    const MemoryDef& def = defs_[version];
    if (def.writes.empty() && def.writer && writes.has(Effect::WritesHeap) && def.writer == access.operands[0])
      return {version, def.writer};
    if (!def.writes.has(writes)) continue;
    const AliasResult alias =
        def.writer ? queryAlias(context_.module, function_, function_[def.writer], access) : AliasResult::MayAlias;
    if (alias != AliasResult::NoAlias) return {version, alias == AliasResult::MustAlias ? def.writer : Value()};
  }
  return {version, {}};
}

}  // namespace whittle::analysis
