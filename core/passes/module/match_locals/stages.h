// Pipeline stages of `match-locals`; see match_locals.cpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "analysis/local_webs.h"
#include "wasm/module.h"

namespace whittle::passes::matching {

/// The immediates that a shape includes. Similar code often differs in only one of the two kinds.
enum ImmediateKind : u8 { Constants, Callees };

/// Instruction counts before and after an access that form a shape, and the vote weight of a match.
struct Window {
  u32 before;
  u32 after;
  ImmediateKind kind;
  i32 weight;
};
inline constexpr auto kWindows = std::to_array<Window>({{1, 1, Constants, 8},
                                                        {3, 0, Constants, 8},
                                                        {0, 3, Constants, 8},
                                                        {6, 1, Constants, 24},
                                                        {1, 6, Constants, 24},
                                                        {0, 1, Callees, 4},
                                                        {2, 2, Callees, 8}});

struct Vote {
  u32 web;
  u32 choice;
  i32 weight;
};

/// The most recent accesses with a given shape, newest first. Accesses are numbered in visiting order.
using Occurrences = std::array<u32, 3>;

/// Per-function state of `analyzeFunction`, `MatchFinder::findMatches`, `collectWebVotes` and `recolourFunction`.
struct Job {
  /// Calls `visit(earlier, weight)` for each earlier occurrence of a shape of `access`.
  void forEachMatch(u32 access, auto visit) const {
    for (const Occurrences* match = &matches[access * kWindows.size()]; const Window& window : kWindows) {
      for (i32 age = 0; age < 3 && (*match)[age] != kNone; ++age)
        visit((*match)[age], window.weight - age * window.weight / 4);
      ++match;
    }
  }

  u32 function;
  std::vector<wasm::ValType> locals;
  analysis::LocalWebs webs;
  std::vector<u32> positions;        ///< Instruction index of each access.
  std::vector<u64> shapes;           ///< Hash of each window of each access.
  std::vector<Occurrences> matches;  ///< Parallel to `shapes`.
  u32 firstAccess = 0;
  Buckets<u32> accessesByWeb;
  Buckets<Vote> webVotes;  ///< For each web, its votes to share a local with another web.
};

/// Computes the webs of `job.function` and hashes the shapes around each access.
void analyzeFunction(const wasm::Module& module, Job& job);

class MatchFinder {
 public:
  explicit MatchFinder(u64 length) : slots_(std::bit_ceil(std::clamp<u64>(length / 2, 64, 1 << 20))) {}

  /// Fills `job.matches` with the earlier occurrences of `job.shapes`, and inserts those shapes into the table.
  void findMatches(Job& job);

 private:
  struct Slot {
    u32 checksum = 0;
    Occurrences latest{kNone, kNone, kNone};
  };

  std::vector<Slot> slots_;
  u32 accessCount_ = 0;
};

void collectWebVotes(Job& job);

/// Assigns a local to each web of `function`, and returns the number of changed accesses. Appends the local index of
/// each access to `assigned`, which holds those of earlier functions.
u32 recolourFunction(wasm::Function& function, const Job& job, std::vector<u8>& assigned);

}  // namespace whittle::passes::matching
