// Inlining and merging history. If it is tracked, each inlined or merged instruction gets a derived origin, which is
// greater than any input offset and references the two origins that it was derived from.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "support/integers.h"
#include "support/spin_lock.h"

namespace whittle::wasm {

/// Thread-safe. Derived origin numbers depend on thread scheduling, so output must not depend on them.
class Origins {
 public:
  static constexpr u32 kFirstDerived = 1U << 31;

  /// `first` and `second` are earlier origins, so a step has constant size regardless of the history's length.
  struct Step {
    u32 first;
    u32 second;
    u32 offset;  ///< The input offset that `first` resolves to.
    /// For a merge, the first non-merge origin reached through `first`. For an inlined copy, this step's origin.
    u32 leader;
  };

  static bool isDerived(u32 origin) { return origin >= kFirstDerived && origin != kNone; }

  /// Returns a new origin for a copy of `first` inlined at the call site `second`.
  u32 recordInlinedCopy(u32 first, u32 second);
  /// Returns the origin for an instruction that replaces `first` and `second`. Explanations show `first`.
  u32 recordMerge(u32 first, u32 second);
  /// Returns the origin for a call that replaces the instructions `outlined`. It has the source line of `call`.
  u32 recordOutlining(u32 call, std::vector<u32> outlined);

  u32 getInputOffset(u32 origin) const { return isDerived(origin) ? getStep(origin).offset : origin; }
  Step getStep(u32 derived) const;
  bool isMerge(u32 derived) const { return getStep(derived).leader != derived; }
  /// Returns the `outlined` origins that `recordOutlining` received for `derived`, or an empty span.
  std::span<const u32> getOutlinedOrigins(u32 derived) const;
  /// Returns one past the last derived origin.
  u32 end() const { return kFirstDerived + count(steps_); }

  /// Returns the input offsets of the inlined call sites that enclose `origin`, outermost first, with `kNone` for an
  /// unknown call. To bound the run time, a very deep stack is truncated to its outer calls followed by `kNone`.
  std::vector<u32> collectInlineStack(u32 origin) const;

 private:
  u32 getLeader(u32 origin) const { return isDerived(origin) ? getStep(origin).leader : origin; }

  std::deque<Step> steps_;
  mutable SpinLock lock_;
  std::unordered_map<u32, std::vector<u32>> outlinedOrigins_;
};

/// The inline stack of each output instruction.
struct InlinedCalls {
  struct Call {
    u32 offset;  ///< Input offset, or `kNone`.
    u32 parent;  ///< Index of the enclosing call, which precedes this one in `calls`, or `kNone`.
  };

  /// A further input instruction that an output instruction replaces, after a merge or an outlining.
  struct MergedOrigin {
    u32 instruction;
    u32 offset;
    u32 call;  ///< Index of the innermost enclosing call in `calls`, or `kNone`.
  };

  std::vector<Call> calls;
  std::vector<u32> innermost;        ///< By instruction: an index into `calls`, or `kNone`.
  std::vector<MergedOrigin> merged;  ///< Sorted by instruction.
};

struct OffsetPair;

InlinedCalls findInlinedCalls(const Origins& origins, std::span<const OffsetPair> instructions);

/// Returns two origins per derived origin, which gets their source line if they agree. For a copy both are `first`.
std::vector<u32> listSourceOrigins(const Origins& origins);

}  // namespace whittle::wasm
