#include "pipeline/size_guard.h"

#include <algorithm>

#include "facts/section.h"
#include "support/compressed_size.h"
#include "support/parallel.h"
#include "wasm/framing.h"

namespace whittle {
namespace {

constexpr std::string_view kAnnotationSections[] = {facts::kSectionName, "metadata.code.inline", "binaryen.inline"};

/// Sampling takes a third of the time, and is accurate to about 3% for code of at least this size.
constexpr size_t kMinSampledCodeBytes = 1 << 22;
constexpr u32 kSamplingStride = 8;
/// Packing changes only zeros and headers, so larger data is estimated only if the code's gain is inconclusive.
constexpr size_t kMaxAlwaysEstimatedDataBytes = 1 << 18;

i64 estimateDownloadSize(std::span<const ByteView> sections, u32 stride) {
  if (sections.size() == 1) return estimateCompressedSize(sections[0], stride);
  Bytes joined;
  for (const ByteView section : sections) joined.insert(joined.end(), section.begin(), section.end());
  return estimateCompressedSize(joined, stride);
}

/// Returns the byte ranges of `module` before and after its name section.
std::vector<ByteView> excludeNameSection(ByteView module) {
  for (const wasm::Frame& section : wasm::readFrames(module)) {
    if (section.name != wasm::kNameSection) continue;
    if (section.end == module.size()) return {module.first(section.start)};
    return {module.first(section.start), module.subspan(section.end)};
  }
  return {module};
}

size_t sumSizes(std::span<const ByteView> ranges) {
  size_t size = 0;
  for (const ByteView range : ranges) size += range.size();
  return size;
}

}  // namespace

bool isSmaller(ByteView output, ByteView previous, SizeGoal goal) {
  const std::vector<ByteView> after = excludeNameSection(output);
  const std::vector<ByteView> before = excludeNameSection(previous);
  return sumSizes(after) < sumSizes(before) &&
         (goal != SizeGoal::Download || estimateDownloadSize(after, 1) <= estimateDownloadSize(before, 1));
}

SizeGuard::SectionGroups::SectionGroups(ByteView module, bool withAnnotations) {
  for (const wasm::Frame& section : wasm::readFrames(module)) {
    const bool isAnnotation = withAnnotations && std::ranges::contains(kAnnotationSections, section.name);
    if (section.id == wasm::Section::Custom && !isAnnotation) continue;
    SectionGroup& group = section.id == wasm::Section::Data ? data : code;
    group.sections.push_back(section.bytes);
    group.size += section.bytes.size();
  }
}

bool SizeGuard::enlargesFile(ByteView output) const {
  return SectionGroups(output).size() > before_.size() || output.size() > input_.size();
}

SizeSavings SizeGuard::estimateSavings(SectionGroup& before, SectionGroup& after, bool isSampled) {
  if (std::ranges::equal(before.sections, after.sections, std::ranges::equal)) return {};
  forEachInParallel(2, [&](u32 side) {
    SectionGroup& group = side == 0 ? before : after;
    if (!group.downloadSizes[isSampled])
      group.downloadSizes[isSampled] = estimateDownloadSize(group.sections, isSampled ? kSamplingStride : 1);
  });
  const i64 baseline = before.downloadSizes[isSampled].value_or(0);
  return {baseline - after.downloadSizes[isSampled].value_or(0), baseline};
}

DownloadGain SizeGuard::estimateDownloadGain(ByteView output) {
  SectionGroups after(output);
  if (after.size() > before_.size() + before_.size() / 50) return {.code = {.saved = -1}};
  if (before_.code.size >= kMinSampledCodeBytes)
    if (const SizeSavings sampled = estimateSavings(before_.code, after.code, true);
        sampled.saved > sampled.baseline / 14)
      return {.code = sampled};
  DownloadGain gain{.code = estimateSavings(before_.code, after.code, false)};
  if (before_.data.size <= kMaxAlwaysEstimatedDataBytes || gain.code.saved <= gain.code.baseline / 100)
    gain.data = estimateSavings(before_.data, after.data, false);
  return gain;
}

}  // namespace whittle
