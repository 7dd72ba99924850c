#include "context/lowered_ops.h"
#include "ir/operators.h"
#include "passes/facts/fact_reader.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using enum facts::Reason;
using ir::InstFlag;

constexpr u32 kMaxLikelihood = 65535;

bool isBranch(Op op) { return op == Op::If || (hasLabel(op) && op != Op::Rethrow); }

bool isAccess(Op op) {
  using enum Effect;
  const Effects effects = getOpcodeInfo(op).effects;
  return effects.has(Traps) && !effects.has(Throws) &&
         effects.has({ReadsMemory, WritesMemory, ReadsTable, WritesTable, ReadsHeap, WritesHeap});
}

}  // namespace

const Instruction& FactReader::getInstruction(facts::Site site) {
  requireIndex(module_, Space::Function, site.function);
  const Instruction* instruction = body_ == kNone || body_ == site.function ? sites_.findInstruction(site) : nullptr;
  requireFact(instruction != nullptr, StaleSite);
  base_.statuses.setLocation(fact_, {site.function, instruction->origin});
  return *instruction;
}

void FactReader::addInstructionFact(Subject subject, const Instruction& instruction, u32 second,
                                    Assumption assumption) {
  if (!isLowered(policy_, instruction)) addFact(subject, instruction.origin, second, std::move(assumption));
}

const Instruction& FactReader::getCall(facts::Site site) {
  const Instruction& call = getInstruction(site);
  requireFact(getCalleeSignature(module_, call) != nullptr, WrongInstruction);
  return call;
}

ValType FactReader::getResultType(facts::ValueSite value) {
  const Instruction& instruction = getInstruction(value.site);
  const std::vector<ValType> results =
      facts::getResultTypes(module_, module_.functions[value.site.function], instruction);
  requireFact(value.result < results.size(), WrongInstruction);
  return results[value.result];
}

void FactReader::readBody(const facts::Body& body) {
  if (!checkIndex(Space::Function, body.function)) return;
  body_ = body.function;
  for (const facts::Expression& fact : body.expressions) {
    checkFact(Family::Expression, body_, [&] {
      const ValType type = getResultType(fact.site);
      const Instruction& instruction = getInstruction(fact.site.site);
      const Assumption assumption = readAssumption(fact.value, type);
      if (isNumberConstant(instruction.op))
        requireFact(Assumption::fromSet(type, {instruction.getBits()}).add(assumption), Contradiction);
      addInstructionFact(Subject::Value, instruction, fact.site.result, assumption);
    });
  }
  for (const facts::Relation& fact : body.relations) checkFact(Family::Relation, body_, [&] { readRelation(fact); });
  for (const facts::Call& fact : body.calls) readCall(fact);
  for (const facts::Branch& fact : body.branches)
    checkFact(Family::Branch, body_, [&] { requireFact(isBranch(getInstruction(fact.site).op), WrongInstruction); });
  for (const facts::Loop& fact : body.loops)
    checkFact(Family::Loop, body_, [&] { requireFact(getInstruction(fact.site).op == Op::Loop, WrongInstruction); });
  for (const facts::Allocation& fact : body.allocations)
    checkFact(Family::Allocation, body_, [&] { readAllocation(fact); });
  for (const facts::Access& fact : body.accesses) checkFact(Family::Access, body_, [&] { readAccess(fact); });
  for (const facts::Arithmetic& fact : body.arithmetic)
    checkFact(Family::Arithmetic, body_, [&] { readArithmetic(fact); });
}

void FactReader::readCall(const facts::Call& fact) {
  const facts::Target hintTarget{facts::Target::Kind::Site, fact.site};
  if (fact.profile) readHeat(hintTarget, fact.profile->heat);
  if (fact.inlining) readInlining(hintTarget, *fact.inlining);
  if (!fact.target) return;
  checkFact(Family::CallTarget, body_, [&] {
    requireIndex(module_, Space::Function, *fact.target);
    const Instruction& call = getCall(fact.site);
    if (ir::isDirectCall(call.op)) return requireFact(call.index == *fact.target, Contradiction);
    requireFact(module_.types.isSubtypeByIndex(module_.functions[*fact.target].type, call.index), WrongType);
    const bool takesReference = ir::isReferenceCall(call.op);
    Assumption callee(takesReference ? ValType::makeRef(HeapType::fromIndex(call.index), true)
                                     : module_.tables[call.second].limits.getAddressType());
    if (takesReference) callee.add(analysis::ValueRange::makeNonzeroRange(1));
    callee.targets = {*fact.target};
    addFact(Subject::Callee, call.origin, 0, std::move(callee));
  });
}

