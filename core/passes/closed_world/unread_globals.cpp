// Dead global elimination: clears unreferenced globals, so that the flow analysis ignores their initializers.
//
//   (global (ref $T) (struct.new $T (ref.func $f))), which nothing reads  =>  (global i32 (i32.const 0))
//
// The host cannot access such a global, and its initializer has no effect unless it traps. `remove-unused` drops it.
#include <vector>

#include "passes/closed_world/world.h"
#include "wasm/references.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;
using wasm::Space;

const Rewrite kUnreadGlobal{kClosedWorld, "unread-global",
                            "An object in a global that nothing reads is not allocated."};

}  // namespace

void clearUnreadGlobals(ClosedWorld& world) {
  Program& program = world.program;
  if (!program.policy.isEnabled(kUnreadGlobal)) return;
  wasm::Module& module = program.module;
  std::vector<bool> isUsed(module.globals.size());
  const auto markGlobal = [&](Space space, u32 index) {
    if (space == Space::Global) isUsed[index] = true;
  };
  for (u32 function = 0; function < program.size(); ++function)
    for (const Inst& inst : program[function].body.insts)
      if (inst.op == Op::GlobalGet || inst.op == Op::GlobalSet) isUsed[inst.index] = true;
  for (const Space space : {Space::Table, Space::Element, Space::Data})
    for (u32 index = 0; index < module.getCount(space); ++index)
      forEachEntryReference(module, space, index, markGlobal);
  // An initializer references only earlier globals.
  for (u32 index = count(isUsed); index-- > 0;) {
    wasm::Global& global = module.globals[index];
    if (isUsed[index] || program.hostAccess.isPublic(Space::Global, index) || !global.type.isRef() ||
        mayConstantTrap(global.initializer)) {
      forEachEntryReference(module, Space::Global, index, markGlobal);
      continue;
    }
    world.record(kUnreadGlobal, {}, [&] { return Change{describeEntity(module, Space::Global, index), ""}; });
    global.type = ValType::I32;
    global.initializer.instructions = {{.op = Op::I32Const}, {.op = Op::End}};
  }
}

}  // namespace whittle::passes
