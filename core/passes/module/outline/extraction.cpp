#include "passes/module/outline/extraction.h"

#include <algorithm>
#include <ranges>

#include "passes/module/code_identity.h"
#include "support/sort.h"

namespace whittle::passes::outlining {
namespace {

using namespace wasm;

/// Merges the origins of the instructions in `run` that may trap or throw, since stack traces show the call for each.
u32 computeCallOrigin(const Module& module, std::span<const Instruction> run) {
  std::optional<u32> origin;
  for (const Instruction& inst : run)
    if (getOpcodeInfo(inst.op).effects.has({Effect::Traps, Effect::Throws}))
      origin = origin ? module.mergeOrigins(*origin, inst.origin) : inst.origin;
  return origin.value_or(run[0].origin);
}

}  // namespace

Extraction::Extraction(const Module& module, const Sequence& sequence, const Pattern& pattern,
                       const Pattern::CostEstimate& estimate, std::span<const u32> sites)
    : module_(module), sequence_(sequence), pattern_(pattern), sites_(sites) {
  // The token of a polymorphic instruction includes its operand type, so the join over all runs is a valid type.
  if (std::ranges::any_of(params_, &ValType::isRef)) {
    for (const u32 site : sites) {
      const std::vector<ValType> siteTypes = sequence.getStackTypes(site, count(params_));
      for (u32 i = 0; i < params_.size(); ++i) params_[i] = module.types.getCommonSupertype(params_[i], siteTypes[i]);
    }
  }
  assignSlots(estimate.uniformSlots);
  assignOutputs(estimate);
}

std::span<const Instruction> Extraction::getRun(u32 start) const {
  const u32 function = sequence_.findFunction(start);
  return std::span(module_.functions[function].code.instructions)
      .subspan(start - sequence_.functionStarts[function], pattern_.state.length);
}

bool Extraction::isSameArgument(u32 slot, u32 other) const {
  return std::ranges::all_of(sites_, [&](u32 site) {
    const Symbol symbol = sequence_.symbols[site + pattern_.getFirstUse(slot)];
    return symbol.role == Role::Constant && symbol.token == sequence_.symbols[site + pattern_.getFirstUse(other)].token;
  });
}

/// Sorts parameters and locals by type, so that functions share signatures and local declarations are compact.
void Extraction::assignSlots(u64 uniformSlots) {
  std::vector<u32> slots = std::ranges::to<std::vector>(std::views::iota(0U, pattern_.state.slotCount));
  const auto isInput = [&](u32 slot) { return (pattern_.state.inputs >> slot & 1) != 0; };
  sortAscending(slots,
                [&](u32 slot) { return u64{!isInput(slot)} << 63 | u64{getSlotType(slot).toBits()} << 8 | slot; });
  for (const u32 slot : slots) {
    const auto duplicate = std::ranges::find_if(arguments_, [&](u32 other) { return isSameArgument(slot, other); });
    if ((uniformSlots >> slot & 1) != 0) {
      localBySlot_[slot] = kNone;
    } else if (duplicate != arguments_.end()) {
      localBySlot_[slot] = localBySlot_[*duplicate];
    } else {
      localBySlot_[slot] = count(params_) + count(locals_);
      (isInput(slot) ? params_ : locals_).push_back(getSlotType(slot));
      if (isInput(slot)) arguments_.push_back(slot);
    }
  }
}

void Extraction::assignOutputs(const Pattern::CostEstimate& estimate) {
  for (const ValType type : sequence_.getStackTypes(sites_[0] + pattern_.state.length, estimate.results))
    outputs_.push_back({type});
  std::array<u32, kMaxSlots> liveCounts{};
  for (const u32 site : sites_) forEachSlot(pattern_.computeOutputs(site), [&](u32 slot) { ++liveCounts[slot]; });
  forEachSlot(estimate.outputs, [&](u32 slot) { outputs_.push_back({getSlotType(slot), slot}); });
  sortAscending(std::span(outputs_).subspan(estimate.results), [&](const Output& output) {
    return u64{!output.type.isRef()} << 63 | u64{~liveCounts[output.slot]} << 8 | output.slot;
  });
  std::array<u32, ValType::RefNull + 1> ordinals{};
  for (Output& output : outputs_) {
    if (results_.empty() || module_.features.has(Feature::MultiValue)) {
      results_.push_back(output.type);
    } else {
      output.ordinal = ordinals[output.type.getKind()]++;
    }
  }
}

bool Extraction::isLegal() const {
  return std::ranges::none_of(outputs_,
                              [](const Output& output) { return output.ordinal != kNone && output.type.isRef(); });
}

u32 Extraction::computeDeclarationSize(const ScratchGlobals& scratch) const {
  u32 size = 0;
  if (module_.types.findSignature(params_, results_) == kNone) {
    size += 2 + getUlebSize(module_.types.size());
    for (const ValType type : params_) size += getEncodedSize(type);
    for (const ValType type : results_) size += getEncodedSize(type);
  }
  for (const Output& output : outputs_)
    if (output.ordinal != kNone && !scratch.hasGlobal(output.type, output.ordinal))
      size += 2 + getEncodedSize(makeZeroInitializer(output.type));
  return size;
}

Function Extraction::createFunction(Module& module, ScratchGlobals& scratch) {
  Function function{.type = module.types.internSignature(params_, results_), .locals = locals_};
  std::vector<Instruction>& code = function.code.instructions;
  for (u32 param = 0; param < pattern_.state.consumed; ++param) code.push_back({.op = Op::LocalGet, .index = param});
  const Code& source = module.functions[sequence_.findFunction(sites_[0])].code;
  const std::span<const Instruction> run = getRun(sites_[0]);
  for (u32 offset = 0; offset < run.size(); ++offset) {
    Instruction instruction = run[offset];
    if (const u32 slot = pattern_.getSlot(offset); slot != kNone && localBySlot_[slot] != kNone) {
      const bool isWrite = instruction.op == Op::LocalSet || instruction.op == Op::LocalTee;
      instruction = {.op = isWrite ? instruction.op : Op::LocalGet, .index = localBySlot_[slot]};
    }
    // The instruction is shared by many input locations; the origin of each call identifies the occurrence.
    instruction.origin = kNone;
    appendInstruction(function.code, source, instruction);
  }
  for (Output& output : outputs_) {
    if (output.slot != kNone) code.push_back({.op = Op::LocalGet, .index = localBySlot_[output.slot]});
    if (output.ordinal != kNone) output.global = scratch.getGlobal(output.type, output.ordinal);
  }
  for (u32 i = count(outputs_); i-- > results_.size();)
    code.push_back({.op = Op::GlobalSet, .index = outputs_[i].global});
  code.push_back({.op = Op::End});
  return function;
}

void Extraction::emitCall(u32 start, u32 callee, std::vector<Instruction>& code) const {
  const std::span<const Instruction> run = getRun(start);
  const u32 origin = computeCallOrigin(module_, run);
  const auto emit = [&](Op op, u32 index) { code.push_back({.op = op, .index = index, .origin = origin}); };
  for (const u32 slot : arguments_) {
    code.push_back(run[pattern_.getFirstUse(slot)]);
    if (sequence_.symbols[start + pattern_.getFirstUse(slot)].role == Role::Set) code.back().op = Op::LocalGet;
  }
  emit(Op::Call, callee);
  const u64 liveOut = pattern_.computeOutputs(start);
  const auto isLiveOut = [&](const Output& output) { return (liveOut >> output.slot & 1) != 0; };
  const auto getLocal = [&](const Output& output) { return run[pattern_.getFirstUse(output.slot)].index; };
  for (u32 i = count(results_); i-- > 0;) {
    if (outputs_[i].slot == kNone) break;
    if (isLiveOut(outputs_[i])) {
      emit(Op::LocalSet, getLocal(outputs_[i]));
    } else {
      emit(Op::Drop, 0);
    }
  }
  for (const Output& output : std::span(outputs_).subspan(results_.size())) {
    if (output.slot != kNone && !isLiveOut(output)) continue;
    emit(Op::GlobalGet, output.global);
    if (output.slot != kNone) emit(Op::LocalSet, getLocal(output));
  }
}

}  // namespace whittle::passes::outlining
