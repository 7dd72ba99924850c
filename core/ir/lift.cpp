#include "ir/lift.h"

#include <algorithm>

#include "ir/builder.h"
#include "support/sort.h"
#include "wasm/stack_effect.h"

namespace whittle::ir {
namespace {

using wasm::Instruction;

bool isArmEnd(Op op) { return startsArm(op) || closesConstruct(op); }
bool mayThrow(Op op) { return getOpcodeInfo(op).effects.has(wasm::Effect::Throws); }
bool isBlockExit(Op op) { return op == Op::Unreachable || op == Op::Throw || op == Op::ThrowRef || isTailCall(op); }

class Lifter {
 public:
  Lifter(const wasm::Module& module, const wasm::Function& source, LiftMode mode)
      : module_(module), source_(source), mode_(mode) {}

  Function liftBody() {
    enterFunction();
    u32 deadDepth = 0;
    for (const Instruction& instruction : source_.code.instructions) {
      origin_ = instruction.origin;
      if (!current_ && (deadDepth > 0 || !isArmEnd(instruction.op))) {
        if (opensConstruct(instruction.op)) ++deadDepth;
        if (closesConstruct(instruction.op)) --deadDepth;
        continue;
      }
      if (deferredTry_ != nullptr && !mayPrecedeTry(instruction.op)) enterTry();
      liftInstruction(instruction);
    }
    if (current_) emitReturn();
    for (const BlockId block : blocksWithGaps_) function_[block].code.eraseIf([](Value value) { return !value; });
    return std::move(function_);
  }

 private:
  using Types = SmallVector<ValType, 2>;

  struct Frame {
    Op op;
    u32 origin = kNone;
    u32 height;
    ScopeId outerScope;
    Types labelTypes;
    BlockId label;      ///< Created lazily by the first branch.
    BlockId elseBlock;  ///< For an `if`, until its `else`.
    Values params;      ///< For an `if`: the inputs of the else arm.
    BlockId tryBlock;
    ScopeId armScope;
    BlockId dispatch;          ///< For `DataFlow`: the target of the body's exceptions.
    u32 enclosingTry = kNone;  ///< Index of the innermost enclosing frame in a try body.
  };

  /// A local's value in the block that last accessed it, and the index in that block of the only preserved write.
  struct LocalState {
    BlockId block;
    Value value;
    u32 writeIndex = kNone;
  };

  void enterFunction() {
    const wasm::DefinedType& signature = module_.types[source_.type];
    static_cast<wasm::Identity&>(function_) = source_;
    function_.hasForcedInlining = source_.constraints.has(wasm::Constraint::NoOutlining);
    function_.results = signature.results;
    function_.variables = module_.collectLocalTypes(source_);
    function_.insts.reserve(count(source_.code.instructions) + 2 * count(signature.params) + 8);
    u32 blockCount = 2;
    bool hasTry = false;
    for (const Instruction& instruction : source_.code.instructions) {
      const Op op = instruction.op;
      blockCount += op == Op::If ? 3 : opensConstruct(op) || op == Op::BrIf ? 1 : 0;
      hasTry |= isTry(op);
    }
    function_.blocks.reserve(blockCount);
    // In a function with a `try`, every write is preserved, because a handler could observe any of them.
    if (mode_ == LiftMode::Optimizing && !hasTry) localStates_.resize(function_.variables.size());
    current_ = function_.addBlock(kRootScope);
    for (u32 i = 0; i < signature.params.size(); ++i) writeLocal(i, function_.addParam(kEntry, signature.params[i]));
    frames_.push_back({.op = Op::Block, .height = 0, .outerScope = kRootScope, .labelTypes = Types(signature.results)});
  }

