// The report entries for lowered operations.
#pragma once

#include "context/remark_log.h"
#include "wasm/opcode.h"

namespace whittle {

class JsonWriter;

struct LoweredOperation {
  struct Site {
    SourceLocation location;
    Change change;
  };

  wasm::Op op;
  Lowering lowering;
  u32 count = 0;
  /// Size increase before optimization. A helper's size is attributed to the first operation that needs it.
  i64 bytes = 0;
  std::vector<std::string_view> replacements;  ///< Distinct descriptions, in order of first use.
  std::vector<Site> sites;                     ///< Only for a full report.
};

class LoweredOperations {
 public:
  /// Returns the entry for `op` and `lowering`, creating it if needed, and adds `replacement` to its list.
  LoweredOperation& getOrAddEntry(wasm::Op op, Lowering lowering, std::string_view replacement);
  void mergeOperations(const LoweredOperations& other, u32 base);
  void writeJson(JsonWriter& json) const;

 private:
  std::vector<LoweredOperation> entries_;  ///< In opcode order.
};

}  // namespace whittle
