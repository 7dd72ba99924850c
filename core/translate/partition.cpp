#include "translate/partition.h"

#include <map>
#include <utility>

#include "ir/builder.h"
#include "ir/cfg.h"
#include "lower/features/rebuild.h"
#include "support/sort.h"
#include "wasm/module_builder.h"

namespace whittle::translate {
namespace {

using namespace ir;

/// While a subtree exceeds `maxLength`, its children of at least `minRegionLength` are extracted. Lengths are counts of
/// SSA instructions, each of which takes up to 30 bytes of V8 bytecode.
struct Limit {
  u32 maxLength;
  u32 minRegionLength;
};
constexpr Limit kSoftLimit{1000, 100};
/// Calling such a short region costs more than it saves, unless the engine would otherwise never optimize the function.
constexpr Limit kHardLimit{1500, 15};
/// Maximum number of arguments plus results.
constexpr u32 kMaxInterfaceValues = 200;
/// Work budget for copying regions that are then rejected, as a multiple of the function's value count.
constexpr u32 kMaxRejectedCopyFactor = 16;

/// A successor block outside a region.
struct Exit {
  BlockId target;
  /// Per parameter: the value defined outside the region that all edges to `target` pass, if there is one.
  Values shared;
  /// Per remaining parameter: its index in the region's results.
  std::vector<u32> resultIndices;
};

/// Copies a region into a new function. `extractFunction` then replaces the region with a call.
class Region {
 public:
  /// The region is the block range [`root`, `end`). `nextBlocks` links the blocks that have not been extracted yet.
  Region(Function& parent, const IdVector<Value, BlockId>& definingBlocks, const IdVector<BlockId, BlockId>& nextBlocks,
         BlockId root, BlockId end)
      : parent_(parent), definingBlocks_(definingBlocks), root_(root), end_(end) {
    for (BlockId block = root; block < end; block = nextBlocks[block]) blocks_.push_back(block);
    findExits();
    copyBlocks();
  }

  u32 getInterfaceWidth() const { return count(arguments_) + count(body_.results); }

  /// Counts the edges and edge arguments of the branch after the call. An enclosing region copies that branch.
  u32 computeDispatchSize() const {
    u32 size = 0;
    for (const Exit& exit : exits_) size += 1 + count(exit.shared);
    return size;
  }

  u32 getCopiedBlockCount() const { return body_.getBlockCount(); }

  void extractFunction(wasm::Module& module) && {
    std::vector<ValType> params;
    params.reserve(arguments_.size());
    for (const Value argument : arguments_) params.push_back(parent_[argument].result);
    const u32 index = addFunction(module, "", {.type = module.types.internSignature(params, body_.results)});
    for (const BlockId block : blocks_) {
      parent_[block].code.clear();
      parent_[block].edges.clear();
    }
    appendCall(index);
    lower::replaceCode(module, index, std::move(body_));
  }

 private:
  bool contains(BlockId block) const { return root_ <= block && block < end_; }
  bool definesValue(Value value) const { return contains(definingBlocks_[value]); }

  void findExits() {
    for (const BlockId block : blocks_) {
      for (const Edge& edge : parent_[block].edges) {
        if (contains(edge.target)) continue;
        const auto [entry, isNew] = exitIndices_.emplace(edge.target, count(exits_));
        if (isNew) exits_.push_back({edge.target, edge.args});
        Values& shared = exits_[entry->second].shared;
        for (u32 i = 0; i < shared.size(); ++i)
          if (shared[i] != edge.args[i] || definesValue(edge.args[i])) shared[i] = {};
      }
    }
    if (exits_.size() > 1) body_.results.emplace_back(ValType::I32);
    for (Exit& exit : exits_) allocateResults(exit);
  }

  /// Assigns result indices to the arguments of `exit`. Only one exit is taken per call, so exits share results.
  void allocateResults(Exit& exit) {
    std::vector<ValType>& results = body_.results;
    std::vector<bool> isTaken(results.size() + exit.shared.size());
    if (exits_.size() > 1) isTaken[0] = true;
    for (u32 i = 0; i < exit.shared.size() && results.size() <= kMaxInterfaceValues; ++i) {
      if (exit.shared[i]) continue;
      const ValType type = parent_[parent_[exit.target].params[i]].result;
      u32 index = 0;
      while (index < results.size() && (isTaken[index] || results[index] != type)) ++index;
      if (index == results.size()) results.push_back(type);
      isTaken[index] = true;
      exit.resultIndices.push_back(index);
    }
  }

