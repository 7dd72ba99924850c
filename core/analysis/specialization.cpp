// Implements `estimateSpecializedSize` (size.h) by propagating a call's constant arguments through its callee.
#include <algorithm>

#include "analysis/evaluate.h"
#include "analysis/size.h"
#include "ir/operators.h"

namespace whittle::analysis {

using namespace ir;

std::optional<u32> estimateSpecializedSize(const Function& caller, const Inst& call, const Function& callee) {
  constexpr u32 kMaxPathInstructions = 32;
  struct Constant {
    Value value;
    u64 bits;
  };
  SmallVector<Constant, 8> constants;
  for (u32 i = 0; i < call.operands.size(); ++i)
    if (const Inst& arg = caller[call.operands[i]]; arg.isNumber())
      constants.push_back({callee[kEntry].params[i], arg.getBits()});
  if (constants.empty()) return std::nullopt;

  const auto findConstant = [&](Value value) -> std::optional<u64> {
    if (callee[value].isNumber()) return callee[value].getBits();
    const Constant* found = std::ranges::find(constants, value, &Constant::value);
    return found != constants.end() ? std::optional(found->bits) : std::nullopt;
  };
  u32 size = 0;
  const auto visitInstruction = [&](Value value) {
    const Inst& inst = callee[value];
    if (isScalar(inst.op)) {
      const std::optional<u64> left = findConstant(inst.operands[0]);
      const std::optional<u64> right = findConstant(inst.operands.back());
      if (const std::optional<u64> result = left && right ? evaluateScalar(inst.op, *left, *right) : std::nullopt)
        return constants.push_back({value, *result});
    }
    size += wasm::getEncodedSize(inst);
    for (const Value operand : inst.operands)
      if (findConstant(operand) || callee[operand].op == Op::Param) size += cost::kAccess;
  };

  u32 instructionCount = 0;
  for (BlockId id = kEntry;;) {
    const Block& block = callee[id];
    instructionCount += block.code.size();
    if (instructionCount > kMaxPathInstructions) return std::nullopt;
    for (const Value value : block.getBody()) visitInstruction(value);
    const Inst& exit = callee[block.getTerminator()];
    if (exit.op == Op::Return) return size;
    const std::optional<u64> condition = exit.op == Op::BrIf ? findConstant(exit.operands[0]) : std::nullopt;
    if (exit.op != Op::Br && !condition) return std::nullopt;
    const Edge& edge = block.edges[condition == 0 ? 1 : 0];
    if (edge.target <= id) return std::nullopt;
    id = edge.target;
  }
}

}  // namespace whittle::analysis
