// Label resolution: converts label ids to relative depths. A branch is always inside the construct that it targets.
//
//   block $a  block $b  br $a  end  end  =>  block  block  br 1  end  end
#include <ranges>
#include <utility>

#include "codegen/steps.h"

namespace whittle::codegen {

void resolveLabels(wasm::Code& code, u32 labelCount) {
  // Iterate backward, because the label id is stored on the construct's `end`.
  std::vector<u32> levels(labelCount);
  std::vector<ValType> lateResults;
  const auto resolveLabel = [&](u32& label) { label = count(lateResults) - 1 - levels[label]; };
  for (wasm::Instruction& instruction : std::views::reverse(code.instructions)) {
    if (instruction.op == Op::BrTable) {
      for (u32& label : code.getLabels(instruction)) resolveLabel(label);
    } else if (hasLabel(instruction.op)) {
      resolveLabel(instruction.index);
    }
    if (closesConstruct(instruction.op)) {
      levels[std::exchange(instruction.second, 0)] = count(lateResults);
      lateResults.push_back(ValType::fromBits(std::exchange(instruction.third, 0)));
    } else if (opensConstruct(instruction.op)) {
      if (!lateResults.back().isVoid()) instruction.setBlockType(lateResults.back());
      lateResults.pop_back();
      if (instruction.op == Op::TryTable)
        for (wasm::Catch& clause : code.getCatches(instruction)) resolveLabel(clause.label);
    }
  }
}

}  // namespace whittle::codegen