/// Resolves `operand`. If its value is not fixed, as for a mutable global, the result has only a type.
Relation::Operand FactReader::readOperand(const facts::Operand& operand, u32 function) {
  using Source = facts::Operand::Source;
  if (operand.kind == facts::Operand::Kind::Constant) {
    const facts::Constant& constant = operand.constant;
    Relation::Operand result{.type = readAssumption({.oneOf = {{constant}}}, {}).type};
    if (constant.kind == facts::Constant::Kind::Integer) {
      result.value = makeConstant(constant.width == facts::Width::I64 ? Op::I64Const : Op::I32Const, constant.bits);
      requireFact(constant.width >= facts::Width::I32, WrongType);
    }
    return result;
  }
  if (operand.of == Source::Site)
    return {getInstruction(operand.site.site).origin, operand.site.result, {}, getResultType(operand.site)};
  if (operand.of == Source::Global) {
    requireIndex(module_, Space::Global, operand.index);
    const Global& global = module_.globals[operand.index];
    return {.value = {.op = global.isMutable ? Op::Nop : Op::GlobalGet, .index = operand.index}, .type = global.type};
  }
  requireIndex(module_, Space::Function, operand.function);
  const DefinedType& signature = module_.getSignature(operand.function);
  const std::vector<ValType>& types = operand.of == Source::Parameter ? signature.params : signature.results;
  requireFact(operand.index < types.size(), IndexOutOfRange);
  const bool isCurrentParameter = operand.of == Source::Parameter && operand.function == function;
  return {.value = {.op = isCurrentParameter ? Op::LocalGet : Op::Nop, .index = operand.index},
          .type = types[operand.index]};
}

void FactReader::readRelation(const facts::Relation& fact) {
  const Relation relation{fact.kind, {readOperand(fact.left, body_), readOperand(fact.right, body_)}};
  const u32 origin = getInstruction(fact.at).origin;
  const auto& [left, right] = relation.operands;
  const bool comparesReferences = fact.kind >= facts::Relation::Kind::SameRef;
  for (const ValType type : {left.type, right.type})
    requireFact(type.isVoid() || (comparesReferences ? type.isRef() : type.isInteger()), WrongType);
  requireFact(comparesReferences || left.type == right.type || left.type.isVoid() || right.type.isVoid(), WrongType);

  const u32 relationIndex = count(base_.relations);
  base_.relations.push_back(relation);
  addFact(Subject::Relation, origin, relationIndex);
  if (left.origin != kNone)
    addInstructionFact(Subject::RelationOperand, getInstruction(fact.left.site.site), 2 * relationIndex);
  if (right.origin != kNone)
    addInstructionFact(Subject::RelationOperand, getInstruction(fact.right.site.site), 2 * relationIndex + 1);
}

void FactReader::readAllocation(const facts::Allocation& allocation) {
  using Kind = facts::Allocation::Kind;
  if (allocation.kind != Kind::Other) requireIndex(module_, Space::Type, allocation.type);
  getResultType(allocation.site);
  requireFact(getOpcodeInfo(getInstruction(allocation.site.site).op).effects.has(Effect::Allocates), WrongInstruction);
  requireFact(!allocation.escapes || allocation.escapes->isValid(), InvalidValue);
  readAssumption({.integer = allocation.length}, {});
  if (allocation.kind == Kind::Other) return;
  const std::vector<Field>& fields = module_.types[allocation.type].fields;
  for (const facts::AllocatedField& field : allocation.fields) {
    requireFact(field.index < fields.size(), IndexOutOfRange);
    if (field.value) readAssumption(*field.value, fields[field.index].type);
  }
}

void FactReader::readAccess(const facts::Access& access) {
  const Instruction& instruction = getInstruction(access.site);
  requireFact(isAccess(instruction.op), WrongInstruction);
  requireFact(access.alignLog2.value_or(0) < 64, InvalidValue);
  if (access.inBounds) addInstructionFact(Subject::InBounds, instruction, 0);
}

