#include "lower/features/vector_shapes.h"

#include <algorithm>

#include "support/union_find.h"

namespace whittle::lower {
namespace {

using namespace analysis;
using ir::Value;
using wasm::Op;

class LaneShapeSelector {
 public:
  explicit LaneShapeSelector(const ir::Function& function) : function_(function), webs_(function.getValueCount()) {}

  IdVector<Value, Shape> selectShapes() {
    for (const ir::Block& block : function_.blocks) {
      for (const Value value : block.code) visitInst(value);
      for (const ir::Edge& edge : block.edges)
        for (u32 i = 0; i < edge.args.size(); ++i) joinWebs(function_[edge.target].params[i], edge.args[i]);
    }
    IdVector<Value, std::array<u32, 6>> histograms(function_.getValueCount());
    for (const auto [value, shape] : preferences_) ++histograms[webs_.find(value)][std::to_underlying(shape)];
    IdVector<Value, Shape> shapes(function_.getValueCount());
    for (const Value value : function_.insts.getIds()) {
      const auto& histogram = histograms[webs_.find(value)];
      // Ties prefer the shape with the fewest lanes.
      shapes[value] = std::ranges::max({Shape::I64, Shape::F64, Shape::I32, Shape::F32, Shape::I16, Shape::I8}, {},
                                       [&](Shape shape) { return histogram[std::to_underlying(shape)]; });
    }
    return shapes;
  }

 private:
  /// Excludes constants, which have no cost in any shape.
  bool isCandidate(Value value) const {
    return function_[value].result == ir::ValType::V128 && !function_[value].isFloating();
  }

  void joinWebs(Value result, Value operand) {
    if (isCandidate(result) && isCandidate(operand)) webs_.unite(result, operand);
  }
  void addPreference(Value value, Shape shape) {
    if (isCandidate(value)) preferences_.emplace_back(value, shape);
  }

  void visitInst(Value value) {
    const ir::Inst& inst = function_[value];
    std::optional<LaneShapes> shapes;
    if (const std::optional<Shape> shape = getAccessShape(inst.op)) shapes = {*shape, *shape};
    if (inst.op == Op::I8x16Shuffle) {
      const Shape granularity = getIntegerShape(computeShuffleGranularity(function_.vectors[inst.index]));
      if (granularity < Shape::I32) shapes = {granularity, granularity};
    } else if (!shapes && getOpcodeInfo(inst.op).feature.has(wasm::Feature::Simd)) {
      shapes = findLaneShapes(inst.op);
    }
    if (shapes) addPreference(value, shapes->result);
    for (const Value operand : inst.operands)
      shapes ? addPreference(operand, shapes->operands) : joinWebs(value, operand);
  }

  const ir::Function& function_;
  UnionFind<Value> webs_;
  std::vector<std::pair<Value, Shape>> preferences_;
};

}  // namespace

IdVector<Value, Shape> chooseShapes(const ir::Function& function) { return LaneShapeSelector(function).selectShapes(); }

std::optional<Shape> getAccessShape(Op op) {
  const wasm::OpInfo& info = getOpcodeInfo(op);
  if (isExtendingLoad(op))
    return static_cast<Shape>(1 + (std::to_underlying(op) - std::to_underlying(Op::V128Load8x8S)) / 2);
  const bool isAccess = info.immediate == wasm::Immediate::Access || info.immediate == wasm::Immediate::AccessAndLane;
  // A 4-byte or 8-byte lane may be an integer or a float, so its uses determine the shape.
  if (!isAccess || !info.feature.has(wasm::Feature::Simd) || info.accessLog2 > 1) return std::nullopt;
  return static_cast<Shape>(info.accessLog2);
}

}  // namespace whittle::lower
