#include "ir/function.h"

#include <array>

#include "ir/operators.h"
#include "support/hash.h"

namespace whittle::ir {

u64 hashInstruction(const wasm::Instruction& instruction) {
  return mixHash(mixHash(0, u64{instruction.index} << 16 | static_cast<u16>(instruction.op)), instruction.getBits());
}

Value Function::appendInst(BlockId block, const wasm::Instruction& instruction, ValType result, Values operands) {
  const Value value = createInst(instruction, result, std::move(operands));
  blocks[block].code.push_back(value);
  return value;
}

Value Function::insertBeforeTerminator(BlockId block, Value value) {
  blocks[block].code.insert(blocks[block].code.size() - 1, value);
  return value;
}

void Function::insertAtStart(BlockId block, std::span<const Value> values) {
  auto& code = blocks[block].code;
  code.append(values);
  Value* first = std::ranges::find_if(code, [&](Value value) { return !isPinned(insts[value]); });
  std::rotate(first, code.end() - values.size(), code.end());
}

Value Function::addParam(BlockId block, ValType type, u32 origin) {
  const Value param = createInst({.op = Op::Param, .origin = origin}, type);
  blocks[block].params.push_back(param);
  return param;
}

u32 Function::addVariable(ValType type) {
  variables.push_back(type);
  return count(variables) - 1;
}

void Function::appendJump(BlockId block, Edge edge, u32 origin) {
  appendInst(block, {.op = Op::Br, .origin = origin});
  blocks[block].edges.push_back(std::move(edge));
}

void Function::setJump(BlockId block, Edge edge) {
  Inst& terminator = getTerminator(block);
  terminator = {{.op = Op::Br, .origin = terminator.origin}, {}, {}, {}, {}};
  blocks[block].edges.clear();
  blocks[block].edges.push_back(std::move(edge));
}

BlockId Function::splitEdge(BlockId source, u32 edge) {
  const BlockId middle =
      addBlock(blocks[source].scope, std::min(blocks[source].weight, blocks[blocks[source].edges[edge].target].weight));
  appendJump(middle, std::exchange(blocks[source].edges[edge], {middle, {}}), getTerminator(source).origin);
  return middle;
}

Value Function::getConstant(const wasm::Instruction& instruction, ValType type) {
  for (; firstUnindexed_.index < getValueCount(); firstUnindexed_ = firstUnindexed_.getNextId())
    if (insts[firstUnindexed_].isFloating())
      constants_.findOrAddKey(hashInstruction(insts[firstUnindexed_]), [](Value) { return false; }) = firstUnindexed_;
  firstUnindexed_ = {};
  Value& entry = constants_.findOrAddKey(hashInstruction(instruction),
                                         [&](Value other) { return insts[other].isIdenticalTo(instruction); });
  if (!entry) {
    entry = createInst(instruction, type);
    insts[entry].flags = InstFlag::Floating;
    insts[entry].origin = kNone;
  }
  return entry;
}

Value Function::getNumber(ValType type, u64 bits) {
  return getConstant(wasm::makeConstant(getConstantOp(type), bits), type);
}

Value Function::getZero(ValType type) {
  if (type == ValType::V128) return getConstant({.op = Op::V128Const, .index = internVector({})}, type);
  if (!type.isRef()) return getNumber(type, 0);
  return getConstant({.op = Op::RefNull, .third = type.asNullable().toBits()}, type.asNullable());
}

u32 Function::internVector(const wasm::V128& vector) {
  const auto halves = std::bit_cast<std::array<u64, 2>>(vector);
  auto& entry = vectorIndex_.findOrAddKey(mixHash(mixHash(0, halves[0]), halves[1]),
                                          [&](Id<wasm::V128> other) { return vectors[other.index] == vector; });
  if (!entry) {
    entry.index = count(vectors);
    vectors.push_back(vector);
  }
  return entry.index;
}

wasm::Instruction Function::importInstruction(wasm::Instruction instruction, const Function& source) {
  if (instruction.op == Op::V128Const || instruction.op == Op::I8x16Shuffle)
    instruction.index = internVector(source.vectors[instruction.index]);
  if (instruction.op == Op::BrTable) {
    tables.push_back(source.tables[instruction.index]);
    instruction.index = count(tables) - 1;
  }
  return instruction;
}

Value Function::followReplacements(Value value) {
  Value root = value;
  while (insts[root].replacement) root = insts[root].replacement;
  while (value != root) value = std::exchange(insts[value].replacement, root);
  return root;
}

void Function::applyReplacements() {
  const auto isReplaced = [&](Value value) { return static_cast<bool>(insts[value].replacement); };
  bool paramsReplaced = false;
  for (Block& block : blocks) {
    paramsReplaced = paramsReplaced || std::ranges::any_of(block.params, isReplaced);
    block.code.eraseIf([&](Value value) {
      if (isReplaced(value)) return true;
      for (Value& operand : insts[value].operands) operand = resolveValue(operand);
      return false;
    });
    for (Edge& edge : block.edges)
      for (Value& arg : edge.args) arg = resolveValue(arg);
  }
  if (paramsReplaced) removeParams(isReplaced);
}

void Function::compactValues() {
  IdVector<Value, Value> renumbered(getValueCount());
  std::vector<Value> oldIds;
  oldIds.reserve(getValueCount());
  const auto renumberValue = [&](Value& value) {
    if (!renumbered[value]) {
      renumbered[value] = Value(count(oldIds));
      oldIds.push_back(value);
    }
    value = renumbered[value];
  };
  for (Block& block : blocks) {
    std::ranges::for_each(block.params, renumberValue);
    std::ranges::for_each(block.code, renumberValue);
  }
  firstUnindexed_ = Value(count(oldIds));
  constants_ = {};
  for (u32 value = 0; value < firstUnindexed_.index; ++value)
    std::ranges::for_each(insts[oldIds[value]].operands, renumberValue);
  for (Block& block : blocks)
    for (Edge& edge : block.edges) std::ranges::for_each(edge.args, renumberValue);
  IdVector<Value, Inst> old = std::exchange(insts, {});
  insts.reserve(count(oldIds) + count(oldIds) / 16 + 1);
  for (const Value value : oldIds) insts.add(std::move(old[value]));
  if (blocks.capacity() > getBlockCount() + getBlockCount() / 4 + 1) blocks.shrinkToFit();
}

IdVector<Value, u32> Function::countUses() const {
  IdVector<Value, u32> uses(getValueCount());
  for (const BlockId block : blocks.getIds()) forEachUse(block, [&](Value use) { ++uses[use]; });
  return uses;
}

IdVector<Value, BlockId> Function::findDefiningBlocks() const {
  IdVector<Value, BlockId> definingBlocks(getValueCount());
  for (const BlockId block : blocks.getIds()) {
    for (const Value param : blocks[block].params) definingBlocks[param] = block;
    for (const Value value : blocks[block].code) definingBlocks[value] = block;
  }
  return definingBlocks;
}

}  // namespace whittle::ir
