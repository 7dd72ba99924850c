// Whole-program flow analysis: computes the numbers, functions and object classes that can reach each value.
//
// It combines points-to analysis with conditional constant propagation, and iterates to the least fixed point. A class
// is a type and, if field 0 is an immutable i32, the constant stored in it, which compilers use as the class id.
//
// All values that escape the module are added to one set, which is also the source of all incoming values. Exceptions
// and tables other than method tables count as escapes. The host is assumed to call each function in that set, and to
// read and write each object in it, except for fields that only private types declare.
#pragma once

#include <span>
#include <vector>

#include "passes/closed_world/atoms.h"
#include "passes/closed_world/world.h"

namespace whittle::passes {

class FlowAnalysis {
 public:
  struct Fact {
    u32 set = AtomSets::kEmpty;
    u32 global = kNone;  ///< An immutable global that the value always equals.

    friend bool operator==(Fact, Fact) = default;
  };

  /// Requires the blocks of every function body to be ordered.
  explicit FlowAnalysis(ClosedWorld& world);
  /// Computes the fixed point. Returns false if the work budget is exceeded, in which case no result is valid.
  bool solveFlow();

  /// Returns the fact of `value`. Its set is empty only if `value` is never computed, even for a void instruction.
  Fact getFact(u32 function, ir::Value value) const { return facts_[firstFacts_[function] + value.index]; }
  /// Returns the set of `value`, or the unknown set if `value` was created after the analysis.
  u32 getSet(u32 function, ir::Value value) const;
  bool isReached(u32 function, ir::BlockId block) const { return isReached_[firstBlocks_[function] + block.index]; }
  /// Returns the possible targets of `call`, whose last operand is in `selector`. Null represents targets that trap.
  u32 findTargets(const ir::Inst& call, u32 selector);
  /// Returns the singleton set of the class that `allocation` creates when its operand 0 is `first`, or `kNone`.
  u32& getClass(const wasm::Instruction& allocation, const wasm::Instruction* first);
  /// Returns whether the module or the host may read `field` of the class in `set`. True if `set` is not one class.
  bool isRead(u32 set, u32 field) const;
  /// Returns whether `table` is used only for calls, and contains exactly the functions that `fixedTables` lists.
  bool isDispatchTable(u32 table) const { return tableSets_[table] != kNone; }
  bool isCalled(u32 table, u64 slot) { return calledSlots_[packPair(table, static_cast<u32>(slot))] != kNone; }

  AtomSets sets;

 private:
  /// The cell that holds all escaped values.
  static constexpr u32 kHostCell = 0;

  /// A field of a class, a parameter or result of a function, a variable, or a global.
  struct Cell {
    Fact fact;
    u32 family = kNone;
    bool isRead = false;
    bool hostReads = false;
    bool hostWrites = false;
    std::vector<u32> readers;  ///< The functions to revisit when `fact` changes.
  };
  /// The cells that one instruction can access in different atoms, such as the same field of all subtypes.
  struct Family {
    u32 version = 1;
    std::vector<u32> readers;
  };
  /// Caches the facts read from and written to one slot of all atoms in a set.
  struct Access {
    u32 version = 0;
    bool hostWrites = false;
    Fact readFact;
    Fact writtenFact;
  };

  Fact joinFacts(Fact left, Fact right);
  u32 addCells(u32 cellCount);
  u32 addAtom(Atom atom, u32 cellCount);
  u32 getFamily(u32 type, u32 slot) const;
  void invalidateReaders(std::vector<u32>& readers);
  void addReader(std::vector<u32>& readers) const;
  void markCellChanged(u32 cell);
  void storeCell(u32 cell, Fact fact);
  Fact loadCell(u32 cell, ir::ValType type);
  void markValueEscaped(Fact fact);
  Fact getHostFact(ir::ValType type);
  void exposeCell(u32 cell, bool hostReads, bool hostWrites);
  void exposeAtom(const Atom& atom);
  void exposeEscapedAtoms();
  void exposeEntity(wasm::Space space, u32 index);
  Access& getAccess(u32 set, u32 slot);
  void writeSlot(u32 set, u32 slot, Fact fact);
  Fact readSlot(u32 set, u32 type, u32 slot, ir::ValType result);

  void seedCells();
  std::vector<Fact> evaluateConstants(const wasm::Code& code);
  Fact evaluateConstant(const wasm::Instruction& instruction);
  Fact getZero(ir::ValType type);
  Fact joinElements(std::span<const Fact> elements, ir::ValType type);
  Fact allocateObject(const wasm::Instruction& allocation, std::span<const Fact> operands,
                      const wasm::Instruction* first);
  void visitFunction(u32 function);
  Fact& getLocalFact(ir::Value value) { return facts_[firstFacts_[current_] + value.index]; }
  Fact getWidenedFact(ir::Value value);
  Fact evaluateInst(const ir::Inst& inst);
  void storeResult(u32 index, Fact fact);
  Fact readField(const ir::Inst& inst);
  Fact evaluateCall(const ir::Inst& inst);
  Fact readResult(const ir::Inst& producer, u32 index, ir::ValType type);
  bool canEvaluateTo(u32 set, bool expected) const;
  Fact getBooleanFact(bool canBeTrue, bool canBeFalse);

  ClosedWorld& world_;
  Program& program_ = world_.program;
  const wasm::Module& module_ = world_.module;
  std::vector<Cell> cells_;
  std::vector<Family> families_;
  std::vector<Access> accesses_;
  std::vector<Fact> facts_;
  std::vector<bool> isReached_, isDirty_;
  std::vector<u32> firstFacts_, firstBlocks_, firstVariables_, functionSets_;  ///< Indexed by function.
  std::vector<u32> tableSets_;  ///< The functions in each dispatch table.
  std::vector<Memo> targets_;   ///< Indexed by table.
  Memo classes_, accessIndex_, calledSlots_;
  u32 firstGlobal_ = 0;
  u32 current_ = kNone;
  std::vector<u32> escaping_;  ///< Worklist of escaped sets not yet added to `kHostCell`.
  bool hasDirty_ = false;
};

}  // namespace whittle::passes
