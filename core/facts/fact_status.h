// Tracks the status of each fact (rejected, blocked by the policy, used or unused) and totals it for the report.
#pragma once

#include <array>
#include <atomic>
#include <string>
#include <vector>

#include "context/remark_log.h"
#include "support/id.h"
#include "support/json.h"

namespace whittle::facts {

// clang-format off
enum class Family : u8 {
  // Assertions
  Expression, Relation, CallTarget, Allocation, Access, Arithmetic, Effects, Parameter, Result, Boundary, Signature,
  Population, Field, Global, Table, World,
  // Hints
  Inline, Heat, Goal, Branch, Loop, LikelyCallee, LikelyType, Count
};

enum class Reason : u8 {
  // Reasons to reject a whole section
  UnknownVersion, Malformed, RepeatedSection, IndexOutOfRange,
  // Reasons to reject one fact
  StaleSite, WrongInstruction, WrongType, InvalidValue, Contradiction, Count
};
// clang-format on

using FactId = Id<struct FactTag>;

/// Contents of `report.facts`.
struct Totals {
  struct Rejection {
    Reason reason;
    SourceLocation location;
    std::string message;
  };

  void mergeTotals(const Totals& other, u32 base);
  void writeJson(JsonWriter& json, const RemarkLog& remarks) const;

  std::array<u32, static_cast<u8>(Family::Count)> seen{};
  std::array<u32, static_cast<u8>(Reason::Count)> rejected{};
  std::vector<Rejection> rejections;  ///< Lists at most `kMaxListedRejections` rejected facts.
  u32 blockedAssertions = 0;
  u32 blockedHints = 0;
  u32 used = 0;
  u32 useless = 0;
};

class FactStatusTable {
 public:
  explicit FactStatusTable(FactsPolicy policy) : policy_(policy) {}

  FactId addFact(Family family, SourceLocation location);
  void setLocation(FactId fact, SourceLocation location) { entries_[fact].location = location; }
  /// Returns whether `fact` is not rejected and the policy permits its use.
  bool isAllowed(FactId fact) const;
  /// Thread-safe, as is `markFactUsed`.
  void rejectFact(FactId fact, Reason reason);
  /// Rejects every fact whose id is at least `first`.
  void rejectSection(FactId first, Reason reason, std::string message);
  FactId getNextId() const { return FactId(entries_.size()); }

  void markFactUsed(FactId fact) { std::atomic_ref(entries_[fact].isUsed) = true; }
  /// Returns the sorted indices of the functions that have allowed facts.
  std::vector<u32> collectDescribedFunctions() const;

  Totals computeTotals() const;

 private:
  struct Entry {
    Family family;
    SourceLocation location;
    Reason rejectReason = Reason::Count;  ///< `Count` if not rejected.
    bool isInRejectedSection = false;
    bool isUsed = false;
  };

  FactsPolicy policy_;
  IdVector<FactId, Entry> entries_;
  std::vector<Totals::Rejection> rejectedSections_;
};

}  // namespace whittle::facts
