// Block result selection: chooses the block parameters (phis) that are passed on the stack instead of in locals.
//
//   if  A  local.set $x  else  B  local.set $x  end  local.get $x  =>  if (result i32)  A  else  B  end
//
// Both choices are correct, so the choice is made before locals are allocated, from estimated per-edge costs.
#include "codegen/steps.h"

namespace whittle::codegen {
namespace {

const BookkeepingRewrite kBlockResult{kCodegen, "block-result",
                                      "A value is passed to a merge point on the stack, as a block result."};

struct ResultChooser {
  void selectResults() {
    for (const BlockId block : function.blocks.getIds()) {
      function.forEachUse(block, [&](Value value) {
        ++usages[value].count;
        usages[value].lastBlock = block;
      });
      for (const Value value : function[block].code)
        for (const Value operand : function[value].operands)
          if (definingBlocks[operand] == block) usages[operand].isUsedLocally = true;
    }

    // Iterate backward: a parameter benefits more if it is forwarded to another parameter that is passed on the stack.
    for (const BlockId block : IdRange(kEntry.getNextId(), BlockId(function.getBlockCount())).asReversed()) {
      if (function[block].params.empty() || cfg.isLoopHeader(block)) continue;
      if (block == plan.exit) {
        markCarriedParams(block, std::array{0U});
      } else if (const Choice choice = chooseParams(block); !choice.params.empty()) {
        context.record(kBlockResult, function, function[cfg.getInEdges(block)[0].source].getTerminator(),
                       "a branch with a value");
        markCarriedParams(block, choice.params);
      }
    }
  }

  struct Usage {
    u32 count = 0;
    BlockId lastBlock;
    bool isUsedLocally = false;  ///< A use in the defining block could take it from the stack.
    BlockId lastTarget;
  };

  struct Choice {
    SmallVector<u32, 4> params;
    i32 gain = 0;
  };

  /// Returns the branch opcode that will be emitted for the edges of `source`.
  Op getBranchOp(BlockId source) const {
    return plan.mustSplitEdges[source] != 0 ? Op::Br : function.getTerminator(source).op;
  }

  Choice chooseParams(BlockId block) {
    Choice best{.gain = context.policy.getCostModel(function[block].weight).minBlockResultSavings};
    if (!context.isEnabled(kBlockResult)) return best;
    i32 singlePenalty = 0;
    i32 multiPenalty = 0;
    for (const Incoming& in : cfg.getInEdges(block)) {
      const Op branch = getBranchOp(in.source);
      singlePenalty += branch == Op::Br ? 0 : branch == Op::BrIf ? cost::kDrop : cost::kLabel + cost::kJump;
      multiPenalty += branch == Op::Br ? 0 : cost::kLabel + cost::kJump;
    }

    Choice multiValue{.gain = -multiPenalty};
    SmallVector<ValType, 4> types;
    for (u32 param = 0; param < function[block].params.size(); ++param) {
      const i32 gain = estimateGain(block, param);
      if (gain - singlePenalty > best.gain) best = {{param}, gain - singlePenalty};
      const Value value = function[block].params[param];
      if (gain < 0 || !usages[value].isUsedLocally || usages[value].count != 1) continue;
      multiValue.params.push_back(param);
      multiValue.gain += gain;
      types.push_back(function[value].result);
    }
    // Functions are generated in parallel, so no type can be added and the block type must already exist.
    const bool hasType = types.size() > 1 && context.module.features.has(wasm::Feature::MultiValue) &&
                         context.module.types.findSignature({}, types) != kNone;
    return hasType && multiValue.gain > best.gain ? multiValue : best;
  }

  /// Moves the parameters at the ascending indices `chosen` to the front of `block`, and marks them as carried.
  void markCarriedParams(BlockId block, std::span<const u32> chosen) {
    Values& params = function[block].params;
    for (u32 index = 0; index < chosen.size(); ++index) {
      std::swap(params[index], params[chosen[index]]);
      plan.isCarried[params[index]] = 1;
      for (const Incoming& in : cfg.getInEdges(block)) {
        Values& args = getEdge(function, in).args;
        std::swap(args[index], args[chosen[index]]);
        if (definingBlocks[args[index]] == in.source) usages[args[index]].isUsedLocally = true;
      }
    }
  }

  i32 estimateGain(BlockId block, u32 param) {
    const Usage& usage = usages[function[block].params[param]];
    i32 gain = -cost::kAccess;
    if (usage.isUsedLocally) gain = usage.count == 1 ? cost::kAccess : 0;
    for (const Incoming& in : cfg.getInEdges(block))
      gain += estimateEdgeGain(block, in.source, getEdge(function, in).args[param]);
    for (const Incoming& in : cfg.getInEdges(block)) usages[getEdge(function, in).args[param]].lastTarget = {};
    return gain;
  }

  i32 estimateEdgeGain(BlockId block, BlockId source, Value arg) {
    const Op branch = getBranchOp(source);
    const Inst& inst = function[arg];
    Usage& usage = usages[arg];
    // Several conditional branches can share one preceding write.
    const bool isRepeat = std::exchange(usage.lastTarget, block) == block && branch != Op::Br;
    if (inst.isFloating()) {
      const bool isInitial = inst.isNumber() && inst.getBits() == 0 && !cfg.getLoop(block) && branch != Op::Br;
      return isRepeat || isInitial ? -static_cast<i32>(wasm::getEncodedSize(inst)) : cost::kAccess;
    }
    const bool isDefinedInSource =
        definingBlocks[arg] == source && (inst.op != Op::Param || (source != kEntry && !cfg.isLoopHeader(source)));
    if (isDefinedInSource && usage.count == 1 && branch != Op::BrTable) return cost::kAccess;
    const bool isLiveAfter = usage.lastBlock >= block || cfg.getLoop(definingBlocks[arg]) != cfg.getLoop(block);
    return isLiveAfter && !isRepeat ? cost::kAccess : -cost::kAccess;
  }

  const Context& context;
  Function& function;
  const Cfg& cfg;
  Plan& plan;
  IdVector<Value, BlockId> definingBlocks = function.findDefiningBlocks();
  IdVector<Value, Usage> usages{function.getValueCount()};
};

}  // namespace

void chooseBlockResults(const Context& context, Function& function, const Cfg& cfg, Plan& plan) {
  ResultChooser{context, function, cfg, plan}.selectResults();
}

}  // namespace whittle::codegen
