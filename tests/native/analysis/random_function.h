// Generates seeded random functions that read and write a few locals under every kind of control flow.
#pragma once

#include <map>
#include <random>
#include <vector>

#include "wasm/module.h"

namespace whittle::testing {

/// A random body of type `(param i32) (result i32)`. The module's function 0 must have the same type, and its tag 0
/// no payload. The operand stack is empty between statements.
class RandomFunction {
 public:
  static constexpr u32 kLocalCount = 4;

  explicit RandomFunction(u32 seed) : random_(seed) {
    emitStatements(4);
    emitExpression(1);
    emit(Op::End);
  }

  wasm::Code code;
  /// Maps the position of each read to the positions of the writes whose operand depends on it.
  std::map<u32, std::vector<u32>> dependentWrites;

 private:
  using Op = wasm::Op;
  using Reads = std::vector<u32>;

  u32 pickBelow(u32 limit) { return static_cast<u32>(random_() % limit); }

  u32 emit(Op op, u32 index = 0, u32 second = 0) {
    code.instructions.push_back({.op = op, .index = index, .second = second});
    return count(code.instructions) - 1;
  }

  void openConstruct(Op op, wasm::ValType result = {}) { code.instructions[emit(op)].setBlockType(result); }

  void emitWrite(Op op, const Reads& reads) {
    const u32 position = emit(op, pickBelow(kLocalCount));
    for (const u32 read : reads) dependentWrites[read].push_back(position);
  }

  // NOLINTBEGIN(misc-no-recursion): the depth is at most four.
  /// Emits an expression, and returns the reads that its value depends on.
  Reads emitExpression(u32 depth) {
    Reads reads;
    const auto emitOperand = [&] {
      for (const u32 read : emitExpression(depth - 1)) reads.push_back(read);
    };
    switch (pickBelow(depth == 0 ? 3 : 8)) {
      case 0: emit(Op::I32Const); break;
      case 1:
      case 2: return {emit(Op::LocalGet, pickBelow(kLocalCount))};
      case 3: emitOperand(), emitOperand(), emit(Op::I32Add); break;
      case 4: emitOperand(), emitWrite(Op::LocalTee, reads); break;
      case 5:
        emitExpression(depth - 1), openConstruct(Op::If, wasm::ValType::I32);
        emitOperand(), emit(Op::Else), emitOperand(), emit(Op::End);
        break;
      default: emitOperand(), emit(Op::Call, 0);
    }
    return reads;
  }

  void emitStatements(u32 depth) {
    for (u32 remaining = 1 + pickBelow(4); remaining > 0; --remaining) {
      if (depth > 0 && pickBelow(5) < 2) {
        emitConstruct(depth - 1);
      } else if (!labels_.empty() && pickBelow(4) == 0) {
        emitJump();
      } else if (pickBelow(4) == 0) {
        emitExpression(2), emit(Op::Drop);
      } else {
        emitWrite(Op::LocalSet, emitExpression(2));
      }
    }
  }

  void emitConstruct(u32 depth) {
    const auto emitArm = [&](bool isHandler = false) {
      labels_.push_back(isHandler);
      emitStatements(depth);
      labels_.pop_back();
    };
    switch (pickBelow(6)) {
      case 0: openConstruct(Op::Block), emitArm(); break;
      case 1: openConstruct(Op::Loop), emitArm(); break;
      case 2:
        emitExpression(1), openConstruct(Op::If), emitArm();
        if (pickBelow(2) == 0) emit(Op::Else), emitArm();
        break;
      case 3: openTryTable(), emitArm(); break;
      default:
        openConstruct(Op::Try), emitArm();
        if (pickBelow(4) == 0) return static_cast<void>(emit(Op::Delegate, pickBelow(count(labels_) + 1)));
        if (pickBelow(2) == 0) emit(Op::Catch, 0), emitArm(true);
        if (pickBelow(2) == 0) emit(Op::CatchAll), emitArm(true);
    }
    emit(Op::End);
  }
  // NOLINTEND(misc-no-recursion)

  void openTryTable() {
    const u32 first = count(code.catchPool);
    for (const u32 tag : {0U, kNone})
      if (!labels_.empty() && pickBelow(3) != 0) code.catchPool.push_back({tag, pickLabel()});
    openConstruct(Op::TryTable);
    code.instructions.back().index = first;
    code.instructions.back().second = count(code.catchPool) - first;
  }

  u32 pickLabel() { return pickBelow(count(labels_)); }

  void emitJump() {
    const u32 label = pickLabel();
    if (labels_[labels_.size() - 1 - label] && pickBelow(2) == 0) return static_cast<void>(emit(Op::Rethrow, label));
    switch (pickBelow(10)) {
      case 0: emit(Op::Br, label); break;
      case 1: emit(Op::Throw, 0); break;
      case 2: emitExpression(1), emit(Op::Return); break;
      case 3: emitExpression(1), emit(Op::ReturnCall, 0); break;
      case 4:
      case 5:
        emitExpression(1), emit(Op::BrTable, count(code.labelPool), 3);
        code.labelPool.insert(code.labelPool.end(), {label, pickLabel(), pickLabel()});
        break;
      default: emitExpression(1), emit(Op::BrIf, label);
    }
  }

  std::mt19937 random_;
  std::vector<bool> labels_;  ///< Whether each enclosing label belongs to a catch handler.
};

}  // namespace whittle::testing
