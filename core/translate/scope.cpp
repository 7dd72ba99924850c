#include "translate/scope.h"

#include <algorithm>

#include "ir/operators.h"
#include "support/buckets.h"
#include "translate/text.h"
#include "wasm/references.h"
#include "wasm/stack_effect.h"

namespace whittle::translate {

using wasm::Op;
using wasm::Space;

Scope::Scope(const wasm::Module& module) : module(module), host_(module), mayGrow_(module.functions.size()) {
  bool hostMayGrow = false;
  for (u32 index = 0; index < module.memories.size(); ++index) hostMayGrow |= host_.isPublic(Space::Memory, index);
  anyMayGrow_ = hostMayGrow || !findInstructions(module, Op::MemoryGrow).empty();
  const u32 functionCount = count(module.functions);
  const Buckets<u32> callers(functionCount, [&](const auto& add) {
    for (u32 index = 0; index < functionCount; ++index)
      for (const Instruction& instruction : module.functions[index].code.instructions)
        if (ir::isDirectCall(instruction.op)) add(instruction.index, index);
  });
  std::vector<u32> worklist;
  for (u32 index = 0; index < functionCount; ++index) {
    const wasm::Function& function = module.functions[index];
    const auto mayGrowMemory = [&](const Instruction& instruction) { return mayGrow(instruction); };
    if (function.import ? anyMayGrow_ : std::ranges::any_of(function.code.instructions, mayGrowMemory))
      worklist.push_back(index);
  }
  while (!worklist.empty()) {
    const u32 index = worklist.back();
    worklist.pop_back();
    if (mayGrow_[index]) continue;
    mayGrow_[index] = true;
    worklist.insert(worklist.end(), callers[index].begin(), callers[index].end());
  }
}

bool Scope::mayGrow(const Instruction& instruction) const {
  if (ir::isDirectCall(instruction.op)) return mayGrow_[instruction.index];
  return instruction.op == Op::MemoryGrow || (anyMayGrow_ && getCalleeSignature(module, instruction) != nullptr);
}

Expression Scope::getGlobal(u32 index) const {
  const std::string name = formatName('g', index);
  Expression result{makeVariable(isBoxed(index) ? name + ".value" : name), {}, {Effects::kState}};
  if (module.globals[index].type == ValType::I64) result.high = makeVariable(name + (isBoxed(index) ? ".high" : "h"));
  return result;
}

}  // namespace whittle::translate
