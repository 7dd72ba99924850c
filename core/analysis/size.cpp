#include "analysis/size.h"

#include "ir/operators.h"

namespace whittle::analysis {

u32 estimateSize(const ir::Function& function) {
  using namespace ir;
  constexpr u32 kBytesPerBlock = 1;
  IdVector<Value, u8> useCounts(function.getValueCount());
  u32 size = 0;
  // The first use of a result takes it from the stack. The second needs a `local.tee` and a `local.get`.
  const auto countUse = [&](Value value) {
    const Inst& inst = function[value];
    if (inst.isFloating()) {
      size += wasm::getEncodedSize(inst);
    } else {
      size += inst.op == Op::Param || useCounts[value] > 1 ? cost::kAccess : 2 * cost::kAccess * useCounts[value];
      if (useCounts[value] < 2) ++useCounts[value];
    }
  };
  SmallVector<BlockId, 16> worklist{kEntry};
  IdVector<BlockId, u8> isReached(function.getBlockCount());
  while (!worklist.empty()) {
    const BlockId id = worklist.back();
    worklist.pop_back();
    for (const Value value : function[id].code) {
      const Inst& inst = function[value];
      if (inst.op == Op::Extract || isAssumption(inst.op)) continue;
      size += inst.op == Op::BrTable ? 2 + count(function.tables[inst.index]) : wasm::getEncodedSize(inst);
      for (const Value operand : inst.operands) countUse(operand);
    }
    for (const Edge& edge : function[id].edges) {
      if (std::exchange(isReached[edge.target], 1) == 0) worklist.push_back(edge.target);
      for (const Value arg : edge.args)
        if (function[arg].op != Op::Param)
          size += cost::kAccess + (function[arg].isFloating() ? wasm::getEncodedSize(function[arg]) : 0);
    }
    size += id == kEntry ? 0 : kBytesPerBlock;
  }
  return size;
}

}  // namespace whittle::analysis
