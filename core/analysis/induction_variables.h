// Induction variable analysis: finds loop parameters with a constant step, and the exit tests that bound them.
#pragma once

#include <optional>
#include <vector>

#include "analysis/value_range.h"
#include "ir/cfg.h"

namespace whittle::analysis {

/// The back edge is taken only if `comparison(counter + offset, bound)` holds.
struct InductionExitTest {
  u32 param;  ///< The counter's index in the header's parameters.
  u64 step;
  u64 offset;
  wasm::Op comparison;
  ir::Value bound;
  ir::Incoming edge;  ///< Taken when the comparison holds.

  /// Returns the counter's range at the header, or `nullopt` unless the comparison is proven to become false.
  std::optional<ValueRange> computeRange(const ValueRange& start, const ValueRange& boundRange) const;
};

/// Finds the exit tests of the loop at `header`. Returns none if the loop has several back edges.
std::vector<InductionExitTest> findInductionExitTests(const ir::Function& function, const ir::Cfg& cfg,
                                                      ir::BlockId header);

}  // namespace whittle::analysis
