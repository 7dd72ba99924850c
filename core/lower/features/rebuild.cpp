#include "lower/features/rebuild.h"

#include "codegen/generate.h"
#include "ir/lift.h"
#include "ir/promote.h"
#include "passes/function/passes.h"

namespace whittle::lower {

void rebuildFunction(wasm::Module& module, u32 index, FunctionRef<void(ir::Function&)> transform) {
  ir::Function body = ir::liftToSsa(module, module.functions[index], ir::LiftMode::Optimizing);
  ir::promoteVariables(body, ir::Cfg(body));
  transform(body);
  replaceCode(module, index, std::move(body));
}

void replaceCode(wasm::Module& module, u32 index, ir::Function body) {
  const Policy policy{.level = Level::O0};
  RemarkLog discardedRemarks(false);
  ir::FunctionEditor editor({module, policy, discardedRemarks}, body);
  editor.orderBlocks();
  passes::eliminateDeadCode(editor);
  editor.orderBlocks();
  codegen::generateCode(editor, std::move(body), module.functions[index]);
}

}  // namespace whittle::lower
