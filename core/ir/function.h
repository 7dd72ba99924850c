// A function in SSA form: a reducible graph with block parameters as phis. See docs/architecture.md for invariants.
#pragma once

#include <vector>

#include "context/cost_model.h"
#include "support/hash_index.h"
#include "support/id.h"
#include "support/small_vector.h"
#include "wasm/code.h"
#include "wasm/identity.h"

namespace whittle::ir {

using wasm::Op;
using wasm::ValType;

/// Identifies an instruction and its result, if any.
using Value = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using ScopeId = Id<struct ScopeTag>;
using Values = SmallVector<Value, 2>;

enum class InstFlag : u8 {
  /// A constant or an immutable global. It belongs to no block and is unique within the function.
  Floating,
  /// Proven not to trap at its position or at any position that it dominates.
  CannotTrap,
  /// A call that must never be inlined, or must be inlined whenever that is legal.
  NeverInline,
  AlwaysInline,
  /// A call for which hints allow more code growth than the optimization level does, or no growth.
  FavourSpeed,
  FavourSize,
  /// A parameter whose origin is a `local.get`, and not the call or block that produces its value.
  ReadFromLocal,
};

/// Opcodes have their WebAssembly semantics, with these exceptions:
///
/// - `Param` is a block parameter. The parameters of the entry block are the function parameters.
/// - `Extract` is result `index` of a multi-result instruction, which it must follow directly.
/// - `Copy` returns its operand as a distinct value. Code generation emits a local write for it.
/// - `Assume` returns its operand and asserts that trusted fact `index` holds for it.
/// - `AssumeRelation` has no result and asserts that the comparison `second` holds for its two operands.
/// - `LocalGet` and `LocalSet` access `Function::variables`.
/// - `Catch` starts a handler and returns its payload. `index` is the tag or `kNone`; `type()` is the `exnref` type.
/// - `Br` takes the block's only edge. `BrIf` takes edge 0 if its operand is nonzero, else edge 1. `BrTable` takes the
///   edge that `Function::tables[index]` selects.
/// - `Try` and `TryTable` take edge 0, which enters a new scope. The other edges lead to the handlers, in order.
/// - `Rethrow` has the scope of its handler as `index`.
struct Inst : wasm::Instruction {
  ValType result;
  Flags<InstFlag> flags;
  Value replacement;  ///< Set by `Function::setReplacement`.
  Values operands;

  bool isFloating() const { return flags.has(InstFlag::Floating); }
  bool isInteger() const { return op == Op::I32Const || op == Op::I64Const; }
  bool isNumber() const { return isNumberConstant(op); }
};
static_assert(sizeof(Inst) <= 48);

struct Edge {
  BlockId target;
  Values args;  ///< One per parameter of `target`.

  friend bool operator==(const Edge&, const Edge&) = default;
};

struct Block {
  Values params;
  SmallVector<Value, 6> code;  ///< Ends with the terminator.
  SmallVector<Edge, 2> edges;
  ScopeId scope;
  Weight weight = kDefaultWeight;

  Value getTerminator() const { return code.back(); }
  std::span<const Value> getBody() const { return {code.data(), code.size() - 1}; }
};

/// An exception-handling region. It is entered only by an edge of its `Try` or `TryTable`, and exited by any edge.
struct Scope {
  enum class Kind : u8 {
    Root,
    TryBody,
    Handler,  ///< A legacy `try` handler, which a `Rethrow` can refer to.
  };

  Kind kind = Kind::Root;
  ScopeId parent;    ///< Always a lower id.
  ScopeId delegate;  ///< For `try ... delegate`: the enclosing try body or root scope that receives exceptions.
};

inline constexpr BlockId kEntry{0};
inline constexpr ScopeId kRootScope{0};

class Function : public wasm::Identity {
 public:
  auto& operator[](this auto& self, Value value) { return self.insts[value]; }
  auto& operator[](this auto& self, BlockId block) { return self.blocks[block]; }
  auto& getTerminator(this auto& self, BlockId block) { return self.insts[self.blocks[block].getTerminator()]; }
  u32 getValueCount() const { return insts.size(); }
  /// Returns the value count plus a margin, so that a side table rarely grows while a pass creates values.
  u32 getValueCapacity() const { return getValueCount() + getValueCount() / 8 + 8; }
  u32 getBlockCount() const { return blocks.size(); }
  bool hasScopes() const { return scopes.size() > 1; }

