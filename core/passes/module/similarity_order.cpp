// A function's features are its callees and its instruction bigrams, ignoring local indices. The greedy order picks
// next the function with the largest fraction of recently seen features, weighting rare features higher. All
// floating-point operations are correctly rounded, so the order is identical on every host.
//
// Lists are filtered without branches (always store, conditionally advance), because the conditions are unpredictable.
#include "passes/module/similarity_order.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "passes/module/code_identity.h"
#include "support/buckets.h"
#include "support/parallel.h"

namespace whittle::passes {
namespace {

using namespace wasm;

/// Maximum function count per feature. A more frequent feature discriminates poorly and is slow to process.
constexpr u32 kMaxFeatureFrequency = 100;
/// Weight of each selected function relative to its predecessor.
constexpr double kRecencyFactor = 1.04;
/// Smoothing term added to a function's feature count, so that a coincidental match cannot select a tiny function.
constexpr double kPriorFeatures = 10;

constexpr u32 kMaxSmallInstructions = 100;
constexpr u32 kMaxRunInstructions = 2000;

/// Consecutive functions that are reordered as a unit. The code below treats a run as one function.
struct Run {
  u32 first;
  u32 end;
  u32 length;  ///< In instructions.
};

/// Groups consecutive small table functions into runs. Producers emit related functions adjacently, with nearby
/// addresses and table slots, so separating them loses more compression than reordering gains.
std::vector<Run> findRuns(const Module& module, u32 firstDefined) {
  std::vector<bool> isInTable(module.functions.size());
  for (const ElementSegment& segment : module.elements)
    for (const Instruction& item : segment.items.instructions)
      if (item.op == Op::RefFunc && segment.mode == SegmentMode::Active) isInTable[item.index] = true;
  std::vector<Run> runs;
  for (u32 function = firstDefined; function < module.functions.size(); ++function) {
    const u32 length = count(module.functions[function].code.instructions);
    if (runs.empty() || !isInTable[function] || !isInTable[function - 1] || length > kMaxSmallInstructions ||
        runs.back().length > kMaxRunInstructions)
      runs.push_back({function, function, 0});
    ++runs.back().end;
    runs.back().length += length;
  }
  return runs;
}

/// Inverted index from features to functions, limited to features that a few functions share. Keyed by run index.
class FeatureIndex {
 public:
  FeatureIndex(const Module& module, std::span<const Run> runs) : features_(runs.size()), featureCounts_(runs.size()) {
    std::size_t instructions = 0;
    for (const Run run : runs) instructions += run.length;
    hashBits_ = std::clamp<u32>(std::bit_width(instructions / 2), 12, 21);
    PerThread<Scratch> scratch;
    forEachInParallel(count(runs), [&](u32 runIndex) {
      for (u32 function = runs[runIndex].first; function < runs[runIndex].end; ++function)
        findFeatures(module.functions[function].code, runIndex, scratch.getLocal());
    });
    filterFeatures();
    postings_ = Buckets<u32>(count(remainingCounts_), [&](auto add) {
      for (u32 runIndex = 0; runIndex < features_.size(); ++runIndex)
        for (const u32 feature : features_[runIndex]) add(feature, runIndex);
    });
  }

  u32 size() const { return count(remainingCounts_); }
  std::span<const u32> getSharedFeatures(u32 runIndex) const { return features_[runIndex]; }
  u32 getFeatureCount(u32 runIndex) const { return featureCounts_[runIndex]; }
  u32 getFrequency(u32 feature) const { return count(postings_[feature]); }
  bool hasOtherPostings(u32 feature) const { return remainingCounts_[feature] > 1; }

  /// Calls `visit` with each function in the posting list of `feature`, and removes `removed` from that list.
  void visitPostings(u32 feature, u32 removed, auto visit) {
    const std::span<u32> postings = postings_[feature].first(remainingCounts_[feature]);
    u32 kept = 0;
    for (const u32 function : postings) {
      visit(function);
      postings[kept] = function;
      kept += static_cast<u32>(function != removed);
    }
    remainingCounts_[feature] = static_cast<u8>(kept);
  }

 private:
  struct Scratch {
    /// Direct-mapped cache of (run index, feature) pairs. An evicted duplicate is counted twice, which is harmless.
    std::vector<u64> seen = std::vector<u64>(1 << 15, ~u64{0});
    std::vector<u32> found;
  };

  void findFeatures(const Code& code, u32 runIndex, Scratch& scratch) {
    if (scratch.found.size() < 2 * code.instructions.size()) scratch.found.resize(2 * code.instructions.size());
    u32* end = scratch.found.data();
    const auto addFeature = [&](u64 hash) {
      *end = static_cast<u32>(hash >> (64 - hashBits_));
      const u64 key = u64{runIndex} << 32 | *end;
      end += static_cast<u32>(std::exchange(scratch.seen[*end % (1 << 15)], key) != key);
    };
    u64 previous = 0;
    for (const Instruction& instruction : code.instructions) {
      const u64 hash = accessesLocal(instruction.op) ? mixHash(1, static_cast<u16>(instruction.op))
                                                     : hashInstruction(code, instruction);
      addFeature(mixHash(std::exchange(previous, hash) * 3, hash));
      if (instruction.op == Op::Call) addFeature(hash);
    }
    features_[runIndex].insert(features_[runIndex].end(), scratch.found.data(), end);
  }

