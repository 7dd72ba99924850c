// Parses the input into LZ literals and matches, and sums the entropy of the resulting symbol streams.
#include "support/compressed_size.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "support/hash.h"

namespace whittle {
namespace {

/// Costs are in units of 1/256 of a bit.
constexpr u32 kFractionBits = 8;
constexpr u32 kMinMatchLength = 2;
/// Input bytes per set of prefix codes. Compressors rebuild their codes periodically to adapt to the data.
constexpr u32 kBlockSize = 1U << 16;

constexpr u32 kSampleSize = 256;

/// The most recent match distances, which have short encodings.
using RecentDistances = std::array<u32, 4>;

/// Computes the base-2 logarithm of a positive `value` by repeated squaring.
u64 computeFixedPointLog2(u32 value) {
  const u32 integerPart = std::bit_width(value) - 1;
  u64 mantissa = u64{value} << (31 - integerPart);
  u64 result = integerPart;
  for (u32 bit = 0; bit < kFractionBits; ++bit) {
    mantissa = mantissa * mantissa >> 31;
    const u32 carry = static_cast<u32>(mantissa >> 32);
    result = result << 1 | carry;
    mantissa >>= carry;
  }
  return result;
}

/// Symbol frequencies for one prefix code.
class Histogram {
 public:
  void addSymbol(u32 symbol) { ++counts_[symbol]; }

  /// Returns the cost of the symbols plus the code table, and resets the counts.
  u64 flushCost() {
    constexpr u64 kTableEntryCost = 3 << kFractionBits;
    u32 total = 0;
    u64 weightedLogSum = 0;
    u64 tableCost = 0;
    for (const u32 frequency : counts_) {
      if (frequency == 0) continue;
      total += frequency;
      weightedLogSum += frequency * computeFixedPointLog2(frequency);
      tableCost += kTableEntryCost;
    }
    counts_ = {};
    return total == 0 ? 0 : total * computeFixedPointLog2(total) - weightedLogSum + tableCost;
  }

 private:
  std::array<u32, 256> counts_{};
};

struct Match {
  u32 length = 0;
  u32 distance = 0;
  i32 gain = 0;  ///< Estimated savings, in bits.
};

/// Approximates a compressor's hash chain search with hash tables for three key lengths and one probe per table.
class MatchFinder {
 public:
  explicit MatchFinder(ByteView bytes)
      : bytes_(bytes),
        searchEnd_(count(bytes) - std::min(count(bytes), kMaxKeyBytes)),
        farBits_(std::clamp<u32>(std::bit_width(bytes.size()), 8, 20)),
        nearBits_(std::min(farBits_ - 2, 15U)),
        near_(size_t{1} << nearBits_),
        far_(size_t{2} << farBits_) {}

  void insertPosition(u32 position) {
    if (position >= searchEnd_) return;
    Bucket& bucket = getBucket(position);
    bucket = {position, bucket[0], bucket[1], bucket[2]};
    for (u32* slot : getFarSlots(position)) *slot = position;
  }

  Match findBestMatch(u32 position, const RecentDistances& recent) {
    Match best;
    if (position >= searchEnd_) return best;
    const auto tryCandidate = [&](u32 from, u64 keyMask, i32 distanceBits) {
      if (from >= position || ((loadWord(from) ^ loadWord(position)) & keyMask) != 0) return;
      const u32 length = computeMatchLength(from, position);
      const i32 gain = 6 * static_cast<i32>(std::min(length, kBlockSize)) - distanceBits - 7;
      if (gain > best.gain) best = {length, position - from, gain};
    };
    for (u32 i = 0; i < recent.size(); ++i)
      tryCandidate(position - recent[i], makeLowMask(8 * kMinMatchLength), i == 0 ? 0 : 2);
    for (const u32 from : getBucket(position)) tryCandidate(from, makeLowMask(32), std::bit_width(position - from));
    for (const u32* from : getFarSlots(position))
      tryCandidate(*from, makeLowMask(32), std::bit_width(position - *from));
    return best;
  }

 private:
  static constexpr u32 kMaxKeyBytes = 16;
  using Bucket = std::array<u32, 4>;

  u64 loadWord(u32 position) const {
    u64 word = 0;
    std::memcpy(&word, &bytes_[position], sizeof word);
    return word;
  }

