// The driver for one round of `closed-world`, and its shared utilities.
#include "passes/closed_world/world.h"

#include <utility>

#include "passes/closed_world/flow.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {

using namespace ir;

const Pass kClosedWorld{
    {"closed-world",
     "Propagates values through a whole GC program. Under closedWorld, it also changes the private types."}};

void walkConstants(const wasm::Module& module, const wasm::Code& code,
                   FunctionRef<void(const wasm::Instruction&, std::span<const ConstantOperand>)> visit) {
  std::vector<ConstantOperand> stack;
  for (u32 index = 0; index < code.instructions.size(); ++index) {
    const wasm::Instruction& instruction = code.instructions[index];
    if (instruction.op == Op::End) {
      stack.clear();
      continue;
    }
    const auto operands = std::span(stack).last(wasm::getOperandCount(module, instruction));
    visit(instruction, operands);
    const u32 start = operands.empty() ? index : operands.front().start;
    stack.resize(stack.size() - operands.size());
    stack.push_back({start, index + 1});
  }
}

void reduceToNullCheck(Function& body, Value access) {
  Inst& inst = body[access];
  const Value object = inst.operands[0];
  inst = {{.op = Op::RefAsNonNull, .origin = inst.origin}, body[object].result.asNonNull(), inst.flags, {}, {object}};
}

ClosedWorld::ClosedWorld(Program& program, PrivateTypes types)
    : program(program), module(program.module), privateTypes(types) {
  for (u32 type = 0; type < module.types.size(); ++type) definitions.push_back(module.types[type]);
}

u32 ClosedWorld::findDeclaringType(u32 type, u32 field) const {
  const wasm::TypeSpace& types = module.types;
  while (types[type].supertype != kNone && field < types[types[type].supertype].fields.size())
    type = types[type].supertype;
  return type;
}

void ClosedWorld::commitDefinitions() {
  const wasm::TypeSpace old = std::exchange(module.types, {});
  for (const auto [first, size] : old.getGroups()) {
    std::vector<wasm::DefinedType> group;
    for (u32 type = first; type < first + size; ++type)
      group.push_back(isPrivate(type) ? definitions[type] : old[type]);
    module.types.addGroup(std::move(group));
  }
}

namespace {

Changes refineClosedWorld(Compilation& compilation) {
  Program& program = compilation.getProgram();
  ClosedWorld world(program, compilation.privateTypes);
  clearUnreadGlobals(world);
  if (FlowAnalysis flow(world); flow.solveFlow()) {
    overwriteUncalledSlots(world, flow);
    foldKnownObjects(world, flow);
    fillUnreadOperands(world, flow);
    removeDeadMethodArguments(world, flow);
  }
  removeUnreadFields(world);
  world.commitDefinitions();
  program.updateRoots();
  // Field indices have changed, so their alias classes are stale.
  for (Effects& effects : program.callEffects)
    for (const Effect access : {Effect::ReadsHeap, Effect::WritesHeap})
      if (effects.has(access)) effects |= access;
  return toChanges(world.isChanged);
}

}  // namespace

const ProgramPass kRefineClosedWorld{makePhasePass(kClosedWorld, "closed-world.refine"), refineClosedWorld};

}  // namespace whittle::passes