  void liftInstruction(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Nop: return;
      case Op::Drop: return stack_.pop_back();
      case Op::Block:
      case Op::Loop:
      case Op::If:
      case Op::Try:
      case Op::TryTable: return openConstruct(instruction);
      case Op::Else: return enterElse();
      case Op::Catch: return enterHandler(instruction.index);
      case Op::CatchAll: return enterHandler(kNone);
      case Op::Delegate: return closeByDelegate(instruction.index);
      case Op::End: return closeConstruct();
      case Op::Br: return emitJump(createEdge(instruction.index));
      case Op::BrIf: {
        const Value condition = pop();
        return emitBranch(condition, createEdge(instruction.index), true, instruction.isInverted);
      }
      case Op::BrTable: return emitTable(instruction);
      case Op::BrOnNull:
      case Op::BrOnNonNull:
      case Op::BrOnCast:
      case Op::BrOnCastFail: return emitReferenceBranch(instruction);
      case Op::Return: return emitReturn();
      case Op::Rethrow:
        addExceptionEdge();
        return emitTerminator({.op = Op::Rethrow, .index = getFrame(instruction.index).armScope.index});
      case Op::LocalGet: return readLocal(instruction.index);
      case Op::LocalSet: return writeLocal(instruction.index, pop());
      case Op::LocalTee: writeLocal(instruction.index, pop()); return readLocal(instruction.index);
      case Op::GlobalGet:
        if (module_.globals[instruction.index].isMutable) return emitGenericOp(instruction);
        return stack_.push_back(getGlobalValue(module_, function_, instruction.index));
      case Op::I32Const:
      case Op::I64Const:
      case Op::F32Const:
      case Op::F64Const:
      case Op::RefNull:
      case Op::RefFunc:
        return stack_.push_back(function_.getConstant(instruction, getResultType(module_, instruction, {})));
      case Op::V128Const:
        return stack_.push_back(function_.getConstant(internVectorImmediate(instruction), ValType::V128));
      case Op::AssumeRelation: return static_cast<void>(emit(instruction));
      case Op::Assume: return emitAssume(instruction.index, stack_[stack_.size() - 1 - instruction.second]);
      case Op::AssumeParam:
        readLocal(instruction.second);
        emitAssume(instruction.index, stack_.back());
        return writeLocal(instruction.second, pop());
      case Op::I8x16Shuffle: return emitGenericOp(internVectorImmediate(instruction));
      default: return emitGenericOp(instruction);
    }
  }

  void emitAssume(u32 fact, Value& value) {
    value = emit({.op = Op::Assume, .index = fact}, function_[value].result, {value});
  }

  void readLocal(u32 local) {
    if (!localStates_.empty() && localStates_[local].block == current_) {
      function_.recordRead(localStates_[local].value, origin_);
      return stack_.push_back(localStates_[local].value);
    }
    stack_.push_back(emit({.op = Op::LocalGet, .index = local}, function_.variables[local]));
    if (!localStates_.empty()) localStates_[local] = {current_, stack_.back()};
  }

  void writeLocal(u32 local, Value value) {
    const bool isOverwrite =
        !localStates_.empty() && localStates_[local].block == current_ && localStates_[local].writeIndex != kNone;
    auto& code = function_[current_].code;
    if (isOverwrite) {
      // The earlier write has no reads, so reuse its instruction at this position.
      code.push_back(std::exchange(code[localStates_[local].writeIndex], {}));
      function_[code.back()].operands[0] = value;
      if (blocksWithGaps_.empty() || blocksWithGaps_.back() != current_) blocksWithGaps_.push_back(current_);
    } else {
      emit({.op = Op::LocalSet, .index = local}, {}, {value});
    }
    if (!localStates_.empty()) localStates_[local] = {current_, value, code.size() - 1};
  }

  Instruction internVectorImmediate(Instruction instruction) {
    instruction.index = function_.internVector(source_.code.getVector(instruction));
    return instruction;
  }

  Value emit(Instruction instruction, ValType result = {}, Values operands = {}) {
    instruction.origin = origin_;
    return function_.appendInst(current_, instruction, result, std::move(operands));
  }