  /// Creates an instruction without inserting it into a block. Invalidates references to all other instructions.
  Value createInst(const wasm::Instruction& instruction, ValType result, Values operands = {}) {
    return insts.add({instruction, result, {}, {}, std::move(operands)});
  }
  Value appendInst(BlockId block, const wasm::Instruction& instruction, ValType result = {}, Values operands = {});
  Value insertBeforeTerminator(BlockId block, Value value);
  /// Inserts `values` at the start of `block`, after any pinned instructions.
  void insertAtStart(BlockId block, std::span<const Value> values);
  BlockId addBlock(ScopeId scope, Weight weight = kDefaultWeight) {
    scopes.growTo(1);
    return blocks.add({.scope = scope, .weight = weight});
  }
  Value addParam(BlockId block, ValType type, u32 origin = kNone);
  /// Records that the `local.get` at `origin` produces `value`. A parameter takes the origin of its first read.
  void recordRead(Value value, u32 origin) {
    Inst& inst = insts[value];
    if (inst.op != Op::Param || inst.origin != kNone) return;
    inst.origin = origin;
    inst.flags |= InstFlag::ReadFromLocal;
  }
  u32 addVariable(ValType type);

  /// Terminates `block`, which must have no terminator, with a jump along `edge`.
  void appendJump(BlockId block, Edge edge, u32 origin = kNone);
  void setJump(BlockId block, Edge edge);
  BlockId splitEdge(BlockId source, u32 edge);

  /// Returns the interned floating value for the constant `instruction`.
  Value getConstant(const wasm::Instruction& instruction, ValType type);
  /// Returns the constant with `bits`. `type` must be i32, i64, f32 or f64.
  Value getNumber(ValType type, u64 bits);
  Value getZero(ValType type);
  /// Translates `instruction` from `source` to this function by copying its vector immediate or branch table.
  wasm::Instruction importInstruction(wasm::Instruction instruction, const Function& source);
  /// Returns the index of `vector` in `vectors`, adding it if needed, so that equal immediates have equal indices.
  u32 internVector(const wasm::V128& vector);

  /// Marks `value` as replaced. `applyReplacements` updates its uses; until then, use `resolveValue`.
  void setReplacement(Value value, Value replacement) { insts[value].replacement = replacement; }
  Value resolveValue(Value value) { return insts[value].replacement ? followReplacements(value) : value; }
  /// Rewrites all uses of replaced values, and removes the replaced instructions and parameters from their blocks.
  void applyReplacements();
  /// Removes each non-entry block parameter that satisfies `isRemoved`, and the corresponding edge arguments.
  void removeParams(auto isRemoved) {
    for (Block& block : blocks) {
      for (Edge& edge : block.edges) {
        const Values& params = blocks[edge.target].params;
        u32 keptCount = 0;
        for (u32 i = 0; i < params.size(); ++i)
          if (!isRemoved(params[i])) edge.args[keptCount++] = edge.args[i];
        edge.args.truncate(keptCount);
      }
    }
    for (const BlockId block : IdRange(kEntry.getNextId(), BlockId(getBlockCount())))
      blocks[block].params.eraseIf(isRemoved);
  }
  /// Renumbers the values in block order and frees those that are neither in a block nor used.
  void compactValues();

  void forEachUse(this auto& self, BlockId block, auto visit) {
    for (const Value value : self.blocks[block].code)
      for (auto& operand : self.insts[value].operands) visit(operand);
    for (auto& edge : self.blocks[block].edges)
      for (auto& arg : edge.args) visit(arg);
  }
  IdVector<Value, u32> countUses() const;
  IdVector<Value, BlockId> findDefiningBlocks() const;

  IdVector<Value, Inst> insts;
  IdVector<BlockId, Block> blocks;
  IdVector<ScopeId, Scope> scopes;
  /// Mutable locals. After `promoteVariables`, few are still used.
  std::vector<ValType> variables;
  /// For each `BrTable`, the edge index of each case, with the default last.
  std::vector<std::vector<u32>> tables;
  std::vector<wasm::V128> vectors;
  std::vector<ValType> results;
  bool hasForcedInlining = false;  ///< Contains code inlined because of an `always` hint.

 private:
  Value followReplacements(Value value);

  HashIndex<Value> constants_;
  Value firstUnindexed_;  ///< After `compactValues`, `getConstant` rebuilds `constants_` lazily from this id.
  HashIndex<Id<wasm::V128>> vectorIndex_;
};

u64 hashInstruction(const wasm::Instruction& instruction);

}  // namespace whittle::ir
