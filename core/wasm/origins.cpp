#include "wasm/origins.h"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "support/sort.h"
#include "wasm/writer.h"

namespace whittle::wasm {
namespace {

/// Returns each input instruction that `origin` derives from, as `call << 32 | offset`, without duplicates.
/// `internCall(parent, offset)` returns the index of an inlined call.
std::vector<u64> expandOrigin(const Origins& origins, u32 origin, u32 maxVisits, const auto& internCall) {
  struct Item {
    u32 origin;
    u32 call = kNone;
    u32 callee = kNone;  ///< If `origin` is an inlined call: the index in `callees` of the code inlined there.
  };
  std::vector<u64> instructions;
  std::vector<Item> callees;
  std::vector<Item> worklist{{origin}};
  for (u32 visitedCount = 0; !worklist.empty() && visitedCount < maxVisits; ++visitedCount) {
    const auto [next, call, callee] = worklist.back();
    worklist.pop_back();
    if (!Origins::isDerived(next)) {
      if (callee != kNone) {
        worklist.push_back({callees[callee].origin, internCall(call, next), callees[callee].callee});
      } else if (next != kNone) {
        instructions.push_back(u64{call} << 32 | next);
      }
    } else if (const Origins::Step step = origins.getStep(next); origins.isMerge(next)) {
      for (const u32 outlined : origins.getOutlinedOrigins(next)) worklist.push_back({outlined, call, callee});
      worklist.push_back({step.first, call, callee});
      if (step.second != step.first) worklist.push_back({step.second, call, callee});
    } else {
      worklist.push_back({step.second, call, count(callees)});
      callees.push_back({step.first, kNone, callee});
    }
  }
  sortUnique(instructions);
  return instructions;
}

}  // namespace

Origins::Step Origins::getStep(u32 derived) const {
  const std::scoped_lock lock(lock_);
  return steps_[derived - kFirstDerived];
}

u32 Origins::recordInlinedCopy(u32 first, u32 second) {
  const u32 offset = getInputOffset(first);
  const std::scoped_lock lock(lock_);
  steps_.push_back({first, second, offset, end()});
  return end() - 1;
}

u32 Origins::recordMerge(u32 first, u32 second) {
  if (first == second || first == kNone) return first;
  const Step step{first, second, getInputOffset(first), getLeader(first)};
  const std::scoped_lock lock(lock_);
  steps_.push_back(step);
  return end() - 1;
}

u32 Origins::recordOutlining(u32 call, std::vector<u32> outlined) {
  if (call == kNone) return kNone;
  const Step step{call, call, getInputOffset(call), getLeader(call)};
  const std::scoped_lock lock(lock_);
  outlinedOrigins_.emplace(end(), std::move(outlined));
  steps_.push_back(step);
  return end() - 1;
}

std::span<const u32> Origins::getOutlinedOrigins(u32 derived) const {
  const std::scoped_lock lock(lock_);
  const auto found = outlinedOrigins_.find(derived);
  return found == outlinedOrigins_.end() ? std::span<const u32>() : found->second;
}

std::vector<u32> Origins::collectInlineStack(u32 origin) const {
  constexpr u32 kMaxInlineDepth = 64;
  // The leaves of the origin tree, in order, are the call sites followed by the instruction itself.
  std::vector<u32> calls;
  std::vector<u32> pending{origin};
  while (!pending.empty()) {
    const u32 next = getLeader(pending.back());
    pending.pop_back();
    if (!isDerived(next)) {
      calls.push_back(next);
    } else if (calls.size() + pending.size() < kMaxInlineDepth) {
      const Step step = getStep(next);
      pending.insert(pending.end(), {step.first, step.second});
    } else {
      calls.push_back(kNone);
      return calls;
    }
  }
  calls.pop_back();
  return calls;
}

InlinedCalls findInlinedCalls(const Origins& origins, std::span<const OffsetPair> instructions) {
  InlinedCalls inlined;
  inlined.innermost.reserve(instructions.size());
  std::unordered_map<u64, u32> callIndices;
  const auto internCall = [&](u32 parent, u32 offset) {
    const auto [entry, isNew] = callIndices.try_emplace(u64{parent} << 32 | offset, count(inlined.calls));
    if (isNew) inlined.calls.push_back({offset, parent});
    return entry->second;
  };
  // An origin's expansion can be exponential in the number of steps, and their total quadratic in the module's size.
  constexpr u32 kMaxVisits = 2048;
  constexpr u32 kMaxVisitsPastBudget = 8;
  const size_t budget = 4 * instructions.size() + (1U << 18);
  u32 last = kNone;
  u32 callIndex = kNone;
  std::vector<u64> merged;
  for (const OffsetPair& pair : instructions) {
    if (std::exchange(last, pair.origin) != pair.origin) {
      callIndex = kNone;
      merged.clear();
      if (Origins::isDerived(last)) {
        for (const u32 call : origins.collectInlineStack(last)) callIndex = internCall(callIndex, call);
        merged =
            expandOrigin(origins, last, inlined.merged.size() < budget ? kMaxVisits : kMaxVisitsPastBudget, internCall);
        std::erase(merged, u64{callIndex} << 32 | origins.getInputOffset(last));
      }
    }
    for (const u64 other : merged)
      inlined.merged.push_back({count(inlined.innermost), static_cast<u32>(other), static_cast<u32>(other >> 32)});
    inlined.innermost.push_back(callIndex);
  }
  return inlined;
}

std::vector<u32> listSourceOrigins(const Origins& origins) {
  std::vector<u32> pairs;
  for (u32 origin = Origins::kFirstDerived; origin < origins.end(); ++origin) {
    const Origins::Step step = origins.getStep(origin);
    pairs.insert(pairs.end(), {step.first, origins.isMerge(origin) ? step.second : step.first});
  }
  return pairs;
}

}  // namespace whittle::wasm
