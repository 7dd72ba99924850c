// Prints stack code as a JavaScript function.
//
// An i64 is passed as two arguments. Results are split in the same way, and the first is returned. Result n > 0 is
// stored in `W[n - 1]` if it is an integer, and in `R[n - 1]` otherwise.
#pragma once

#include "translate/cases.h"
#include "translate/check_groups.h"
#include "translate/text.h"

namespace whittle::translate {

class FunctionPrinter {
 public:
  FunctionPrinter(const Scope& scope, const wasm::DefinedType& signature, std::span<const ValType> locals,
                  const wasm::Code& code);

  /// Returns the parenthesized parameter list and the body in braces.
  std::string printFunction() &&;

 private:
  using Types = std::span<const ValType>;

  struct Frame {
    wasm::Op op;
    u32 opener = 0;  ///< Position of the opening instruction.
    u32 start = 0;   ///< Offset in `out_` at which a label is inserted if needed.
    u32 label = 0;   ///< Statement depth, or the case number if `isFlat`.
    u32 height = 0;
    u32 temporaryCount = 0;  ///< Temporaries in use at the start of the body.
    u32 loop = kNone;        ///< Index of the innermost loop frame.
    u32 handler = 0;         ///< If `isFlat`: the label of the innermost flat `try_table`, possibly this one.
    std::vector<Expression> params;
    std::vector<Expression> results;
    bool isReturned = false;  ///< The results are returned from the function, so they have no variables.
    bool isFlat = false;      ///< Nested too deeply for a statement, so flattened into a dispatch loop.
    bool isCase = false;      ///< Emits no statement; the code after it is a case of a `switch`.
    bool hasElse = false;
    bool isTarget = false;    ///< Whether a branch printed so far targets this frame.
    bool needsLabel = false;  ///< Whether a `break` or `continue` uses the label.
  };

  // function_printer.cpp
  void printCodeUpTo(u32 end);
  void printInstruction(const Instruction& instruction);
  /// Returns the parameter list, the opening brace and the variable declarations.
  std::string formatHeader() const;
  void pushResults(Expression call, Types results);
  /// Returns the local that the instruction after `position` writes, or `kNone`.
  u32 findTargetLocal(u32 position) const;
  std::string formatReturn(std::span<const Expression> values) const;

  // constructs.cpp
  void openConstruct(const Instruction& opener);
  void allocateResults(Frame& frame, Types results);
  void openFlat(Frame& frame, const Term& condition);
  void beginElse();
  void finishArm();
  /// Closes the innermost frame. A non-empty `test` is the condition of a `do`-`while` loop.
  void closeConstruct(const std::string& test = {});
  void closeFlat(const Frame& frame);
  std::string formatFlatCase(u32 label, u32 handler) const;

  // branches.cpp
  u32 getArity(u32 label) const;
  std::string formatJump(u32 label, std::span<const Expression> values);
  void printTerminator(const std::string& statement);
  void printBranch(u32 label);
  void printBranchIf(u32 label);
  void printReferenceBranch(const Instruction& instruction);
  void printBranchTable(const Instruction& table);
  /// Prints `cases`, which are pairs of a block's frame index and the text of its `case` labels.
  void printCases(std::span<const std::pair<u32, std::string>> cases);
  std::string formatCatchClauses(const Instruction& tryTable);

  // instructions.cpp
  void printValue(const Instruction& instruction);
  void pushConstant(const Instruction& constant);
  void printOperator(wasm::Op op);
  void printAssignment(const Expression& target);
  void printTee(u32 index);
  void printSelect();
  Effects getCallEffects(const Instruction& instruction) const;
  void printCall(const Instruction& instruction);
  /// Prints a runtime call: `prefix` has the callee and leading arguments, and the operands of `instruction` follow.
  void printHelperCall(const Instruction& instruction, const std::string& prefix);
  Expression getLocal(u32 index) const;

  // accesses.cpp
  void printAccess(const Instruction& instruction);
  /// Initializes the variables of the check group of `access` if it is the leader. Returns the effects of reading them.
  Effects openCheckGroup(const Instruction& access);
  /// Returns a load of element `half` (0 or 1) of `access`, or a store if `stored` is not null.
  Term makeElementAccess(const Instruction& access, const Term& base, u32 half, const Term* stored);

  const Scope& scope_;
  const wasm::Module& module_ = scope_.module;
  const wasm::DefinedType& signature_;
  const wasm::Code& code_;
  std::vector<ValType> locals_ = signature_.params;
  std::vector<u32> matchingEnds_;
  std::vector<u32> cases_ = findCases(code_);
  BoundsCheckGroups checkGroups_;

  u32 position_ = 0;  ///< Index of the instruction being printed.
  bool isReachable_ = true;
  std::string out_;
  ExpressionStack stack_{out_};
  std::vector<Frame> frames_;
  u32 depth_ = 0;  ///< Statement nesting depth.
  u32 flatCaseCount_ = 0;
  std::string flatHandlers_;
  bool usesIndex_ = false;
};

}  // namespace whittle::translate
