// Stackification: emits stack code in program order, and keeps values on the stack wherever possible.
//
//   a = load p; b = load q; f(a, b)  =>  local.get $p  i32.load  local.get $q  i32.load  call $f
//
// No instruction is reordered, and a value that cannot stay on the stack is spilled to its local.
#pragma once

#include "codegen/plan.h"
#include "support/function_ref.h"

namespace whittle::codegen {

/// Identifies a construct that branches can target. The caller assigns the ids.
using Label = Id<struct LabelTag>;

/// A result is pending until an instruction uses it. It is then consumed from the stack if it is close enough to the
/// top, and otherwise spilled to a local. A read of any other operand is inserted just before the code of the operand
/// to its right. A `block` opcode is likewise inserted retroactively, once its `end` is reached.
class StackBuilder {
 public:
  StackBuilder(const Context& context, const Function& function, Plan& plan, u32 labelCount);

  /// Adds the instructions of `block`, except its terminator.
  void addBody(const Block& block);
  /// Records that the parameters of `block` are defined at the current position.
  void enterBlock(const Block& block);
  /// Adds a terminator that has no edges.
  void addExit(wasm::Instruction instruction, std::span<const Value> operands);

  /// Pushes the values that `edge` carries, emits its moves, and adds `branch`, which may be a `nop`.
  void addJump(const Edge& edge, wasm::Instruction branch);
  void addBranchIf(const Inst& terminator, bool negate, const Edge& edge, Label label);
  void addTable(const Inst& terminator, std::span<const Label> labels);
  bool isNegationFree(const Inst& terminator) const;

  void openIf(const Inst& terminator, bool negate, Label label);
  void openLoop(Label label);
  /// Opens a `try` or a `try_table`. The labels in `clauses` are `Label` ids.
  void openTry(const Inst& terminator, std::span<const wasm::Catch> clauses, Label label);
  void startNextArm(const wasm::Instruction& instruction);
  void closeConstruct(wasm::BlockType type, const wasm::Instruction& instruction = {.op = Op::End});
  /// If any branch targets `label`, ends a `block` here that encloses all such branches.
  void closeBlock(Label label, wasm::BlockType type);
  bool isTargeted(Label label) const { return firstBranches_[label] != kNone; }

  /// Returns the finished body, with `functionLabel` as the outermost label. A local's index is the id of the value
  /// that it holds, or the value count plus the index of its variable.
  wasm::Code finishCode(Label functionLabel);

 private:
  /// An output instruction. Its position is its index in `nodes_`, which is in order of addition.
  struct Node {
    wasm::Instruction instruction;
    u32 before = kNone;  ///< Head of the list, in `inserted_`, of the nodes inserted before this one.
    Value defines;
    /// If this node only forwards the stack result of another node, the position of that node.
    u32 forwardedNode = kNone;
    bool leavesValue = false;
    bool isConsumed = false;  ///< Its value is consumed from the stack.
    bool mustBeNonNull = false;
  };

  struct PendingValue {
    Value value;
    u32 node;
    u32 start;  ///< The position of the first node that computes `value`.
  };

  /// Values that are pushed together. Their nodes follow `spillPoint`.
  struct ResultGroup {
    u32 spillPoint;
    u32 size;
  };

  struct Construct {
    u32 opener;
    u32 minStart;                      ///< Values whose code starts earlier are outside the construct.
    wasm::Instruction deferredOpener;  ///< A `try`, which is inserted once its body is complete.
    Label label;
    /// The candidate for the construct's result, if only one arm can reach the end.
    PendingValue result{};
    bool canYieldResult = true;
  };

  u32 getNodeCount() const { return count(nodes_); }
  u32 addNode(const wasm::Instruction& instruction);
  void insertNodeAt(u32 position, const wasm::Instruction& instruction);
  wasm::Instruction createRead(Value value, bool mustBeNonNull);
  u32 addWithOperands(const wasm::Instruction& instruction, std::span<const Value> operands,
                      FunctionRef<bool(u32 operand)> mustBeNonNull);
  u32 addInstruction(const wasm::Instruction& instruction, const Inst& user);
  Values collectResults(std::span<const Value> code) const;
  void addResults(std::span<const Value> results, u32 origin);
  void spillResults(ResultGroup group);
  void addCondition(const Inst& terminator, bool negate, const Edge* valueEdge, wasm::Instruction branch);
  void defineValue(u32 node, Value value);
  void addPendingValue(Value value, u32 node);
  u32 findPendingIndex(Value value) const;
  bool shouldUseFromStack(u32 index) const;
  void recordBranch(Label label) { firstBranches_[label] = std::min(firstBranches_[label], getNodeCount() - 1); }
  u32 mergeSpans(u32 position);
  void endArm();
  void emitNode(const Node& node, wasm::Code& code) const;

  const Context& context_;
  const Function& function_;
  Plan& plan_;
  IdVector<Value, u32> uses_ = function_.countUses();
  IdVector<Value, u32> remainingUses_ = uses_;
  IdVector<Value, u32> definedAt_{function_.getValueCount()};
  IdVector<Value, u32> pendingIndices_{function_.getValueCount(), kNone};
  IdVector<Label, u32> firstBranches_;
  std::vector<Node> nodes_;
  std::vector<Node> inserted_;
  std::vector<PendingValue> pending_;
  /// The start positions of the outermost complete expressions, statements and constructs.
  std::vector<u32> spans_;
  std::vector<Construct> constructs_;
  std::vector<ResultGroup> resultGroups_;
  std::vector<u32> latestDefinitions_;
  Value user_;  ///< The instruction being added; invalid for a terminator.
  u32 lastThrow_ = 0;
  bool isReachable_ = true;
  bool isPolymorphic_ = false;  ///< The last instruction never falls through.
  wasm::Code pools_;
};

}  // namespace whittle::codegen
