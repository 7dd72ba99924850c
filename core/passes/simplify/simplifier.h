// The `simplify` pass, documented in simplifier.cpp. Its methods are split by topic among the files of this directory.
#pragma once

#include "analysis/known_values.h"
#include "analysis/memory_ssa.h"
#include "passes/function/passes.h"
#include "passes/rules/rule.h"
#include "support/function_ref.h"

namespace whittle::passes {

class Simplifier : FunctionTransform {
 public:
  /// Adds the fact of an `Assume` or `AssumeRelation` to the known values.
  using AssumeFact = FunctionRef<void(const ir::Inst& assumption, analysis::KnownValues&)>;

  explicit Simplifier(ir::FunctionEditor& editor, AssumeFact assumeFact = {});

  bool simplifyBlocks();

 private:
  using Value = ir::Value;
  using BlockId = ir::BlockId;
  using Inst = ir::Inst;
  using ValueRange = analysis::ValueRange;
  using Version = analysis::MemorySsa::Version;
  using Bindings = std::array<Value, rules::kSlotCount>;

  /// The result of simplifying an instruction. `rewrite` is null if no simplification applies.
  struct Result {
    const Rewrite* rewrite = nullptr;
    Value value;  ///< The replacement. Unset if an instruction without a result is removed.

    explicit operator bool() const { return rewrite != nullptr; }
  };

  struct ValueState {
    u32 uses = 0;  ///< An estimate, to be used only for profitability and never for correctness.
    BlockId definingBlock;
    Version version;  ///< The memory version that the value reads.
    Value uniqueArg;  ///< For a parameter: its argument on all edges so far, or itself if they differ.
  };

  struct BlockState {
    u32 inDegree = 0;
    ir::Incoming lastEdge;
  };

  // simplifier.cpp
  void visitBlock(BlockId block);
  void enterBlock(BlockId block);
  void inferInductionRanges(BlockId header);
  void leaveBlock(BlockId block);
  Value processValue(Value value);
  Result simplifyValue(Value value);
  Result foldVector(Value value);
  Result foldScalar(Value value, const ValueRange& known);
  Value findEqualValue(const wasm::Instruction& instruction, const ir::Values& operands) const;
  bool isAvailable(Value value) const;
  Value findOrInsertValue(Value value, Version version);
  void appendValue(Value value);
  void replaceValue(Value value, Value replacement);
  /// Creates an instruction, simplifies it, and inserts the result before the current instruction.
  Value emitInst(wasm::Instruction instruction, wasm::ValType type, ir::Values operands);
  void setOperand(Value user, u32 operand, Value value);
  /// Calls `change` to edit `value` if `rewrite` is enabled. Returns whether it did.
  bool tryEdit(const Rewrite& rewrite, Value value, auto change) {
    if (!editor_.isEnabled(rewrite)) return false;
    editor_.applyEdit(rewrite, value, change);
    return changed_ = true;
  }
  Result tryRewrite(const Rewrite& rewrite, Value value = {}) const {
    return {editor_.isEnabled(rewrite) ? &rewrite : nullptr, value};
  }
  Result emitTrap();
  bool isLikelySingleUse(Value value) const { return value.index < values_.size() && values_[value].uses == 1; }
  ValueState& getState(Value value);

  // branches.cpp
  void simplifyTerminator(BlockId block);
  bool simplifyCondition(Value user, u32 operand);
  void simplifyTable(BlockId block);
  void foldBranch(BlockId block, u32 edge);
  void assumeEdge(ir::Incoming edge);
  void inferFromNegation(Value comparison, ValueRange& known);

  // selects.cpp
  Result simplifySelect(Value value);
  Result factorSelect(Value value);
  Result foldIntoSelect(Value value);

  // matching.cpp
  Result applyRules(Value value);
  void releaseOperands(Value value, const Bindings& kept);
  bool matchTerm(const rules::Term& term, Value value, bool needsSingleUse, Bindings& bindings) const;
  bool matchOperands(const rules::Term& term, Value value, bool needsSingleUse, Bindings& bindings,
                     const rules::CompiledRule* root) const;
  bool checkGuard(const rules::CompiledRule& rule, const Bindings& bindings) const;
  ValueRange evaluateTerm(const rules::Term& term, const Bindings& bindings) const;
  Value emitTerm(const rules::Term& term, const Bindings& bindings);

  // state.cpp
  Result simplifyRead(Value value);
  Result simplifyWrite(Value value);
  Result simplifyBulkMemory(Value value);
  Result fuseWithLoad(Value value);
  void simplifyAddress(Value value);
  void recordAccess(Value value);
  Value forwardStore(Value value, Value writer);

  // references.cpp
  Result simplifyReference(Value value);
  Result simplifyCast(Value value);
  Result readFromAllocation(Value value);
  Result readFromGlobal(Value value);
  Result simplifyCall(Value value);
  Result checkDereference(Value value);

  const wasm::Module& module_ = editor_.module;
  const ir::Cfg& cfg_ = editor_.getCfg();
  analysis::KnownValues known_{module_, function_};
  analysis::MemorySsa memorySsa_{editor_, function_, cfg_};
  IdVector<Value, ValueState> values_{function_.getValueCapacity()};
  IdVector<BlockId, BlockState> blocks_{function_.getBlockCount()};
  HashIndex<Value> valueTable_{function_.getValueCount() / 2};
  /// The dominators of the current block, each with the `known_` checkpoint taken on entry.
  std::vector<std::pair<BlockId, u32>> dominators_;
  BlockId block_;
  u32 origin_ = kNone;
  u32 depth_ = 0;            ///< The nesting depth of rewrites.
  bool hasTrapped_ = false;  ///< The rest of the current block is unreachable.
  bool replacedParams_ = false;
  AssumeFact assumeFact_;
};

}  // namespace whittle::passes
