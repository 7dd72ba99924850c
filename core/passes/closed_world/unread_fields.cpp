// Dead field elimination: removes the struct fields that nothing reads, with their writes.
//
//   (struct.new $T X Y), where nothing reads field 0  =>  (drop X) (struct.new $T Y)
//
// All accesses to a field that a private type declares are in this module. A removed write becomes its null check.
#include <algorithm>

#include "ir/operators.h"
#include "passes/closed_world/world.h"
#include "wasm/references.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kUnreadField{kClosedWorld, "unread-field", "A field that nothing reads is removed, with its writes."};

class FieldRemover {
 public:
  explicit FieldRemover(ClosedWorld& world) : world_(world), module_(world.module) {
    for (u32 type = 0; type < module_.types.size(); ++type) {
      std::vector<u32>& ids = fieldIds_.emplace_back();
      if (module_.types[type].kind != wasm::DefinedType::Kind::Struct) continue;
      if (const u32 parent = module_.types[type].supertype; parent != kNone) ids = fieldIds_[parent];
      while (ids.size() < module_.types[type].fields.size()) {
        fields_.push_back({.owner = type, .index = count(ids)});
        ids.push_back(count(fields_) - 1);
      }
    }
  }

  void removeFields() {
    for (u32 function = 0; function < world_.program.size(); ++function) scanBody(world_.program[function].body);
    forEachConstantExpression(module_, [&](const wasm::Code& code) { scanConstants(code); });
    for (SharedField& field : fields_)
      if (world_.isPrivate(field.owner) && !field.isLive) removeField(field);
    for (u32 function = 0; function < world_.program.size(); ++function) rewriteBody(function);
    forEachConstantExpression(module_, [&](wasm::Code& code) { rewriteConstants(code); });
    for (u32 type = 0; type < fieldIds_.size(); ++type) rewriteType(type);
  }

 private:
  struct SharedField {
    u32 owner;
    u32 index;
    bool isLive = false;
    bool isRemoved = false;
  };

  SharedField& getField(u32 type, u32 index) { return fields_[fieldIds_[type][index]]; }

  void scanBody(const Function& body) {
    forEachInstruction(body, [&](BlockId, Value value) {
      const Inst& inst = body[value];
      if (isStructGet(inst.op)) getField(inst.index, inst.second).isLive = true;
    });
  }

  void scanConstants(const wasm::Code& code) {
    // Allocating a huge array traps, so a field is kept if its operand allocates an array with a length operand.
    u32 lastTrap = kNone;
    walkConstants(module_, code, [&](const wasm::Instruction& inst, std::span<const ConstantOperand> operands) {
      if (wasm::getOpcodeInfo(inst.op).effects.has(Effect::Traps)) lastTrap = operands.back().end;
      for (u32 i = 0; inst.op == Op::StructNew && lastTrap != kNone && i < operands.size(); ++i)
        if (operands[i].start <= lastTrap) getField(inst.index, i).isLive = true;
    });
  }

  void removeField(SharedField& field) {
    field.isRemoved = true;
    world_.record(kUnreadField, {}, [&] {
      const std::string owner = describeEntity(module_, wasm::Space::Type, field.owner);
      return Change{"field " + std::to_string(field.index) + " of " + owner, ""};
    });
  }

  u32 computeNewIndex(u32 type, u32 index) {
    u32 kept = 0;
    for (u32 i = 0; i < index; ++i) kept += getField(type, i).isRemoved ? 0 : 1;
    return kept;
  }

  /// Erases the entries of removed fields from `items`, which has one entry per field of `type`.
  void eraseRemovedFields(u32 type, auto& items) {
    u32 kept = 0;
    for (u32 index = 0; index < items.size(); ++index)
      if (!getField(type, index).isRemoved) std::swap(items[kept++], items[index]);
    items.resize(kept);
  }

  void rewriteBody(u32 function) {
    Function& body = world_.program[function].body;
    bool isChanged = false;
    forEachInstruction(body, [&](BlockId, Value value) {
      Inst& inst = body[value];
      if (inst.op == Op::StructNew) {
        filterValues(inst.operands, [&](u32 index) { return !getField(inst.index, index).isRemoved; });
        isChanged = isChanged || inst.operands.size() != fieldIds_[inst.index].size();
      }
      if (!isStructGet(inst.op) && inst.op != Op::StructSet) return;
      const SharedField& field = getField(inst.index, inst.second);
      isChanged = isChanged || field.isRemoved;
      if (field.isRemoved) return reduceToNullCheck(body, value);
      inst.second = computeNewIndex(inst.index, inst.second);
    });
    if (isChanged) world_.program[function].isDirty = true;
  }

  void rewriteConstants(wasm::Code& code) {
    std::vector<u32> skipTo(code.instructions.size());
    walkConstants(module_, code, [&](const wasm::Instruction& inst, std::span<const ConstantOperand> operands) {
      for (u32 i = 0; inst.op == Op::StructNew && i < operands.size(); ++i)
        if (getField(inst.index, i).isRemoved) skipTo[operands[i].start] = operands[i].end;
    });
    u32 kept = 0;
    for (u32 index = 0; index < skipTo.size(); index = std::max(index + 1, skipTo[index]))
      if (skipTo[index] == 0) code.instructions[kept++] = code.instructions[index];
    code.instructions.resize(kept);
  }

  void rewriteType(u32 type) {
    if (fieldIds_[type].empty()) return;
    std::vector<wasm::Field>& fields = world_.definitions[type].fields;
    if (type < module_.typeOrigins.size()) {
      std::vector<std::string>& names = module_.typeOrigins[type].fields;
      names.resize(std::min(names.size(), fields.size()));
      eraseRemovedFields(type, names);
    }
    eraseRemovedFields(type, fields);
  }

  ClosedWorld& world_;
  wasm::Module& module_;
  std::vector<SharedField> fields_;
  std::vector<std::vector<u32>> fieldIds_;  ///< The index in `fields_` of each field of each struct type.
};

}  // namespace

void removeUnreadFields(ClosedWorld& world) {
  if (world.program.policy.isEnabled(kUnreadField)) FieldRemover(world).removeFields();
}

}  // namespace whittle::passes
