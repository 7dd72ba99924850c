// Inserts value facts into stack code as `Assume` instructions, and removes them after use. In stack code, `second`
// is the operand's stack depth for `Assume`, and the parameter index for `AssumeParam`.
#include <algorithm>

#include "facts/sites.h"
#include "ir/operators.h"
#include "passes/facts/passes.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {
namespace {

using namespace ir;
using wasm::Immediate;
using wasm::Instruction;
using enum wasm::Op;

class FactAttacher {
 public:
  FactAttacher(const wasm::Module& module, FactBase& base, wasm::Function& function)
      : module_(module), base_(base), function_(function) {}

  void attachToFunction() {
    const std::vector<Instruction> input = std::exchange(code_, {});
    assumeParameters();
    std::vector<const Instruction*> openConstructs;
    for (const Instruction& instruction : input) {
      insertAssumesBefore(instruction);
      code_.push_back(instruction);
      if (wasm::opensConstruct(instruction.op)) {
        openConstructs.push_back(&instruction);
      } else if (wasm::closesConstruct(instruction.op) && !openConstructs.empty()) {
        insertAssumesAfter(*openConstructs.back());
        openConstructs.pop_back();
      } else {
        insertAssumesAfter(instruction);
      }
    }
  }

 private:
  void insertAssume(u32 assumption, u32 depth, u32 origin) {
    if (assumption != 0) code_.push_back({.op = Assume, .index = assumption, .second = depth, .origin = origin});
  }

  void assumeParameters() {
    const auto assumeParameter = [&](u32 index, u32 assumption) {
      code_.push_back({.op = AssumeParam, .index = assumption, .second = index});
    };
    base_.forEach(Subject::Parameter, function_.id, assumeParameter);
    base_.forEach(Subject::SignatureParameter, function_.type, assumeParameter);
  }

  /// Inserts the relations at `origin`: after the instruction if they refer to its result, and before it otherwise.
  void insertRelations(u32 origin, bool isAfter) {
    base_.forEach(Subject::Relation, origin, [&](u32 relationIndex, u32 assumption) {
      if (std::ranges::contains(base_.relations[relationIndex].operands, origin, &Relation::Operand::origin) == isAfter)
        code_.push_back({.op = AssumeRelation, .index = assumption, .third = relationIndex, .origin = origin});
    });
  }

  void insertAssumesBefore(const Instruction& instruction) {
    insertRelations(instruction.origin, false);
    insertAssume(base_.find(Subject::Callee, instruction.origin), 0, instruction.origin);
    // Assume the operand, so that the fact also applies to the local.
    if (instruction.op == LocalTee) insertAssume(base_.find(Subject::Value, instruction.origin), 0, instruction.origin);
  }

  void insertAssumesAfter(const Instruction& instruction) {
    const u32 origin = instruction.origin;
    const Immediate immediate = wasm::getOpcodeInfo(instruction.op).immediate;
    if (immediate == Immediate::Label || immediate == Immediate::BranchCast || isTailCall(instruction.op)) return;
    const auto assumeResult = [&](u32 result, u32 assumption) {
      insertAssume(assumption, count(facts::getResultTypes(module_, function_, instruction)) - 1 - result, origin);
    };
    if (instruction.op != LocalTee) base_.forEach(Subject::Value, origin, assumeResult);
    if (instruction.op == Call) base_.forEach(Subject::Result, instruction.index, assumeResult);
    if (wasm::getCalleeSignature(module_, instruction) != nullptr && isInputCall(instruction))
      base_.forEach(Subject::SignatureResult,
                    instruction.op == Call ? module_.functions[instruction.index].type : instruction.index,
                    assumeResult);
    if (instruction.op == GlobalGet) assumeResult(0, base_.find(Subject::Global, instruction.index));
    if (isStructGet(instruction.op) || isArrayGet(instruction.op)) assumeField(instruction);
    base_.forEach(Subject::RelationOperand, origin, [&](u32 operandKey, u32 assumption) {
      assumeResult(base_.relations[operandKey / 2].operands[operandKey % 2].result, assumption);
    });
    insertRelations(origin, true);
  }

  bool isInputCall(const Instruction& call) const { return call.op != Call || !module_.functions[call.index].isAdded; }

  void assumeField(const Instruction& read) {
    for (u32 type = read.index; type != kNone; type = module_.types[type].supertype) {
      u32 id = base_.find(Subject::Field, type, read.second);
      if (id != 0 && (read.op == StructGetS || read.op == ArrayGetS)) {
        const bool isByte = module_.types[type].fields[read.second].type == ValType::I8;
        Assumption extended(ValType::I32);
        extended.add(analysis::inferRange(isByte ? I32Extend8S : I32Extend16S, base_[id].getRange(), {}));
        extended.sources = base_[id].sources;
        id = base_.storeAssumption(std::move(extended));
      }
      insertAssume(id, 0, read.origin);
    }
  }

  const wasm::Module& module_;
  FactBase& base_;
  wasm::Function& function_;
  std::vector<Instruction>& code_ = function_.code.instructions;
};

Changes attachFacts(Compilation& compilation) {
  FactBase& base = compilation.annotations.facts;
  if (base.isEmpty()) return {};
  // Skip functions added by lowering: the producer's facts do not cover them.
  for (wasm::Function& function : compilation.module.functions)
    if (!function.import && !function.isAdded) FactAttacher(compilation.module, base, function).attachToFunction();
  return Changed::Code;
}

Changes applyFunctionFacts(Compilation& compilation) {
  Program& program = compilation.getProgram();
  FactBase& base = compilation.annotations.facts;
  for (u32 function = 0; !base.isEmpty() && function < program.size(); ++function) {
    wasm::Function& source = program.module.functions[function];
    if (const u32 fact = base.find(Subject::Effects, source.id); fact != 0 && program.policy.isEnabled(kFacts))
      program.callEffects[function] = program[function].effectBound = base[fact].effects;
    if (!program.policy.isEnabled(kHints)) continue;
    base.forEach(Subject::CalleeHint, source.id, [&](u32 flag, u32) { program[function].hints |= InstFlag(flag); });
    if (program[function].hints.has(InstFlag::NeverInline)) source.constraints |= wasm::Constraint::NoInlining;
  }
  return {};
}

}  // namespace

const ModulePass kAttachFacts{makePhasePass(kFacts, "facts.attach"), attachFacts};
const ProgramPass kApplyFunctionFacts{makeRequiredPass("apply-function-facts"), applyFunctionFacts};
const FunctionPass kDropAssumptions{makeRequiredPass("drop-assumptions"), [](FunctionContext& context) -> Changes {
                                      dropAssumptions(context.function);
                                      return Changed::Code;
                                    }};

void dropAssumptions(Function& function) {
  for (ir::Block& block : function.blocks) {
    block.code.eraseIf([&](Value value) {
      if (function[value].op == Op::Assume) function.setReplacement(value, function[value].operands[0]);
      return isAssumption(function[value].op);
    });
  }
  function.applyReplacements();
}

void dropAssumptions(wasm::Code& code) {
  std::erase_if(code.instructions, [](const wasm::Instruction& instruction) { return isAssumption(instruction.op); });
}

}  // namespace whittle::passes
