// The part of `CodeValidator` for globals, tables, memories, references, structs and arrays.
#include "wasm/code_validator.h"
#include "wasm/stack_effect.h"
#include "wasm/text.h"

namespace whittle::wasm {
namespace {

constexpr ValType kI32 = ValType::I32;

ValType makeNullableRef(HeapType heap) { return ValType::makeRef(heap, true); }

}  // namespace

const DefinedType& CodeValidator::expectTypeKind(DefinedType::Kind kind, u32 index) const {
  constexpr std::array kKinds{"a function", "a struct", "an array"};
  if (module_.types[index].kind != kind)
    stack_.throwInvalid("expected type " + std::to_string(index) + " to be " + kKinds[static_cast<u8>(kind)] + " type");
  return module_.types[index];
}

void CodeValidator::expectSubtype(ValType sub, ValType super) const {
  if (!module_.types.isSubtype(sub, super)) stack_.throwMismatch(toText(super), sub);
}

void CodeValidator::expectMutableField(Field field) const {
  if (!field.isMutable) stack_.throwInvalid("expected a mutable target, found an immutable one");
}

void CodeValidator::expectDefaultableField(Field field) const {
  if (!field.type.isDefaultable()) stack_.throwMismatch("a type with a default value", field.type);
}

void CodeValidator::checkFieldRead(Field field, bool isExtending) {
  if (field.type.isPacked() != isExtending)
    stack_.throwMismatch(isExtending ? "a packed type" : "an unpacked type", field.type);
}

void CodeValidator::checkSegmentSource(const Instruction& instruction, Field element) const {
  if (getOpcodeInfo(instruction.op).immediate == Immediate::TypeAndElement) {
    expectSubtype(module_.elements[instruction.second].type, element.type);
  } else if (element.type.isRef()) {
    stack_.throwMismatch("an array of numbers or vectors", element.type);
  }
}

void CodeValidator::checkStruct(const Instruction& instruction) {
  const std::vector<Field>& fields = expectTypeKind(DefinedType::Kind::Struct, instruction.index).fields;
  if (instruction.op == Op::StructNew) {
    for (std::size_t i = fields.size(); i-- > 0;) stack_.pop(fields[i].type.asUnpacked());
    return;
  }
  if (instruction.op == Op::StructNewDefault) {
    for (const Field field : fields) expectDefaultableField(field);
    return;
  }
  if (instruction.second >= fields.size())
    stack_.throwInvalid("unknown field " + std::to_string(instruction.second) + ": expected an index below " +
                        std::to_string(fields.size()));
  const Field field = fields[instruction.second];
  if (instruction.op == Op::StructSet) {
    expectMutableField(field);
    stack_.pop(field.type.asUnpacked());
  } else {
    checkFieldRead(field, instruction.op != Op::StructGet);
  }
  stack_.pop(makeNullableRef(HeapType::fromIndex(instruction.index)));
}

void CodeValidator::checkArray(const Instruction& instruction) {
  const Field element = expectTypeKind(DefinedType::Kind::Array, instruction.index).fields[0];
  const ValType array = makeNullableRef(HeapType::fromIndex(instruction.index));
  const ValType value = element.type.asUnpacked();
  if (getOpcodeInfo(instruction.op).effects.has(Effect::WritesHeap)) expectMutableField(element);
  if (getOpcodeInfo(instruction.op).effects.has(Effect::ReadsSegment)) checkSegmentSource(instruction, element);
  switch (instruction.op) {
    case Op::ArrayNew: return pop({value, kI32});
    case Op::ArrayNewDefault: expectDefaultableField(element); return pop({kI32});
    case Op::ArrayNewFixed:
      for (u32 i = 0; i < instruction.second; ++i) stack_.pop(value);
      return;
    case Op::ArrayNewData:
    case Op::ArrayNewElem: return pop({kI32, kI32});
    case Op::ArraySet: return pop({array, kI32, value});
    case Op::ArrayFill: return pop({array, kI32, value, kI32});
    case Op::ArrayCopy:
      expectSubtype(expectTypeKind(DefinedType::Kind::Array, instruction.second).fields[0].type, element.type);
      return pop({array, kI32, makeNullableRef(HeapType::fromIndex(instruction.second)), kI32, kI32});
    case Op::ArrayInitData:
    case Op::ArrayInitElem: return pop({array, kI32, kI32, kI32});
    default: checkFieldRead(element, instruction.op != Op::ArrayGet); return pop({array, kI32});
  }
}

void CodeValidator::checkData(const Instruction& instruction) {
  const u32 index = instruction.index;
  const u32 second = instruction.second;
  // The length of a copy has the narrower of the two address types.
  const auto popCopyOperands = [&](ValType to, ValType from) { pop({to, from, to == kI32 ? to : from}); };
  ValType first;
  switch (instruction.op) {
    case Op::GlobalGet:
    case Op::MemorySize:
    case Op::TableSize:
    case Op::RefNull:
    case Op::RefFunc: break;
    case Op::GlobalSet:
      expectMutableField({module_.globals[index].type, module_.globals[index].isMutable});
      stack_.pop(module_.globals[index].type);
      break;
    case Op::SelectTyped: pop({instruction.getType(), instruction.getType(), kI32}); break;
    case Op::MemoryGrow: pop({getMemoryAddressType(index)}); break;
    case Op::MemoryFill: pop({getMemoryAddressType(index), kI32, getMemoryAddressType(index)}); break;
    case Op::MemoryInit: pop({getMemoryAddressType(second), kI32, kI32}); break;
    case Op::MemoryCopy: popCopyOperands(getMemoryAddressType(index), getMemoryAddressType(second)); break;
    case Op::TableGet: pop({getTableAddressType(index)}); break;
    case Op::TableSet: pop({getTableAddressType(index), module_.tables[index].type}); break;
    case Op::TableGrow: pop({module_.tables[index].type, getTableAddressType(index)}); break;
    case Op::TableFill:
      pop({getTableAddressType(index), module_.tables[index].type, getTableAddressType(index)});
      break;
    case Op::TableInit:
      expectSubtype(module_.elements[index].type, module_.tables[second].type);
      pop({getTableAddressType(second), kI32, kI32});
      break;
    case Op::TableCopy:
      expectSubtype(module_.tables[second].type, module_.tables[index].type);
      popCopyOperands(getTableAddressType(index), getTableAddressType(second));
      break;
    case Op::RefIsNull:
    case Op::RefAsNonNull: first = stack_.popReference(); break;
    case Op::RefEq: pop({makeNullableRef(AbstractHeap::Eq), makeNullableRef(AbstractHeap::Eq)}); break;
    case Op::RefTest:
    case Op::RefCast: pop({makeNullableRef(module_.types.getTopType(instruction.getType().getHeap()))}); break;
    case Op::AnyConvertExtern: first = stack_.pop(makeNullableRef(AbstractHeap::Extern)); break;
    case Op::ExternConvertAny: first = stack_.pop(makeNullableRef(AbstractHeap::Any)); break;
    case Op::RefI31: pop({kI32}); break;
    case Op::I31GetS:
    case Op::I31GetU: pop({makeNullableRef(AbstractHeap::I31)}); break;
    case Op::ArrayLen: pop({makeNullableRef(AbstractHeap::Array)}); break;
    case Op::I64Add128:
    case Op::I64Sub128: pop({ValType::I64, ValType::I64}); [[fallthrough]];
    case Op::I64MulWideS:
    case Op::I64MulWideU: pop({ValType::I64, ValType::I64}); return stack_.push(getResultTypes(module_, instruction));
    case Op::StructNew:
    case Op::StructNewDefault:
    case Op::StructGet:
    case Op::StructGetS:
    case Op::StructGetU:
    case Op::StructSet: checkStruct(instruction); break;
    default: checkArray(instruction);
  }
  if (const ValType result = getResultType(module_, instruction, first); !result.isVoid()) stack_.push(result);
}

}  // namespace whittle::wasm
