// Store-to-allocation folding: turns the initial writes of a struct's fields into operands of its allocation.
//
//   p = struct.new $P 0 0; x = f(); p.1 = x  =>  x = f(); p = struct.new $P 0 x
//
// The allocation is sunk to the write. It has no side effect, and no instruction between the two uses the object.
#include <utility>

#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kWriteAtAllocation{kInitialFields, "write-at-allocation",
                                 "A value that is written to a new struct becomes an operand of its `struct.new`."};

/// With more fields, the explicit zero operands would be larger than the removed write.
constexpr u32 kMaxDefaultFields = 4;

/// Folds the writes in `block`. `indices` maps each struct that has no use yet to its index in the block.
bool mergeWrites(FunctionEditor& editor, BlockId block, IdVector<Value, u32>& indices) {
  Function& function = editor.function;
  auto& code = function[block].code;
  bool changed = false;
  for (u32 i = 0; i < code.size(); ++i) {
    const Value value = code[i];
    const Op op = function[value].op;
    if (op == Op::StructNew ||
        (op == Op::StructNewDefault && editor.module.types[function[value].index].fields.size() <= kMaxDefaultFields))
      indices[value] = i;
    const Values& operands = function[value].operands;
    for (u32 operand = op == Op::StructSet ? 1 : 0; operand < operands.size(); ++operand)
      indices[operands[operand]] = kNone;
    if (op != Op::StructSet) continue;
    const Value object = operands[0];
    if (indices[object] >= i || code[indices[object]] != object) {
      indices[object] = kNone;
      continue;
    }

    editor.record(kWriteAtAllocation, value, "");
    if (std::exchange(function[object].op, Op::StructNew) == Op::StructNewDefault) {
      for (const wasm::Field& field : editor.module.types[function[object].index].fields) {
        const Value zero = function.getZero(field.type.asUnpacked());
        function[object].operands.push_back(zero);
      }
    }
    function[object].operands[function[value].second] = function[value].operands[1];
    code[std::exchange(indices[object], i)] = {};
    code[i] = object;
    changed = true;
  }
  if (changed) code.eraseIf([](Value value) { return !value; });
  return changed;
}

Changes foldInitialWrites(FunctionContext& editor) {
  if (!editor.module.features.has(wasm::Feature::Gc) || !editor.isEnabled(kWriteAtAllocation)) return {};
  IdVector<Value, u32> indices(editor.function.getValueCount(), kNone);
  bool changed = false;
  for (const BlockId block : editor.function.blocks.getIds()) changed = mergeWrites(editor, block, indices) || changed;
  return toChanges(changed);
}

}  // namespace

const FunctionPass kInitialFields{{"initial-fields", "Moves writes of new structs into their allocation."},
                                  foldInitialWrites};

}  // namespace whittle::passes
