// Depth-first traversal of the implicit trie of all runs. A node is a range of start positions, partitioned in place by
// the next instruction, so every range stays valid for its node. Locals match by the distance to their previous use, as
// in Baker's parameterized matching.
#include "passes/module/outline/search.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/hash.h"
#include "support/parallel.h"

namespace whittle::passes::outlining {
namespace {

/// Overhead of a separate function beyond the run's size. A constant becomes an argument if passing it costs less.
constexpr u32 kFunctionOverheadBytes = 20;
constexpr std::size_t kMaxEstimatedLengths = 4;
/// Length limits for a suffix of a longer repeat that starts inside an expression, or at a statement boundary.
constexpr u32 kMaxExpressionSuffix = 8;
constexpr u32 kBaseStatementSuffix = 32;
/// A step extends one occurrence by one instruction; typical code needs about 7 per start. The budget is an initial
/// amount plus an increment per finished start. Over budget, as on periodic code, only short runs are found.
constexpr u64 kInitialStepsPerStart = 12;
constexpr u64 kStepsPerFinishedStart = 20;
constexpr u32 kMaxLengthOverBudget = 12;
/// The root's children are split into at most `kMaxShards` shards, which are searched independently. A shard's initial
/// budget is computed for `kShardBudgetFactor` times its number of starts.
constexpr u32 kMaxShards = 32;
constexpr u64 kShardBudgetFactor = 4;

struct Node {
  u32 first = 0;
  u32 size = 0;
  bool varies = false;
  Pattern::State parentState;
};

class Search {
 public:
  Search(const Sequence& sequence, const CallCosts& costs, std::span<u32> starts)
      : sequence_(sequence), costs_(costs), pattern_(sequence), starts_(starts) {}

  /// Returns the children of the root, ordered by range.
  std::vector<Node> splitRoot() && {
    if (starts_.size() > 1) splitNode({.size = count(starts_)});
    return std::move(pending_);
  }

  std::vector<Repeat> searchRepeats(std::span<const Node> shard) && {
    shardEnd_ = shard.back().first + shard.back().size;
    initialBudget_ =
        kInitialStepsPerStart * std::min<u64>(starts_.size(), kShardBudgetFactor * (shardEnd_ - shard.front().first));
    pending_.assign(shard.begin(), shard.end());
    while (!pending_.empty()) {
      const Node node = pending_.back();
      pending_.pop_back();
      visitNode(node);
    }
    return std::move(found_);
  }

 private:
  struct Class {
    u64 key;
    Symbol representative;
    u32 slot;
    u32 targetClass;  ///< Class that receives the members: this one, unless it is a rare constant.
    u32 size = 0;
    u32 next = 0;  ///< Output index of the next member.
    bool varies = false;
  };

  /// Extends the pattern while all occurrences of `node` match, and records the best of the last few lengths.
  void visitNode(const Node& node) {
    const std::span<const u32> starts = starts_.subspan(node.first, node.size);
    pattern_.state = node.parentState;
    ends_.clear();
    const bool diverges = extendPattern(starts, node.varies);
    const Pattern::State last = pattern_.state;
    Repeat best{node.first, node.size};
    for (const Pattern::State& end : std::span(ends_).last(std::min(ends_.size(), kMaxEstimatedLengths))) {
      pattern_.state = end;
      const Pattern::CostEstimate estimate = pattern_.estimateCost(starts, costs_);
      if (estimate.saving > best.saving) best = {node.first, node.size, end.length, estimate.sites, estimate.saving};
    }
    if (best.saving > 0) found_.push_back(best);
    pattern_.state = last;
    if (diverges) splitNode(node);
  }

  /// Extends the pattern along `starts`. Returns whether it stopped because the occurrences diverge.
  bool extendPattern(std::span<const u32> starts, bool varies) {
    const u32 maxLength = isOverBudget(starts) ? kMaxLengthOverBudget : computeMaxLength(starts);
    while (pattern_.state.length < maxLength && pattern_.tryExtendRun(starts[0], varies)) {
      steps_ += starts.size();
      if (pattern_.state.depth == 0 && !pattern_.state.endsInArgument) ends_.push_back(pattern_.state);
      const u64 key = pattern_.getKey(starts[0]);
      varies = !std::ranges::all_of(starts.subspan(1), [&](u32 start) { return pattern_.getKey(start) == key; });
      if (varies && starts.size() > 2) return true;
      if (key == Pattern::kNoKey || (varies && getArgumentKey(starts[0]) != getArgumentKey(starts[1]))) break;
    }
    return false;
  }

  /// Nodes are visited in descending range order, so all entries after `starts` are finished.
  bool isOverBudget(std::span<const u32> starts) const {
    const u64 finished = starts_.data() + shardEnd_ - (starts.data() + starts.size());
    return steps_ > initialBudget_ + kStepsPerFinishedStart * finished;
  }

  u32 getArgumentToken(Symbol symbol) const {
    return symbol.role == Role::Constant ? sequence_.tokens[symbol.token].argumentToken : symbol.token;
  }

  u64 getArgumentKey(u32 start) const {
    const Symbol symbol = sequence_.symbols[start + pattern_.state.length];
    return symbol.role == Role::Constant ? getArgumentToken(symbol) : pattern_.getKey(start);
  }