void FactReader::readArithmetic(const facts::Arithmetic& fact) {
  const Instruction& instruction = getInstruction(fact.site);
  const Op op = ir::to32BitOp(instruction.op);
  const bool mayWrap = op == Op::I32Add || op == Op::I32Sub || op == Op::I32Mul || op == Op::I32Shl;
  const bool isDivision = op == Op::I32DivS || op == Op::I32DivU || op == Op::I32ShrS || op == Op::I32ShrU;
  requireFact(ir::isBetween(op, Op::I32Add, Op::I32Rotr), WrongInstruction);
  requireFact(mayWrap || isDivision || !(fact.noSignedWrap || fact.noUnsignedWrap), WrongInstruction);
  requireFact(isDivision || !fact.exactDivision, WrongInstruction);
  if (mayWrap && fact.noSignedWrap) addInstructionFact(Subject::NoSignedWrap, instruction, 0);
  if (mayWrap && fact.noUnsignedWrap) addInstructionFact(Subject::NoUnsignedWrap, instruction, 0);
  if (fact.exactDivision) addInstructionFact(Subject::ExactDivision, instruction, 0);
}

void FactReader::addHint(facts::Target target, bool isCallerHint, std::optional<InstFlag> flag) {
  const bool isSite = target.kind == facts::Target::Kind::Site;
  const u32 first = isSite ? getInstruction(target.site).origin : target.site.function;
  const Subject subject = isSite ? Subject::CallHint : isCallerHint ? Subject::CallerHint : Subject::CalleeHint;
  if (flag) addFact(subject, first, static_cast<u32>(*flag));
}

void FactReader::readInlining(facts::Target target, facts::Inline inlining) {
  constexpr std::array<std::optional<InstFlag>, 4> kFlags{std::nullopt, InstFlag::NeverInline, InstFlag::FavourSpeed,
                                                          InstFlag::AlwaysInline};
  checkFact(Family::Inline, target.site.function, [&] {
    if (target.kind == facts::Target::Kind::Site) getCall(target.site);
    addHint(target, false, kFlags[static_cast<u8>(inlining)]);
  });
}

void FactReader::readHeat(facts::Target target, std::optional<facts::Heat> heat) {
  std::optional<InstFlag> flag;
  if (heat == facts::Heat::Cold) flag = InstFlag::FavourSize;
  if (heat == facts::Heat::Hot && policy_.getCostModel().objective != Objective::Size) flag = InstFlag::FavourSpeed;
  checkFact(Family::Heat, target.site.function, [&] {
    addHint(target, false, flag);
    if (heat == facts::Heat::Cold) addHint(target, true, flag);
  });
}

void FactReader::readHint(const facts::Hint& hint) {
  using Kind = facts::Hint::Kind;
  const facts::Site site = hint.target.site;
  if (!checkIndex(Space::Function, site.function)) return;
  if (hint.kind == Kind::Heat) return readHeat(hint.target, hint.heat);
  if (hint.kind == Kind::Inline) return readInlining(hint.target, hint.inlining);
  constexpr std::array kFamilies{Family::Goal, Family::Branch, Family::Loop, Family::LikelyCallee, Family::LikelyType};
  checkFact(kFamilies[static_cast<u8>(hint.kind) - static_cast<u8>(Kind::Goal)], site.function, [&] {
    constexpr std::array<std::optional<InstFlag>, 3> kGoals{InstFlag::FavourSpeed, std::nullopt, InstFlag::FavourSize};
    if (hint.kind == Kind::Goal) addHint(hint.target, true, kGoals[static_cast<u8>(hint.goal)]);
    if (hint.kind == Kind::Branch) requireFact(isBranch(getInstruction(site).op), WrongInstruction);
    if (hint.kind == Kind::Trips) requireFact(getInstruction(site).op == Op::Loop, WrongInstruction);
    if (hint.kind == Kind::LikelyCallee) {
      requireIndex(module_, Space::Function, hint.index);
      getCall(site);
    }
    if (hint.kind == Kind::LikelyType) {
      const facts::Reference likely{.heap = {{facts::HeapBound::Kind::SubtypeOf, {hint.heap}}}};
      readAssumption({.reference = likely}, getResultType({site, hint.index}));
    }
    requireFact(hint.likelihood <= kMaxLikelihood, InvalidValue);
  });
}

}  // namespace whittle::passes
