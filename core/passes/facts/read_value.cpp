#include "passes/facts/read_value.h"

#include <array>
#include <utility>

#include "support/sort.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using analysis::ValueRange;
using facts::Constant;
using enum facts::Reason;

HeapType toHeapType(const Module& module, facts::Heap heap) {
  if (heap.kind == facts::Heap::Kind::Index) {
    requireIndex(module, Space::Type, heap.index);
    return HeapType::fromIndex(heap.index);
  }
  using enum AbstractHeap;
  // Indexed by `heap.kind`. Whittle does not accept modules with continuations or strings, so those are empty.
  constexpr std::array<std::optional<AbstractHeap>, 16> kHeaps{
      {{}, Any, Eq, Struct, Array, I31, Func, Extern, Exn, {}, {}, None, NoFunc, NoExtern, NoExn, {}}};
  requireFact(kHeaps[static_cast<u8>(heap.kind)].has_value(), WrongType);
  return *kHeaps[static_cast<u8>(heap.kind)];
}

ValType toValType(facts::Width width) {
  constexpr std::array kKinds{ValType::I8, ValType::I16, ValType::I32, ValType::I64};
  return kKinds[static_cast<u8>(width)];
}

u64 getMask(facts::Width width) { return makeLowMask(8U << static_cast<u8>(width)); }

class ValueReader {
 public:
  ValueReader(const Module& module, ValType type) : module_(module), type_(type) {}

  Assumption readValueFacts(const facts::Value& value) {
    if (value.integer) addInteger(*value.integer);
    if (value.floating) addFloat(*value.floating);
    if (value.vector) checkVector(*value.vector);
    if (value.reference) addReference(*value.reference);
    if (value.oneOf) addConstants(*value.oneOf);

    Assumption combined(type_.asUnpacked());
    for (const Assumption& assumption : parts_) requireFact(combined.add(assumption), Contradiction);
    return combined;
  }

 private:
  /// Checks `type` against the value's type, then appends and returns an assumption for one part of the fact.
  Assumption& addPart(ValType type) {
    if (type_.isVoid()) type_ = type;
    requireFact(type.isRef() ? type_.isRef() : type == type_, WrongType);
    return parts_.emplace_back(type_.asUnpacked());
  }

  Assumption& addPart(HeapType heap) {
    const HeapType top = module_.types.getTopType(heap);
    Assumption& added = addPart(ValType::makeRef(top, true));
    requireFact(module_.types.getTopType(type_.getHeap()) == top, WrongType);
    return added;
  }

  void addInteger(const facts::Integer& fact) {
    const u64 mask = getMask(fact.width);
    const u64 unpackedMask = ValueRange::getTypeMask(toValType(fact.width).asUnpacked());
    const auto addRange = [&](const ValueRange& valueRange) {
      addPart(toValType(fact.width)).ranges[0] =
          mask == unpackedMask
              ? valueRange
              : ValueRange::fromBounds(unpackedMask, valueRange.getUnsignedMin(), valueRange.getUnsignedMax())
                    .intersectRanges(ValueRange::fromBits(unpackedMask, valueRange.zeros, valueRange.ones));
    };
    addRange(fact.isNonzero ? ValueRange::makeNonzeroRange(mask) : ValueRange::makeFullRange(mask));
    if (const auto& range = fact.unsignedRange) {
      requireFact(range->min <= range->max && range->max <= mask, InvalidValue);
      addRange(ValueRange::fromBounds(mask, range->min, range->max));
    }
    if (const auto& range = fact.signedRange) {
      const auto signedMax = static_cast<i64>(mask >> 1);
      requireFact(range->min <= range->max && range->min >= ~signedMax && range->max <= signedMax, InvalidValue);
      addRange(ValueRange::fromBounds(mask, static_cast<u64>(range->min), static_cast<u64>(range->max)));
    }
    if (const auto& bits = fact.bits) {
      requireFact((bits->zero & bits->one) == 0 && (bits->zero | bits->one) <= mask, InvalidValue);
      addRange(ValueRange::fromBits(mask, bits->zero, bits->one));
    }
  }

  void addFloat(const facts::Float& fact) {
    requireFact(fact.classes.isValid(), InvalidValue);
    Assumption& added = addPart(fact.kind == facts::Float::Kind::F32 ? ValType::F32 : ValType::F64);
    if (fact.classes.bits != 0) added.classes = static_cast<u32>(fact.classes.bits);
  }

