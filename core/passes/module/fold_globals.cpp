// Global initializer inlining: moves a global's initializer into its only use, if that is another global's initializer.
//
//   $a = (struct.new $A), $b = (struct.new $B (global.get $a))  =>  $b = (struct.new $B (struct.new $A))
//
// The initializer is still evaluated once, so object identity is preserved, and initializers cannot observe each other.
#include "passes/module/code_identity.h"
#include "passes/module/common.h"
#include "passes/module/passes.h"
#include "wasm/references.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const Rewrite kFold(kFoldGlobals, "fold-global",
                    "A global that only one other global's initializer reads was moved into it.");

std::vector<bool> findFoldableGlobals(const Module& module) {
  std::vector<u32> uses(module.globals.size());
  const auto countUse = [&](Space space, u32 index) {
    if (space == Space::Global) ++uses[index];
  };
  forEachReference(module, countUse, Space::Global);
  std::vector<bool> isFolded(module.globals.size());
  for (const Global& global : module.globals)
    for (const Instruction& read : global.initializer.instructions)
      if (read.op == Op::GlobalGet && uses[read.index] == 1 && !module.globals[read.index].import)
        isFolded[read.index] = true;
  return isFolded;
}

Code expandInitializer(const Module& module, const Code& initializer, const std::vector<bool>& isFolded) {
  struct Cursor {
    const Code* code;
    u32 next;
  };
  Code expanded;
  for (std::vector<Cursor> stack{{&initializer, 0}}; !stack.empty();) {
    const Code& code = *stack.back().code;
    const Instruction& instruction = code.instructions[stack.back().next++];
    if (instruction.op == Op::GlobalGet && isFolded[instruction.index]) {
      stack.push_back({&module.globals[instruction.index].initializer, 0});
      continue;
    }
    if (instruction.op == Op::End) stack.pop_back();
    if (instruction.op != Op::End || stack.empty()) appendInstruction(expanded, code, instruction);
  }
  return expanded;
}

Changes foldGlobals(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  if (!module.features.has(Feature::Gc) || !policy.isEnabled(kFold)) return {};
  const std::vector<bool> isFolded = findFoldableGlobals(module);
  for (u32 index = 0; index < module.globals.size(); ++index) {
    Global& global = module.globals[index];
    const auto describeFold = [&] { return Change{describeEntity(module, Space::Global, index), "its initializer"}; };
    if (isFolded[index]) {
      remarks.record(kFold, {}, describeFold);
    } else if (!global.import) {
      global.initializer = expandInitializer(module, global.initializer, isFolded);
    }
  }
  if (!std::ranges::contains(isFolded, true)) return {};
  filterEntries(module, Space::Global, [&](u32 index) { return !isFolded[index]; });
  return Changed::Code;
}

}  // namespace

const ModulePass kFoldGlobals{{"fold-globals", "Builds constant objects in fewer globals."}, foldGlobals};

}  // namespace whittle::passes
