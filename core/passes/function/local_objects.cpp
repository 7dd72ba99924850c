// Scalar replacement (SROA): the fields of a struct or short array that does not escape become variables.
//
//   p = struct.new $P x y; p.1 = z; return p.0 + p.1  =>  return x + z
//
// The object is only read and written, at constant indices, so its identity is unobservable. It is never passed to a
// block parameter, so each access refers to the most recent object from its allocation site.
#include "ir/builder.h"
#include "ir/promote.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;
using enum wasm::Op;

const Rewrite kObjectToLocals{kLocalObjects, "object-to-locals",
                              "An object that never escapes its function is kept in locals, and not allocated."};

constexpr u32 kMaxFields = 24;

class ObjectSplitter : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    editor_.orderBlocks();
    if (!findLocalObjects()) return false;
    for (const BlockId block : function_.blocks.getIds())
      for (const Value value : std::exchange(function_[block].code, {})) rewriteInst(block, value);
    function_.applyReplacements();
    promoteVariables(function_, editor_.getCfg());
    return true;
  }

 private:
  u32 countFields(const Inst& inst) const {
    if (inst.op == StructNew || inst.op == StructNewDefault) return count(editor_.module.types[inst.index].fields);
    if (inst.op == ArrayNewFixed) return inst.second;
    const bool takesLength = inst.op == ArrayNew || inst.op == ArrayNewDefault;
    return takesLength && function_[inst.operands.back()].isInteger() ? function_[inst.operands.back()].second : kNone;
  }

  ValType getFieldType(const Inst& allocation, u32 field) const {
    const bool isStruct = allocation.op == StructNew || allocation.op == StructNewDefault;
    return editor_.module.types[allocation.index].fields[isStruct ? field : 0].type;
  }

  /// Returns the index of the field or element that `inst` accesses, or `kNone` if there is no constant index.
  u32 getAccessedField(const Inst& inst) const {
    if (isStructGet(inst.op) || inst.op == StructSet) return inst.second;
    const bool isIndexed = isArrayGet(inst.op) || inst.op == ArraySet;
    return isIndexed && function_[inst.operands[1]].isInteger() ? function_[inst.operands[1]].second : kNone;
  }

  bool findLocalObjects() {
    std::vector<Value> objects;
    for (const ir::Block& block : function_.blocks) {
      for (const Value value : block.code) {
        const Inst& inst = function_[value];
        if (countFields(inst) <= kMaxFields) {
          objects.push_back(value);
          firstVariables_[value] = 0;
        }
        for (u32 i = 0; i < inst.operands.size(); ++i)
          if (isLocal(inst.operands[i]) &&
              (i != 0 || getAccessedField(inst) >= countFields(function_[inst.operands[0]])))
            firstVariables_[inst.operands[i]] = kNone;
      }
      for (const Edge& edge : block.edges)
        for (const Value arg : edge.args) firstVariables_[arg] = kNone;
    }
    std::erase_if(objects, [&](Value object) { return !isLocal(object); });
    for (const Value object : objects) {
      firstVariables_[object] = count(function_.variables);
      for (u32 field = 0; field < countFields(function_[object]); ++field)
        function_.addVariable(getFieldType(function_[object], field).asUnpacked());
    }
    return !objects.empty();
  }

  bool isLocal(Value value) const { return firstVariables_[value] != kNone; }

  void rewriteInst(BlockId block, Value value) {
    const Inst inst = function_[value];
    const Builder builder{function_, block, inst.origin};
    if (isLocal(value)) {
      editor_.record(kObjectToLocals, value, "a local for each part");
      const bool isDefault = inst.op == StructNewDefault || inst.op == ArrayNewDefault;
      for (u32 field = 0; field < countFields(inst); ++field)
        builder.emitWrite(firstVariables_[value] + field,
                          isDefault ? function_.getZero(getFieldType(inst, field).asUnpacked())
                                    : inst.operands[inst.op == ArrayNew ? 0 : field]);
      return;
    }
    if (inst.operands.empty() || !isLocal(inst.operands[0])) return function_[block].code.push_back(value);
    const u32 variable = firstVariables_[inst.operands[0]] + getAccessedField(inst);
    if (inst.result.isVoid()) return builder.emitWrite(variable, inst.operands.back());

    Value field = builder.emitRead(variable);
    if (const ValType type = getFieldType(function_[inst.operands[0]], getAccessedField(inst)); type.isPacked()) {
      for (const Op shift : {I32Shl, inst.op == StructGetS || inst.op == ArrayGetS ? I32ShrS : I32ShrU})
        field = builder.emitWithConstant(shift, field, type == ValType::I8 ? 24 : 16);
    }
    function_.setReplacement(value, field);
  }

  /// The variable for field 0 of each non-escaping object.
  IdVector<Value, u32> firstVariables_{function_.getValueCount(), kNone};
};

Changes splitObjects(FunctionContext& editor) {
  if (!editor.module.features.has(wasm::Feature::Gc) || !editor.isEnabled(kObjectToLocals)) return {};
  return toChanges(ObjectSplitter(editor).transformFunction());
}

}  // namespace

const FunctionPass kLocalObjects{{"local-objects", "Removes allocations that do not escape."}, splitObjects};

}  // namespace whittle::passes
