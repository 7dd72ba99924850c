// The transfer functions of the flow analysis.
#include "passes/closed_world/flow.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "ir/operators.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {

using namespace ir;
using enum wasm::Op;
using wasm::Space;

void FlowAnalysis::seedCells() {
  for (u32 index = 0; index < module_.globals.size(); ++index) {
    const wasm::Global& global = module_.globals[index];
    // An imported global is initialized before the module allocates any object.
    Fact fact{global.type.isRef() ? sets.filterSet(AtomSets::kUnknownOrNull, global.type) : AtomSets::kUnknown};
    if (!global.import) fact = evaluateConstants(global.initializer)[0];
    if (!global.isMutable && fact.global == kNone) fact.global = index;
    storeCell(firstGlobal_ + index, fact);
  }
  for (const Space space : {Space::Function, Space::Global})
    for (u32 index = 0; index < module_.getCount(space); ++index)
      if (program_.hostAccess.isPublic(space, index)) exposeEntity(space, index);
  if (module_.start != kNone) exposeEntity(Space::Function, module_.start);
  for (u32 index = 0; index < module_.tables.size(); ++index) {
    const std::optional<wasm::Code>& initializer = module_.tables[index].initializer;
    if (initializer) markValueEscaped(evaluateConstants(*initializer)[0]);
    std::vector<u32> entries;
    for (const FixedTable::Write entry : program_.getContext().fixedTables[index].writes)
      entries.push_back(entry.function == kNone ? AtomSets::kNull : functionSets_[entry.function]);
    const bool isDispatch =
        !initializer && !entries.empty() && program_.hostAccess.isSealed(index) && !program_.hostAccess.mayGrow(index);
    tableSets_.push_back(isDispatch ? sets.joinSets(entries) : kNone);
  }
  for (const wasm::ElementSegment& segment : module_.elements)
    if (segment.mode == wasm::SegmentMode::Active && !segment.isListOfFunctions()) tableSets_[segment.table] = kNone;
  for (const wasm::ElementSegment& segment : module_.elements) {
    std::vector<u32> items;
    for (const Fact item : evaluateConstants(segment.items)) items.push_back(item.set);
    if (segment.mode == wasm::SegmentMode::Active ? !isDispatchTable(segment.table)
                                                  : segment.mode == wasm::SegmentMode::Passive)
      markValueEscaped({sets.joinSets(items)});
  }
}

/// Returns the value of each constant expression in `code`.
std::vector<FlowAnalysis::Fact> FlowAnalysis::evaluateConstants(const wasm::Code& code) {
  std::vector<Fact> stack;
  walkConstants(module_, code, [&](const wasm::Instruction& instruction, std::span<const ConstantOperand> operands) {
    Fact fact = evaluateConstant(instruction);
    if (allocatesObject(instruction.op)) {
      fact = allocateObject(instruction, std::span(stack).last(operands.size()),
                            operands.empty() ? nullptr : &code.instructions[operands[0].end - 1]);
    } else if (instruction.op == AnyConvertExtern || instruction.op == ExternConvertAny) {
      // At this point, the host can only hold references that earlier initializers converted.
      markValueEscaped(stack.back());
      exposeEscapedAtoms();
      fact = {sets.joinSets(instruction.op == AnyConvertExtern ? cells_[kHostCell].fact.set : AtomSets::kEmpty,
                            AtomSets::kUnknownOrNull)};
      fact.set = sets.filterSet(fact.set, wasm::getResultType(module_, instruction, ValType::RefNull));
    }
    stack.resize(stack.size() - operands.size());
    stack.push_back(fact);
  });
  return stack;
}

FlowAnalysis::Fact FlowAnalysis::evaluateConstant(const wasm::Instruction& instruction) {
  if (isNumberConstant(instruction.op))
    return {sets.internNumber(wasm::getOpcodeInfo(instruction.op).result, instruction.getBits())};
  if (instruction.op == RefFunc) return {functionSets_[instruction.index]};
  if (instruction.op == GlobalGet) return cells_[firstGlobal_ + instruction.index].fact;
  return {instruction.op == RefNull ? AtomSets::kNull : AtomSets::kUnknown};
}

FlowAnalysis::Fact FlowAnalysis::getZero(ValType type) {
  if (type.isRef()) return {type.isNullable() ? AtomSets::kNull : AtomSets::kEmpty};
  return {type == ValType::V128 ? AtomSets::kUnknown : sets.internNumber(type.asUnpacked(), 0)};
}