  void checkVector(const facts::Vector& fact) {
    addPart(ValType::V128);
    if (const auto& bits = fact.bits)
      requireFact((bits->zero.low & bits->one.low) == 0 && (bits->zero.high & bits->one.high) == 0, InvalidValue);
    if (!fact.splat) return;
    requireFact(fact.splat->kind <= Constant::Kind::F64, WrongType);
    requireFact(fact.splat->kind != Constant::Kind::Integer || fact.splat->bits <= getMask(fact.splat->width),
                InvalidValue);
  }

  void addNullness(bool isNull) {
    requireFact(!isNull || type_.isNullable(), Contradiction);
    parts_.back().ranges[0] = ValueRange::fromConstant(1, isNull ? 0 : 1);
  }

  void addTargets(std::vector<u32> targets) {
    Assumption& added = addPart(HeapType(AbstractHeap::Func));
    for (const u32 target : targets) requireIndex(module_, Space::Function, target);
    for (const u32 target : targets)
      requireFact(module_.types.isSubtype(HeapType::fromIndex(module_.functions[target].type), type_.getHeap()),
                  WrongType);
    sortUnique(targets);
    added.targets = std::move(targets);
  }

  void addReference(const facts::Reference& fact) {
    if (fact.targets) addTargets(*fact.targets);
    if (fact.heap) {
      std::vector<Assumption::HeapConstraint> constraints;
      for (const facts::Heap factHeap : fact.heap->heaps) {
        const HeapType heap = toHeapType(module_, factHeap);
        addPart(heap);
        constraints.push_back({heap, heap.isIndex() && fact.heap->kind == facts::HeapBound::Kind::Exactly});
      }
      if (!constraints.empty() && constraints.size() <= Assumption::kMaxSetSize)
        parts_.back().heaps = std::move(constraints);
    }
    addPart(ValType::makeRef(AbstractHeap::Any, true));
    if (fact.nullness) addNullness(fact.nullness == facts::Reference::Nullness::AlwaysNull);
  }

  void checkConstant(const Constant& constant) {
    switch (constant.kind) {
      case Constant::Kind::Integer:
        addPart(toValType(constant.width));
        return requireFact(constant.bits <= getMask(constant.width), InvalidValue);
      case Constant::Kind::F32: addPart(ValType::F32); return;
      case Constant::Kind::F64: addPart(ValType::F64); return;
      case Constant::Kind::V128: addPart(ValType::V128); return;
      case Constant::Kind::Null: addPart(toHeapType(module_, constant.heap)); return;
      case Constant::Kind::Func: return addTargets({constant.index});
      case Constant::Kind::ImmutableGlobal:
        requireIndex(module_, Space::Global, constant.index);
        const Global& global = module_.globals[constant.index];
        requireFact(!global.isMutable, WrongType);
        global.type.isRef() ? addPart(global.type.getHeap()) : addPart(global.type);
    }
  }

  /// Adds the value set `constants`. An empty set, which asserts unreachability, is ignored.
  void addConstants(const std::vector<Constant>& constants) {
    std::vector<u64> numbers;
    std::vector<u32> targets;
    size_t nulls = 0;
    for (const Constant& constant : constants) {
      checkConstant(constant);
      parts_.pop_back();
      if (constant.kind <= Constant::Kind::F64)
        numbers.push_back(constant.kind == Constant::Kind::F32 ? constant.index : constant.bits);
      if (constant.kind == Constant::Kind::Func) targets.push_back(constant.index);
      if (constant.kind == Constant::Kind::Null) ++nulls;
    }
    if (constants.empty()) return;
    if (numbers.size() == constants.size()) {
      parts_.push_back(Assumption::fromSet(type_.asUnpacked(), std::move(numbers)));
    } else if (targets.size() + nulls == constants.size()) {
      addPart(type_);
      if (nulls == 0 || targets.empty()) addNullness(targets.empty());
      if (!targets.empty()) addTargets(std::move(targets));
    } else if (constants.size() == 1 && constants[0].kind == Constant::Kind::ImmutableGlobal) {
      addPart(type_).global = constants[0].index;
    }
  }

  const Module& module_;
  ValType type_;
  std::vector<Assumption> parts_;
};

}  // namespace

Assumption toAssumption(const Module& module, const facts::Value& value, ValType type) {
  return ValueReader(module, type).readValueFacts(value);
}

}  // namespace whittle::passes
