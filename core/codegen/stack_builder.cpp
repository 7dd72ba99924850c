#include "codegen/stack_builder.h"

#include <algorithm>

#include "codegen/steps.h"
#include "ir/lift.h"
#include "ir/operand_types.h"
#include "ir/operators.h"
#include "wasm/stack_effect.h"

namespace whittle::codegen {
namespace {

using wasm::Instruction;

constexpr u32 kMaxLookaheadValues = 8;

bool isNonNull(ValType type) { return !type.isDefaultable(); }

}  // namespace

StackBuilder::StackBuilder(const Context& context, const Function& function, Plan& plan, u32 labelCount)
    : context_(context), function_(function), plan_(plan), firstBranches_(labelCount, kNone) {
  nodes_.reserve(function.getValueCount() + function.getBlockCount());
  inserted_.reserve(function.getValueCount());
  constructs_.push_back({.opener = addNode({}), .minStart = 1});
  spans_.push_back(0);
}

u32 StackBuilder::addNode(const Instruction& instruction) {
  nodes_.push_back({instruction});
  return getNodeCount() - 1;
}

void StackBuilder::insertNodeAt(u32 position, const Instruction& instruction) {
  inserted_.push_back({instruction, std::exchange(nodes_[position].before, count(inserted_))});
}

Instruction StackBuilder::createRead(Value value, bool mustBeNonNull) {
  if (function_[value].isFloating()) return function_[value];
  plan_.isInLocal[value] = 1;
  return {.op = Op::LocalGet, .mustBeNonNull = mustBeNonNull, .index = value.index};
}

u32 StackBuilder::findPendingIndex(Value value) const {
  const u32 index = pendingIndices_[value];
  const bool isPending = index < pending_.size() && pending_[index].value == value;
  return isPending && pending_[index].start >= constructs_.back().minStart ? index : kNone;
}

/// Consuming a value spills the values above it. That is unprofitable if it needs a local and one of them does not.
bool StackBuilder::shouldUseFromStack(u32 index) const {
  const Value stackUser = plan_.stackUsers[pending_[index].value];
  if (stackUser && stackUser != user_ && definedAt_[stackUser] == 0 && user_) return false;
  const auto needsNoLocal = [&](const PendingValue& entry) {
    return uses_[entry.value] == 1 && plan_.isInLocal[entry.value] == 0;
  };
  if (needsNoLocal(pending_[index])) return true;
  const auto above = std::span(pending_).subspan(index + 1);
  return std::ranges::none_of(above.first(std::min(count(above), kMaxLookaheadValues)), [&](const PendingValue& entry) {
    return needsNoLocal(entry) && remainingUses_[entry.value] > 0;
  });
}

u32 StackBuilder::addWithOperands(const Instruction& instruction, std::span<const Value> operands,
                                  FunctionRef<bool(u32)> mustBeNonNull) {
  // An operand can be consumed from the stack only if all operands to its left are defined before its code starts.
  if (latestDefinitions_.size() < operands.size()) latestDefinitions_.resize(operands.size());
  for (u32 i = 1; i < operands.size(); ++i)
    latestDefinitions_[i] = std::max(latestDefinitions_[i - 1], definedAt_[operands[i - 1]]);

  const u32 node = addNode(instruction);
  u32 start = node;
  for (u32 i = count(operands); i-- > 0;) {
    const Value operand = operands[i];
    const bool nonNull = isNonNull(function_[operand].result) && mustBeNonNull(i);
    const u32 index = findPendingIndex(operand);
    --remainingUses_[operand];
    if (index == kNone || latestDefinitions_[i] >= pending_[index].start || !shouldUseFromStack(index)) {
      insertNodeAt(start, createRead(operand, nonNull));
      continue;
    }
    for (u32 source = pending_[index].node; source != kNone; source = nodes_[source].forwardedNode) {
      nodes_[source].isConsumed = true;
      nodes_[source].mustBeNonNull = nonNull || source != pending_[index].node;
    }
    start = pending_[index].start;
    pending_.erase(pending_.begin() + index, pending_.end());
  }
  while (spans_.back() >= start) spans_.pop_back();
  spans_.push_back(start);
  isPolymorphic_ = false;
  return node;
}

u32 StackBuilder::addInstruction(const Instruction& instruction, const Inst& user) {
  const auto mustBeNonNull = [&](u32 operand) {
    return isNonNull(getRequiredType(context_.module, function_, user, operand));
  };
  const Values& operands = user.operands;
  const u32 right = operands.size() == 2 ? findPendingIndex(operands[1]) : kNone;
  if (right != kNone && definedAt_[operands[0]] >= pending_[right].start)
    if (const std::optional<Op> op = getSwappedOp(user.op))
      return addWithOperands({.op = *op, .origin = user.origin}, std::array{operands[1], operands[0]}, mustBeNonNull);
  return addWithOperands(instruction, operands, mustBeNonNull);
}

void StackBuilder::addPendingValue(Value value, u32 node) {
  while (!pending_.empty() && remainingUses_[pending_.back().value] == 0) pending_.pop_back();
  if (remainingUses_[value] == 0) return;
  pendingIndices_[value] = count(pending_);
  pending_.push_back({value, node, spans_.back()});
}

void StackBuilder::defineValue(u32 node, Value value) {
  nodes_[node].leavesValue = true;
  nodes_[node].defines = value;
  if (value) definedAt_[value] = node;
}

void StackBuilder::addBody(const Block& block) {
  const std::span<const Value> body = block.getBody();
  for (u32 i = 0; i < body.size(); ++i) {
    const Inst& inst = function_[body[i]];
    if (inst.op == Op::Extract) continue;
    user_ = body[i];
    Instruction instruction = inst;
    if (inst.op == Op::LocalGet || inst.op == Op::LocalSet) instruction.index += function_.getValueCount();
    if (inst.op == Op::LocalGet) instruction.mustBeNonNull = true;
    if (inst.op == Op::Copy) instruction.op = Op::Nop;
    // The preceding `catch` or `end` has already pushed the handler's payload.
    const u32 node = inst.op == Op::Catch ? addNode({}) : addInstruction(instruction, inst);
    if (wasm::getOpcodeInfo(inst.op).effects.has(Effect::Throws)) lastThrow_ = node;
    if (inst.result.isVoid()) {
      addResults(collectResults(body.subspan(i)), inst.origin);
    } else if (inst.op == Op::Catch) {
      addResults(body.subspan(i, 1), inst.origin);
    } else {
      defineValue(node, body[i]);
      addPendingValue(body[i], node);
    }
    definedAt_[body[i]] = std::max(definedAt_[body[i]], node);
  }
  user_ = {};
}

/// Returns the `Extract` for each result of `code[0]`, or an invalid value for a result that has none.
Values StackBuilder::collectResults(std::span<const Value> code) const {
  const Inst& producer = function_[code[0]];
  const u32 resultCount = producer.op == Op::Catch ? count(getPayloadTypes(context_.module, producer))
                                                   : count(getResultTypes(context_.module, producer));
  Values results;
  while (results.size() < resultCount) results.push_back({});
  for (const Value value : code.subspan(1)) {
    if (function_[value].op != Op::Extract) break;
    results[function_[value].index] = value;
  }
  return results;
}

/// Marks `results` as pending as if they had been pushed one at a time. `spillResults` adds any spills this requires.
void StackBuilder::addResults(std::span<const Value> results, u32 origin) {
  if (results.empty()) return;
  // No instruction can be inserted before a `catch`.
  const bool startsWithProducer = nodes_[spans_.back()].instruction.op != Op::Catch;
  resultGroups_.push_back({addNode({}), count(results)});
  for (const Value& result : results) {
    const u32 node = addNode({.origin = origin});
    if (&result != results.data() || !startsWithProducer) spans_.push_back(node);
    defineValue(node, result);
    if (result) addPendingValue(result, node);
  }
}

/// Keeps the results in `group` on the stack up to the first that is not consumed in place. That result and all above
/// it are spilled to locals and reloaded at their uses.
void StackBuilder::spillResults(ResultGroup group) {
  bool isSpilling = false;
  for (Node& node : std::span(nodes_).subspan(group.spillPoint + 1, group.size)) {
    isSpilling = isSpilling || !node.isConsumed || node.before != kNone || plan_.isInLocal[node.defines] != 0;
    if (!isSpilling) continue;
    const u32 origin = node.instruction.origin;
    if (node.isConsumed) node.instruction = createRead(node.defines, node.mustBeNonNull);
    node.instruction.origin = origin;
    node.leavesValue = false;
    insertNodeAt(group.spillPoint, node.defines && plan_.isInLocal[node.defines] != 0
                                       ? Instruction{.op = Op::LocalSet, .index = node.defines.index, .origin = origin}
                                       : Instruction{.op = Op::Drop, .origin = origin});
  }
}

void StackBuilder::enterBlock(const Block& block) {
  isReachable_ = true;
  isPolymorphic_ = false;
  for (const Value param : block.params) definedAt_[param] = getNodeCount() - 1;
  addResults(std::span(block.params).first(plan_.countStackArgs(block)), kNone);
}

void StackBuilder::addExit(Instruction instruction, std::span<const Value> operands) {
  lastThrow_ = addInstruction(instruction, {instruction, {}, {}, {}, Values(operands)});
  isReachable_ = false;
  isPolymorphic_ = true;
}

void StackBuilder::addJump(const Edge& edge, Instruction branch) {
  const Block& target = function_[edge.target];
  const u32 carried = plan_.countStackArgs(target);
  // A parallel copy: all sources are pushed before any local is written.
  Values sources;
  Values params;
  for (u32 i = 0; i < edge.args.size(); ++i) {
    if (i >= carried && (edge.args[i] == target.params[i] || function_[edge.args[i]].isFloating())) continue;
    sources.push_back(edge.args[i]);
    params.push_back(target.params[i]);
  }
  if (branch.op == Op::Nop && edge.args == target.params) return;
  addWithOperands({.origin = branch.origin}, sources, [&](u32 i) { return isNonNull(function_[params[i]].result); });
  const auto addWrite = [&](Value param) {
    addNode({.op = Op::LocalSet, .index = param.index, .origin = branch.origin});
  };
  for (u32 i = params.size(); i-- > carried;) addWrite(params[i]);
  for (u32 i = carried; i < edge.args.size(); ++i) {
    if (!function_[edge.args[i]].isFloating()) continue;
    addNode(function_[edge.args[i]]);
    addWrite(target.params[i]);
  }
  if (branch.op == Op::Nop) return;
  addNode(branch);
  if (branch.op == Op::Br) recordBranch(Label(branch.index));
  isReachable_ = false;
  isPolymorphic_ = true;
}

bool StackBuilder::isNegationFree(const Inst& terminator) const {
  const Value condition = terminator.operands[0];
  return uses_[condition] == 1 && plan_.isInLocal[condition] == 0 && getNegatedOp(function_[condition].op);
}

void StackBuilder::addCondition(const Inst& terminator, bool negate, const Edge* valueEdge, Instruction branch) {
  const Value condition = terminator.operands[0];
  branch.origin = terminator.origin;
  branch.isInverted = terminator.isInverted != negate;
  if (negate && isNegationFree(terminator)) {
    Op& comparison = nodes_[definedAt_[condition]].instruction.op;
    comparison = getNegatedOp(comparison).value_or(comparison);
    negate = false;
  }
  const Values operands = valueEdge != nullptr ? Values{valueEdge->args[0], condition} : Values{condition};
  addWithOperands(negate ? Instruction{.op = Op::I32Eqz, .origin = branch.origin} : branch, operands,
                  [&](u32) { return isNonNull(function_[function_[valueEdge->target].params[0]].result); });
  if (negate) addNode(branch);
}

void StackBuilder::addBranchIf(const Inst& terminator, bool negate, const Edge& edge, Label label) {
  const Block& target = function_[edge.target];
  const bool hasValue = plan_.countStackArgs(target) > 0;
  addCondition(terminator, negate, hasValue ? &edge : nullptr, {.op = Op::BrIf, .index = label.index});
  recordBranch(label);
  if (!hasValue) return;
  // The value remains on the stack if the branch is not taken.
  defineValue(getNodeCount() - 1, {});
  if (function_[edge.args[0]].result == function_[target.params[0]].result)
    addPendingValue(edge.args[0], getNodeCount() - 1);
}

void StackBuilder::addTable(const Inst& terminator, std::span<const Label> labels) {
  addExit({.op = Op::BrTable, .index = count(pools_.labelPool), .second = count(labels), .origin = terminator.origin},
          terminator.operands);
  for (const Label label : labels) {
    pools_.labelPool.push_back(label.index);
    recordBranch(label);
  }
}

void StackBuilder::openIf(const Inst& terminator, bool negate, Label label) {
  addCondition(terminator, negate, nullptr, {.op = Op::If});
  constructs_.push_back(
      {.opener = getNodeCount() - 1, .minStart = getNodeCount(), .label = label, .canYieldResult = false});
}

void StackBuilder::openLoop(Label label) {
  addWithOperands({.op = Op::Loop}, {}, [](u32) { return false; });
  constructs_.push_back({.opener = getNodeCount() - 1, .minStart = getNodeCount(), .label = label});
}

void StackBuilder::openTry(const Inst& terminator, std::span<const wasm::Catch> clauses, Label label) {
  addWithOperands({}, {}, [](u32) { return false; });
  Instruction opener{.op = terminator.op, .origin = terminator.origin};
  if (terminator.op == Op::TryTable) {
    opener.index = count(pools_.catchPool);
    opener.second = count(clauses);
    pools_.catchPool.insert(pools_.catchPool.end(), clauses.begin(), clauses.end());
    for (const wasm::Catch& clause : clauses) recordBranch(Label(clause.label));
  }
  // The `try` may be extended backward over preceding code that cannot throw.
  const u32 minStart = std::max(constructs_.back().minStart, lastThrow_ + 1);
  constructs_.push_back({.opener = getNodeCount() - 1, .minStart = minStart, .deferredOpener = opener, .label = label});
}

/// Merges the span that contains `position` with all later spans, and returns the start of the merged span.
u32 StackBuilder::mergeSpans(u32 position) {
  while (spans_.back() > position) spans_.pop_back();
  while (!pending_.empty() && pending_.back().start >= spans_.back()) pending_.pop_back();
  return spans_.back();
}

void StackBuilder::endArm() {
  Construct& construct = constructs_.back();
  while (!pending_.empty() && remainingUses_[pending_.back().value] == 0) pending_.pop_back();
  if (isReachable_ && !construct.result.value && !pending_.empty() && pending_.back().start >= construct.minStart &&
      pending_.back().node > construct.opener) {
    construct.result = pending_.back();
  } else if (!isPolymorphic_) {
    construct.canYieldResult = false;
  }
  mergeSpans(construct.opener);
}

void StackBuilder::startNextArm(const Instruction& instruction) {
  endArm();
  constructs_.back().minStart = getNodeCount();
  spans_.push_back(addNode(instruction));
  isReachable_ = true;
  isPolymorphic_ = false;
}

void StackBuilder::closeConstruct(wasm::BlockType type, const Instruction& instruction) {
  endArm();
  const Construct construct = constructs_.back();
  constructs_.pop_back();
  Instruction* opener = &nodes_[construct.opener].instruction;
  const bool isLoop = opener->op == Op::Loop;
  if (construct.deferredOpener.op != Op::Nop) {
    insertNodeAt(spans_.back(), construct.deferredOpener);
    opener = &inserted_.back().instruction;
  }
  opener->setBlockType(type);
  const u32 end = addNode(instruction);
  nodes_[end].instruction.second = construct.label.index;
  isPolymorphic_ = false;

  const bool hasSingleExit =
      construct.canYieldResult && construct.result.value && (isLoop || !isTargeted(construct.label));
  if (!isLoop) isReachable_ = true;
  if (!hasSingleExit || type.toBits() != wasm::BlockType().toBits()) return;
  nodes_[end].forwardedNode = construct.result.node;
  nodes_[end].instruction.setType(function_[construct.result.value].result);
  addPendingValue(construct.result.value, end);
}

void StackBuilder::closeBlock(Label label, wasm::BlockType type) {
  if (!isTargeted(label)) return;
  insertNodeAt(mergeSpans(firstBranches_[label]), {.op = Op::Block, .third = type.toBits()});
  addNode({.op = Op::End, .second = label.index});
  isReachable_ = true;
  isPolymorphic_ = false;
}

void StackBuilder::emitNode(const Node& node, wasm::Code& code) const {
  if (node.instruction.op != Op::Nop) code.instructions.push_back(node.instruction);
  if (closesConstruct(node.instruction.op) && !node.isConsumed) code.instructions.back().setType({});
  if (!node.leavesValue) return;
  const u32 origin = node.instruction.origin;
  if (node.defines && plan_.isInLocal[node.defines] != 0) {
    code.instructions.push_back({.op = node.isConsumed ? Op::LocalTee : Op::LocalSet,
                                 .mustBeNonNull = node.mustBeNonNull,
                                 .index = node.defines.index,
                                 .origin = origin});
  } else if (!node.isConsumed) {
    code.instructions.push_back({.op = Op::Drop, .origin = origin});
  }
}

wasm::Code StackBuilder::finishCode(Label functionLabel) {
  addNode({.op = Op::End, .second = functionLabel.index});
  for (const ResultGroup group : resultGroups_) spillResults(group);
  wasm::Code code = std::move(pools_);
  code.vectorPool = function_.vectors;
  code.instructions.reserve(nodes_.size() + inserted_.size() + nodes_.size() / 4);
  for (const Node& node : nodes_) {
    for (u32 before = node.before; before != kNone; before = inserted_[before].before)
      emitNode(inserted_[before], code);
    emitNode(node, code);
  }
  resolveLabels(code, firstBranches_.size());
  return code;
}

}  // namespace whittle::codegen