u32& FlowAnalysis::getClass(const wasm::Instruction& allocation, const wasm::Instruction* first) {
  const u32 type = module_.types.getCanonicalType(allocation.index);
  const bool hasId = allocation.op == StructNew && first != nullptr && first->op == I32Const &&
                     !module_.types[type].fields[0].isMutable;
  return classes_[packPair(type, hasId ? evaluateConstant(*first).set : AtomSets::kEmpty)];
}

FlowAnalysis::Fact FlowAnalysis::joinElements(std::span<const Fact> elements, ValType type) {
  if (elements.empty()) return {};
  if (std::ranges::all_of(elements, [&](Fact element) { return element == elements[0]; }) && type.isRef())
    return elements[0];
  std::vector<u32> all;
  for (const Fact element : elements) all.push_back(element.set);
  const u32 set = sets.joinSets(std::move(all));
  return {type.isRef() || sets[set].size() <= 1 ? set : AtomSets::kUnknown};
}

FlowAnalysis::Fact FlowAnalysis::allocateObject(const wasm::Instruction& allocation, std::span<const Fact> operands,
                                                const wasm::Instruction* first) {
  const u32 type = module_.types.getCanonicalType(allocation.index);
  const std::vector<wasm::Field>& fields = module_.types[type].fields;
  u32& set = getClass(allocation, first);
  const bool isNew = set == kNone;
  if (isNew) set = addAtom({.kind = Atom::Object, .type = type}, count(fields));
  for (u32 field = 0; field < fields.size(); ++field) {
    Fact fact;
    if (allocation.op == StructNew || allocation.op == ArrayNew) fact = operands[field];
    if (allocation.op == StructNewDefault || allocation.op == ArrayNewDefault) fact = getZero(fields[field].type);
    if (allocation.op == ArrayNewData || allocation.op == ArrayNewElem) fact = getHostFact(fields[field].type);
    if (allocation.op == ArrayNewFixed) fact = joinElements(operands, fields[0].type);
    // A new class is not in any set yet, so its cells have no readers.
    const u32 cell = sets.getSingleAtom(set).firstCell + field;
    isNew ? void(cells_[cell].fact = fact) : storeCell(cell, fact);
  }
  return {set};
}

bool FlowAnalysis::canEvaluateTo(u32 set, bool expected) const {
  return std::ranges::any_of(
      sets[set], [&](u32 atom) { return atom == AtomSets::kUnknownAtom || (sets.atoms[atom].bits != 0) == expected; });
}

FlowAnalysis::Fact FlowAnalysis::getBooleanFact(bool canBeTrue, bool canBeFalse) {
  return {canBeTrue && canBeFalse ? AtomSets::kUnknown : sets.internNumber(ValType::I32, canBeTrue ? 1 : 0)};
}

/// Returns the fact of `value`, widened to unknown if arithmetic gives several results, so that sets stop growing.
FlowAnalysis::Fact FlowAnalysis::getWidenedFact(Value value) {
  const Fact fact = getLocalFact(value);
  return isScalar(program_[current_].body[value].op) && sets[fact.set].size() > 1 ? Fact{AtomSets::kUnknown} : fact;
}

void FlowAnalysis::visitFunction(u32 function) {
  if (!program_.hasBody(function)) return;
  const Function& body = program_[function].body;
  const u32 firstBlock = firstBlocks_[function];
  current_ = function;
  sets.work += 4 * body.getValueCount();
  if (!isReached_[firstBlock]) {
    for (const Value value : body.insts.getIds())
      if (body[value].isFloating()) getLocalFact(value) = evaluateConstant(body[value]);
    for (u32 i = 0; i < body.variables.size(); ++i)
      storeCell(firstVariables_[function] + i, getZero(body.variables[i]));
  }
  isReached_[firstBlock] = true;
  u32 cell = sets.getSingleAtom(functionSets_[function]).firstCell;
  for (const Value param : body[kEntry].params) getLocalFact(param) = loadCell(++cell, body[param].result);
  for (const BlockId id : body.blocks.getIds()) {
    if (!isReached_[firstBlock + id.index]) continue;
    const ir::Block& block = body[id];
    for (const Value value : block.code) {
      const auto isComputed = [&](Value operand) { return getLocalFact(operand).set != AtomSets::kEmpty; };
      if (std::ranges::all_of(body[value].operands, isComputed)) getLocalFact(value) = evaluateInst(body[value]);
    }
    if (getLocalFact(block.getTerminator()).set == AtomSets::kEmpty) continue;
    const Inst& exit = body.getTerminator(id);
    for (u32 index = 0; index < block.edges.size(); ++index) {
      if (exit.op == BrIf && !canEvaluateTo(getLocalFact(exit.operands[0]).set, index == 0)) continue;
      const Edge& edge = block.edges[index];
      bool changed = !isReached_[firstBlock + edge.target.index];
      isReached_[firstBlock + edge.target.index] = true;
      for (u32 i = 0; i < edge.args.size(); ++i) {
        const Value param = body[edge.target].params[i];
        const Fact joined = joinFacts(getLocalFact(param), getWidenedFact(edge.args[i]));
        changed = std::exchange(getLocalFact(param), joined) != joined || changed;
      }
      if (changed && edge.target <= id) isDirty_[function] = true;
    }
  }
  current_ = kNone;
}

