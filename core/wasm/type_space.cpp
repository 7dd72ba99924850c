#include "wasm/type_space.h"

#include <utility>

#include "support/hash.h"

namespace whittle::wasm {
namespace {

DefinedType makeFinalSignature(std::span<const ValType> params, std::span<const ValType> results) {
  return {.params = {params.begin(), params.end()}, .results = {results.begin(), results.end()}};
}

}  // namespace

std::size_t TypeSpace::ShapeHash::operator()(const Shape& shape) const {
  u64 hash = 0;
  for (const u32 word : shape) hash = mixHash(hash, word);
  return static_cast<std::size_t>(hash);
}

TypeSpace::Shape TypeSpace::computeShape(std::span<const DefinedType> group, u32 first) const {
  // Group members are encoded by their index within the group, and earlier types by their canonical index.
  const auto encodeIndex = [&](u32 index) { return index >= first ? (index - first) * 2 + 1 : canonical_[index] * 2; };
  const auto encodeType = [&](ValType type) {
    if (!type.isRef() || !type.getHeap().isIndex()) return type.toBits();
    return ValType::makeRef(HeapType::fromIndex(encodeIndex(type.getHeap().getIndex())), type.isNullable()).toBits();
  };
  Shape shape;
  for (const DefinedType& type : group) {
    shape.insert(shape.end(), {static_cast<u32>(type.kind) * 2 + (type.isFinal ? 1 : 0),
                               type.supertype == kNone ? kNone : encodeIndex(type.supertype), count(type.params),
                               count(type.results), count(type.fields)});
    for (const ValType param : type.params) shape.push_back(encodeType(param));
    for (const ValType result : type.results) shape.push_back(encodeType(result));
    for (const Field& field : type.fields)
      shape.insert(shape.end(), {encodeType(field.type), field.isMutable ? 1U : 0U});
  }
  return shape;
}

u32 TypeSpace::addGroup(std::vector<DefinedType> group) {
  const u32 first = size();
  u32 canonicalIndex = firstOfShape_.try_emplace(computeShape(group, first), first).first->second;
  groups_.push_back({first, count(group)});
  for (DefinedType& type : group) {
    canonical_.push_back(canonicalIndex++);
    depth_.push_back(type.supertype == kNone ? 0 : depth_[type.supertype] + 1);
    groupIndex_.push_back(count(groups_) - 1);
    types_.push_back(std::move(type));
  }
  return first;
}

u32 TypeSpace::findSignature(std::span<const ValType> params, std::span<const ValType> results) const {
  const DefinedType type = makeFinalSignature(params, results);
  const auto found = firstOfShape_.find(computeShape({&type, 1}, size()));
  return found == firstOfShape_.end() ? kNone : found->second;
}

u32 TypeSpace::internSignature(std::span<const ValType> params, std::span<const ValType> results) {
  const u32 found = findSignature(params, results);
  return found != kNone ? found : addGroup({makeFinalSignature(params, results)});
}

ValType TypeSpace::getCanonicalType(ValType type) const {
  if (!type.isRef() || !type.getHeap().isIndex()) return type;
  return ValType::makeRef(HeapType::fromIndex(canonical_[type.getHeap().getIndex()]), type.isNullable());
}

HeapType TypeSpace::getAbstractSupertype(HeapType heap) const {
  static constexpr AbstractHeap kSupertypeByKind[] = {AbstractHeap::Func, AbstractHeap::Struct, AbstractHeap::Array};
  return heap.isIndex() ? kSupertypeByKind[std::to_underlying(types_[heap.getIndex()].kind)] : heap;
}

HeapType TypeSpace::getTopType(HeapType heap) const {
  switch (getAbstractSupertype(heap).getHeapKind()) {
    using enum AbstractHeap;
    case Func:
    case NoFunc: return Func;
    case Extern:
    case NoExtern: return Extern;
    case Exn:
    case NoExn: return Exn;
    default: return Any;
  }
}

HeapType TypeSpace::getBottomType(HeapType heap) const {
  switch (getTopType(heap).getHeapKind()) {
    using enum AbstractHeap;
    case Func: return NoFunc;
    case Extern: return NoExtern;
    case Exn: return NoExn;
    default: return None;
  }
}

bool TypeSpace::isSubtype(HeapType sub, HeapType super) const {
  if (sub == super) return true;
  if (sub.isBottom()) return sub == getBottomType(super);
  if (super.isIndex()) {
    if (!sub.isIndex()) return false;
    u32 ancestor = sub.getIndex();
    while (depth_[ancestor] > depth_[super.getIndex()]) ancestor = types_[ancestor].supertype;
    return canonical_[ancestor] == canonical_[super.getIndex()];
  }
  const HeapType top = getTopType(sub);
  if (super == AbstractHeap::Eq) return top == AbstractHeap::Any && sub != top;
  return super == top || super == getAbstractSupertype(sub);
}

bool TypeSpace::isSubtype(ValType sub, ValType super) const {
  if (sub == super) return true;
  if (!sub.isRef() || !super.isRef() || (sub.isNullable() && !super.isNullable())) return false;
  return isSubtype(sub.getHeap(), super.getHeap());
}

HeapType TypeSpace::getCommonSupertype(HeapType left, HeapType right) const {
  if (isSubtype(left, right)) return right;
  if (isSubtype(right, left)) return left;
  if (left.isIndex()) {
    for (u32 ancestor = types_[left.getIndex()].supertype; ancestor != kNone; ancestor = types_[ancestor].supertype)
      if (isSubtype(right, HeapType::fromIndex(ancestor))) return HeapType::fromIndex(ancestor);
  }
  return getAbstractSupertype(left) == getAbstractSupertype(right) ? getAbstractSupertype(left) : AbstractHeap::Eq;
}

ValType TypeSpace::getCommonSupertype(ValType left, ValType right) const {
  if (!left.isRef()) return left;
  return ValType::makeRef(getCommonSupertype(left.getHeap(), right.getHeap()), left.isNullable() || right.isNullable());
}

}  // namespace whittle::wasm
