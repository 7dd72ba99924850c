// Assigns a local to each web by weighted votes.
#include <tuple>
#include <utility>

#include "passes/module/match_locals/stages.h"
#include "support/sort.h"
#include "wasm/cost.h"

namespace whittle::passes::matching {
namespace {

using namespace wasm;
using analysis::LocalWebs;
using enum LocalWebs::AllocationConstraint;

/// Cost of one more run of same-typed local declarations, in units of `Window::weight`.
constexpr i32 kRunPenalty = 24;
/// Unused locals cost no bytes and add colours, but a baseline compiler zeroes them on each call.
constexpr u32 kMaxAddedLocals = 16;

/// Greedy graph colouring. A non-parameter local takes the type of the first web assigned to it.
class Colouring {
 public:
  /// `assigned` holds the local index of each access in earlier functions.
  Colouring(const Job& job, u32 paramCount, std::span<const u8> assigned)
      : job_(job), paramCount_(paramCount), assigned_(assigned), colours_(webs_.webs.size(), kNone) {
    for (u32 param = 0; param < paramCount; ++param) slots_[param] = {locals_[param], 1};
  }

  /// Colours all webs. Returns false if some web has no available local.
  bool assignColours() {
    std::vector<std::pair<i64, u32>> order;
    for (u32 web = 0; web < colours_.size(); ++web) {
      const auto [local, constraint] = webs_.webs[web];
      if (constraint >= Parameter) assignLocal(web, local);
      if (constraint == Exclusive) slots_[local].isReserved = true;
      if (constraint < Parameter) order.emplace_back(-countVotes(web), web);
      voteEnds_.push_back(count(localVotes_));
    }
    sortAscending(order, &std::pair<i64, u32>::first);
    // The second sweep recolours each web with all other webs already coloured.
    for (u32 sweep = 0; sweep < 2; ++sweep)
      for (const auto [priority, web] : order)
        if (!colourWeb(web)) return false;
    return true;
  }

  u32 getLocal(u32 web) const { return colours_[web]; }

  std::vector<ValType> buildDeclarations() const {
    std::vector<ValType> types;
    for (u32 local = paramCount_; local < slots_.size(); ++local)
      if (slots_[local].users > 0) types.resize(local + 1 - paramCount_, slots_[local].type);
    return types;
  }

 private:
  struct Slot {
    ValType type;
    u32 users = 0;
    bool isReserved = false;
  };

  static constexpr i32 kForbidden = INT32_MIN;

  void assignLocal(u32 web, u32 local) {
    colours_[web] = local;
    slots_[local].type = locals_[webs_.webs[web].local];
    ++slots_[local].users;
  }

  /// Sums the votes of `web` per local, and returns its colouring priority.
  i64 countVotes(u32 web) {
    std::fill_n(scores_.begin(), localLimit_, 0);
    for (const u32 access : job_.accessesByWeb[web]) {
      job_.forEachMatch(access, [&](u32 earlier, i32 weight) {
        if (earlier < job_.firstAccess) scores_[assigned_[earlier]] += weight;
      });
    }
    i64 priority = 0;
    for (u32 local = 0; local < localLimit_; ++local) {
      if (scores_[local] != 0) localVotes_.push_back({web, local, static_cast<i32>(scores_[local])});
      priority = std::max(priority, scores_[local]);
    }
    for (const Vote& vote : job_.webVotes[web]) priority += vote.weight / 2;
    return priority;
  }

  /// Returns the declaration cost of giving `type` to an unused local. `next` is the index of the next used local.
  i32 computePenalty(ValType type, ValType before, u32 next) const {
    const ValType after = next < localLimit_ ? slots_[next].type : ValType();
    if (before == type || after == type) return 1;
    return before == after && !before.isVoid() ? 2 * kRunPenalty : kRunPenalty;
  }

  bool colourWeb(u32 web) {
    if (colours_[web] != kNone) --slots_[colours_[web]].users;
    std::fill_n(scores_.begin(), localLimit_, 0);
    for (u32 vote = voteEnds_[web]; vote < voteEnds_[web + 1]; ++vote)
      scores_[localVotes_[vote].choice] = localVotes_[vote].weight;
    for (const Vote& vote : job_.webVotes[web])
      if (colours_[vote.choice] < localLimit_) scores_[colours_[vote.choice]] += vote.weight;
    for (const u32 neighbour : webs_.neighbours[web])
      if (colours_[neighbour] < localLimit_) scores_[colours_[neighbour]] = kForbidden;

    const ValType type = locals_[webs_.webs[web].local];
    i64 bestScore = kForbidden;
    u32 best = kNone;
    ValType before;
    const u32 firstLocal = webs_.webs[web].constraint == Unconstrained ? 0 : paramCount_;
    for (u32 local = firstLocal, next = 0; local < localLimit_; ++local) {
      const Slot& slot = slots_[local];
      i64 score = scores_[local];
      if (slot.users == 0) {
        for (next = std::max(next, local); next < localLimit_ && slots_[next].users == 0;) ++next;
        score -= computePenalty(type, before, next);
      } else {
        if (local >= paramCount_) before = slot.type;
        if (slot.type != type || slot.isReserved) continue;
      }
      if (score > bestScore) std::tie(bestScore, best) = std::pair(score, local);
    }
    if (best != kNone) assignLocal(web, best);
    return best != kNone;
  }

  const Job& job_;
  std::span<const ValType> locals_ = job_.locals;
  u32 paramCount_;
  const LocalWebs& webs_ = job_.webs;
  std::span<const u8> assigned_;
  /// Exclusive upper bound on assigned local indices.
  u32 localLimit_ = std::min(count(locals_) + kMaxAddedLocals, cost::kOneByteIndices);
  std::vector<Slot> slots_ = std::vector<Slot>(std::max(localLimit_, count(locals_)));
  std::vector<u32> colours_;
  std::vector<Vote> localVotes_;
  std::vector<u32> voteEnds_{0};  ///< Boundaries of each web's range in `localVotes_`.
  std::array<i64, cost::kOneByteIndices + 1> scores_{};
};

}  // namespace

[[gnu::noinline]] u32 recolourFunction(Function& function, const Job& job, std::vector<u8>& assigned) {
  u32 changed = 0;
  std::vector<Instruction>& code = function.code.instructions;
  if (Colouring colouring(job, count(job.locals) - count(function.locals), assigned); colouring.assignColours()) {
    function.locals = colouring.buildDeclarations();
    for (u32 access = 0; access < job.positions.size(); ++access) {
      const u32 local = colouring.getLocal(job.webs.accessWebs[access]);
      changed += std::exchange(code[job.positions[access]].index, local) != local ? 1 : 0;
    }
  }
  for (const u32 position : job.positions)
    assigned.push_back(static_cast<u8>(std::min(code[position].index, cost::kOneByteIndices)));
  return changed;
}

}  // namespace whittle::passes::matching
