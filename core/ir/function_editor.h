// The argument of every function pass: one function, its context and its cached `Cfg`.
#pragma once

#include <optional>

#include "ir/cfg.h"
#include "ir/context.h"

namespace whittle::ir {

class FunctionEditor : public Context {
 public:
  FunctionEditor(const Context& context, Function& function) : Context(context), function(function) {}

  /// Returns the cached `Cfg`. After `invalidateCfg`, rebuilds it first, which renumbers the blocks.
  const Cfg& getCfg() {
    if (!cfg_ || isStale_) cfg_.emplace(function);
    isStale_ = false;
    assert(cfg_->isUpToDate(function));
    return *cfg_;
  }

  /// Removes unreachable blocks and renumbers the rest in `Cfg` order.
  void orderBlocks() { getCfg(); }

  /// Must be called after changing an edge's target or the set of blocks. The old `Cfg` lives until the next `getCfg`.
  void invalidateCfg() { isStale_ = true; }

  const CostModel& getCostModel(BlockId block) const { return policy.getCostModel(function[block].weight); }

  void record(const Rewrite& rewrite, Value subject, auto after) const {
    Context::record(rewrite, function, subject, after);
  }
  void applyEdit(const Rewrite& rewrite, Value subject, auto change) const {
    Context::applyEdit(rewrite, function, subject, change);
  }

  Function& function;

 private:
  std::optional<Cfg> cfg_;
  bool isStale_ = false;
};

}  // namespace whittle::ir
