#include "ir/verify.h"

#include "ir/cfg.h"
#include "ir/operand_types.h"
#include "ir/operators.h"
#include "ir/text.h"
#include "support/error.h"
#include "wasm/stack_effect.h"

namespace whittle::ir {
namespace {

struct Verifier {
  void verifyBody() {
    checkInvariant(cfg.getInEdges(kEntry).empty(), "the entry block has a predecessor");
    for (const BlockId block : function.blocks.getIds()) {
      currentBlock = block;
      const Block& contents = function[block];
      checkInvariant(!contents.code.empty(), "a block has no terminator");
      for (const Value param : contents.params) recordDefinition(param);
      for (u32 i = 0; i < contents.code.size(); ++i) checkInstruction(contents, i);
      checkEdges(contents);
    }
  }

  void checkInvariant(bool condition, const char* violation) const {
    if (condition) return;
    constexpr u32 kMaxPrintedValues = 400;
    std::string message =
        "after " + std::string(stage) + ", " + violation + " at b" + std::to_string(currentBlock.index);
    if (function.getValueCount() < kMaxPrintedValues) message += "\n" + toText(module, function);
    throw Error(ErrorCode::Internal, message, kNone, function.getInputIndex());
  }

  void recordDefinition(Value value) {
    checkInvariant(!definingBlocks[value] && !function[value].isFloating(), "a value has multiple definitions");
    checkInvariant(!function[value].replacement, "a replaced value is still in a block");
    definingBlocks[value] = currentBlock;
  }

  void checkUse(Value value, ValType expected) const {
    checkInvariant(
        function[value].isFloating() || (definingBlocks[value] && cfg.dominates(definingBlocks[value], currentBlock)),
        "a use is not dominated by its definition");
    checkInvariant(expected.isVoid() || module.types.isSubtype(function[value].result, expected),
                   "a value has the wrong type");
  }

  ValType getExpectedType(const Inst& inst, u32 operand) const {
    if (function[inst.operands[operand]].result.isRef()) return getRequiredType(module, function, inst, operand);
    if (isScalar(inst.op)) return wasm::getOpcodeInfo(inst.op).operands[operand];
    const wasm::DefinedType* callee = wasm::getCalleeSignature(module, inst);
    if (callee != nullptr && operand < callee->params.size()) return callee->params[operand];
    return inst.op == Op::Return ? function.results[operand] : ValType();
  }

  void checkInstruction(const Block& block, u32 index) {
    const Inst& inst = function[block.code[index]];
    if (wasm::getCalleeSignature(module, inst) != nullptr)
      checkInvariant(inst.operands.size() == wasm::getOperandCount(module, inst),
                     "a call has the wrong number of arguments");
    if (inst.op == Op::Return)
      checkInvariant(inst.operands.size() == function.results.size(), "a return has the wrong arity");
    for (u32 i = 0; i < inst.operands.size(); ++i) checkUse(inst.operands[i], getExpectedType(inst, i));
    if (inst.op == Op::Extract) {
      checkInvariant(index > 0, "an extract does not follow its producer");
      const Value previous = block.code[index - 1];
      checkInvariant(previous == inst.operands[0] ||
                         (function[previous].op == Op::Extract && function[previous].operands == inst.operands),
                     "an extract does not follow its producer");
    }
    if (inst.op == Op::Catch)
      checkInvariant(index == 0 && isTry(function.getTerminator(cfg.getInEdges(currentBlock)[0].source).op),
                     "a catch does not start a handler");
    if (inst.op == Op::Rethrow)
      checkInvariant(cfg.enclosesScope(ScopeId(inst.index), block.scope), "a rethrow is outside its handler");
    recordDefinition(block.code[index]);
  }

  void checkEdges(const Block& block) const {
    const Inst& terminator = function[block.getTerminator()];
    if (terminator.op == Op::Br) checkInvariant(block.edges.size() == 1, "br must have 1 edge");
    if (terminator.op == Op::BrIf) checkInvariant(block.edges.size() == 2, "br_if must have 2 edges");
    if (terminator.op == Op::BrTable)
      for (const u32 edge : function.tables[terminator.index])
        checkInvariant(edge < block.edges.size(), "a br_table edge index is out of range");
    for (const Edge& edge : block.edges) {
      const Block& target = function[edge.target];
      checkInvariant(edge.args.size() == target.params.size(), "an edge has the wrong number of arguments");
      for (u32 i = 0; i < edge.args.size(); ++i) checkUse(edge.args[i], function[target.params[i]].result);
      checkInvariant(edge.target > currentBlock || cfg.dominates(edge.target, currentBlock), "a loop is irreducible");
      if (isTry(terminator.op)) {
        checkInvariant(cfg.getInEdges(edge.target).size() == 1 && edge.args.empty(),
                       "try arm must have 1 predecessor, 0 args");
        checkInvariant(target.scope == block.scope || function.scopes[target.scope].parent == block.scope,
                       "try arm must be in the same scope or a child scope");
      } else {
        checkInvariant(cfg.enclosesScope(target.scope, block.scope), "only a try edge may enter a scope");
      }
    }
  }

  const wasm::Module& module;
  Function function;  ///< A copy, because `Cfg` renumbers the blocks.
  std::string_view stage;
  Cfg cfg{function};
  IdVector<Value, BlockId> definingBlocks{function.getValueCount()};
  BlockId currentBlock = kEntry;
};

}  // namespace

void verifyFunction(const wasm::Module& module, const Function& function, std::string_view stage) {
  Verifier{module, function, stage}.verifyBody();
}

}  // namespace whittle::ir
