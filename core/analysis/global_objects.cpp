#include "analysis/global_objects.h"

#include "wasm/stack_effect.h"

namespace whittle::analysis {
namespace {

using namespace ir;
using wasm::Instruction;
using enum wasm::Op;

constexpr u32 kMaxReadDepth = 6;
constexpr u32 kMaxOperandDistance = 512;

/// Returns the last instruction of operand `operand` of `user`, by scanning backward over the later operands.
const Instruction* findOperand(const wasm::Module& module, const Instruction* user, u32 operand) {
  u32 operandsToSkip = getOperandCount(module, *user) - 1 - operand;
  for (u32 steps = 1; steps <= kMaxOperandDistance; ++steps) {
    if (operandsToSkip == 0) return user - steps;
    operandsToSkip += getOperandCount(module, *(user - steps)) - 1;
  }
  return nullptr;
}

/// Follows `source`, while it is a `global.get`, to the last instruction of that global's initializer.
const Instruction* resolveGlobal(const wasm::Module& module, const Instruction* source) {
  for (u32 depth = 0; source != nullptr && source->op == GlobalGet; ++depth) {
    const wasm::Global& global = module.globals[source->index];
    if (global.import || global.isMutable || depth == kMaxReadDepth) return nullptr;
    source = &global.initializer.instructions.end()[-2];
  }
  return source;
}

const Instruction* findMemberInitializer(const wasm::Module& module, const Function& function, const Inst& read,
                                         u32 depth) {
  const bool isElement = read.op == ArrayGet && function[read.operands[1]].isInteger();
  if ((read.op != StructGet && !isElement) || module.types[read.index].fields[read.second].isMutable ||
      depth == kMaxReadDepth)
    return nullptr;
  const Inst& base = function[read.operands[0]];
  const Instruction* object =
      resolveGlobal(module, base.op == GlobalGet ? &base : findMemberInitializer(module, function, base, depth + 1));
  const u32 memberIndex = isElement ? function[read.operands[1]].second : read.second;
  if (object == nullptr || object->op != (isElement ? ArrayNewFixed : StructNew) ||
      memberIndex >= getOperandCount(module, *object))
    return nullptr;
  return findOperand(module, object, memberIndex);
}

}  // namespace

const Instruction* findInitializer(const wasm::Module& module, const Function& function, Value value) {
  const Inst& inst = function[value];
  return inst.op == GlobalGet ? resolveGlobal(module, &inst) : findMemberInitializer(module, function, inst, 0);
}

}  // namespace whittle::analysis