  u32 computeMatchLength(u32 from, u32 position) const {
    u32 length = 0;
    for (; position + length + 8 <= bytes_.size(); length += 8)
      if (const u64 difference = loadWord(from + length) ^ loadWord(position + length); difference != 0)
        return length + std::countr_zero(difference) / 8;
    return length;
  }

  Bucket& getBucket(u32 position) {
    return near_[static_cast<u32>(loadWord(position)) * 0x9E3779B1 >> (32 - nearBits_)];
  }

  /// Returns the hash table slots for the 8-byte and 16-byte keys at `position`.
  std::array<u32*, 2> getFarSlots(u32 position) {
    const u64 hash8 = mixHash(0, loadWord(position));
    const u64 hash16 = mixHash(hash8, loadWord(position + 8));
    return {&far_[2 * (hash8 >> (64 - farBits_))], &far_[2 * (hash16 >> (64 - farBits_)) + 1]};
  }

  ByteView bytes_;
  u32 searchEnd_;
  u32 farBits_;
  u32 nearBits_;
  std::vector<Bucket> near_;
  std::vector<u32> far_;
};

class Estimator {
 public:
  Estimator(ByteView bytes, u32 stride) : bytes_(bytes), stride_(stride), finder_(bytes) {}

  u32 estimateSize() {
    while (position_ < bytes_.size()) parseBlock();
    return static_cast<u32>((cost_ >> kFractionBits) * position_ / std::max(parsedBytes_, 1U) / 8);
  }

 private:
  /// Not inlined: engines lack on-stack replacement, so a single long-running loop would never be optimized.
  [[gnu::noinline]] void parseBlock() {
    for (const u32 blockEnd = parsedBytes_ + kBlockSize; parsedBytes_ < blockEnd && position_ < bytes_.size();) {
      const u32 start = position_;
      while (position_ < std::min(start + kSampleSize, count(bytes_))) parseToken();
      parsedBytes_ += position_ - start;
      skipBytes(std::min((stride_ - 1) * (position_ - start), count(bytes_) - position_));
    }
    cost_ += literals_[0].flushCost() + literals_[1].flushCost() + commands_.flushCost() + distances_.flushCost();
  }

  void parseToken() {
    const Match match = finder_.findBestMatch(position_, recent_);
    if (match.length == 0 || shouldDeferMatch(position_, match)) {
      literals_[position_ != 0 && bytes_[position_ - 1] >= 0x20 ? 1 : 0].addSymbol(bytes_[position_]);
      ++literalRun_;
      return finder_.insertPosition(position_++);
    }
    commands_.addSymbol(encodeLength(std::exchange(literalRun_, 0)) << 4 |
                        encodeLength(match.length - kMinMatchLength));
    addDistance(match.distance);
    skipBytes(match.length);
  }

  void skipBytes(u32 length) {
    for (const u32 end = position_ + length; position_ < end;) finder_.insertPosition(position_++);
  }

  /// Implements lazy matching: returns whether `match` is short and a clearly better one starts at `position + 1`.
  bool shouldDeferMatch(u32 position, Match match) {
    return match.length < 32 && finder_.findBestMatch(position + 1, recent_).gain > match.gain + 7;
  }

  /// Returns the symbol for `value`, and adds its extra bits to `cost_`.
  u32 encodeLength(u32 value) {
    if (value < 8) return value;
    const u32 width = std::bit_width(value);
    cost_ += u64{width - 1} << kFractionBits;
    return std::min(width + 4, 15U);
  }

  void addDistance(u32 distance) {
    const auto recentIndex = static_cast<u32>(std::ranges::find(recent_, distance) - recent_.begin());
    if (recentIndex != 0) recent_ = {distance, recent_[0], recent_[1], recent_[2]};
    if (recentIndex < recent_.size()) return distances_.addSymbol(recentIndex);
    const u32 width = std::bit_width(distance);
    distances_.addSymbol(count(recent_) + width);
    cost_ += u64{width - 1} << kFractionBits;
  }

  ByteView bytes_;
  u32 stride_;
  u32 position_ = 0;
  u32 parsedBytes_ = 0;  ///< Number of bytes covered by `cost_`.
  u32 literalRun_ = 0;
  MatchFinder finder_;
  std::array<Histogram, 2> literals_;
  Histogram commands_;
  Histogram distances_;
  RecentDistances recent_{1, 2, 3, 4};
  u64 cost_ = 0;
};

}  // namespace

u32 estimateCompressedSize(ByteView bytes, u32 stride) { return Estimator(bytes, stride).estimateSize(); }

}  // namespace whittle