  void copyBlocks() {
    body_.addBlock(kRootScope);
    scopes_[kRootScope] = kRootScope;
    for (const BlockId block : blocks_) {
      const BlockId copy = blockCopies_[block] = body_.addBlock(remapScope(parent_[block].scope));
      for (const Value param : parent_[block].params) values_[param] = body_.addParam(copy, parent_[param].result);
    }
    Edge entry{blockCopies_[root_], {}};
    for (const Value param : parent_[root_].params) entry.args.push_back(addArgument(param));
    body_.appendJump(kEntry, std::move(entry));

    for (const BlockId block : blocks_) {
      for (const Value value : parent_[block].code) {
        const Inst& inst = parent_[value];
        const Value copy = values_[value] =
            body_.appendInst(blockCopies_[block], remapInst(inst), inst.result, remapValues(inst.operands));
        body_[copy].flags = inst.flags;
      }
      for (const Edge& edge : parent_[block].edges) {
        Edge copy =
            contains(edge.target) ? Edge{blockCopies_[edge.target], remapValues(edge.args)} : Edge{addReturn(edge), {}};
        body_[blockCopies_[block]].edges.push_back(std::move(copy));
      }
    }
  }

  BlockId addReturn(const Edge& edge) {
    const u32 exitIndex = exitIndices_[edge.target];
    const Exit& exit = exits_[exitIndex];
    Values results;
    for (const ValType type : body_.results) results.push_back(body_.getZero(type));
    if (exits_.size() > 1) results[0] = body_.getNumber(ValType::I32, exitIndex);
    for (u32 i = 0, next = 0; next < exit.resultIndices.size(); ++i)
      if (!exit.shared[i]) results[exit.resultIndices[next++]] = remapValue(edge.args[i]);
    const BlockId block = body_.addBlock(kRootScope);
    body_.appendInst(block, {.op = Op::Return}, {}, std::move(results));
    return block;
  }

  Value addArgument(Value argument) {
    arguments_.push_back(argument);
    return body_.addParam(kEntry, parent_[argument].result);
  }

  /// Definitions precede uses, so a `value` without a copy is a constant or is defined outside the region.
  Value remapValue(Value value) {
    Value& copy = values_[value];
    const Inst& inst = parent_[value];
    if (!copy) copy = inst.isFloating() ? body_.getConstant(remapInst(inst), inst.result) : addArgument(value);
    return copy;
  }

  Values remapValues(const Values& values) {
    Values copies;
    for (const Value value : values) copies.push_back(remapValue(value));
    return copies;
  }

  /// The parent of `scope` has an earlier block, so it is already remapped.
  ScopeId remapScope(ScopeId scope) {
    ScopeId& copy = scopes_[scope];
    if (!copy) copy = body_.scopes.add({parent_.scopes[scope].kind, scopes_[parent_.scopes[scope].parent]});
    return copy;
  }

  wasm::Instruction remapInst(const Inst& inst) { return body_.importInstruction(inst, parent_); }

  void appendCall(u32 callee) {
    const Builder builder{parent_, root_};
    const Value call = builder.emit({.op = Op::Call, .index = callee}, {}, std::move(arguments_));
    const Values results = builder.emitResults(call, body_.results);
    std::vector<u32> cases;
    for (Exit& exit : exits_) {
      for (u32 next = 0; Value& argument : exit.shared)
        if (!argument) argument = results[exit.resultIndices[next++]];
      cases.push_back(count(cases));
      parent_[root_].edges.push_back({exit.target, std::move(exit.shared)});
    }
    if (exits_.size() < 2) {
      builder.emit({.op = exits_.empty() ? Op::Unreachable : Op::Br});
    } else if (exits_.size() == 2) {
      std::swap(parent_[root_].edges[0], parent_[root_].edges[1]);
      builder.emit({.op = Op::BrIf}, {}, {results[0]});
    } else {
      builder.emit({.op = Op::BrTable, .index = count(parent_.tables)}, {}, {results[0]});
      parent_.tables.push_back(std::move(cases));
    }
  }

