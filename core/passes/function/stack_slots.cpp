// Stack slot promotion (SROA and mem2reg): under `privateStack`, turns shadow stack slots in memory into SSA values.
//
//   frame = $sp - 16; store (frame + 8) x; f(); return load (frame + 8)  =>  f(); return x
//
// `privateStack` asserts that a frame is accessed only through addresses derived from its read of the stack pointer. If
// all have constant offsets and are only dereferenced, every access is known. An asyncified function saves its frame
// address with its other locals, so that frame escapes.
#include <algorithm>
#include <tuple>

#include "ir/builder.h"
#include "ir/promote.h"
#include "passes/function/passes.h"
#include "support/sort.h"

namespace whittle::passes {
namespace {

using namespace ir;
using enum wasm::Op;

const Rewrite kSlotToValue{kStackSlots, "slot-to-value",
                           "A slot of a stack frame whose address never escapes is moved to a local, or removed."};
const Rewrite kEmptyFrame{kStackSlots, "empty-frame", "The stack pointer is not moved for a frame that is empty."};

constexpr std::string_view kStackPointer = "__stack_pointer";
/// Offset bound in bytes: larger than any frame, and small enough that no sum of offsets overflows.
constexpr i64 kMaxOffset = i64{1} << 28;

bool isLoad(Op op) { return isScalarLoad(op) || op == V128Load; }
bool isStore(Op op) { return isScalarStore(op) || op == V128Store; }

class SlotPromoter : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    editor_.orderBlocks();
    for (const ir::Block& block : function_.blocks) {
      for (const Value value : block.code) visitValue(value);
      for (const Edge& edge : block.edges)
        for (const Value arg : edge.args) markValueEscaped(arg);
    }
    if (hasEscaped_.empty()) return false;
    variables_.growTo(function_.getValueCount(), kNone);
    const bool hasPromoted = assignVariables();
    // A handler restores the stack pointer after unwinding, so a function with scopes must keep writing it.
    dropsAdjustments_ = !needsStack_ && !function_.hasScopes() && adjustsPointer_ && editor_.isEnabled(kEmptyFrame);
    if (!hasPromoted && !dropsAdjustments_) return false;
    for (const BlockId block : function_.blocks.getIds())
      for (const Value value : std::exchange(function_[block].code, {})) rewriteInst(block, value);
    function_.applyReplacements();
    promoteVariables(function_, editor_.getCfg());
    return true;
  }

 private:
  struct Address {
    u32 frame = kNone;
    i64 offset = 0;  ///< Relative to the top of the frame, so negative inside it.
  };

  struct Access {
    u32 frame;
    i64 start;
    i64 end;
    Value value;
  };

  bool isPointerAccess(const Inst& inst, Op op) const {
    return inst.op == op && editor_.module.globals[inst.index].isStackPointer;
  }

  void markValueEscaped(Value value) {
    if (addresses_[value].frame == kNone) return;
    hasEscaped_[addresses_[value].frame] = 1;
    needsStack_ = true;
  }

  std::optional<i64> getSmallConstant(Value value) const {
    const Inst& inst = function_[value];
    const i64 number = inst.op == I32Const ? static_cast<i32>(inst.second) : static_cast<i64>(inst.getBits());
    return inst.isInteger() && -kMaxOffset < number && number < kMaxOffset ? std::optional(number) : std::nullopt;
  }

  void visitValue(Value value) {
    const Inst& inst = function_[value];
    if (isPointerAccess(inst, GlobalGet)) {
      addresses_[value] = {count(hasEscaped_)};
      hasEscaped_.push_back(0);
    } else if (isPointerAccess(inst, GlobalSet)) {
      adjustsPointer_ = true;
      const Address address = addresses_[inst.operands[0]];
      needsStack_ = needsStack_ || address.frame == kNone || address.offset > 0;
    } else {
      for (u32 i = 0; i < inst.operands.size(); ++i)
        if (addresses_[inst.operands[i]].frame != kNone && !deriveAddress(value, i) && !recordAccess(value, i))
          markValueEscaped(inst.operands[i]);
    }
  }

  /// Derives the address of `value` from its `operand`. Returns false unless `value` adds or subtracts a constant.
  bool deriveAddress(Value value, u32 operand) {
    const Inst& inst = function_[value];
    const Op op = to32BitOp(inst.op);
    if (op != I32Add && (op != I32Sub || operand != 0)) return false;
    const std::optional<i64> step = getSmallConstant(inst.operands[1 - operand]);
    if (!step) return false;
    Address address = addresses_[inst.operands[operand]];
    address.offset += op == I32Add ? *step : -*step;
    if (address.offset <= -kMaxOffset || address.offset >= kMaxOffset) return false;
    addresses_[value] = address;
    return true;
  }

  /// Records the byte range that `value` accesses through `operand`. Returns false unless constant and in the frame.
  bool recordAccess(Value value, u32 operand) {
    const Inst& inst = function_[value];
    const Address address = addresses_[inst.operands[operand]];
    i64 start = address.offset;
    i64 size = 0;
    if ((isLoad(inst.op) || isStore(inst.op)) && operand == 0 && inst.getBits() < kMaxOffset) {
      start += static_cast<i64>(inst.getBits());
      size = getAccessBytes(inst);
    } else if ((inst.op == MemoryFill && operand == 0) || (inst.op == MemoryCopy && operand < 2 && inst.second == 0)) {
      size = getSmallConstant(inst.operands[2]).value_or(0);
    }
    if (size <= 0 || inst.index != 0 || start + size > 0) return false;
    accesses_.push_back({address.frame, start, start + size, value});
    return true;
  }

