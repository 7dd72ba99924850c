// Tracks whether each function was kept, removed, inlined, merged or added, for a full report.
#pragma once

#include "context/remark_log.h"
#include "wasm/module.h"

namespace whittle {

class JsonWriter;

/// Lists the input functions by index, then the added functions. Entries refer to each other by report index.
class FunctionStatusTable {
 public:
  void recordInput(const wasm::Module& module, ByteView bytes);
  /// Overwrites the data of any earlier round. Does nothing unless `recordInput` was called.
  void recordOutput(const wasm::Module& module, ByteView bytes);

  /// Must be called after the last `recordOutput`.
  void recordTransfers(const RemarkLog& remarks);

  bool empty() const { return entries_.empty(); }
  u32 getInputCount() const { return inputCount_; }
  /// Returns `kNone` if the function `id` is not listed.
  u32 getReportIndex(u32 id) const { return entries_[id].reportIndex; }
  /// Returns whether the function `id` was removed or merged without being inlined anywhere.
  bool isCodeDiscarded(u32 id) const;
  void writeJson(JsonWriter& json) const;

 private:
  struct Entry {
    std::string name;
    std::string label;
    bool isImport = false;
    u32 inputOffset = kNone;
    u32 inputSize = 0;
    u32 outputIndex = kNone;
    u32 outputSize = 0;
    u32 reportIndex = kNone;
    u32 mergedInto = kNone;  ///< A report index, like the elements of `inlinedInto`.
    std::vector<u32> inlinedInto;
  };

  std::vector<Entry> entries_;    ///< Indexed by id.
  std::vector<u32> reportedIds_;  ///< Indexed by report index.
  u32 inputCount_ = 0;
};

}  // namespace whittle