  /// Returns the length limit for `starts`. If all follow the same instruction, they are a suffix of a longer repeat.
  /// Extending every suffix is quadratic, so only statements get long limits: 2^k times the base for 1 in 2^k of them.
  u32 computeMaxLength(std::span<const u32> starts) const {
    const auto getPreviousToken = [&](u32 start) {
      if (start == 0 || sequence_.symbols[start - 1].role == Role::Barrier) return kNone;
      return getArgumentToken(sequence_.symbols[start - 1]);
    };
    const u32 token = getPreviousToken(starts[0]);
    const bool isSuffix = token != kNone && sequence_.tokens[token].requiredDepth == 0 &&
                          sequence_.tokens[token].nesting == 0 &&
                          std::ranges::all_of(starts, [&](u32 start) { return getPreviousToken(start) == token; });
    if (!isSuffix) return kMaxRunLength;
    if (sequence_.getStackHeight(starts[0]) != 0) return kMaxExpressionSuffix;
    return kBaseStatementSuffix << std::countr_zero(mixHash(0, starts[0]) >> 32 | 0x100);
  }

  /// Returns the class index for `key`, using the hash table `table_`, which is empty between splits.
  [[gnu::always_inline]] u32 findOrAddClass(u64 key, Symbol representative) {
    for (u32 slot = mixHash(0, key) >> 32;; ++slot) {
      const u32 index = table_[slot & tableMask_];
      if (index == kNone) return addClass(key, representative, slot & tableMask_);
      if (classes_[index].key == key) return index;
    }
  }

  u32 addClass(u64 key, Symbol representative, u32 slot) {
    const u32 index = table_[slot] = count(classes_);
    classes_.push_back({key, representative, slot, index});
    return index;
  }

  /// Merges constants that are too rare to specialize on into the class of first reads of a local.
  void poolConstants() {
    for (u32 index = 0, end = count(classes_); index < end; ++index) {
      const Symbol symbol = classes_[index].representative;
      if (symbol.role != Role::Constant) continue;
      const TokenInfo& info = sequence_.tokens[symbol.token];
      if (u64{classes_[index].size - 1} * info.size >= kFunctionOverheadBytes + pattern_.state.fixedSize) continue;
      const u32 pool = findOrAddClass(info.argumentToken, {});
      classes_[pool].size += std::exchange(classes_[index].size, 0);
      classes_[pool].varies = true;
      classes_[index].targetClass = pool;
    }
  }

  void classifyStarts(std::span<const u32> starts) {
    // A key is a token and a distance, which is at most the pattern length, absent, or `kFar`.
    const u64 maxKeys = std::min<u64>(starts.size(), u64{pattern_.state.length + 2} * sequence_.tokens.size());
    tableMask_ = static_cast<u32>(std::bit_ceil(2 * maxKeys + 1) - 1);
    if (table_.size() <= tableMask_) table_.resize(tableMask_ + 1, kNone);
    if (classIndices_.size() < starts.size()) {
      classIndices_ = std::vector<u32>(starts.size());
      sortBuffer_ = std::vector<u32>(starts.size());
    }
    classes_.clear();
    const Symbol* const symbols = sequence_.symbols.data() + pattern_.state.length;
    for (u32* classIndex = classIndices_.data(); !starts.empty();) {
      const std::span<const u32> batch = starts.first(std::min(starts.size(), fetched_.size()));
      starts = starts.subspan(batch.size());
      // Fetch in a separate loop, so that the cache misses overlap.
      std::ranges::transform(batch, fetched_.begin(), [=](u32 start) { return symbols[start]; });
      for (u32 i = 0; i < batch.size(); ++i) {
        const u32 index = *classIndex++ = findOrAddClass(pattern_.getKey(batch[i], fetched_[i]), fetched_[i]);
        ++classes_[index].size;
      }
    }
  }

  /// Stably sorts the occurrences of `node` by their next instruction, and queues each class of two or more.
  void splitNode(const Node& node) {
    const std::span<u32> starts = starts_.subspan(node.first, node.size);
    classifyStarts(starts);
    poolConstants();
    u32 next = 0;
    for (Class& keyClass : classes_) {
      if (keyClass.size > 1 && keyClass.key != Pattern::kNoKey)
        pending_.push_back({node.first + next, keyClass.size, keyClass.varies, pattern_.state});
      keyClass.next = std::exchange(next, next + keyClass.size);
      table_[keyClass.slot] = kNone;
    }
    for (u32 i = 0; i < node.size; ++i)
      sortBuffer_[classes_[classes_[classIndices_[i]].targetClass].next++] = starts[i];
    std::copy_n(sortBuffer_.begin(), node.size, starts.begin());
  }

  const Sequence& sequence_;
  const CallCosts& costs_;
  Pattern pattern_;
  std::span<u32> starts_;
  std::vector<Repeat> found_;
  std::vector<Node> pending_;
  std::vector<Pattern::State> ends_;
  std::vector<Class> classes_;
  std::vector<u32> table_;
  std::array<Symbol, 256> fetched_{};
  std::vector<u32> classIndices_;
  std::vector<u32> sortBuffer_;
  u32 tableMask_ = 0;
  u32 shardEnd_ = 0;
  u64 initialBudget_ = 0;
  u64 steps_ = 0;
};

}  // namespace

std::vector<Repeat> findRepeats(const Sequence& sequence, const CallCosts& costs, std::span<u32> starts) {
  const std::vector<Node> nodes = Search(sequence, costs, starts).splitRoot();
  std::vector<std::span<const Node>> shards;
  for (auto first = nodes.begin(), last = first; first != nodes.end(); first = last) {
    while (last != nodes.end() && last->first - first->first <= starts.size() / kMaxShards) ++last;
    shards.emplace_back(first, last);
  }
  std::vector<std::vector<Repeat>> found(shards.size());
  forEachInParallel(count(shards),
                    [&](u32 shard) { found[shard] = Search(sequence, costs, starts).searchRepeats(shards[shard]); });
  std::vector<Repeat> repeats;
  for (const std::vector<Repeat>& shardRepeats : std::views::reverse(found))
    repeats.insert(repeats.end(), shardRepeats.begin(), shardRepeats.end());
  return repeats;
}

}  // namespace whittle::passes::outlining
