// Type-checks code one instruction at a time. The decoder is responsible for bounds-checking module indices.
#pragma once

#include "wasm/type_stack.h"

namespace whittle::wasm {

class CodeValidator {
 public:
  explicit CodeValidator(const Module& module) : module_(module), stack_(module.types) {}

  void beginFunction(const Function& function);
  void addLocal(ValType type);
  void beginExpression(ValType result);
  /// Returns whether the final `end` has been checked.
  bool isDone() const { return stack_.getDepth() == 0; }

  TypeStack& getStack() { return stack_; }

  /// Throws an `Error` if `instruction` is invalid in the current state. The most common cases are inlined.
  [[gnu::always_inline]] void checkInstruction(const Instruction& instruction, const Code& code) {
    stack_.setCurrentInstruction(instruction);
    const OpInfo& info = getOpcodeInfo(instruction.op);
    if (info.immediate == Immediate::Local) {
      checkLocal(instruction);
    } else if (info.hasFixedType && instruction.op != Op::Unreachable) {
      checkFixedType(instruction, info);
    } else {
      checkControl(instruction, code);
    }
  }

 private:
  using Types = TypeStack::Types;

  [[gnu::always_inline]] void checkLocal(const Instruction& access) {
    if (access.index >= locals_.size() || !locals_[access.index].isDefaultable()) [[unlikely]]
      trackLocal(access);
    if (access.op != Op::LocalGet) stack_.pop(locals_[access.index]);
    if (access.op != Op::LocalSet) stack_.push(locals_[access.index]);
  }

  [[gnu::always_inline]] void checkFixedType(const Instruction& instruction, const OpInfo& info) {
    if (info.operandCount > 2) stack_.pop(info.operands[2]);
    if (info.operandCount > 1) stack_.pop(info.operands[1]);
    if (info.operandCount > 0) {
      const bool isAccess = info.immediate == Immediate::Access || info.immediate == Immediate::AccessAndLane;
      stack_.pop(isAccess ? getMemoryAddressType(instruction.index) : info.operands[0]);
    }
    if (info.result != ValType::Void) stack_.push(info.result);
  }

  ValType getMemoryAddressType(u32 memory) const { return module_.memories[memory].limits.getAddressType(); }
  ValType getTableAddressType(u32 table) const { return module_.tables[table].limits.getAddressType(); }

  // code_validator.cpp
  void trackLocal(const Instruction& access);
  void checkControl(const Instruction& instruction, const Code& code);
  void pushFrame(Op op, BlockType type);
  TypeStack::Frame popFrame();
  void checkEnd();
  void checkHandler(const Instruction& handler);
  void checkCatch(const Catch& clause);
  void checkBranchTable(std::span<const u32> labels);
  void checkReferenceBranch(u32 label, ValType reference);
  void checkBranchOnCast(const Instruction& branch);
  void checkCall(const Instruction& call);
  void checkSelect();

  // data_validator.cpp
  void checkData(const Instruction& instruction);
  void checkStruct(const Instruction& instruction);
  void checkArray(const Instruction& instruction);
  const DefinedType& expectTypeKind(DefinedType::Kind kind, u32 index) const;
  void expectSubtype(ValType sub, ValType super) const;
  void expectMutableField(Field field) const;
  void expectDefaultableField(Field field) const;
  void checkFieldRead(Field field, bool isExtending);
  void checkSegmentSource(const Instruction& instruction, Field element) const;
  void pop(std::initializer_list<ValType> types) { stack_.pop(Types(types.begin(), types.size())); }

  const Module& module_;
  TypeStack stack_;
  std::vector<ValType> locals_;
  u32 paramCount_ = 0;
  std::vector<bool> isSet_;  ///< By local index; tracks only non-defaultable locals.
  std::vector<u32> setOrder_;
};

}  // namespace whittle::wasm