  void emitGenericOp(const Instruction& instruction) {
    if (isScalar(instruction.op) || isBetween(instruction.op, Op::I32Load, Op::I64Store32)) {
      const wasm::OpInfo& info = wasm::getOpcodeInfo(instruction.op);
      const Value value = emit(instruction, info.result, popValues(info.operandCount));
      if (info.result != ValType::Void) stack_.push_back(value);
      return;
    }
    // A tail call exits its `try` before the callee runs.
    if (mayThrow(instruction.op) && !isTailCall(instruction.op)) addExceptionEdge();
    Values operands = popValues(wasm::getOperandCount(module_, instruction));
    if (isBlockExit(instruction.op)) return emitTerminator(instruction, std::move(operands));
    if (const std::span<const ValType> results = wasm::getResultTypes(module_, instruction); !results.empty())
      return emitWithResults(instruction, results, std::move(operands));
    const ValType result =
        getResultType(module_, instruction, operands.empty() ? ValType() : function_[operands[0]].result);
    const Value value = emit(instruction, result, std::move(operands));
    if (!result.isVoid()) stack_.push_back(value);
  }

  void emitWithResults(const Instruction& instruction, std::span<const ValType> results, Values operands = {}) {
    pushValues(Builder{function_, current_, origin_}.emitResults(emit(instruction, {}, std::move(operands)), results));
  }

  void emitTerminator(const Instruction& instruction, Values operands = {}) {
    emit(instruction, {}, std::move(operands));
    current_ = {};
  }

  void emitReturn() { emitTerminator({.op = Op::Return}, popValues(count(function_.results))); }

  Value pop() {
    const Value value = stack_.back();
    stack_.pop_back();
    return value;
  }
  Values peekValues(u32 size) const { return Values(std::span(stack_).last(size)); }
  Values popValues(u32 size) {
    Values values = peekValues(size);
    stack_.erase(stack_.end() - size, stack_.end());
    return values;
  }
  void pushValues(const Values& values) { stack_.insert(stack_.end(), values.begin(), values.end()); }

  Frame& getFrame(u32 depth) { return frames_[frames_.size() - 1 - depth]; }
  ScopeId getScope() const { return function_[current_].scope; }

  BlockId getOrCreateLabel(Frame& frame) {
    if (!frame.label) {
      frame.label = function_.addBlock(frame.outerScope);
      for (const ValType type : frame.labelTypes) function_.addParam(frame.label, type, frame.origin);
    }
    return frame.label;
  }

  Edge createEdge(u32 depth) {
    return {getOrCreateLabel(getFrame(depth)), peekValues(getFrame(depth).labelTypes.size())};
  }

  void emitJump(Edge edge) { function_.appendJump(std::exchange(current_, {}), std::move(edge), origin_); }

  /// Emits a branch to `taken` if `condition` equals `takenWhen` as a boolean, and continues in a new block.
  void emitBranch(Value condition, Edge taken, bool takenWhen, bool isInverted = false) {
    const BlockId fallthrough = function_.addBlock(getScope());
    emit({.op = Op::BrIf, .isInverted = isInverted}, {}, {condition});
    function_[current_].edges.push_back(std::move(taken));
    function_[current_].edges.insert(takenWhen ? 1 : 0, {fallthrough, {}});
    current_ = fallthrough;
  }

  void emitTable(const Instruction& instruction) {
    const Value selector = pop();
    const auto labels = source_.code.getLabels(instruction);
    // Sorting by depth puts the forward edges in input order.
    std::vector<u32> depths(labels.begin(), labels.end());
    sortUnique(depths);
    for (const u32 depth : depths) {
      Edge edge = createEdge(depth);
      function_[current_].edges.push_back(std::move(edge));
    }
    std::vector<u32>& table = function_.tables.emplace_back();
    for (const u32 depth : labels)
      table.push_back(static_cast<u32>(std::ranges::lower_bound(depths, depth) - depths.begin()));
    emitTerminator({.op = Op::BrTable, .index = count(function_.tables) - 1}, {selector});
  }

