// Optimization remarks: the rewrites that were applied, and warnings. The report is written from them.
#pragma once

#include <list>
#include <string>
#include <utility>
#include <vector>

#include "context/listing.h"
#include "context/policy.h"
#include "context/registry.h"
#include "support/function_ref.h"

namespace whittle {

/// A function id and an input offset. Either may be `kNone`.
struct SourceLocation {
  SourceLocation rebaseOffset(u32 base) const { return {function, offset == kNone ? kNone : base + offset}; }
  void writeMembers(JsonWriter& json) const;

  u32 function = kNone;
  u32 offset = kNone;
};

struct Change {
  std::string before;
  std::string after;
  i32 saved = 0;  ///< Estimated savings, in bytes.
  /// Id of the inlined callee, or of the function that now contains the code.
  u32 otherFunction = kNone;
  /// Origins of the rest of an outlined sequence, or of the instruction whose value is the replacement.
  std::vector<u32> otherOrigins;
};

/// Records that `function` was inlined or merged into `target`. Both are ids.
struct CodeTransfer {
  enum class Kind : u8 { Inlined, Merged };

  Kind kind;
  u32 function;
  u32 target;
};

/// A snapshot of the traced function after `pass`.
struct TraceStep {
  std::string_view pass;
  Listing listing;
};

/// The analysis result for one cast or null check.
struct GuardRemark {
  SourceLocation location;
  std::string checked;
  std::string needed;
  std::string_view outcome;
  std::string use;  ///< The use with the strictest type requirement, if any.
  SourceLocation useLocation;
  std::string_view reason;                     ///< Why the check was not removed.
  std::string_view outcomeIfTrapsNeverHappen;  ///< Empty unless `trapsNeverHappen` would improve `outcome`.
};

/// A call to the policy's `retain` function that was not eliminated.
struct RetainRemark {
  SourceLocation location;
  std::string call;
  std::string_view reason;
  std::string blocker;  ///< The instruction that `reason` refers to, if any.
  SourceLocation blockerLocation;
};

/// One application of a rewrite.
struct RewriteSite {
  const Rewrite* rewrite;
  SourceLocation location;
  u32 textStart;  ///< Offset in `RemarkChunk::texts` of the before text. The after text follows it.
  u32 beforeSize;
  u32 afterSize;
  i32 saved;
  u32 otherFunction;
  u32 offsetsEnd;  ///< End of this site's range in `RemarkChunk::offsets`, which follows the previous site's.
};

/// A batch of the remarks that only a full report or a trace records.
struct RemarkChunk {
  std::string_view getBeforeText(const RewriteSite& site) const { return {&texts[site.textStart], site.beforeSize}; }
  std::string_view getAfterText(const RewriteSite& site) const {
    return {&texts[site.textStart + site.beforeSize], site.afterSize};
  }
  /// Returns the site's other offsets. If it has an inline stack, `kNone` and the offsets of the calls follow.
  std::span<const u32> getOffsets(const RewriteSite& site) const {
    const u32 start = &site == sites.data() ? 0 : (&site)[-1].offsetsEnd;
    return std::span(offsets).first(site.offsetsEnd).subspan(start);
  }
  void shrinkToFit() {
    offsets.shrink_to_fit();
    sites.shrink_to_fit();
    texts.shrink_to_fit();
  }

  std::vector<RewriteSite> sites;
  std::string texts;
  std::vector<u32> offsets;
  std::vector<CodeTransfer> transfers;
  std::vector<GuardRemark> guards;
  std::vector<RetainRemark> retains;
  std::vector<TraceStep> steps;
};

class RemarkLog {
 public:
  struct Counter {
    u32 count = 0;
    u32 factBasedCount = 0;
    i64 saved = 0;  ///< In bytes. Measured only for a full report.
  };

  explicit RemarkLog(bool isFull) : isFull_(isFull), counters_(getRegistry().size()) {}

  /// Returns an empty log with the same level of detail.
  RemarkLog forkLog() const { return RemarkLog(isFull_); }

  /// Returns whether a full report is requested. Format remark text only if so, or in the callback of `record`.
  bool isFull() const { return isFull_; }

  /// Counts one application of `rewrite`. `describe` returns its `Change`, and is called only for a full report.
  void record(const Rewrite& rewrite, SourceLocation location, auto describe) {
    ++counters_[rewrite.index].count;
    ++total_.count;
    if (isFull()) [[unlikely]]
      addSite(rewrite, location, describe());
  }
  void countFactRewrite(const RegistryEntry& rewrite, u32 increment = 1) {
    addCounts(rewrite.index, {.factBasedCount = increment});
  }
  void attributeSavings(const Pass& pass, i64 bytes) { addCounts(pass.index, {.saved = bytes}); }
  void recordTransfer(CodeTransfer transfer) {
    if (isFull()) getCurrentChunk().transfers.push_back(transfer);
  }
  void recordGuard(GuardRemark guard) { getCurrentChunk().guards.push_back(std::move(guard)); }
  void recordRetain(RetainRemark retain) { getCurrentChunk().retains.push_back(std::move(retain)); }
  void recordStep(TraceStep step) { getCurrentChunk().steps.push_back(std::move(step)); }
  void warn(std::string message) { warnings_.push_back(std::move(message)); }

  /// Runs `work` on each item in parallel, and merges the remarks in item order so that the log is deterministic.
  void forEachInParallel(u32 itemCount, FunctionRef<void(RemarkLog& local, u32 item)> work);
  /// Appends `other`, whose offsets are relative to `base`.
  void mergeLog(RemarkLog other, u32 base = 0);
  /// Discards the remarks on guards that were kept, because a later round analyzes those guards again.
  void resetKeptGuards();
  /// Erases the remarks on kept guards and retains in the functions for which `isRemoved` is true.
  void eraseRemarks(FunctionRef<bool(u32 function)> isRemoved);
  /// Stores with each rewrite site the offsets of the inlined calls that `collectInlineStack` returns for its origin.
  void addInlineStacks(FunctionRef<std::vector<u32>(u32 origin)> collectInlineStack);
  /// Applies `map` to each recorded offset.
  void mapOffsets(FunctionRef<u32(u32)> map);
  /// Applies `map` to each function id in a `RewriteSite`.
  void mapFunctions(FunctionRef<u32(u32)> map);

  const Counter& getCounter(const RegistryEntry& entry) const { return counters_[entry.index]; }
  const Counter& getTotal() const { return total_; }
  const std::list<RemarkChunk>& getChunks() const { return chunks_; }
  std::span<const std::string> getWarnings() const { return warnings_; }

 private:
  void addCounts(u32 entry, const Counter& counter);
  void addSite(const Rewrite& rewrite, SourceLocation location, const Change& change);
  RemarkChunk& getCurrentChunk();

  bool isFull_;
  std::vector<Counter> counters_;
  Counter total_;
  std::list<RemarkChunk> chunks_;
  std::vector<std::string> warnings_;
};

}  // namespace whittle