  Function& parent_;
  const IdVector<Value, BlockId>& definingBlocks_;
  BlockId root_;
  BlockId end_;
  std::vector<BlockId> blocks_;
  std::vector<Exit> exits_;
  std::map<BlockId, u32> exitIndices_;

  Function body_;
  Values arguments_;
  std::map<Value, Value> values_;
  std::map<BlockId, BlockId> blockCopies_;
  std::map<ScopeId, ScopeId> scopes_;
};

/// Replaces every return with a jump to one new block, which is outside all regions.
void redirectReturns(Function& function) {
  const BlockId exit = addReturnBlock(function);
  for (const BlockId block : IdRange(kEntry, exit))
    if (const Inst& last = function.getTerminator(block); last.op == Op::Return)
      function.setJump(block, {exit, last.operands});
}

/// Variables are local to one function, and a tail call would replace the region's frame instead of the parent's.
bool preventsExtraction(const Inst& inst) {
  return inst.op == Op::LocalGet || inst.op == Op::LocalSet || isTailCall(inst.op);
}

/// Traverses the dominator tree bottom-up, and extracts the longest children of each subtree that exceeds a `Limit`.
void partitionFunction(wasm::Module& module, Function& function) {
  const Cfg cfg(function);
  const u32 blockCount = function.getBlockCount();
  redirectReturns(function);
  IdVector<Value, BlockId> definingBlocks = function.findDefiningBlocks();
  IdVector<BlockId, u32> lengths(blockCount);
  IdVector<BlockId, u8> isPinned(blockCount);
  IdVector<BlockId, BlockId> nextBlocks(blockCount);
  u64 rejectedWork = 0;
  const auto getLength = [&](BlockId block) { return function[block].code.size(); };

  for (u32 index = blockCount; index-- > 0;) {
    const BlockId block(index);
    nextBlocks[block] = block.getNextId();
    lengths[block] = getLength(block);
    isPinned[block] =
        std::ranges::any_of(function[block].code, [&](Value value) { return preventsExtraction(function[value]); });
    std::vector<BlockId> children;
    for (BlockId child = block.getNextId(); child < cfg.getDominatedEnd(block); child = cfg.getDominatedEnd(child)) {
      lengths[block] += lengths[child];
      isPinned[block] |= isPinned[child];
      if (isPinned[child] == 0 && lengths[child] >= kHardLimit.minRegionLength && function[child].scope == kRootScope &&
          function[function[child].code[0]].op != Op::Catch)
        children.push_back(child);
    }
    sortAscending(children, [&](BlockId child) { return ~lengths[child]; });
    for (const BlockId child : children) {
      if (lengths[block] <= (lengths[child] >= kSoftLimit.minRegionLength ? kSoftLimit : kHardLimit).maxLength ||
          rejectedWork > kMaxRejectedCopyFactor * u64{function.getValueCount()})
        break;
      Region region(function, definingBlocks, nextBlocks, child, cfg.getDominatedEnd(child));
      // In deeply nested code a region has an exit for each enclosing construct. Bounding the dispatch by the region's
      // length keeps the total size of all dispatches linear in the function's length.
      if (region.getInterfaceWidth() > std::min(kMaxInterfaceValues, lengths[child] / 2) ||
          region.computeDispatchSize() > lengths[child]) {
        rejectedWork += std::max({lengths[child], region.getCopiedBlockCount(), region.computeDispatchSize()});
        continue;
      }
      std::move(region).extractFunction(module);
      nextBlocks[child] = cfg.getDominatedEnd(child);
      definingBlocks.growTo(function.getValueCount());
      for (const Value value : function[child].code) definingBlocks[value] = child;
      lengths[block] -= lengths[child] - getLength(child);
    }
  }
}

}  // namespace

void partitionLongFunctions(wasm::Module& module) {
  const u32 functionCount = count(module.functions);
  for (u32 index = 0; index < functionCount; ++index) {
    // Stack code has about two instructions per SSA instruction.
    if (module.functions[index].code.instructions.size() <= 2 * size_t{kSoftLimit.maxLength}) continue;
    lower::rebuildFunction(module, index, [&](Function& function) { partitionFunction(module, function); });
  }
}

}  // namespace whittle::translate
