#include "lower/constant_expressions.h"

#include <algorithm>

#include "analysis/evaluate.h"
#include "wasm/references.h"

namespace whittle::lower {
namespace {

using enum Op;

bool isInteger(const Instruction& instruction) { return instruction.op == I32Const || instruction.op == I64Const; }

class ConstantFolder {
 public:
  ConstantFolder(Recorder& recorder, Lowering lowering) : recorder_(recorder), lowering_(lowering) {}

  /// Must be called for all globals in index order before any other folding, because later expressions read them.
  void foldGlobal(Global& global, u32 index) {
    const Instructions value = foldExpression(global.initializer, Space::Global, index);
    const bool isConstant = !global.isMutable && value.size() == 2 && isInteger(value[0]);
    globalValues_.push_back(isConstant ? std::optional(value[0]) : std::nullopt);
  }

  /// Returns the folded expression. Overwrites `code` with it only if `code` contains an operation to lower.
  Instructions foldExpression(Code& code, Space space, u32 index) {
    Instructions out;
    for (const Instruction& instruction : code.instructions) {
      const bool hasConstants = out.size() >= 2 && isInteger(out.back()) && isInteger(out[out.size() - 2]);
      if (const auto& value = instruction.op == GlobalGet ? globalValues_[instruction.index] : std::nullopt) {
        out.push_back(*value);
      } else if (hasConstants && isConstantArithmetic(instruction.op)) {
        foldLastTwo(out, instruction);
      } else {
        out.push_back(instruction);
        if (lowering_ == Lowering::Js && instruction.op == I64Mul)
          recorder_.warnUnloweredOp(I64Mul, space, index,
                                    "a constant expression multiplies a value that comes from an import");
      }
    }
    if (std::ranges::any_of(code.instructions, [&](const auto& instruction) { return isLowered(instruction.op); }))
      code.instructions = out;
    return out;
  }

 private:
  bool isLowered(Op op) const { return lowering_ == Lowering::Js ? op == I64Mul : isConstantArithmetic(op); }

  void foldLastTwo(Instructions& out, const Instruction& operation) {
    const Instructions before{out[out.size() - 2], out.back(), operation};
    out.pop_back();
    out.back() = makeConstant(
        before[0].op, analysis::evaluateScalar(operation.op, before[0].getBits(), before[1].getBits()).value_or(0));
    if (isLowered(operation.op))
      recorder_.recordSequence(lowering_, kNone, operation, "its value, in a constant expression", before,
                               {&out.back(), 1});
  }

  Recorder& recorder_;
  Lowering lowering_;
  std::vector<std::optional<Instruction>> globalValues_;
};

}  // namespace

std::vector<bool> findGlobalsReadByConstants(const Module& module) {
  std::vector<bool> isRead(module.globals.size());
  forEachConstantExpression(module, [&](const Code& code) {
    for (const Instruction& instruction : code.instructions)
      if (instruction.op == GlobalGet) isRead[instruction.index] = true;
  });
  return isRead;
}

void foldConstantExpressions(Module& module, Recorder& recorder, Lowering lowering) {
  ConstantFolder folder(recorder, lowering);
  for (u32 index = 0; index < module.globals.size(); ++index) folder.foldGlobal(module.globals[index], index);
  for (u32 index = 0; index < module.tables.size(); ++index)
    if (auto& initializer = module.tables[index].initializer) folder.foldExpression(*initializer, Space::Table, index);
  for (u32 index = 0; index < module.elements.size(); ++index) {
    folder.foldExpression(module.elements[index].offset, Space::Element, index);
    folder.foldExpression(module.elements[index].items, Space::Element, index);
  }
  for (u32 index = 0; index < module.data.size(); ++index)
    folder.foldExpression(module.data[index].offset, Space::Data, index);
}

}  // namespace whittle::lower
