#include "translate/float_bits.h"

#include <cmath>

#include "codegen/generate.h"
#include "ir/operators.h"
#include "lower/features/rebuild.h"
#include "support/parallel.h"

namespace whittle::translate {
namespace {

using namespace ir;
using enum wasm::Op;

bool isFloatStore(Op op) { return op == F32Store || op == F64Store; }
bool observesBits(Op op) { return isFloatStore(op) || op == I32ReinterpretF32 || op == I64ReinterpretF64; }
bool changesSign(Op op) { return op == F32Neg || op == F64Neg || op == F32Abs || op == F64Abs; }
bool isBitSource(Op op) { return op == F32Load || op == F64Load || op == F32ReinterpretI32 || op == F64ReinterpretI64; }

class FloatBitsPreserver {
 public:
  explicit FloatBitsPreserver(Function& function) : function_(function) {}

  void rewriteFunction() {
    for (const ir::Block& block : function_.blocks)
      for (const Value value : block.code)
        if (function_[value].op == LocalGet) representatives_[function_[value].index] = value;
    markShadowedValues();
    for (u32 variable = 0; variable < representatives_.size(); ++variable)
      if (const Value read = representatives_[variable]; read && needsShadow_[read] != 0)
        shadowVariables_[variable] = function_.addVariable(getIntegerType(read));
    std::vector<Values> params;
    for (const BlockId block : function_.blocks.getIds()) {
      params.push_back(function_[block].params);
      for (const Value param : params.back())
        if (needsShadow_[param] != 0) shadows_[param] = function_.addParam(block, getIntegerType(param));
    }
    for (const BlockId block : function_.blocks.getIds()) {
      block_ = block;
      const auto code = std::exchange(function_[block].code, {});
      for (const Value value : code) {
        if (value == code.back()) addShadowArguments(params);
        visitInst(value);
      }
    }
    function_.applyReplacements();
  }

 private:
  ValType getIntegerType(Value value) const {
    return function_[value].result == ValType::F32 ? ValType::I32 : ValType::I64;
  }

  /// Marks the floats on a data flow path from a source of exact bits to a use that observes them.
  void markShadowedValues() {
    IdVector<Value, Values> sources(function_.getValueCount());
    IdVector<Value, Values> users(function_.getValueCount());
    std::vector<Value> bitSources;
    std::vector<Value> bitUses;
    const auto addFlowEdge = [&](Value from, Value to) {
      if (!function_[to].result.isFloat()) return;
      sources[to].push_back(from);
      users[from].push_back(to);
    };
    for (const ir::Block& block : function_.blocks) {
      for (const Edge& edge : block.edges)
        for (u32 i = 0; i < edge.args.size(); ++i) addFlowEdge(edge.args[i], function_[edge.target].params[i]);
      for (const Value value : block.code) {
        const Inst& inst = function_[value];
        if (observesBits(inst.op)) bitUses.push_back(inst.operands.back());
        for (u32 i = 0; isSelect(inst.op) && i < 2; ++i) addFlowEdge(inst.operands[i], value);
        if (changesSign(inst.op)) addFlowEdge(inst.operands[0], value);
        if (inst.op == LocalGet) addFlowEdge(representatives_[inst.index], value);
        if (inst.op == LocalSet && representatives_[inst.index])
          addFlowEdge(inst.operands[0], representatives_[inst.index]);
      }
    }
    for (const Value value : function_.insts.getIds())
      if (isBitSource(function_[value].op) || isNan(function_[value])) bitSources.push_back(value);
    const IdVector<Value, u8> hasSource = computeReachableSet(std::move(bitSources), users);
    const IdVector<Value, u8> isObserved = computeReachableSet(std::move(bitUses), sources);
    for (const Value value : function_.insts.getIds()) needsShadow_[value] = hasSource[value] & isObserved[value];
  }

  static bool isNan(const Inst& inst) {
    return (inst.op == F32Const && std::isnan(std::bit_cast<float>(inst.second))) ||
           (inst.op == F64Const && std::isnan(std::bit_cast<double>(inst.getBits())));
  }

