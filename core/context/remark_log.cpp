#include "context/remark_log.h"

#include "support/json.h"
#include "support/parallel.h"

namespace whittle {

void SourceLocation::writeMembers(JsonWriter& json) const {
  if (function != kNone) json.writeKey("function").writeNumber(function);
  if (offset != kNone) json.writeKey("offset").writeNumber(offset);
}

void RemarkLog::addCounts(u32 entry, const Counter& counter) {
  for (Counter* sum : {&counters_[entry], &total_})
    *sum = {sum->count + counter.count, sum->factBasedCount + counter.factBasedCount, sum->saved + counter.saved};
}

/// Remarks are stored in chunks: a full report can be far larger than its module, and reallocation would copy it.
RemarkChunk& RemarkLog::getCurrentChunk() {
  constexpr size_t kMaxTextBytes = 1 << 16;
  if (chunks_.empty() || chunks_.back().texts.size() > kMaxTextBytes) {
    if (!chunks_.empty()) chunks_.back().shrinkToFit();
    chunks_.emplace_back();
  }
  return chunks_.back();
}

void RemarkLog::addSite(const Rewrite& rewrite, SourceLocation location, const Change& change) {
  RemarkChunk& chunk = getCurrentChunk();
  chunk.offsets.insert(chunk.offsets.end(), change.otherOrigins.begin(), change.otherOrigins.end());
  chunk.sites.push_back({&rewrite, location, count(chunk.texts), count(change.before), count(change.after),
                         change.saved, change.otherFunction, count(chunk.offsets)});
  chunk.texts.append(change.before).append(change.after);
}

void RemarkLog::forEachInParallel(u32 itemCount, FunctionRef<void(RemarkLog&, u32)> work) {
  const RemarkLog emptyLog = forkLog();
  PerThread<RemarkLog> logs;
  std::vector<std::list<RemarkChunk>> chunks(itemCount);
  whittle::forEachInParallel(itemCount, [&](u32 item) {
    RemarkLog& local = logs.getLocal(emptyLog);
    work(local, item);
    if (!local.chunks_.empty()) local.chunks_.back().shrinkToFit();
    chunks[item].swap(local.chunks_);
  });
  logs.forEach([&](const RemarkLog& local) { mergeLog(local); });
  for (std::list<RemarkChunk>& itemChunks : chunks) chunks_.splice(chunks_.end(), itemChunks);
}

void RemarkLog::resetKeptGuards() {
  for (RemarkChunk& chunk : chunks_) {
    std::erase_if(chunk.guards, [](const GuardRemark& guard) { return guard.outcome == "kept"; });
    for (GuardRemark& guard : chunk.guards) guard.reason = guard.outcomeIfTrapsNeverHappen = {};
  }
}

void RemarkLog::eraseRemarks(FunctionRef<bool(u32)> isRemoved) {
  const auto isStale = [&](const auto& remark) {
    return !remark.reason.empty() && remark.location.function != kNone && isRemoved(remark.location.function);
  };
  for (RemarkChunk& chunk : chunks_) {
    std::erase_if(chunk.guards, isStale);
    std::erase_if(chunk.retains, isStale);
  }
}

void RemarkLog::addInlineStacks(FunctionRef<std::vector<u32>(u32)> collectInlineStack) {
  for (RemarkChunk& chunk : chunks_) {
    const std::vector<u32> otherOffsets = std::exchange(chunk.offsets, {});
    u32 start = 0;
    for (RewriteSite& site : chunk.sites) {
      chunk.offsets.insert(chunk.offsets.end(), otherOffsets.begin() + start, otherOffsets.begin() + site.offsetsEnd);
      std::vector<u32> calls = collectInlineStack(site.location.offset);
      std::erase(calls, kNone);
      if (!calls.empty()) chunk.offsets.push_back(kNone);
      chunk.offsets.insert(chunk.offsets.end(), calls.begin(), calls.end());
      start = std::exchange(site.offsetsEnd, count(chunk.offsets));
    }
  }
}

void RemarkLog::mapOffsets(FunctionRef<u32(u32)> map) {
  const auto applyMap = [&](auto&... offsets) { ((offsets = offsets == kNone ? kNone : map(offsets)), ...); };
  for (RemarkChunk& chunk : chunks_) {
    for (RewriteSite& site : chunk.sites) applyMap(site.location.offset);
    for (u32& offset : chunk.offsets) applyMap(offset);
    for (GuardRemark& guard : chunk.guards) applyMap(guard.location.offset, guard.useLocation.offset);
    for (RetainRemark& retain : chunk.retains) applyMap(retain.location.offset, retain.blockerLocation.offset);
  }
}

void RemarkLog::mapFunctions(FunctionRef<u32(u32)> map) {
  for (RemarkChunk& chunk : chunks_)
    for (RewriteSite& site : chunk.sites)
      for (u32* function : {&site.location.function, &site.otherFunction})
        if (*function != kNone) *function = map(*function);
}

void RemarkLog::mergeLog(RemarkLog other, u32 base) {
  for (u32 entry = 0; entry < counters_.size(); ++entry) addCounts(entry, other.counters_[entry]);
  if (base != 0) other.mapOffsets([&](u32 offset) { return base + offset; });
  chunks_.splice(chunks_.end(), other.chunks_);
  warnings_.insert(warnings_.end(), other.warnings_.begin(), other.warnings_.end());
}

}  // namespace whittle
