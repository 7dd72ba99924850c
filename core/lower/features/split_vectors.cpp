#include "lower/features/split_vectors.h"

#include <functional>
#include <map>
#include <unordered_map>

#include "ir/operators.h"
#include "lower/features/vector_shapes.h"

namespace whittle::lower {
namespace {

using namespace analysis;
using ir::BlockId;
using ir::Inst;
using ir::Value;
using enum Op;

constexpr std::array kLoads{I32Load8U, I32Load16U, I32Load, I64Load, F32Load, F64Load};
constexpr std::array kStores{I32Store8, I32Store16, I32Store, I64Store, F32Store, F64Store};
constexpr std::array kExtendingLoads{I32Load8S, I32Load8U, I32Load16S, I32Load16U, I64Load32S, I64Load32U};

Shape clampShape(Shape shape, u32 bytes) { return getLaneBytes(shape) <= bytes ? shape : getIntegerShape(bytes); }

class Scalarizer {
 public:
  Scalarizer(const Job& job, u32 index, ir::Function& function)
      : job_(job), index_(index), function_(function), shapes_(chooseShapes(function)) {}
  Scalarizer(const Scalarizer&) = delete;
  Scalarizer& operator=(const Scalarizer&) = delete;

  void splitFunction() {
    for (const BlockId block : function_.blocks.getIds())
      if (block != ir::kEntry) splitParams(block);
    for (const BlockId block : function_.blocks.getIds()) {
      block_ = block;
      reshaped_.clear();
      const auto code = std::exchange(function_[block].code, {});
      for (const Value value : code) visitInst(value, value == code.back());
    }
    function_.applyReplacements();
    std::ranges::replace(function_.variables, ValType(ValType::V128), ValType(ValType::I64));
  }

 private:
  bool isVector(Value value) const { return function_[value].result == ValType::V128; }

  void splitParams(BlockId block) {
    oldParams_.push_back(function_[block].params);
    for (const Value param : std::exchange(function_[block].params, {})) {
      if (!isVector(param)) {
        function_[block].params.push_back(param);
        continue;
      }
      Lanes& lanes = split_[param.index] = {shapes_[param]};
      for (u32 lane = 0; lane < getLaneCount(lanes.shape); ++lane)
        lanes.values[lane] = function_.addParam(block, getLaneType(lanes.shape));
    }
  }

  Value appendInst(Instruction instruction, ValType type, ir::Values operands) {
    instruction.origin = origin_;
    emitted_.push_back(instruction);
    return function_.appendInst(block_, instruction, type, std::move(operands));
  }

  Value emitScalar(Op op, const ir::Values& operands) {
    const ValType type = op == Select ? function_[operands[0]].result : ValType(getOpcodeInfo(op).result);
    // Lowering must not introduce another feature, so an unavailable opcode becomes a helper call.
    if (!getOpcodeInfo(op).feature.without(job_.module.features).empty())
      return appendInst(makeOp(Call, job_.linker.linkHelper(getOpcodeInfo(op).name)), type, operands);
    return appendInst({.op = op}, type, operands);
  }

  Lanes getLanes(Value vector, Shape shape) {
    if (function_[vector].op == V128Const)
      return expander_.splitConstant(function_.vectors[function_[vector].index], shape);
    const auto [entry, isNew] = reshaped_.try_emplace({vector.index, shape});
    if (!isNew) return entry->second;
    const auto found = split_.find(vector.index);
    Lanes halves;
    for (u8 lane = 0; found == split_.end() && lane < 2; ++lane)
      halves.values[lane] = appendInst({.op = I64x2ExtractLane, .lane = lane}, ValType::I64, {vector});
    return entry->second = expander_.reshapeVector(found == split_.end() ? halves : found->second, shape);
  }

  Shape getShape(Value vector) const {
    const auto found = split_.find(vector.index);
    return found == split_.end() ? Shape::I64 : found->second.shape;
  }

  Value materializeVector(Value vector) {
    if (!split_.contains(vector.index)) return vector;
    const Lanes halves = getLanes(vector, Shape::I64);
    const Value low = appendInst({.op = I64x2Splat}, ValType::V128, {halves.values[0]});
    return appendInst({.op = I64x2ReplaceLane, .lane = 1}, ValType::V128, {low, halves.values[1]});
  }

