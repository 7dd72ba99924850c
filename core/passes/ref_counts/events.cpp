#include "passes/ref_counts/events.h"

#include <utility>

#include "ir/operators.h"

namespace whittle::passes {
namespace {

using namespace ir;
using Kind = RefCountEvent::Kind;

class EventFinder {
 public:
  EventFinder(const FunctionEditor& editor, const RefCountFunctions& runtime, RefCountEvents& events)
      : editor_(editor), runtime_(runtime), roots_(events.roots), objects_(events.objects) {}

  std::vector<std::pair<u32, RefCountEvent>> classifyFunction() {
    findObjects();
    if (objects_.empty()) return {};
    for (const BlockId block : function_.blocks.getIds()) {
      block_ = block;
      for (const Value value : function_[block].code) {
        classifyInst(value);
        if (isTracked_[value] != 0) addEvent(Kind::Define, value, value);
      }
    }
    return std::move(events_);
  }

 private:
  bool isRefCountCall(const Inst& inst) const { return isDirectCall(inst.op) && runtime_.contains(inst.index); }

  void findObjects() {
    for (const Value value : function_.insts.getIds()) roots_.add(value);
    for (const Block& block : function_.blocks) {
      for (const Value value : block.code) {
        const Inst& inst = function_[value];
        if (inst.op == Op::Assume || inst.op == Op::RefCast || inst.op == Op::RefAsNonNull ||
            (inst.op == Op::Call && inst.index == runtime_.retain && runtime_.retainReturnsObject))
          roots_[value] = roots_[inst.operands[0]];
        if (to32BitOp(inst.op) == Op::I32Eq || to32BitOp(inst.op) == Op::I32Ne || isSelect(inst.op) ||
            isRefCountCall(inst))
          for (const Value operand : inst.operands) isExposed_[roots_[operand]] = 1;
        if (!isRefCountCall(inst) || objects_.size() == RefCountEvents::kMaxObjects) continue;
        if (const Value object = roots_[inst.operands[0]]; std::exchange(isTracked_[object], 1) == 0)
          objects_.push_back(object);
      }
      for (const Edge& edge : block.edges)
        for (const Value arg : edge.args) isExposed_[roots_[arg]] = 1;
    }
  }

  /// Returns whether `root` may be an object. An integer constant qualifies only if it is used as a pointer.
  bool mayBeObject(Value root) const {
    const Inst& inst = function_[root];
    if (runtime_.objectType.isRef()) return inst.result.isRef() && inst.op != Op::RefNull;
    if (inst.isInteger() && (inst.getBits() == 0 || isExposed_[root] == 0)) return false;
    return inst.result == runtime_.objectType && !isComparison(inst.op) && to32BitOp(inst.op) != Op::I32Eqz;
  }

  void addEvent(Kind kind, Value instruction, Value object = {}) {
    events_.push_back({block_.index, {kind, instruction, object}});
  }

  void addEscapes(Value value, u32 firstOperand) {
    for (const Value operand : std::span(function_[value].operands).subspan(firstOperand))
      if (mayBeObject(roots_[operand])) addEvent(Kind::Escape, value, roots_[operand]);
  }

  void classifyInst(Value value) {
    const Inst& inst = function_[value];
    if (inst.op == Op::Catch) return addEvent(Kind::Handler, value);
    if (isRefCountCall(inst)) {
      addEscapes(value, 1);
      return addEvent(inst.index == runtime_.retain ? Kind::Retain : Kind::Release, value, roots_[inst.operands[0]]);
    }
    const wasm::OpInfo& info = wasm::getOpcodeInfo(inst.op);
    const Effects writes = wasm::kWrites.without(Effect::WritesLocal);
    const bool hasAddress =
        info.immediate == wasm::Immediate::Access || inst.op == Op::StructSet || inst.op == Op::ArraySet;
    // A pointer cannot be tracked once it is part of a wider value.
    const bool hidesPointer = info.effects.empty() && !inst.result.isVoid() && !inst.result.isRef() &&
                              inst.result != runtime_.objectType && inst.result != ValType::I32;
    if (hidesPointer || info.effects.has(writes | Effects{Effect::Throws, Effect::Allocates}))
      addEscapes(value, hasAddress ? 1 : 0);

    if (info.effects.has({Effect::Throws, Effect::Synchronizes})) {
      addEvent(editor_.getEffects(inst).has(writes | Effect::Synchronizes) ? Kind::Call : Kind::Read, value);
    } else if (wasm::getAliasingWrites(editor_.getEffects(inst)).has(editor_.callEffects[runtime_.retain])) {
      addEvent(Kind::Read, value, isDisjointFromRefCount(inst) ? roots_[inst.operands[0]] : Value());
    }
  }

  bool isDisjointFromRefCount(const Inst& load) const {
    return isScalarLoad(load.op) && load.index == 0 && runtime_.countRange &&
           (load.getBits() >= runtime_.countRange->second ||
            load.getBits() + getAccessBytes(load) <= runtime_.countRange->first);
  }

  const FunctionEditor& editor_;
  const Function& function_ = editor_.function;
  const RefCountFunctions& runtime_;
  IdVector<Value, Value>& roots_;
  std::vector<Value>& objects_;
  IdVector<Value, u8> isTracked_{function_.getValueCount()};
  IdVector<Value, u8> isExposed_{function_.getValueCount()};
  std::vector<std::pair<u32, RefCountEvent>> events_;
  BlockId block_;
};

}  // namespace

RefCountEvents::RefCountEvents(FunctionEditor& editor, const RefCountFunctions& runtime) {
  editor.orderBlocks();
  const auto events = EventFinder(editor, runtime, *this).classifyFunction();
  byBlock = Buckets<RefCountEvent>(editor.function.getBlockCount(), [&](auto add) {
    for (const auto& [block, event] : events) add(block, event);
  });
}

}  // namespace whittle::passes
