// Detects size regressions. Custom sections are excluded, so that stripping names cannot hide larger code.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "context/levels.h"
#include "support/integers.h"

namespace whittle {

/// Estimated download savings, in bytes.
struct SizeSavings {
  i64 saved = 0;
  i64 baseline = 0;  ///< Download size of the corresponding input sections.
};

struct DownloadGain {
  /// The estimation error is about 1% of the code size, so a smaller gain might be a loss. Packing changes little of
  /// the data, so the error there is smaller.
  bool isSignificant() const { return code.saved + data.saved >= code.baseline / 100 + data.baseline / 200; }

  SizeSavings code;
  SizeSavings data;  ///< Zero if it was not estimated.
};

/// Returns whether `output` has fewer bytes than `previous` and, if `goal` is `Download`, no larger a download size.
/// Ignores the name section, so that preserving names does not affect the code.
bool isSmaller(ByteView output, ByteView previous, SizeGoal goal);

/// Compares outputs with one input, and caches the input's estimated download size.
class SizeGuard {
 public:
  /// With `usesAnnotations`, the fact and hint sections of `input` count as part of its code.
  SizeGuard(ByteView input, bool usesAnnotations) : input_(input), before_(input, usesAnnotations) {}

  bool enlargesFile(ByteView output) const;
  /// Returns a negative gain if the uncompressed size of `output` exceeds the input's by more than 2%.
  DownloadGain estimateDownloadGain(ByteView output);

 private:
  /// A set of sections, with its download size estimates indexed by `isSampled`.
  struct SectionGroup {
    std::vector<ByteView> sections;
    size_t size = 0;
    std::array<std::optional<i64>, 2> downloadSizes;
  };

  struct SectionGroups {
    explicit SectionGroups(ByteView module, bool withAnnotations = false);
    size_t size() const { return code.size + data.size; }

    SectionGroup code;  ///< All sections except the data section.
    SectionGroup data;
  };

  static SizeSavings estimateSavings(SectionGroup& before, SectionGroup& after, bool isSampled);

  ByteView input_;
  SectionGroups before_;
};

}  // namespace whittle