u32 FlowAnalysis::findTargets(const Inst& call, u32 selector) {
  if (isDirectCall(call.op)) return functionSets_[call.index];
  if (isReferenceCall(call.op)) return selector;
  const ValType type = ValType::makeRef(wasm::HeapType::fromIndex(call.index), true);
  if (!isDispatchTable(call.second)) return getHostFact(type).set;
  u32& targets = targets_[call.second][packPair(selector, call.index)];
  if (targets != kNone) return targets;
  const FixedTable& table = program_.getContext().fixedTables[call.second];
  if (selector == AtomSets::kUnknown) {
    // A call with an unknown index must still trap on functions of other types, so their slots count as called.
    sets.work += table.writes.size();
    for (const auto [slot, function] : table.writes)
      if (!program_.policy.trapsNeverHappen || sets.filterSet(functionSets_[function], type) != AtomSets::kEmpty)
        calledSlots_[packPair(call.second, static_cast<u32>(slot))] = 0;
    return targets = sets.joinSets(sets.filterSet(tableSets_[call.second], type), AtomSets::kNull);
  }
  std::vector<u32> members;
  for (const u32 slot : sets[selector]) {
    calledSlots_[packPair(call.second, static_cast<u32>(sets.atoms[slot].bits))] = 0;
    const u32 function = table.findFunction(sets.atoms[slot].bits);
    members.push_back(sets[function == kNone ? AtomSets::kNull : functionSets_[function]][0]);
  }
  const u32 all = sets.fromMembers(std::move(members));
  const u32 matching = sets.filterSet(all, type);
  return targets = matching == all ? all : sets.joinSets(matching, AtomSets::kNull);
}

FlowAnalysis::Fact FlowAnalysis::readResult(const Inst& producer, u32 index, ValType type) {
  const wasm::DefinedType* callee = wasm::getCalleeSignature(module_, producer);
  if (callee == nullptr) return getHostFact(type);
  const u32 targets = findTargets(producer, producer.operands.empty() ? 0 : getLocalFact(producer.operands.back()).set);
  const u32 signature = isDirectCall(producer.op) ? module_.functions[producer.index].type : producer.index;
  return readSlot(targets, signature, 1 + count(callee->params) + index, type);
}

FlowAnalysis::Fact FlowAnalysis::evaluateCall(const Inst& inst) {
  const wasm::DefinedType& callee = *wasm::getCalleeSignature(module_, inst);
  const u32 targets = findTargets(inst, inst.operands.empty() ? 0 : getLocalFact(inst.operands.back()).set);
  writeSlot(targets, 0, {AtomSets::kUnknown});
  for (u32 i = 0; i < callee.params.size(); ++i) writeSlot(targets, 1 + i, getWidenedFact(inst.operands[i]));
  for (u32 i = 0; isTailCall(inst.op) && i < callee.results.size(); ++i)
    storeResult(i, readResult(inst, i, callee.results[i]));
  return inst.result.isVoid() ? Fact{AtomSets::kUnknown} : readResult(inst, 0, inst.result);
}

void FlowAnalysis::storeResult(u32 index, Fact fact) {
  const u32 firstCell = sets.getSingleAtom(functionSets_[current_]).firstCell;
  storeCell(firstCell + 1 + count(module_.getSignature(current_).params) + index, fact);
}

