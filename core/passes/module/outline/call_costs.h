// Estimates call sizes, assuming that the most used functions get the one-byte indices.
#pragma once

#include <queue>

#include "wasm/module.h"

namespace whittle::passes::outlining {

struct CallCosts {
  u32 callSize = 3;  ///< Bytes of a call to a new function without a one-byte index.
  /// Minimum use count among functions with a one-byte index. A new function must exceed it to get one.
  u32 shortIndexUses = 0;
  bool hasMultiValue = false;
  bool ignoresTime = false;
};

class CallCostModel {
 public:
  CallCostModel(const wasm::Module& module, bool ignoresTime);

  const CallCosts& getCosts() const { return costs_; }
  std::vector<u8> computeCallSizes() const;
  void addFunction(u32 uses);

 private:
  std::vector<u32> uses_;  ///< `kNone` for an import, which keeps its index.
  std::priority_queue<u32, std::vector<u32>, std::greater<>> shortIndexed_;
  u32 functionCount_ = 0;
  CallCosts costs_;
};

}  // namespace whittle::passes::outlining