  /// Removes unique and overly frequent features, and replaces the remaining hashes with dense ids.
  void filterFeatures() {
    std::vector<u8> frequencies(std::size_t{1} << hashBits_);
    for (const std::vector<u32>& hashes : features_)
      for (const u32 hash : hashes) frequencies[hash] += frequencies[hash] <= kMaxFeatureFrequency ? 1 : 0;
    const auto isKept = [&](u32 hash) { return frequencies[hash] > 1 && frequencies[hash] <= kMaxFeatureFrequency; };
    std::vector<u32> featureIds(frequencies.size());
    for (u32 hash = 0; hash < frequencies.size(); ++hash) {
      featureIds[hash] = count(remainingCounts_);
      if (isKept(hash)) remainingCounts_.push_back(frequencies[hash]);
    }
    forEachInParallel(count(features_), [&](u32 runIndex) {
      featureCounts_[runIndex] = count(features_[runIndex]);
      std::erase_if(features_[runIndex], std::not_fn(isKept));
      for (u32& feature : features_[runIndex]) feature = featureIds[feature];
    });
  }

  u32 hashBits_;
  std::vector<std::vector<u32>> features_;
  std::vector<u32> featureCounts_;
  Buckets<u32> postings_;
  std::vector<u8> remainingCounts_;  ///< For each feature, the number of unselected functions that have it.
};

/// Finds the maximum score. Ties resolve to the lowest index.
class TournamentTree {
 public:
  explicit TournamentTree(u32 size) : leaves_(std::bit_ceil(size)), best_(2 * leaves_, kRemoved) {
    for (u32 runIndex = 0; runIndex < size; ++runIndex) increaseScore(runIndex, 0);
  }

  void increaseScore(u32 runIndex, double score) {
    for (u32 node = leaves_ + runIndex; node != 0 && best_[node] < score; node /= 2) best_[node] = score;
  }

  u32 popBestRun() {
    u32 leaf = 1;
    while (leaf < leaves_) leaf = 2 * leaf + (best_[2 * leaf] < best_[2 * leaf + 1] ? 1 : 0);
    best_[leaf] = kRemoved;
    for (u32 node = leaf / 2; node != 0; node /= 2) best_[node] = std::max(best_[2 * node], best_[2 * node + 1]);
    return leaf - leaves_;
  }

  void scaleScores(double factor) {
    for (double& score : best_) score = score < 0 ? score : score * factor;
  }

 private:
  static constexpr double kRemoved = -1;
  u32 leaves_;
  std::vector<double> best_;
};

class GreedySelector {
 public:
  GreedySelector(const Module& module, std::span<const Run> runs)
      : index_(module, runs), scores_(count(runs)), candidates_(runs.size()), touched_(runs.size() + 1) {}

  /// Not inlined: engines without on-stack replacement would never optimize it inside the caller's long loop.
  [[gnu::noinline]] u32 popNextRun() {
    const u32 selected = scores_.popBestRun();
    currentWeight_ *= kRecencyFactor;
    if (constexpr double kRescaleFactor = 0x1p-900; currentWeight_ * kRescaleFactor > 1) {
      currentWeight_ *= kRescaleFactor;
      scores_.scaleScores(kRescaleFactor);
      for (double& value : lastWeights_) value *= kRescaleFactor;
      for (Candidate& candidate : candidates_) candidate.affinity *= kRescaleFactor;
    }

    candidates_[selected].touchedBy = selected;
    u32* touchedEnd = touched_.data();
    for (const u32 feature : index_.getSharedFeatures(selected)) {
      if (!index_.hasOtherPostings(feature)) continue;
      const double gain = (currentWeight_ - std::exchange(lastWeights_[feature], currentWeight_)) /
                          std::sqrt(index_.getFrequency(feature));
      index_.visitPostings(feature, selected, [&, candidates = candidates_.data()](u32 function) {
        candidates[function].affinity += gain;
        *touchedEnd = function;
        touchedEnd += static_cast<u32>(std::exchange(candidates[function].touchedBy, selected) != selected);
      });
    }
    for (const u32 function : std::span(touched_.data(), touchedEnd))
      scores_.increaseScore(function,
                            candidates_[function].affinity / (index_.getFeatureCount(function) + kPriorFeatures));
    return selected;
  }

 private:
  struct Candidate {
    double affinity = 0;
    u32 touchedBy = kNone;
  };

  FeatureIndex index_;
  TournamentTree scores_;
  std::vector<double> lastWeights_ = std::vector<double>(index_.size());
  std::vector<Candidate> candidates_;
  std::vector<u32> touched_;
  double currentWeight_ = 1;
};

}  // namespace

void orderBySimilarity(const Module& module, std::span<u32> functions) {
  if (functions.size() < 3) return;
  const std::vector<Run> runs = findRuns(module, functions[0]);
  // If most functions are in long runs, the producer's order has locality that the features do not capture.
  if (runs.size() < functions.size() / 4) return;
  GreedySelector selector(module, runs);
  while (!functions.empty()) {
    const Run run = runs[selector.popNextRun()];
    std::iota(functions.begin(), functions.begin() + (run.end - run.first), run.first);
    functions = functions.subspan(run.end - run.first);
  }
}

}  // namespace whittle::passes
