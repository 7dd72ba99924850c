#include "wasm/type_reader.h"

#include <algorithm>
#include <utility>

#include "wasm/binary_format.h"
#include "wasm/proposals.h"

namespace whittle::wasm {
namespace {

bool isAbstractHeap(u8 code) {
  return code >= std::to_underlying(AbstractHeap::Exn) && code <= std::to_underlying(AbstractHeap::NoExn);
}

/// Returns whether `byte` is a complete negative signed LEB128 value, and therefore a type code.
bool isTypeCode(u8 byte) { return (byte & 0xC0) == 0x40; }

Features getHeapFeatures(AbstractHeap heap) {
  if (heap == AbstractHeap::Func || heap == AbstractHeap::Extern) return Feature::ReferenceTypes;
  return heap == AbstractHeap::Exn || heap == AbstractHeap::NoExn ? Feature::Exceptions : Feature::Gc;
}

bool isValidSubtype(const TypeSpace& types, const DefinedType& sub, const DefinedType& super) {
  const auto isSubtype = [&](ValType subtype, ValType supertype) { return types.isSubtype(subtype, supertype); };
  const auto isFieldSubtype = [&](Field subtype, Field supertype) {
    return subtype.isMutable == supertype.isMutable && isSubtype(subtype.type, supertype.type) &&
           (!supertype.isMutable || isSubtype(supertype.type, subtype.type));
  };
  return sub.kind == super.kind && std::ranges::equal(super.params, sub.params, isSubtype) &&
         std::ranges::equal(sub.results, super.results, isSubtype) && sub.fields.size() >= super.fields.size() &&
         std::ranges::equal(std::span(sub.fields).first(super.fields.size()), super.fields, isFieldSubtype);
}

}  // namespace

u32 TypeReader::checkIndex(Space space, u32 index, u32 size) const {
  if (index >= size)
    in_.throwInvalid("unknown " + std::string(getSpaceName(space)) + " " + std::to_string(index) +
                     ": expected an index below " + std::to_string(size));
  return index;
}

u32 TypeReader::readIndex(Space space) { return checkIndex(space, in_.readLeb32(), module_.getCount(space)); }

u32 TypeReader::readSignatureIndex() {
  const u32 type = readIndex(Space::Type);
  if (module_.types[type].kind != DefinedType::Kind::Function)
    in_.throwInvalid("expected type " + std::to_string(type) + " to be a function type");
  return type;
}

void TypeReader::rejectTypeCode(u8 code, std::string_view expected) const {
  if (const std::string_view proposal = findTypeCodeProposal(code); !proposal.empty()) in_.throwUnsupported(proposal);
  in_.throwUnexpectedByte(expected);
}

HeapType TypeReader::readHeapType() {
  if (isTypeCode(in_.peekByte())) {
    const u8 code = in_.readByte();
    if (!isAbstractHeap(code)) rejectTypeCode(code, "a heap type");
    used_ |= getHeapFeatures(AbstractHeap{code});
    return AbstractHeap{code};
  }
  const i64 index = in_.readSignedLeb(33);
  if (index < 0) in_.throwUnexpectedByte("a heap type");
  used_ |= Feature::TypedReferences;
  return HeapType::fromIndex(checkIndex(Space::Type, static_cast<u32>(index), typeCount_));
}

ValType TypeReader::readValueType() {
  if (isAbstractHeap(in_.peekByte())) return ValType::makeRef(readHeapType(), true);
  switch (const u8 code = in_.readByte()) {
    case kI32Code: return ValType::I32;
    case kI64Code: return ValType::I64;
    case kF32Code: return ValType::F32;
    case kF64Code: return ValType::F64;
    case kV128Code: used_ |= Feature::Simd; return ValType::V128;
    case kRefCode:
    case kRefNullCode: used_ |= Feature::TypedReferences; return ValType::makeRef(readHeapType(), code == kRefNullCode);
    default: rejectTypeCode(code, "a value type");
  }
}

ValType TypeReader::readElementType() {
  if (in_.acceptByte(std::to_underlying(AbstractHeap::Func))) return ValType::makeRef(AbstractHeap::Func, true);
  const ValType type = readValueType();
  if (!type.isRef()) in_.throwUnexpectedByte("a reference type");
  return type;
}

BlockType TypeReader::readBlockType() {
  if (in_.acceptByte(kEmptyBlockCode)) return {};
  if (isTypeCode(in_.peekByte())) return readValueType();
  if (ByteReader(in_).readSignedLeb(33) < 0) in_.throwMalformed("expected a block type");
  used_ |= Feature::MultiValue;
  return BlockType::fromIndex(readSignatureIndex());
}

bool TypeReader::readMutability() {
  const u8 flag = in_.readByte();
  if (flag == 2 || flag == 3) in_.throwUnsupported(kSharedEverything);
  if (flag > 1) in_.throwUnexpectedByte("a mutability of 0 or 1");
  return flag == 1;
}

Field TypeReader::readField() {
  if (in_.acceptByte(kI8Code)) return {ValType::I8, readMutability()};
  if (in_.acceptByte(kI16Code)) return {ValType::I16, readMutability()};
  return {readValueType(), readMutability()};
}

std::vector<ValType> TypeReader::readValueTypes(Limit limit) {
  std::vector<ValType> types(in_.readLength(limit));
  for (ValType& type : types) type = readValueType();
  return types;
}

DefinedType TypeReader::readDefinedType(u32 typeIndex) {
  DefinedType type;
  u8 code = in_.readByte();
  if (code == kSubCode || code == kSubFinalCode) {
    used_ |= Feature::Gc;
    type.isFinal = code == kSubFinalCode;
    const u32 supertypes = in_.readLeb32();
    if (supertypes > 1) in_.throwInvalid("expected at most one supertype");
    if (supertypes == 1) type.supertype = checkIndex(Space::Type, in_.readLeb32(), typeIndex);
    code = in_.readByte();
  }
  if (code == kFuncCode) {
    type.params = readValueTypes(kMaxParams);
    type.results = readValueTypes(kMaxResults);
    if (type.results.size() > 1) used_ |= Feature::MultiValue;
    return type;
  }
  if (code != kStructCode && code != kArrayCode) rejectTypeCode(code, "a function, struct or array type");
  used_ |= Feature::Gc;
  type.kind = code == kStructCode ? DefinedType::Kind::Struct : DefinedType::Kind::Array;
  type.fields.resize(code == kStructCode ? in_.readLength(kMaxFields) : 1);
  for (Field& field : type.fields) field = readField();
  return type;
}

void TypeReader::checkSupertype(u32 index) const {
  const DefinedType& type = module_.types[index];
  if (type.supertype == kNone) return;
  const DefinedType& super = module_.types[type.supertype];
  if (!super.isFinal && isValidSubtype(module_.types, type, super)) return;
  in_.throwInvalid("type " + std::to_string(index) + " cannot extend type " + std::to_string(type.supertype) +
                   (super.isFinal ? ", which is final" : ", which it does not match"));
}

void TypeReader::readRecursionGroup(TypeSpace& types) {
  const u32 first = module_.types.size();
  u32 size = 1;
  if (in_.acceptByte(kRecCode)) {
    used_ |= Feature::Gc;
    size = in_.readLength(kMaxTypes, first);
  }
  typeCount_ = first + size;
  in_.checkLimit(typeCount_, kMaxTypes);
  std::vector<DefinedType> group;
  for (u32 index = first; index < typeCount_; ++index) group.push_back(readDefinedType(index));
  types.addGroup(std::move(group));
  for (u32 index = first; index < typeCount_; ++index) in_.checkLimit(module_.types.getDepth(index), kMaxSubtypeDepth);
  for (u32 index = first; index < typeCount_; ++index) checkSupertype(index);
}

}  // namespace whittle::wasm