  ValType getType(const Access& access) const {
    const Inst& inst = function_[access.value];
    return isStore(inst.op) ? function_[inst.operands[1]].result : inst.result;
  }

  /// Returns whether `slot`, a group of overlapping accesses, is write-only or always has the same range and type.
  bool canPromote(std::span<const Access> slot) const {
    const Access& first = slot.front();
    const auto isWrite = [&](const Access& access) { return isStore(function_[access.value].op); };
    const auto matchesFirst = [&](const Access& access) {
      return access.start == first.start && access.end == first.end && getType(access) == getType(first);
    };
    return hasEscaped_[first.frame] == 0 && editor_.isEnabled(kSlotToValue) &&
           (std::ranges::all_of(slot, isWrite) ||
            (!getType(first).isVoid() && std::ranges::all_of(slot, matchesFirst)));
  }

  bool assignVariables() {
    sortAscending(accesses_, [](const Access& access) {
      return std::tuple(access.frame, access.start, access.end, access.value);
    });
    bool hasPromoted = false;
    for (auto first = accesses_.begin(), last = first; first != accesses_.end(); first = last) {
      for (i64 end = first->end; last != accesses_.end() && last->frame == first->frame && last->start < end; ++last)
        end = std::max(end, last->end);
      const std::span<const Access> slot(first, last);
      if (!canPromote(slot)) {
        needsStack_ = true;
        continue;
      }
      editor_.record(kSlotToValue, first->value, "a local");
      const u32 variable = function_.addVariable(getType(*first));
      for (const Access& access : slot) variables_[access.value] = variable;
      hasPromoted = true;
    }
    return hasPromoted;
  }

  /// Truncates and extends `stored`, as a narrow store followed by `load` would.
  static Value emitNarrowing(const Builder& builder, const Inst& load, Value stored) {
    const u32 bits = 8 * getAccessBytes(load);
    const u32 shift = (load.result == ValType::I64 ? 64 : 32) - bits;
    if (!load.result.isInteger() || shift == 0) return stored;
    if (!isSignedLoad(load.op)) return builder.emitWithConstant(I32And, stored, makeLowMask(bits));
    return builder.emitWithConstant(I32ShrS, builder.emitWithConstant(I32Shl, stored, shift), shift);
  }

  void rewriteInst(BlockId block, Value value) {
    if (dropsAdjustments_ && isPointerAccess(function_[value], GlobalSet))
      return editor_.record(kEmptyFrame, value, "");
    const u32 variable = variables_[value];
    if (variable == kNone) return function_[block].code.push_back(value);
    const Inst inst = function_[value];
    const Builder builder{function_, block, inst.origin};
    if (isLoad(inst.op)) {
      const Value stored = builder.emit({.op = LocalGet, .index = variable}, inst.result);
      function_.setReplacement(value, emitNarrowing(builder, inst, stored));
    } else if (function_[inst.operands[1]].result == function_.variables[variable]) {  // Otherwise write-only.
      builder.emitWrite(variable, inst.operands[1]);
    }
  }

  IdVector<Value, Address> addresses_{function_.getValueCount()};
  std::vector<u8> hasEscaped_;  ///< Indexed by frame.
  std::vector<Access> accesses_;
  IdVector<Value, u32> variables_;  ///< The variable of each promoted access.
  bool adjustsPointer_ = false;
  /// Whether any frame is still needed. Dead store elimination may have removed one frame's last stack pointer write
  /// because another frame's overwrites it, so a function's stack pointer writes are all kept or all removed.
  bool needsStack_ = false;
  bool dropsAdjustments_ = false;
};

u32 findStackPointer(const wasm::Module& module) {
  for (u32 index = 0; index < module.globals.size(); ++index) {
    const wasm::Global& global = module.globals[index];
    if (global.name == kStackPointer || (global.import && global.import->field == kStackPointer)) return index;
  }
  for (const wasm::Export& exported : module.exports)
    if (exported.space == wasm::Space::Global && exported.name == kStackPointer) return exported.index;
  // wasm-ld makes the stack pointer global 0.
  return !module.globals.empty() && !module.globals[0].import && module.globals[0].name.empty() ? 0 : kNone;
}

}  // namespace

void markStackPointer(wasm::Module& module, const Policy& policy, RemarkLog& remarks) {
  if (!policy.privateStack) return;
  const u32 index = findStackPointer(module);
  if (index != kNone && module.globals[index].isMutable && module.globals[index].type.isInteger()) {
    module.globals[index].isStackPointer = true;
  } else {
    remarks.warn("privateStack has no effect, since no global of this module is known to be its stack pointer");
  }
}

const FunctionPass kStackSlots{
    {"stack-slots", "Under privateStack, moves slots of non-escaping frames to locals."}, [](FunctionContext& editor) {
      return toChanges(editor.policy.privateStack && SlotPromoter(editor).transformFunction());
    }};

}  // namespace whittle::passes