  IdVector<Value, u8> computeReachableSet(std::vector<Value> worklist, const IdVector<Value, Values>& edges) const {
    IdVector<Value, u8> isReached(function_.getValueCount());
    while (!worklist.empty()) {
      const Value value = worklist.back();
      worklist.pop_back();
      if (std::exchange(isReached[value], 1) == 0)
        worklist.insert(worklist.end(), edges[value].begin(), edges[value].end());
    }
    return isReached;
  }

  Value getBits(Value value) {
    const ValType type = getIntegerType(value);
    if (function_[value].isNumber()) return function_.getNumber(type, function_[value].getBits());
    if (shadows_[value]) return shadows_[value];
    const Op op = type == ValType::I32 ? I32ReinterpretF32 : I64ReinterpretF64;
    return function_.appendInst(block_, {.op = op}, type, {value});
  }

  void addShadowArguments(const std::vector<Values>& params) {
    for (Edge& edge : function_[block_].edges) {
      const Values& old = params[edge.target.index];
      for (u32 i = 0; i < old.size(); ++i)
        if (needsShadow_[old[i]] != 0) edge.args.push_back(getBits(edge.args[i]));
    }
  }

  void visitInst(Value value) {
    Inst inst = function_[value];
    if (observesBits(inst.op) && needsShadow_[inst.operands.back()] != 0) {
      const Value bits = getBits(inst.operands.back());
      if (!isFloatStore(inst.op)) return function_.setReplacement(value, bits);
      function_[value].op = inst.op == F32Store ? I32Store : I64Store;
      function_[value].operands[1] = bits;
    } else if (inst.op == LocalSet && shadowVariables_[inst.index] != kNone) {
      const Value bits = getBits(inst.operands[0]);
      function_.appendInst(block_, {.op = LocalSet, .index = shadowVariables_[inst.index]}, {}, {bits});
    } else if (needsShadow_[value] != 0 && inst.op == LocalGet) {
      shadows_[value] =
          function_.appendInst(block_, {.op = LocalGet, .index = shadowVariables_[inst.index]}, getIntegerType(value));
    } else if (needsShadow_[value] != 0 && isSelect(inst.op)) {
      const Values operands{getBits(inst.operands[0]), getBits(inst.operands[1]), inst.operands[2]};
      shadows_[value] = function_.appendInst(block_, {.op = Select}, getIntegerType(value), operands);
    } else if (needsShadow_[value] != 0 && changesSign(inst.op)) {
      const ValType type = getIntegerType(value);
      const bool is64 = type == ValType::I64;
      const u64 sign = u64{1} << (is64 ? 63 : 31);
      const bool isNegation = inst.op == F32Neg || inst.op == F64Neg;
      const Op op = isNegation ? (is64 ? I64Xor : I32Xor) : (is64 ? I64And : I32And);
      const Values operands{getBits(inst.operands[0]), function_.getNumber(type, isNegation ? sign : sign - 1)};
      shadows_[value] = function_.appendInst(block_, {.op = op}, type, operands);
    } else if (needsShadow_[value] != 0 && (inst.op == F32Load || inst.op == F64Load)) {
      // The float load is kept, since it is faster than converting the bits. It is removed later if it is dead.
      inst.op = inst.op == F32Load ? I32Load : I64Load;
      shadows_[value] = function_.appendInst(block_, inst, getIntegerType(value), inst.operands);
      function_[value].flags |= InstFlag::CannotTrap;
    } else if (needsShadow_[value] != 0) {
      shadows_[value] = inst.operands[0];
    }
    function_[block_].code.push_back(value);
  }

  Function& function_;
  IdVector<Value, u8> needsShadow_{function_.getValueCount()};
  IdVector<Value, Value> shadows_{function_.getValueCount()};
  /// Per variable: one read, which links all writes to all reads in the data flow graph.
  std::vector<Value> representatives_ = std::vector<Value>(function_.variables.size());
  std::vector<u32> shadowVariables_ = std::vector<u32>(function_.variables.size(), kNone);
  BlockId block_;
};

}  // namespace

void preserveFloatBits(wasm::Module& module) {
  codegen::declareHandlerTypes(module);
  forEachInParallel(count(module.functions), [&](u32 index) {
    if (std::ranges::any_of(module.functions[index].code.instructions, observesBits, &wasm::Instruction::op))
      lower::rebuildFunction(module, index, [](Function& function) { FloatBitsPreserver(function).rewriteFunction(); });
  });
}

}  // namespace whittle::translate
