// Finds local accesses whose surrounding instruction windows have equal hashes.
#include <utility>

#include "passes/module/code_identity.h"
#include "passes/module/match_locals/stages.h"

namespace whittle::passes::matching {

using namespace wasm;

void analyzeFunction(const Module& module, Job& job) {
  constexpr u32 kPadding = 6;  // Maximum extent of a window on either side.
  const Function& function = module.functions[job.function];
  job.locals = module.collectLocalTypes(function);
  job.webs = analysis::findWebs(function.code, job.locals, count(module.types[function.type].params));

  // Rolling hash, as in Rabin-Karp: a window's hash is the difference of two prefix hashes.
  constexpr int kRotation = 7;
  std::vector<std::array<u64, 2>> prefixes(function.code.instructions.size() + 2 * size_t{kPadding} + 1);
  job.positions.reserve(job.webs.accessWebs.size());
  for (u32 position = 0; position < function.code.instructions.size() + kPadding; ++position) {
    const Instruction& inst = function.code.instructions[std::min(position, count(function.code.instructions) - 1)];
    const u64 opcodeHash = mixHash(1, static_cast<u16>(inst.op));
    std::array<u64, 2> hashes{opcodeHash, opcodeHash};
    if (accessesLocal(inst.op)) {
      job.positions.push_back(position);
      hashes.fill(mixHash(opcodeHash, job.locals[inst.index].isRef() ? 0 : job.locals[inst.index].toBits()));
    } else if (!getOpcodeInfo(inst.op).referencedSpaces.has(Space::Type)) {
      hashes[inst.op == Op::Call ? Callees : Constants] = hashInstruction(function.code, inst);
    }
    for (const ImmediateKind kind : {Constants, Callees})
      prefixes[kPadding + position + 1][kind] =
          std::rotl(prefixes[kPadding + position][kind], kRotation) ^ hashes[kind];
  }
  job.shapes.resize(kWindows.size() * job.positions.size());
  for (u64* shape = job.shapes.data(); const u32 position : job.positions) {
    for (const auto [before, after, kind, weight] : kWindows) {
      const int shift = kRotation * static_cast<int>(before + after + 1);
      const u64 start = std::rotl(prefixes[kPadding + position - before][kind], shift);
      *shape++ = mixHash(2 * before + kind, prefixes[kPadding + position + after + 1][kind] ^ start);
    }
  }
}

/// The loop is branch-free so that its cache misses overlap.
[[gnu::noinline]] void MatchFinder::findMatches(Job& job) {
  job.firstAccess = accessCount_;
  job.matches.resize(job.shapes.size());
  const std::span<Slot> slots = slots_;
  for (u32 index = 0; const u64 shape : std::exchange(job.shapes, {})) {
    Slot& slot = slots[shape >> 40 & (slots.size() - 1)];
    const auto checksum = static_cast<u32>(shape >> 8);
    const u32 missMask = -static_cast<u32>(slot.checksum != checksum);
    const Occurrences found{slot.latest[0] | missMask, slot.latest[1] | missMask, slot.latest[2] | missMask};
    slot = {checksum, {job.firstAccess + index / count(kWindows), found[0], found[1]}};
    job.matches[index++] = found;
  }
  accessCount_ += count(job.positions);
}

/// Adds symmetric web-to-web votes for matches within the function, where neither web has a local yet.
void collectWebVotes(Job& job) {
  const std::vector<u32>& webByAccess = job.webs.accessWebs;
  std::vector<Vote> votes;
  for (u32 access = 0; access < webByAccess.size(); ++access) {
    job.forEachMatch(access, [&](u32 earlier, i32 weight) {
      if (earlier < job.firstAccess) return;
      const Vote vote{webByAccess[access], webByAccess[earlier - job.firstAccess], weight * 3 / 4};
      if (!votes.empty() && votes.back().web == vote.web && votes.back().choice == vote.choice) {
        votes.back().weight += vote.weight;
      } else if (vote.web != vote.choice) {
        votes.push_back(vote);
      }
    });
  }
  job.webVotes = Buckets<Vote>(count(job.webs.webs), [&](auto add) {
    for (const Vote& vote : votes) {
      add(vote.web, vote);
      add(vote.choice, Vote{vote.choice, vote.web, vote.weight});
    }
  });
  job.accessesByWeb = Buckets<u32>(count(job.webs.webs), [&](auto add) {
    for (u32 access = 0; access < webByAccess.size(); ++access) add(webByAccess[access], access);
  });
}

}  // namespace whittle::passes::matching
