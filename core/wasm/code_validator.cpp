// Validation of control flow, calls and locals. Data instructions are in data_validator.cpp.
#include "wasm/code_validator.h"

#include <algorithm>

#include "wasm/stack_effect.h"

namespace whittle::wasm {

void CodeValidator::beginExpression(ValType result) {
  stack_.reset();
  stack_.pushFrame(Op::Block, result, 0);
}

void CodeValidator::beginFunction(const Function& function) {
  locals_ = module_.types[function.type].params;
  paramCount_ = count(locals_);
  locals_.insert(locals_.end(), function.locals.begin(), function.locals.end());
  if (isSet_.size() < locals_.size()) isSet_.resize(locals_.size());
  stack_.reset();
  stack_.pushFrame(Op::Block, BlockType::fromIndex(function.type), 0);
}

void CodeValidator::addLocal(ValType type) {
  locals_.push_back(type);
  if (isSet_.size() < locals_.size()) isSet_.push_back(false);
}

void CodeValidator::trackLocal(const Instruction& access) {
  const u32 local = access.index;
  if (local >= locals_.size())
    stack_.throwInvalid("unknown local " + std::to_string(local) + ": expected an index below " +
                        std::to_string(locals_.size()));
  if (local < paramCount_ || isSet_[local]) return;
  if (access.op == Op::LocalGet)
    stack_.throwInvalid("expected local " + std::to_string(local) + " to be set: its type is non-defaultable");
  isSet_[local] = true;
  setOrder_.push_back(local);
}

void CodeValidator::pushFrame(Op op, BlockType type) {
  const Types params = stack_.getParams(type);
  stack_.pop(params);
  stack_.pushFrame(op, type, count(setOrder_));
  stack_.push(params);
}

TypeStack::Frame CodeValidator::popFrame() {
  const TypeStack::Frame frame = stack_.popFrame();
  for (; setOrder_.size() > frame.initializedLocals; setOrder_.pop_back()) isSet_[setOrder_.back()] = false;
  return frame;
}

void CodeValidator::checkEnd() {
  const TypeStack::Frame frame = popFrame();
  const auto matchesType = [&](ValType found, ValType expected) { return stack_.matchesType(found, expected); };
  if (frame.op == Op::If && !std::ranges::equal(stack_.getParams(frame.type), stack_.getResults(frame), matchesType))
    stack_.throwInvalid("expected an else, since the results of the if are not its parameters");
  stack_.push(stack_.getResults(frame));
}

void CodeValidator::checkHandler(const Instruction& handler) {
  const Op frameOp = stack_.getFrame(0).op;
  if (frameOp != Op::Try && frameOp != Op::Catch) stack_.throwInvalid("expected an enclosing try without catch_all");
  const BlockType type = popFrame().type;
  stack_.pushFrame(handler.op, type, count(setOrder_));
  if (handler.op == Op::Catch) stack_.push(module_.types[module_.tags[handler.index].type].params);
}

void CodeValidator::checkCatch(const Catch& clause) {
  const Types payload = clause.tag == kNone ? Types() : module_.types[module_.tags[clause.tag].type].params;
  const Types expected = stack_.getLabelTypes(clause.label);
  if (expected.size() != payload.size() + (clause.withReference ? 1 : 0))
    stack_.throwInvalid("expected label " + std::to_string(clause.label) + " to match the catch clause types");
  for (u32 i = 0; i < payload.size(); ++i) expectSubtype(payload[i], expected[i]);
  if (clause.withReference) expectSubtype(ValType::makeRef(AbstractHeap::Exn, false), expected.back());
}

void CodeValidator::checkBranchTable(std::span<const u32> labels) {
  stack_.pop(ValType::I32);
  const std::size_t arity = stack_.getLabelTypes(labels.back()).size();
  for (const u32 label : labels) {
    const Types types = stack_.getLabelTypes(label);
    if (types.size() != arity) stack_.throwInvalid("expected every label to take " + std::to_string(arity) + " values");
    stack_.checkTop(types);
  }
  stack_.markFrameUnreachable();
}

/// Validates a conditional branch that passes `reference` to `label` as its last operand.
void CodeValidator::checkReferenceBranch(u32 label, ValType reference) {
  const Types types = stack_.getLabelTypes(label);
  if (types.empty()) stack_.throwInvalid("expected a label that takes a reference");
  stack_.push(reference);
  stack_.pop(types);
  stack_.push(types.first(types.size() - 1));
}

void CodeValidator::checkBranchOnCast(const Instruction& branch) {
  const ValType source = branch.getCastSource();
  const ValType target = branch.getType();
  expectSubtype(target, source);
  stack_.pop(source);
  const ValType failureType = target.isNullable() ? source.asNonNull() : source;
  checkReferenceBranch(branch.index, branch.op == Op::BrOnCast ? target : failureType);
  stack_.push(branch.op == Op::BrOnCast ? failureType : target);
}

void CodeValidator::checkCall(const Instruction& call) {
  const Immediate immediate = getOpcodeInfo(call.op).immediate;
  if (immediate != Immediate::Function) expectTypeKind(DefinedType::Kind::Function, call.index);
  if (immediate == Immediate::Type) stack_.pop(ValType::makeRef(HeapType::fromIndex(call.index), true));
  if (immediate == Immediate::TypeAndTable) {
    expectSubtype(module_.tables[call.second].type, ValType::makeRef(AbstractHeap::Func, true));
    stack_.pop(getTableAddressType(call.second));
  }
  const DefinedType& signature = *getCalleeSignature(module_, call);
  stack_.pop(signature.params);
  stack_.push(signature.results);
  if (!getOpcodeInfo(call.op).feature.has(Feature::TailCalls)) return;
  const Types results = stack_.getLabelTypes(stack_.getDepth() - 1);
  if (results.size() != signature.results.size())
    stack_.throwInvalid("expected a callee with " + std::to_string(results.size()) + " results");
  stack_.pop(results);
  stack_.markFrameUnreachable();
}

void CodeValidator::checkSelect() {
  stack_.pop(ValType::I32);
  ValType type = stack_.popAnyType();
  if (type == TypeStack::kUnknown) {
    type = stack_.popAnyType();
  } else if (!type.isRef()) {
    stack_.pop(type);
  }
  if (type.isRef()) stack_.throwMismatch("a number or a vector", type);
  stack_.push(type);
}

void CodeValidator::checkControl(const Instruction& instruction, const Code& code) {
  switch (instruction.op) {
    case Op::Unreachable: return stack_.markFrameUnreachable();
    case Op::If: stack_.pop(ValType::I32); [[fallthrough]];
    case Op::Block:
    case Op::Loop:
    case Op::Try: return pushFrame(instruction.op, instruction.getBlockType());
    case Op::TryTable:
      for (const Catch& clause : code.getCatches(instruction)) checkCatch(clause);
      return pushFrame(instruction.op, instruction.getBlockType());
    case Op::Else: {
      if (stack_.getFrame(0).op != Op::If) stack_.throwInvalid("expected an enclosing if");
      const BlockType type = popFrame().type;
      stack_.push(stack_.getParams(type));
      return pushFrame(Op::Else, type);
    }
    case Op::Catch:
    case Op::CatchAll: return checkHandler(instruction);
    case Op::Delegate:
      if (stack_.getFrame(0).op != Op::Try) stack_.throwInvalid("expected an enclosing try without catch");
      checkEnd();
      stack_.getFrame(instruction.index);
      return;
    case Op::End: return checkEnd();
    case Op::Br:
    case Op::Return:
      stack_.pop(stack_.getLabelTypes(instruction.op == Op::Br ? instruction.index : stack_.getDepth() - 1));
      return stack_.markFrameUnreachable();
    case Op::BrIf: {
      const Types types = stack_.getLabelTypes(instruction.index);
      stack_.pop(ValType::I32);
      stack_.pop(types);
      return stack_.push(types);
    }
    case Op::BrTable: return checkBranchTable(code.getLabels(instruction));
    case Op::BrOnNull: {
      const Types types = stack_.getLabelTypes(instruction.index);
      const ValType reference = stack_.popReference();
      stack_.pop(types);
      stack_.push(types);
      return stack_.push(reference.asNonNull());
    }
    case Op::BrOnNonNull: return checkReferenceBranch(instruction.index, stack_.popReference().asNonNull());
    case Op::BrOnCast:
    case Op::BrOnCastFail: return checkBranchOnCast(instruction);
    case Op::Throw:
      stack_.pop(module_.types[module_.tags[instruction.index].type].params);
      return stack_.markFrameUnreachable();
    case Op::ThrowRef: stack_.pop(ValType::makeRef(AbstractHeap::Exn, true)); return stack_.markFrameUnreachable();
    case Op::Rethrow: {
      const Op target = stack_.getFrame(instruction.index).op;
      if (target != Op::Catch && target != Op::CatchAll) stack_.throwInvalid("expected the label of a catch");
      return stack_.markFrameUnreachable();
    }
    case Op::Call:
    case Op::CallIndirect:
    case Op::CallRef:
    case Op::ReturnCall:
    case Op::ReturnCallIndirect:
    case Op::ReturnCallRef: return checkCall(instruction);
    case Op::Drop: stack_.popAnyType(); return;
    case Op::Select: return checkSelect();
    default: return checkData(instruction);
  }
}

}  // namespace whittle::wasm
