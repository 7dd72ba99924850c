#include "passes/module/common.h"

#include "wasm/references.h"
#include "wasm/text.h"

namespace whittle::passes {

using namespace wasm;

SourceLocation getLocation(const Function& function) {
  return {function.id, function.code.instructions.empty() ? kNone : function.code.instructions[0].origin};
}

void mergeOrigins(const Module& module, Code& kept, const Code& other) {
  for (u32 i = 0; module.origins && i < kept.instructions.size(); ++i)
    kept.instructions[i].origin = module.mergeOrigins(kept.instructions[i].origin, other.instructions[i].origin);
}

void convertToThunk(Module& module, u32 function, u32 callee, std::span<const Instruction> extraArguments) {
  Function& thunk = module.functions[function];
  // The thunk replaces the whole function, so its origin must not map to a single source line.
  const u32 origin = module.mergeOrigins(getLocation(thunk).offset, kNone);
  std::vector<Instruction> code;
  code.reserve(module.getSignature(function).params.size());
  for (u32 param = 0; param < module.getSignature(function).params.size(); ++param)
    code.push_back({.op = Op::LocalGet, .index = param});
  code.insert(code.end(), extraArguments.begin(), extraArguments.end());
  code.push_back({.op = module.features.has(Feature::TailCalls) ? Op::ReturnCall : Op::Call, .index = callee});
  code.push_back({.op = Op::End});
  for (Instruction& instruction : code) instruction.origin = origin;
  thunk.locals.clear();
  thunk.code = {std::move(code)};
}

void recordMerge(const ModuleContext& context, const Rewrite& rewrite, u32 source, u32 target, bool savesBody) {
  Module& module = context.module;
  const Function& merged = module.functions[source];
  module.functions[target].constraints |= merged.constraints;
  context.remarks.recordTransfer({CodeTransfer::Kind::Merged, merged.id, module.functions[target].id});
  context.remarks.record(rewrite, getLocation(merged), [&] {
    return Change{describeEntity(module, Space::Function, source), describeEntity(module, Space::Function, target),
                  savesBody ? static_cast<i32>(getEncodedSize(merged.code)) : 0, module.functions[target].id};
  });
}

void filterEntries(Module& module, Space space, FunctionRef<bool(u32)> isKept) {
  Ordering ordering;
  std::vector<u32>& kept = ordering[space].emplace();
  for (u32 index = 0; index < module.getCount(space); ++index)
    if (isKept(index)) kept.push_back(index);
  renumberModule(module, ordering);
}

}  // namespace whittle::passes
