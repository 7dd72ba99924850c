// Dead initializer elimination: stores a cheap value in a field that is never read in the allocated class.
//
//   (struct.new $T (i32.const 7) X), where field 1 of class 7 is never read  =>  (struct.new $T (i32.const 7) null)
//
// `FlowAnalysis` covers every read, including the host's. Code that computed the old value is kept if it has effects.
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "passes/closed_world/flow.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {
namespace {

using namespace ir;
using wasm::Instruction;

const Rewrite kUnreadOperand{kClosedWorld, "unread-operand",
                             "A field that nothing reads in one class of objects is given a cheap value there."};

class UnreadOperandFiller {
 public:
  UnreadOperandFiller(ClosedWorld& world, FlowAnalysis& flow) : world_(world), flow_(flow) {}

  void fillOperands() {
    instances_.assign(module_.types.size(), kNone);
    for (u32 index = 0; index < module_.globals.size(); ++index) {
      wasm::Global& global = module_.globals[index];
      fillConstants(global.initializer);
      if (global.isMutable || global.type.getKind() != ValType::Ref || !global.type.getHeap().isIndex()) continue;
      for (u32 type = global.type.getHeap().getIndex(); type != kNone; type = module_.types[type].supertype)
        instances_[type] = std::min(instances_[type], index);
    }
    for (u32 function = 0; function < program_.size(); ++function) fillBody(function);
  }

 private:
  /// Returns a cheap value for `field` if it is never read. Field 0 is kept, since it may hold the class id.
  std::optional<Instruction> findPlaceholder(const Instruction& inst, u32 set, u32 field) {
    if (field == 0 || flow_.isRead(set, field)) return {};
    const ValType type = module_.types[inst.index].fields[field].type.asUnpacked();
    if (type.isInteger()) return Instruction{.op = type == ValType::I32 ? Op::I32Const : Op::I64Const};
    if (type.isNullable())
      return Instruction{.op = Op::RefNull,
                         .third = ValType::makeRef(module_.types.getBottomType(type.getHeap()), true).toBits()};
    if (!type.isRef() || !type.getHeap().isIndex() || instances_[type.getHeap().getIndex()] == kNone) return {};
    return Instruction{.op = Op::GlobalGet, .index = instances_[type.getHeap().getIndex()]};
  }

  void recordRewrite(SourceLocation location, u32 field) {
    world_.record(kUnreadOperand, location, [&] { return Change{"field " + std::to_string(field), ""}; });
  }

  void fillConstants(wasm::Code& code) {
    if (mayConstantTrap(code)) return;
    std::vector<Instruction> filled = code.instructions;
    std::vector<u32> skipTo(filled.size());
    walkConstants(module_, code, [&](const Instruction& inst, std::span<const ConstantOperand> operands) {
      for (u32 field = 0; inst.op == Op::StructNew && field < operands.size(); ++field) {
        const auto [start, end] = operands[field];
        const std::optional<Instruction> placeholder =
            findPlaceholder(inst, flow_.getClass(inst, &code.instructions[operands[0].end - 1]), field);
        if (!placeholder || placeholder->isIdenticalTo(code.instructions[end - 1])) continue;
        recordRewrite({}, field);
        filled[start] = *placeholder;
        skipTo[start] = end;
      }
    });
    code.instructions.clear();
    for (u32 index = 0; index < filled.size(); index = std::max(index + 1, skipTo[index]))
      code.instructions.push_back(filled[index]);
  }

  void fillBody(u32 function) {
    Function& body = program_[function].body;
    forEachInstruction(body, [&](BlockId, Value inst) {
      for (u32 field = 0; body[inst].op == Op::StructNew && field < body[inst].operands.size(); ++field) {
        const std::optional<Instruction> placeholder = findPlaceholder(body[inst], flow_.getSet(function, inst), field);
        if (!placeholder || placeholder->isIdenticalTo(body[body[inst].operands[field]])) continue;
        recordRewrite({body.id, body[inst].origin}, field);
        const Value value = body.getConstant(*placeholder, wasm::getResultType(module_, *placeholder, {}));
        body[inst].operands[field] = value;
        program_[function].isDirty = true;
      }
    });
  }

  ClosedWorld& world_;
  Program& program_ = world_.program;
  wasm::Module& module_ = world_.module;
  FlowAnalysis& flow_;
  std::vector<u32> instances_;  ///< For each type, the first visited immutable global that holds an instance.
};

}  // namespace

void fillUnreadOperands(ClosedWorld& world, FlowAnalysis& flow) {
  if (world.program.policy.isEnabled(kUnreadOperand)) UnreadOperandFiller(world, flow).fillOperands();
}

}  // namespace whittle::passes