FlowAnalysis::Fact FlowAnalysis::readField(const Inst& inst) {
  const u32 slot = isStructGet(inst.op) ? inst.second : 0;
  const ValType stored = module_.types[inst.index].fields[slot].type;
  const Fact fact = readSlot(getLocalFact(inst.operands[0]).set, inst.index, slot, inst.result);
  if (!stored.isPacked() || fact.set == AtomSets::kEmpty) return fact;
  const bool isByte = stored == ValType::I8;
  const Op op = inst.op != StructGetS && inst.op != ArrayGetS ? I32And : isByte ? I32Extend8S : I32Extend16S;
  return {sets.evaluateOp(op, fact.set, sets.internNumber(ValType::I32, isByte ? 0xFF : 0xFFFF))};
}

FlowAnalysis::Fact FlowAnalysis::evaluateInst(const Inst& inst) {
  const Function& body = program_[current_].body;
  const auto getOperandSet = [&](u32 i) { return getLocalFact(inst.operands[i]).set; };
  const auto getOperand = [&](u32 i) { return getWidenedFact(inst.operands[i]); };
  const auto getElementType = [&](u32 array) { return module_.types[array].fields[0].type; };
  if (isScalar(inst.op))
    return {sets.evaluateOp(inst.op, getOperandSet(0),
                            inst.operands.size() == 2 ? getOperandSet(1) : getZero(ValType::I32).set)};
  if (wasm::getCalleeSignature(module_, inst) != nullptr) return evaluateCall(inst);
  if (isStructGet(inst.op) || isArrayGet(inst.op)) return readField(inst);
  if (allocatesObject(inst.op)) {
    SmallVector<Fact, 16> operands;
    for (const Value value : inst.operands) operands.push_back(getWidenedFact(value));
    return allocateObject(inst, operands, inst.operands.empty() ? nullptr : &body[inst.operands[0]]);
  }
  switch (inst.op) {
    case Assume:
    case Copy: return getOperand(0);
    case Select:
    case SelectTyped:
      return joinFacts(canEvaluateTo(getOperandSet(2), true) ? getOperand(0) : Fact(),
                       canEvaluateTo(getOperandSet(2), false) ? getOperand(1) : Fact());
    case Extract: return readResult(body[inst.operands[0]], inst.index, inst.result);
    case RefAsNonNull:
    case RefCast: return {sets.filterSet(getOperandSet(0), inst.result), getOperand(0).global};
    case RefIsNull:
      return getBooleanFact(sets.joinSets(getOperandSet(0), AtomSets::kNull) == getOperandSet(0),
                            getOperandSet(0) != AtomSets::kNull);
    case RefTest: {
      const u32 passing = sets.filterSet(getOperandSet(0), inst.getType());
      return getBooleanFact(passing != AtomSets::kEmpty, passing != getOperandSet(0) || sets.hasUnknown(passing));
    }
    case RefEq: {
      const u32 both = sets.joinSets(getOperandSet(0), getOperandSet(1));
      return getBooleanFact(sets[both].size() < sets[getOperandSet(0)].size() + sets[getOperandSet(1)].size(),
                            both != AtomSets::kNull);
    }
    case RefI31: return {AtomSets::kUnknown};
    case LocalGet: return loadCell(firstVariables_[current_] + inst.index, inst.result);
    case GlobalGet: return loadCell(firstGlobal_ + inst.index, inst.result);
    case LocalSet: storeCell(firstVariables_[current_] + inst.index, getOperand(0)); break;
    case GlobalSet: storeCell(firstGlobal_ + inst.index, getOperand(0)); break;
    case StructSet: writeSlot(getOperandSet(0), inst.second, getOperand(1)); break;
    case ArraySet:
    case ArrayFill: writeSlot(getOperandSet(0), 0, getOperand(2)); break;
    case ArrayCopy:
      writeSlot(getOperandSet(0), 0, readSlot(getOperandSet(2), inst.second, 0, getElementType(inst.second)));
      break;
    case ArrayInitData:
    case ArrayInitElem: writeSlot(getOperandSet(0), 0, getHostFact(getElementType(inst.index))); break;
    case ExternConvertAny:
    case TableSet:
    case TableGrow:
    case TableFill:
    case Throw:
      for (const Value value : inst.operands) markValueEscaped(getLocalFact(value));
      break;
    case Return:
      for (u32 i = 0; i < inst.operands.size(); ++i) storeResult(i, getOperand(i));
      break;
    default: break;
  }
  return getHostFact(inst.result);
}

}  // namespace whittle::passes
