#include "facts/fact_status.h"

#include "support/sort.h"

namespace whittle::facts {
namespace {

constexpr u32 kMaxListedRejections = 100;

constexpr auto kFamilyNames = std::to_array<std::string_view>(
    {"expression", "relation", "callTarget", "allocation", "access", "arithmetic",   "effects",   "parameter",
     "result",     "boundary", "signature",  "population", "field",  "global",       "table",     "world",
     "inline",     "heat",     "goal",       "branch",     "loop",   "likelyCallee", "likelyType"});
static_assert(kFamilyNames.size() == static_cast<u8>(Family::Count));

constexpr auto kReasonNames = std::to_array<std::string_view>({"unknown-version", "malformed", "repeated-section",
                                                               "index-out-of-range", "stale-site", "wrong-instruction",
                                                               "wrong-type", "invalid-value", "contradiction"});
static_assert(kReasonNames.size() == static_cast<u8>(Reason::Count));

bool isHint(Family family) { return family >= Family::Inline; }

std::string_view getRejectionMessage(Reason reason) {
  switch (reason) {
    case Reason::StaleSite: return "the site offset is not an instruction boundary";
    case Reason::WrongInstruction: return "wrong instruction kind, or result index out of range";
    case Reason::WrongType: return "the fact's type does not match the value's type";
    case Reason::InvalidValue: return "invalid range, mask, set or number";
    default: return "the fact contradicts itself, the code or another fact";
  }
}

void writeCounts(JsonWriter& json, std::span<const std::string_view> names, std::span<const u32> counts) {
  json.writeObject([&] {
    for (u32 i = 0; i < counts.size(); ++i)
      if (counts[i] != 0) json.writeKey(names[i]).writeNumber(counts[i]);
  });
}

}  // namespace

FactId FactStatusTable::addFact(Family family, SourceLocation location) { return entries_.add({family, location}); }

bool FactStatusTable::isAllowed(FactId fact) const {
  const Entry& entry = entries_[fact];
  return entry.rejectReason == Reason::Count && !entry.isInRejectedSection &&
         policy_ >= (isHint(entry.family) ? FactsPolicy::Hints : FactsPolicy::Trust);
}

/// Keeps the minimum `reason`, so that the result is independent of thread scheduling.
void FactStatusTable::rejectFact(FactId fact, Reason reason) {
  const std::atomic_ref rejectReason(entries_[fact].rejectReason);
  for (Reason current = rejectReason; reason < current && !rejectReason.compare_exchange_weak(current, reason);)
    continue;
}

void FactStatusTable::rejectSection(FactId first, Reason reason, std::string message) {
  for (const FactId fact : IdRange(first, getNextId())) entries_[fact].isInRejectedSection = true;
  rejectedSections_.push_back({reason, {}, std::move(message)});
}

std::vector<u32> FactStatusTable::collectDescribedFunctions() const {
  std::vector<u32> functions;
  for (const FactId fact : entries_.getIds())
    if (isAllowed(fact) && entries_[fact].location.function != kNone)
      functions.push_back(entries_[fact].location.function);
  sortUnique(functions);
  return functions;
}

Totals FactStatusTable::computeTotals() const {
  Totals result{.rejections = rejectedSections_};
  for (const Totals::Rejection& section : rejectedSections_) ++result.rejected[static_cast<u8>(section.reason)];
  for (const FactId fact : entries_.getIds()) {
    const Entry& entry = entries_[fact];
    ++result.seen[static_cast<u8>(entry.family)];
    if (entry.rejectReason != Reason::Count) {
      ++result.rejected[static_cast<u8>(entry.rejectReason)];
      if (result.rejections.size() >= kMaxListedRejections) continue;
      std::string message(kFamilyNames[static_cast<u8>(entry.family)]);
      result.rejections.push_back(
          {entry.rejectReason, entry.location, message.append(": ").append(getRejectionMessage(entry.rejectReason))});
    } else if (isAllowed(fact)) {
      ++(entry.isUsed ? result.used : result.useless);
    } else if (!entry.isInRejectedSection) {
      ++(isHint(entry.family) ? result.blockedHints : result.blockedAssertions);
    }
  }
  return result;
}

void Totals::mergeTotals(const Totals& other, u32 base) {
  for (u32 i = 0; i < seen.size(); ++i) seen[i] += other.seen[i];
  for (u32 i = 0; i < rejected.size(); ++i) rejected[i] += other.rejected[i];
  for (const Rejection& rejection : other.rejections)
    rejections.push_back({rejection.reason, rejection.location.rebaseOffset(base), rejection.message});
  blockedAssertions += other.blockedAssertions;
  blockedHints += other.blockedHints;
  used += other.used;
  useless += other.useless;
}

void Totals::writeJson(JsonWriter& json, const RemarkLog& remarks) const {
  json.writeObject([&] {
    writeCounts(json.writeKey("seen"), kFamilyNames, seen);
    json.writeKey("applied").writeObject([&] {
      for (const RegistryEntry* entry : getRegistrySortedById())
        if (const u32 factCount = remarks.getCounter(*entry).factBasedCount)
          json.writeKey(entry->id).writeNumber(factCount);
    });
    writeCounts(json.writeKey("rejected"), kReasonNames, rejected);
    json.writeKey("rejections").writeObjects(rejections, [&](const Rejection& rejection) {
      json.writeKey("reason").writeString(kReasonNames[static_cast<u8>(rejection.reason)]);
      json.writeKey("message").writeString(rejection.message);
      rejection.location.writeMembers(json);
    });
    json.writeKey("blocked").writeObject([&] {
      json.writeKey("assertions").writeNumber(blockedAssertions);
      json.writeKey("hints").writeNumber(blockedHints);
    });
    json.writeKey("used").writeNumber(used);
    json.writeKey("useless").writeNumber(useless);
  });
}

}  // namespace whittle::facts
