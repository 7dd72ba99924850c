// Tail merging (cross-jumping): blocks with a common suffix and the same successors jump to one copy of that suffix.
//
//   a: A; TAIL(1);  b: B; TAIL(2)  =>  a: A; goto t(1);  b: B; goto t(2);  t(x): TAIL(x)
//
// Operands that differ become parameters. The blocks dominate no others, so no other code uses the values of a tail.
#include <algorithm>

#include "ir/operators.h"
#include "passes/function/passes.h"
#include "support/hash.h"
#include "support/sort.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kCommonTail{kMergeTails, "common-tail", "Identical code at the end of several paths is kept once."};

constexpr u32 kMaxTailInsts = 48;
constexpr u32 kMaxInputs = 16;
/// The number of following candidates, in sorted order, that each block is compared with.
constexpr u32 kMaxComparisons = 6;

class TailMerger : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    std::vector<Candidate> candidates;
    for (const BlockId block : function_.blocks.getIds())
      if (isCandidate(block)) candidates.push_back({hashExit(block), 0, 0, block});
    sortAscending(candidates, &Candidate::exitHash);
    for (auto first = candidates.begin(); first != candidates.end();) {
      const auto last = std::find_if(first, candidates.end(),
                                     [&](const Candidate& other) { return other.exitHash != first->exitHash; });
      if (last - first > 1) mergeGroup({first, last});
      first = last;
    }
    return changed_;
  }

 private:
  struct Candidate {
    u64 exitHash;  ///< Blocks can share a tail only if this is equal.
    u64 shortHash;
    u64 longHash;
    BlockId block;

    auto operator<=>(const Candidate&) const = default;
  };

  /// The defining block of a value, and its distance from the terminator. Both are unset for a parameter.
  struct Definition {
    BlockId block;
    u32 depth = kNone;
    u32 uses = 0;
  };

  /// An operand of the tail that differs between two blocks.
  struct Input {
    Value left;
    Value right;
    bool isArgument;  ///< An edge argument, which is already in a parameter's local.
  };

  using Inputs = SmallVector<Input, kMaxInputs + 1>;

  struct Match {
    u32 length = 0;  ///< In instructions, including the terminator.
    i32 saving = 0;
  };

  bool isCandidate(BlockId block) const {
    const Op op = function_.getTerminator(block).op;
    if (isTry(op) || op == Op::BrTable) return false;
    for (const Edge& edge : function_[block].edges)
      if (cfg_.getInEdges(edge.target).size() <= 1 || edge.target == block) return false;
    return cfg_.getDominatedEnd(block) == block.getNextId();
  }

  Value getInst(BlockId block, u32 depth) const {
    return function_[block].code[function_[block].code.size() - 1 - depth];
  }

  u64 hashExit(BlockId block) const {
    u64 hash = mixHash(hashInstruction(function_.getTerminator(block)), function_[block].scope.index);
    for (const Edge& edge : function_[block].edges)
      hash = mixHash(hash, edge.target.index * 2 + (edge.target < block ? 1 : 0));
    return function_[block].code.size() > 1 ? mixHash(hash, hashInstruction(function_[getInst(block, 1)])) : hash;
  }

  /// Returns the operands of the instruction at `depth` in `block`. A terminator's are followed by its edge arguments.
  Values getOperands(BlockId block, u32 depth) const {
    Values operands = function_[getInst(block, depth)].operands;
    if (depth == 0)
      for (const Edge& edge : function_[block].edges) operands.append(edge.args);
    return operands;
  }

  void hashTail(Candidate& candidate) {
    if (defs_.size() == 0) {
      defs_.growTo(function_.getValueCount());
      for (const BlockId block : function_.blocks.getIds())
        function_.forEachUse(block, [&](Value use) { ++defs_[use].uses; });
    }
    const BlockId block = candidate.block;
    const u32 size = function_[block].code.size();
    for (u32 depth = 0; depth < size; ++depth)
      defs_[getInst(block, depth)] = {block, depth, defs_[getInst(block, depth)].uses};
    for (u32 depth = 0; depth < std::min(size, 8U); ++depth) {
      u64& hash = depth < 3 ? candidate.shortHash : candidate.longHash;
      hash = mixHash(hash, hashInstruction(function_[getInst(block, depth)]));
      for (const Value operand : getOperands(block, depth))
        candidate.longHash = mixHash(candidate.longHash, getDepth(block, operand) == kNone ? operand.index : 0);
    }
  }

  u32 getDepth(BlockId block, Value value) const { return defs_[value].block == block ? defs_[value].depth : kNone; }

  bool hasSameExits(BlockId left, BlockId right) const {
    const auto isSame = [&](const Edge& a, const Edge& b) {
      return a.target == b.target && (a.target < left) == (b.target < right);
    };
    return function_[left].scope == function_[right].scope &&
           std::ranges::equal(function_[left].edges, function_[right].edges, isSame);
  }

  /// Returns the best common tail, or that of `length` instructions if nonzero, with the bytes saved in `right`.
  Match matchTails(BlockId left, BlockId right, u32 length = 0) const {
    Match best;
    if (!hasSameExits(left, right)) return best;
    const u32 limit =
        std::min({function_[left].code.size(), function_[right].code.size(), length != 0 ? length : kMaxTailInsts});
    Inputs inputs;
    i32 shared = 0;
    for (u32 depth = 0; depth < limit; ++depth) {
      const Value a = getInst(left, depth);
      const Value b = getInst(right, depth);
      if (!canMerge(function_[a], function_[b])) break;
      // If the extended tail defines one of its inputs, it must do so in both blocks.
      if (std::ranges::any_of(inputs, [&](const Input& input) { return (input.left == a) != (input.right == b); }))
        break;
      inputs.eraseIf([&](const Input& input) { return input.left == a; });
      shared += static_cast<i32>(wasm::getEncodedSize(function_[b])) +
                (defs_[b].uses > 1 ? cost::kAccess * static_cast<i32>(defs_[b].uses) : 0);
      const u32 operandCount = function_[a].operands.size();
      if (!collectInputs(getOperands(left, depth), getOperands(right, depth), operandCount, inputs, shared)) break;

      const bool isWhole = depth + 1 == function_[right].code.size() && function_[right].params.empty();
      const i32 saving = shared - computeInputCost(left, right, inputs) - (isWhole ? 0 : cost::kJump);
      if (length != 0 ? depth + 1 == length : saving > best.saving) best = {depth + 1, saving};
    }
    return best;
  }

  static bool canMerge(const Inst& left, const Inst& right) {
    return left.isIdenticalTo(right) && left.result == right.result && left.operands.size() == right.operands.size() &&
           !isPinned(left);
  }

  /// Adds the differing operand pairs to `inputs`. Returns false if a pair cannot become a block parameter.
  bool collectInputs(const Values& left, const Values& right, u32 operandCount, Inputs& inputs, i32& shared) const {
    for (u32 i = 0; i < left.size(); ++i) {
      if (left[i] == right[i]) {
        if (i < operandCount || function_[right[i]].isFloating()) shared += computeReadSize(function_[right[i]]);
        continue;
      }
      const ValType type = function_[left[i]].result;
      if (type != function_[right[i]].result || function_[left[i]].op == Op::RefFunc) return false;
      const Input* existing = std::ranges::find_if(
          inputs, [&](const Input& other) { return other.left == left[i] && other.right == right[i]; });
      if (existing == inputs.end()) inputs.push_back({left[i], right[i], i >= operandCount});
      if (inputs.size() > kMaxInputs) return false;
    }
    return true;
  }

  i32 computeInputCost(BlockId left, BlockId right, std::span<const Input> inputs) const {
    i32 cost = 0;
    bool isStackFree = true;
    for (const auto& [a, b, isArgument] : inputs) {
      if (isArgument) continue;
      const auto isStackable = [&](BlockId block, Value value) {
        return function_[value].isFloating() || (getDepth(block, value) != kNone && defs_[value].uses == 1);
      };
      if (isStackable(left, a) && isStackable(right, b)) {
        cost += std::exchange(isStackFree, false) ? 1 : 3 * cost::kAccess;
      } else {
        cost += 2 * cost::kAccess;
      }
    }
    return cost;
  }

  void mergeGroup(std::span<Candidate> group) {
    for (Candidate& candidate : group) hashTail(candidate);
    sortAscending(group);
    for (u32 i = 0; i < group.size(); ++i) {
      const BlockId leader = group[i].block;
      if (!leader) continue;
      Match best;
      for (const Candidate& other : group.subspan(i + 1, std::min(kMaxComparisons, count(group) - i - 1)))
        if (const Match match = other.block ? matchTails(leader, other.block) : Match(); match.saving > best.saving)
          best = match;
      if (best.length == 0) continue;

      const i32 margin = editor_.getCostModel(leader).minTailSavings;
      std::vector<Candidate*> members{&group[i]};
      i32 saving = 0;
      for (u32 j = i + 1, misses = 0; j < group.size() && misses < kMaxComparisons; ++j) {
        const i32 memberSaving = group[j].block ? matchTails(leader, group[j].block, best.length).saving : 0;
        misses = memberSaving > margin / 2 ? 0 : misses + 1;
        if (misses > 0) continue;
        members.push_back(&group[j]);
        saving += memberSaving;
      }
      const auto& edges = function_[leader].edges;
      const bool reusesLabel = edges.size() == 1 && cfg_.getInEdges(edges[0].target).size() == members.size();
      if (saving <= (reusesLabel ? 0 : cost::kLabel + margin)) continue;
      std::vector<BlockId> blocks;
      blocks.reserve(members.size());
      for (Candidate* member : members) blocks.push_back(std::exchange(member->block, {}));
      extractTail(blocks, best.length);
      changed_ = true;
    }
  }

  /// Moves the last `length` instructions of `blocks[0]` to a new block, and redirects all `blocks` to it.
  void extractTail(std::span<const BlockId> blocks, u32 length) {
    const BlockId leader = blocks[0];
    const BlockId tail = function_.addBlock(function_[leader].scope, kColdWeight);
    for (const BlockId block : blocks)
      function_[tail].weight = std::max(function_[tail].weight, function_[block].weight);
    for (const BlockId block : blocks.subspan(1))
      editor_.record(kCommonTail, getInst(block, length - 1), "a jump to the same code");

    std::vector<Values> inputs;
    const auto getOrAddInput = [&](const Values& column) {
      if (getDepth(leader, column[0]) < length || std::ranges::count(column, column[0]) == std::ssize(column))
        return column[0];
      const auto index = static_cast<u32>(std::ranges::find(inputs, column) - inputs.begin());
      if (index < inputs.size()) return function_[tail].params[index];
      inputs.push_back(column);
      return function_.addParam(tail, function_[column[0]].result);
    };
    for (u32 depth = length; depth-- > 0;) {
      const Value kept = getInst(leader, depth);
      std::vector<Values> columns(getOperands(leader, depth).size());
      for (const BlockId block : blocks) {
        const Values operands = getOperands(block, depth);
        for (u32 i = 0; i < operands.size(); ++i) columns[i].push_back(operands[i]);
        Inst& merged = function_[kept];
        const Inst& other = function_[getInst(block, depth)];
        merged.flags = (merged.flags & other.flags) | ((merged.flags | other.flags) & InstFlag::NeverInline);
        merged.origin = editor_.module.mergeOrigins(merged.origin, other.origin);
      }
      Values operands;
      for (const Values& column : columns) operands.push_back(getOrAddInput(column));
      const Value* next = operands.begin();
      for (Value& operand : function_[kept].operands) operand = *next++;
      if (depth == 0)
        for (Edge& edge : function_[leader].edges)
          for (Value& arg : edge.args) arg = *next++;
      function_[tail].code.push_back(kept);
    }

    function_[tail].edges = function_[leader].edges;
    for (u32 i = 0; i < blocks.size(); ++i) {
      Block& block = function_[blocks[i]];
      const u32 origin = function_[getInst(blocks[i], length - 1)].origin;
      block.code.truncate(block.code.size() - length);
      block.edges.clear();
      Edge edge{tail, {}};
      for (const Values& column : inputs) edge.args.push_back(column[i]);
      function_.appendJump(blocks[i], std::move(edge), origin);
    }
  }

  const Cfg& cfg_ = editor_.getCfg();
  IdVector<Value, Definition> defs_;
};

Changes mergeTails(FunctionContext& editor) {
  if (editor.function.getBlockCount() <= 2 || !editor.isEnabled(kCommonTail)) return {};
  return toChanges(TailMerger(editor).transformFunction(), Changed::ControlFlow);
}

}  // namespace

const FunctionPass kMergeTails{{"merge-tails", "Keeps one copy of code that ends several paths."}, mergeTails};

}  // namespace whittle::passes
