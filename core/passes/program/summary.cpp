#include "passes/program/summary.h"

#include "analysis/size.h"
#include "ir/operators.h"

namespace whittle::passes {
namespace {

using namespace ir;

/// A function with more values is too large to duplicate by inlining, so a rough size estimate suffices.
constexpr u32 kMaxMeasuredValues = 128;
constexpr u32 kBytesPerValue = 4;

bool isInitialValue(const wasm::Global& global, const Inst& value) {
  const std::vector<wasm::Instruction>& initializer = global.initializer.instructions;
  return initializer.size() == 2 && value.isFloating() && value.op != Op::V128Const &&
         value.isIdenticalTo(initializer[0]);
}

void addInstruction(Summary& summary, const Context& context, const Function& body, const Inst& inst) {
  const Effects opcodeEffects = wasm::getOpcodeInfo(inst.op).effects;
  if (opcodeEffects.empty()) return;
  summary.hasCalls = summary.hasCalls || opcodeEffects.has(Effect::Diverges);
  if (isDirectCall(inst.op)) return summary.addUse({SymbolUse::Call, inst.index});
  if (inst.op != Op::Catch) summary.localEffects |= context.getEffects(inst);
  if (inst.op == Op::GlobalGet) summary.addUse({SymbolUse::GlobalRead, inst.index});
  if (inst.op == Op::GlobalSet) {
    const bool resets = isInitialValue(context.module.globals[inst.index], body[inst.operands[0]]);
    summary.addUse({resets ? SymbolUse::GlobalReset : SymbolUse::GlobalWrite, inst.index});
  }
}

void estimateSizes(Summary& summary, const Function& body) {
  if (body.getValueCount() > kMaxMeasuredValues) {
    summary.size = body.getValueCount() * kBytesPerValue;
    summary.growth = static_cast<i32>(summary.size);
    return;
  }
  summary.size = analysis::estimateSize(body);
  // A single-use argument is computed at its use; any other needs a local. Inlining also removes one return.
  summary.growth = static_cast<i32>(summary.size) - 1 - cost::kCall;
  const IdVector<Value, u32> uses = body.countUses();
  for (const Value param : body[kEntry].params) summary.growth -= uses[param] <= 1 ? 2 : 1;
}

}  // namespace

Summary Summary::computeSummary(const wasm::Code& code) {
  Summary summary;
  for (const wasm::Instruction& instruction : code.instructions) {
    if (isDirectCall(instruction.op)) summary.addUse({SymbolUse::Call, instruction.index});
    if (instruction.op == Op::GlobalGet) summary.addUse({SymbolUse::GlobalRead, instruction.index});
    if (instruction.op == Op::GlobalSet) summary.addUse({SymbolUse::GlobalWrite, instruction.index});
  }
  return summary;
}

Summary Summary::computeSummary(const Context& context, const Function& body) {
  Summary summary;
  for (const BlockId block : body.blocks.getIds()) {
    for (const Value value : body[block].code) addInstruction(summary, context, body, body[value]);
    // In any block numbering, every cycle has an edge whose target id is not greater than its source id.
    for (const Edge& edge : body[block].edges) summary.hasLoops = summary.hasLoops || edge.target <= block;
    if (!context.module.features.has(wasm::Feature::ReferenceTypes)) continue;
    body.forEachUse(block, [&](Value use) {
      if (body[use].op == Op::RefFunc) summary.addUse({SymbolUse::Reference, body[use].index});
    });
  }
  if (summary.hasLoops) summary.localEffects |= Effect::Diverges;
  estimateSizes(summary, body);
  return summary;
}

}  // namespace whittle::passes