  void splitArguments() {
    for (ir::Edge& edge : function_[block_].edges) {
      const ir::Values old = edge.args;
      const ir::Values& params = oldParams_[edge.target.index - 1];
      ir::Values args;
      for (u32 i = 0; i < old.size(); ++i) {
        if (!isVector(old[i])) {
          args.push_back(old[i]);
          continue;
        }
        const Lanes lanes = getLanes(old[i], shapes_[params[i]]);
        for (const Value lane : std::span(lanes.values).first(getLaneCount(lanes.shape))) args.push_back(lane);
      }
      edge.args = std::move(args);
    }
  }

  /// Emits a scalar load or store `offset` bytes into the vector access `original`.
  Value emitAccess(const Inst& original, Op op, u32 offset, Value stored = {}) {
    Instruction part{.op = op, .index = original.index};
    part.alignLog2 = std::min<u8>(original.alignLog2, getOpcodeInfo(op).accessLog2);
    part.setBits(original.getBits() + offset);
    const Value address = function_.resolveValue(original.operands[0]);
    return stored ? appendInst(part, {}, {address, stored}) : appendInst(part, getOpcodeInfo(op).result, {address});
  }

  /// Accesses the last lane first. It is out of bounds if any lane is, so a trapping store writes nothing.
  Lanes splitAccess(Inst inst, Shape shape) {
    const u32 size = getAccessBytes(inst);
    const u64 maxOffset = makeLowMask(job_.module.memories[inst.index].limits.is64 ? 64 : 32);
    if (inst.getBits() > maxOffset - (size - 1)) {
      // The access always traps, and the lane offsets would overflow the offset immediate.
      inst.setBits(maxOffset);
      emitAccess(inst, I64Load, 0);
      inst.setBits(0);
    }
    const auto getShapeIndex = [&] { return std::to_underlying(shape); };
    if (inst.op == V128Store) {
      shape = getShape(inst.operands[1]);
      const Lanes lanes = getLanes(inst.operands[1], shape);
      for (u32 lane = getLaneCount(shape); lane-- > 0;)
        emitAccess(inst, kStores[getShapeIndex()], lane * getLaneBytes(shape), lanes.values[lane]);
      return {};
    }
    if (getOpcodeInfo(inst.op).immediate == Immediate::AccessAndLane) return splitLaneAccess(inst, size);

    const bool isSplat = V128Load8Splat <= inst.op && inst.op <= V128Load64Splat;
    shape = getAccessShape(inst.op).value_or(clampShape(shape, size));
    const bool isExtending = isExtendingLoad(inst.op);
    const Op load = isExtending ? kExtendingLoads[std::to_underlying(inst.op) - std::to_underlying(V128Load8x8S)]
                                : kLoads[getShapeIndex()];
    const u32 step = getAccessBytes(makeOp(load));
    Lanes lanes = expander_.splitConstant({}, shape);
    for (u32 lane = size / step; lane-- > 0;) lanes.values[lane] = emitAccess(inst, load, lane * step);
    for (u32 lane = size / step; isSplat && lane < getLaneCount(shape); ++lane)
      lanes.values[lane] = lanes.values[lane - size / step];
    return lanes;
  }

  Lanes splitLaneAccess(const Inst& inst, u32 size) {
    const Shape operandShape = getShape(inst.operands[1]);
    const Shape shape = getLaneBytes(operandShape) == size ? operandShape : getIntegerShape(size);
    Lanes lanes = getLanes(inst.operands[1], shape);
    lanes.isMask = false;
    Value& lane = lanes.values[inst.lane];
    lane = inst.result.isVoid() ? emitAccess(inst, kStores[std::to_underlying(shape)], 0, lane)
                                : emitAccess(inst, kLoads[std::to_underlying(shape)], 0);
    return lanes;
  }

  Lanes splitOperation(const Inst& inst, Value value) {
    Shape shape = getIntegerShape(getLaneBytes(isVector(value) ? shapes_[value] : getShape(inst.operands[0])));
    if (const std::optional<LaneShapes> fixed = findLaneShapes(inst.op)) shape = fixed->operands;
    if (inst.op == I8x16Shuffle) {
      const Value source = inst.operands[function_[inst.operands[0]].isFloating() ? 1 : 0];
      shape = clampShape(getShape(source), computeShuffleGranularity(function_.vectors[inst.index]));
    }
    if (inst.op == V128Bitselect && split_.contains(inst.operands[2].index) && split_[inst.operands[2].index].isMask)
      shape = getIntegerShape(getLaneBytes(getShape(inst.operands[2])));
    std::vector<Lanes> operands;
    for (const Value operand : inst.operands)
      operands.push_back(isVector(operand) ? getLanes(operand, shape)
                                           : Lanes{shape, {function_.resolveValue(operand)}});
    return expander_.expandInstruction(inst, operands);
  }

