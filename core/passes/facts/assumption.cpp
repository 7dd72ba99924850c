#include "passes/facts/assumption.h"

#include <algorithm>

#include "support/sort.h"

namespace whittle::passes {
namespace {

using analysis::ValueRange;
using wasm::ValType;

constexpr u32 kMaxRanges = 6;
constexpr u32 kMaxSources = 16;

template <typename T>
void intersectSets(std::optional<std::vector<T>>& set, const std::optional<std::vector<T>>& other) {
  if (set && other) std::erase_if(*set, [&](T member) { return !std::ranges::binary_search(*other, member); });
  if (!set) set = other;
}

template <typename T>
std::optional<std::vector<T>> uniteSets(std::optional<std::vector<T>> set, const std::optional<std::vector<T>>& other) {
  if (!set || !other || set->size() + other->size() > Assumption::kMaxSetSize) return std::nullopt;
  set->insert(set->end(), other->begin(), other->end());
  return set;
}

u32 classifyFloat(ValType type, u64 bits) {
  const u32 fractionBits = type == ValType::F32 ? 23 : 52;
  const u32 signBit = type == ValType::F32 ? 31 : 63;
  const u64 magnitude = bits & ((u64{1} << signBit) - 1);
  const u64 infinity = ((u64{1} << signBit) - 1) >> fractionBits << fractionBits;
  using enum facts::FloatClass;
  if (magnitude > infinity) return static_cast<u32>(Nan);
  const facts::FloatClass positive = magnitude == 0                   ? PlusZero
                                     : magnitude == infinity          ? PlusInfinity
                                     : magnitude >> fractionBits == 0 ? PlusSubnormal
                                                                      : PlusNormal;
  return static_cast<u32>(positive) + static_cast<u32>(bits >> signBit & 1);
}

bool areDisjoint(const ValueRange& left, const ValueRange& right) {
  return analysis::inferRange(wasm::Op::I64Eq, left, right).isZero() ||
         (left.isConstant() && !right.contains(left.low)) || (right.isConstant() && !left.contains(right.low));
}

}  // namespace

Assumption Assumption::fromSet(ValType type, std::vector<u64> numbers) {
  Assumption set(type);
  sortUnique(numbers);
  if (type.isFloat()) set.classes = 0;
  for (const u64 number : numbers) {
    const ValueRange exact = ValueRange::fromConstant(set.getRange().mask, number);
    if (type.isFloat()) set.classes |= 1U << classifyFloat(type, number);
    if (type.isInteger()) set.ranges[0] = number == numbers[0] ? exact : set.getRange().joinRanges(exact);
  }
  if (numbers.size() <= kMaxSetSize) set.numbers = std::move(numbers);
  return set;
}

bool Assumption::add(const ValueRange& range) {
  if (range == ValueRange::makeFullRange(range.mask)) return true;
  const ValueRange intersection = getRange().intersectRanges(range);
  if (ranges.size() < kMaxRanges) ranges.push_back(range);
  const bool isConsistent = std::ranges::none_of(
      ranges, [&](const ValueRange& other) { return areDisjoint(other, range) || areDisjoint(other, intersection); });
  ranges[0] = intersection;
  return isConsistent;
}

bool Assumption::add(const Assumption& other) {
  addSources(other);
  effects = effects & other.effects;
  if (!other.type.isVoid() && type != other.type && !(type.isRef() && other.type.isRef())) return false;
  intersectSets(targets, other.targets);
  intersectSets(numbers, other.numbers);
  if (other.heaps) heaps = other.heaps;
  if (other.global != kNone) global = other.global;
  classes &= other.classes;
  if (classes == 0) return false;
  if (other.getRange().mask == getRange().mask)
    for (const ValueRange& range : other.ranges)
      if (!add(range)) return false;
  if (!numbers) return true;
  std::erase_if(*numbers, [&](u64 number) {
    return type.isFloat()
               ? (classes >> classifyFloat(type, number) & 1) == 0
               : std::ranges::any_of(ranges, [&](const ValueRange& range) { return !range.contains(number); });
  });
  return !numbers->empty();
}

void Assumption::addSources(const Assumption& other) {
  for (const facts::FactId fact : other.sources)
    if (sources.size() < kMaxSources && !std::ranges::contains(sources, fact)) sources.push_back(fact);
}

Assumption Assumption::computeJoin(const Assumption& other) const {
  Assumption result(type);
  result.ranges[0] = getRange().joinRanges(other.getRange());
  const auto isNonzero = [](const Assumption& assumption) {
    return std::ranges::any_of(assumption.ranges, &ValueRange::isNonzero);
  };
  if (isNonzero(*this) && isNonzero(other)) result.add(ValueRange::makeNonzeroRange(getRange().mask));
  result.numbers = uniteSets(numbers, other.numbers);
  if (result.numbers) sortUnique(*result.numbers);
  // An always-null operand does not constrain targets or heap types, so use those of the other operand.
  const Assumption& left = type.isRef() && getRange().isZero() ? other : *this;
  const Assumption& right = type.isRef() && other.getRange().isZero() ? *this : other;
  result.targets = uniteSets(left.targets, right.targets);
  if (result.targets) sortUnique(*result.targets);
  result.heaps = uniteSets(left.heaps, right.heaps);
  result.classes = classes | other.classes;
  result.addSources(*this);
  result.addSources(other);
  return result;
}

}  // namespace whittle::passes