  /// Expands a `br_on_*` into a test, a conditional branch, and non-trapping casts in the successors.
  void emitReferenceBranch(const Instruction& instruction) {
    const Value reference = pop();
    const ValType type = function_[reference].result;
    const bool testsNull = instruction.op == Op::BrOnNull || instruction.op == Op::BrOnNonNull;
    const bool takenOnPass = instruction.op == Op::BrOnNull || instruction.op == Op::BrOnCast;
    const auto pushCast = [&](const Instruction& cast, ValType result) {
      stack_.push_back(emit(cast, result, {reference}));
      function_[stack_.back()].flags = InstFlag::CannotTrap;
    };
    const auto pushRefinedValue = [&](bool passed) {
      if (passed && !testsNull) pushCast({.op = Op::RefCast, .third = instruction.third}, instruction.getType());
      if (passed) return;
      if (testsNull || instruction.getType().isNullable()) return pushCast({.op = Op::RefAsNonNull}, type.asNonNull());
      stack_.push_back(reference);
    };

    const Instruction test =
        testsNull ? Instruction{.op = Op::RefIsNull} : Instruction{.op = Op::RefTest, .third = instruction.third};
    const BlockId taken = function_.addBlock(getScope());
    emitBranch(emit(test, ValType::I32, {reference}), {taken, {}}, takenOnPass);
    const BlockId fallthrough = std::exchange(current_, taken);
    const size_t height = stack_.size();
    pushRefinedValue(takenOnPass);
    emitJump(createEdge(instruction.index));
    stack_.resize(height);
    current_ = fallthrough;
    pushRefinedValue(!takenOnPass);
  }

  void openConstruct(const Instruction& instruction) {
    Types params;
    Types results;
    if (const wasm::BlockType type = instruction.getBlockType(); type.isIndex()) {
      params.append(module_.types[type.getIndex()].params);
      results.append(module_.types[type.getIndex()].results);
    } else if (!type.getResult().isVoid()) {
      results.push_back(type.getResult());
    }
    const Value condition = instruction.op == Op::If ? pop() : Value();
    frames_.push_back({.op = instruction.op,
                       .origin = origin_,
                       .height = count(stack_) - params.size(),
                       .outerScope = getScope(),
                       .labelTypes = instruction.op == Op::Loop ? params : results,
                       .enclosingTry = isInTryBody(frames_.back()) ? count(frames_) - 1 : frames_.back().enclosingTry});
    Frame& frame = frames_.back();
    if (instruction.op == Op::Loop) {
      emitJump(createEdge(0));
      resumeAtLabel(frame);
    } else if (instruction.op == Op::If) {
      frame.params = peekValues(params.size());
      frame.elseBlock = function_.addBlock(getScope());
      emitBranch(condition, {frame.elseBlock, {}}, false, instruction.isInverted);
    } else if (instruction.op != Op::Block) {
      deferredTry_ = &instruction;
    }
  }

  void resumeAtLabel(const Frame& frame) {
    current_ = frame.label;
    stack_.resize(frame.height);
    if (current_) pushValues(function_[current_].params);
  }

  void leaveArm() {
    if (current_) emitJump(createEdge(0));
    stack_.resize(frames_.back().height);
  }

  void enterElse() {
    leaveArm();
    current_ = std::exchange(frames_.back().elseBlock, {});
    pushValues(frames_.back().params);
  }

  void closeConstruct() {
    Frame& frame = frames_.back();
    if (frame.elseBlock) enterElse();
    if (frame.op != Op::Loop && (frame.label || frame.tryBlock)) {
      leaveArm();
      resumeAtLabel(frame);
    }
    if (frame.dispatch) closeDispatch(frame, 1);
    frames_.pop_back();
  }

  /// Returns whether `op` can be hoisted from the start of a `try`, so that it dominates the handlers.
  static bool mayPrecedeTry(Op op) {
    return !(hasLabel(op) || op == Op::Return || opensConstruct(op) || isArmEnd(op) || isBlockExit(op) || mayThrow(op));
  }

  void enterTry() {
    const Instruction& instruction = *std::exchange(deferredTry_, nullptr);
    Frame& frame = frames_.back();
    frame.tryBlock = current_;
    frame.armScope = function_.scopes.add({.kind = Scope::Kind::TryBody, .parent = frame.outerScope});
    const BlockId body = function_.addBlock(frame.armScope);
    function_.appendInst(current_, {.op = instruction.op, .origin = instruction.origin});
    function_[current_].edges.push_back({body, {}});
    if (mode_ == LiftMode::DataFlow) {
      frame.dispatch = function_.addBlock(frame.outerScope);
      function_.appendInst(frame.dispatch, {.op = Op::BrTable});
    }
    if (instruction.op == Op::TryTable) {
      for (const wasm::Catch& clause : source_.code.getCatches(instruction)) {
        const size_t height = stack_.size();
        const bool isNullable = !clause.withReference || getFrame(clause.label + 1).labelTypes.back().isNullable();
        addHandler(frame.outerScope, clause.tag,
                   clause.withReference ? ValType::makeRef(wasm::AbstractHeap::Exn, isNullable) : ValType());
        emitJump(createEdge(clause.label + 1));
        stack_.resize(height);
      }
    }
    current_ = body;
  }