  Lanes splitSelect(const Inst& inst, Shape shape) {
    Lanes lanes = getLanes(inst.operands[0], shape);
    const Lanes falseLanes = getLanes(inst.operands[1], shape);
    lanes.isMask = lanes.isMask && falseLanes.isMask;
    for (u32 lane = 0; lane < getLaneCount(shape); ++lane)
      lanes.values[lane] = emitScalar(Select, {lanes.values[lane], falseLanes.values[lane], inst.operands[2]});
    return lanes;
  }

  /// Keeps the low half in the original variable and the high half in a new variable.
  Lanes splitVariable(const Inst& inst) {
    const auto [high, isNew] = highVariables_.try_emplace(inst.index);
    if (isNew) high->second = function_.addVariable(ValType::I64);
    Lanes halves = inst.op == LocalSet ? getLanes(inst.operands[0], Shape::I64) : Lanes();
    for (u32 half = 0; half < 2; ++half) {
      const Instruction part = makeOp(inst.op, half == 0 ? inst.index : high->second);
      Value& lane = halves.values[half];
      lane = inst.op == LocalSet ? appendInst(part, {}, {lane}) : appendInst(part, ValType::I64, {});
    }
    return halves;
  }

  std::optional<Lanes> splitInst(const Inst& inst, Value value) {
    const OpInfo& info = getOpcodeInfo(inst.op);
    if (ir::isSelect(inst.op) && isVector(value)) return splitSelect(inst, shapes_[value]);
    if (info.immediate == Immediate::Local && function_.variables[inst.index] == ValType::V128)
      return splitVariable(inst);
    if (!info.feature.has(Feature::Simd)) return std::nullopt;
    return info.referencedSpaces.has(Space::Memory) ? splitAccess(inst, shapes_[value]) : splitOperation(inst, value);
  }

  void visitInst(Value value, bool isTerminator) {
    const Inst inst = function_[value];
    origin_ = inst.origin;
    emitted_.clear();
    if (const std::optional<Lanes> lanes = splitInst(inst, value)) {
      if (isVector(value)) {
        split_[value.index] = *lanes;
      } else if (!inst.result.isVoid()) {
        function_.setReplacement(value, lanes->values[0]);
      }
      if (inst.origin != kNone && getOpcodeInfo(inst.op).feature.has(Feature::Simd)) recordInst(inst);
      return;
    }
    if (isTerminator) splitArguments();
    for (u32 i = 0; i < inst.operands.size() && inst.op != Extract; ++i) {
      const Value operand = materializeVector(inst.operands[i]);
      function_[value].operands[i] = operand;
    }
    function_[block_].code.push_back(value);
  }

  void recordInst(Instruction inst) {
    Code pools;
    if (inst.op == I8x16Shuffle) pools.vectorPool = {function_.vectors[std::exchange(inst.index, 0)]};
    // The operand reads are not generated yet, so estimate one local access per instruction.
    job_.recorder.recordLowering(Lowering::Simd, index_, inst, "scalar instructions for each lane", emitted_, pools,
                                 cost::kAccess * std::ssize(emitted_));
  }

  const Job& job_;
  u32 index_;
  ir::Function& function_;
  IdVector<Value, Shape> shapes_;
  const std::function<Value(Op, const ir::Values&)> emitter_ = std::bind_front(&Scalarizer::emitScalar, this);
  LaneExpander expander_{function_, emitter_};
  std::unordered_map<u32, Lanes> split_;
  std::vector<ir::Values> oldParams_;  ///< Per block, excluding the entry.
  std::map<u32, u32> highVariables_;

  BlockId block_;
  std::map<std::pair<u32, Shape>, Lanes> reshaped_;  ///< Cache for the current block.
  u32 origin_ = kNone;
  Instructions emitted_;
};

}  // namespace

void splitVectors(const Job& job, u32 index, ir::Function& function) {
  Scalarizer(job, index, function).splitFunction();
}

}  // namespace whittle::lower
