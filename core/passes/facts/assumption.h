// The abstract value that facts assert for one SSA value.
#pragma once

#include <optional>

#include "analysis/value_range.h"
#include "facts/fact_status.h"
#include "facts/section.h"
#include "wasm/module.h"

namespace whittle::passes {

struct Assumption {
  /// Constrains an object to type `heap` or, unless `isExact`, a subtype.
  struct HeapConstraint {
    wasm::HeapType heap;
    bool isExact;
  };

  static constexpr u32 kAnyClass = (1U << static_cast<u32>(facts::FloatClass::Count)) - 1;
  /// Larger sets are approximated by ranges and known bits.
  static constexpr u32 kMaxSetSize = 64;

  explicit Assumption(wasm::ValType type = {})
      : type(type), ranges{analysis::ValueRange::makeFullRange(analysis::ValueRange::getTypeMask(type))} {}
  static Assumption fromSet(wasm::ValType type, std::vector<u64> numbers);

  const analysis::ValueRange& getRange() const { return ranges[0]; }
  /// Intersects with the argument. Returns false on a contradiction; disjoint `targets` only yield an empty set.
  bool add(const analysis::ValueRange& range);
  bool add(const Assumption& other);
  void addSources(const Assumption& other);
  /// Returns the least upper bound of this and `other`.
  Assumption computeJoin(const Assumption& other) const;

  wasm::ValType type;
  /// Conjunction of integer ranges, or the nullness of a reference. `ranges[0]` is the meet of the others, which are
  /// kept because a single range cannot represent "in [-5, 5] and nonzero".
  std::vector<analysis::ValueRange> ranges;
  std::optional<std::vector<u64>> numbers;  ///< Sorted bit patterns of all possible integer or float values.
  u32 classes = kAnyClass;
  std::optional<std::vector<u32>> targets;
  std::optional<std::vector<HeapConstraint>> heaps;
  u32 global = kNone;                          ///< Index of an immutable global with the same value.
  wasm::Effects effects = wasm::kCallEffects;  ///< Upper bound on a function's effects.
  std::vector<facts::FactId> sources;
};

}  // namespace whittle::passes