  void addHandler(ScopeId scope, u32 tag, ValType reference) {
    const Frame& frame = frames_.back();
    current_ = function_.addBlock(scope);
    function_[frame.dispatch ? frame.dispatch : frame.tryBlock].edges.push_back({current_, {}});
    const Instruction handler{.op = Op::Catch, .index = tag, .third = reference.toBits()};
    emitWithResults(handler, getPayloadTypes(module_, handler));
  }

  void enterHandler(u32 tag) {
    leaveArm();
    Frame& frame = frames_.back();
    frame.armScope = function_.scopes.add({.kind = Scope::Kind::Handler, .parent = frame.outerScope});
    addHandler(frame.armScope, tag, {});
  }

  bool isInTryBody(const Frame& frame) const {
    return frame.armScope && function_.scopes[frame.armScope].kind == Scope::Kind::TryBody;
  }

  /// Returns the innermost frame at `depth` or outside it that is in a try body, or null.
  Frame* findEnclosingTry(u32 depth) {
    if (depth >= frames_.size()) return nullptr;
    if (isInTryBody(getFrame(depth))) return &getFrame(depth);
    return getFrame(depth).enclosingTry == kNone ? nullptr : &frames_[getFrame(depth).enclosingTry];
  }

  void closeByDelegate(u32 depth) {
    Frame& frame = frames_.back();
    const Frame* target = findEnclosingTry(depth + 1);
    function_.scopes[frame.armScope].delegate = target != nullptr ? target->armScope : kRootScope;
    if (frame.dispatch) closeDispatch(frame, depth + 1);
    closeConstruct();
  }

  void addExceptionEdge() {
    if (mode_ != LiftMode::DataFlow) return;
    if (const Frame* frame = findEnclosingTry(0))
      emitBranch(function_.getZero(ValType::I32), {frame->dispatch, {}}, true);
  }

  /// Adds the edge that propagates exceptions not caught by `frame` to the enclosing `try`.
  void closeDispatch(Frame& frame, u32 depth) {
    auto& edges = function_[std::exchange(frame.dispatch, {})].edges;
    const Frame* outer = findEnclosingTry(depth);
    if (outer != nullptr && !hasCatchAll(function_, edges)) edges.push_back({outer->dispatch, {}});
  }

  const wasm::Module& module_;
  const wasm::Function& source_;
  LiftMode mode_;
  Function function_;
  std::vector<Frame> frames_;
  std::vector<Value> stack_;
  std::vector<LocalState> localStates_;  ///< Empty if every access is preserved.
  std::vector<BlockId> blocksWithGaps_;  ///< Blocks with holes left by moved writes.
  BlockId current_;                      ///< Invalid in unreachable code.
  const Instruction* deferredTry_ = nullptr;
  u32 origin_ = kNone;
};

}  // namespace

Function liftToSsa(const wasm::Module& module, const wasm::Function& source, LiftMode mode) {
  return Lifter(module, source, mode).liftBody();
}

Value getGlobalValue(const wasm::Module& module, Function& function, u32 index) {
  const wasm::Global& global = module.globals[index];
  const std::vector<Instruction>& initializer = global.initializer.instructions;
  const bool isNumber = initializer.size() == 2 && isNumberConstant(initializer[0].op);
  return function.getConstant(isNumber ? initializer[0] : Instruction{.op = Op::GlobalGet, .index = index},
                              global.type);
}

std::vector<ValType> getPayloadTypes(const wasm::Module& module, const Instruction& handler) {
  std::vector<ValType> payload;
  if (handler.index != kNone) payload = module.types[module.tags[handler.index].type].params;
  if (!handler.getType().isVoid()) payload.push_back(handler.getType());
  return payload;
}

}  // namespace whittle::ir
