#include "ir/text.h"

#include <algorithm>

#include "wasm/labels.h"
#include "wasm/stack_effect.h"
#include "wasm/text.h"

namespace whittle::ir {
namespace {

constexpr u32 kMaxFoldedDepth = 3;
constexpr u32 kMaxFoldedOperands = 8;

std::string formatValueId(Value value) { return "%" + std::to_string(value.index); }

std::string formatOperator(const wasm::Module& module, const Function& function, const Inst& inst) {
  using wasm::Immediate;
  const wasm::OpInfo& info = wasm::getOpcodeInfo(inst.op);
  if (inst.op == Op::Extract) return "extract " + std::to_string(inst.index);
  if (inst.op == Op::Catch && inst.index == kNone) return "catch_all";
  if (info.immediate == Immediate::Label || info.immediate == Immediate::LabelTable ||
      info.immediate == Immediate::BlockType || info.immediate == Immediate::TryTable)
    return std::string(info.name);
  wasm::Code pools;
  wasm::Instruction instruction = inst;
  if (info.immediate == Immediate::V128) pools.vectorPool = {function.vectors[std::exchange(instruction.index, 0)]};
  return wasm::toText(module, pools, instruction);
}

struct ExpressionPrinter {
  u32 findInputFunction(const Inst& inst) const {
    return inst.origin == kNone ? function.getInputIndex() : labels.findFunctionAt(module.getInputOffset(inst.origin));
  }

  /// Formats the local index that the access has in the input, if known, because locals are renumbered.
  std::string formatLocal(const Inst& inst, const wasm::Instruction& source) const {
    if (!accessesLocal(source.op)) return "...";
    return std::to_string(source.index) +
           (findInputFunction(inst) == subjectFunction ? "" : " (;of another function;)");
  }

  std::string formatTableSize(const Inst& branch) const {
    const std::vector<u32>& table = function.tables[branch.index];
    return " (;" + std::to_string(table.size()) + " cases, " + std::to_string(std::ranges::max(table) + 1) +
           " targets;)";
  }

  std::string formatInputOperator(const Inst& inst) const {
    const wasm::Instruction source = labels.decodeInstructionAt(module.getInputOffset(inst.origin));
    const std::string name(wasm::getOpcodeInfo(source.op).name);
    switch (inst.op) {
      case Op::Param:
        if (inst.flags.has(InstFlag::ReadFromLocal)) return "local.get " + formatLocal(inst, source);
        if (source.op == Op::Call)
          return "call " + wasm::formatIdentifier(labels.getInputLabel(wasm::Space::Function, source.index)) + " ...";
        return opensConstruct(source.op) ? name + " ..." : "local.get ...";
      case Op::LocalGet: return "local.get " + formatLocal(inst, source);
      case Op::LocalSet: return "local.set " + formatLocal(inst, source);
      case Op::BrTable: return "br_table" + formatTableSize(inst);
      case Op::BrIf: return source.op == Op::If ? name : "br_if";
      case Op::Br: return source.op == Op::End || source.op == Op::Else || source.op == Op::Loop ? name : "br";
      default: return formatOperator(module, function, inst);
    }
  }

  void appendExpression(Value value, u32 depth) {
    while (function[value].replacement) value = function[value].replacement;
    const Inst& inst = function[value];
    // `Copy` and `Assume` have no WebAssembly counterpart.
    if (inst.op == Op::Copy || inst.op == Op::Assume) return appendExpression(inst.operands[0], depth);
    text.append("(").append(formatInputOperator(inst));
    // The arguments of a nested call are elided, because they are irrelevant to the rewrite.
    const bool isElided = depth >= kMaxFoldedDepth || (depth > 0 && wasm::getCalleeSignature(module, inst) != nullptr);
    const u32 shownCount = isElided ? 0 : std::min(inst.operands.size(), kMaxFoldedOperands);
    for (const Value operand : std::span(inst.operands).first(shownCount)) {
      text += ' ';
      appendExpression(operand, depth + 1);
    }
    text += shownCount < inst.operands.size() ? " ...)" : ")";
  }

  const wasm::Module& module;
  const Function& function;
  Value subject;
  const wasm::Labels& labels = *module.labels;
  u32 subjectFunction = findInputFunction(function[subject]);
  std::string text;
};

}  // namespace

std::string toText(const wasm::Module& module, const Function& function, Value value, Value subject) {
  ExpressionPrinter printer{module, function, subject};
  printer.appendExpression(value, 0);
  return std::move(printer.text);
}

std::string toText(const wasm::Module& module, const Function& function) {
  std::string text;
  const auto appendValues = [&](const Values& values) {
    for (const Value value : values)
      text += " " + (function[value].isFloating() ? "(" + formatOperator(module, function, function[value]) + ")"
                                                  : formatValueId(value));
  };
  for (const BlockId id : function.blocks.getIds()) {
    const Block& block = function[id];
    text += "b" + std::to_string(id.index);
    appendValues(block.params);
    text += block.scope == kRootScope ? ":" : ": in scope " + std::to_string(block.scope.index);
    for (const Value value : block.code) {
      text += "\n  " + formatValueId(value) + " = " + formatOperator(module, function, function[value]);
      appendValues(function[value].operands);
    }
    for (const Edge& edge : block.edges) {
      text += " -> b" + std::to_string(edge.target.index);
      appendValues(edge.args);
    }
    text += "\n";
  }
  return text;
}

}  // namespace whittle::ir
