// Data segment packing: minimizes the encoding of each memory's initial contents.
//
//   (data (i32.const 0) "ab") (data (i32.const 2) "c\00\00\00")  =>  (data (i32.const 0) "abc")
//
// If no active segment can trap, all are applied before any code runs, so only the resulting memory image is
// observable. A defined memory is zero-initialized, so zeros may be omitted, or added to fill a gap. An imported memory
// has unknown contents, so exactly the same bytes must be written.
#include <algorithm>

#include "passes/module/common.h"
#include "passes/module/passes.h"
#include "passes/module/segment_image.h"
#include "wasm/limits.h"
#include "wasm/references.h"
#include "wasm/segments.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using Image = std::vector<Extent<u8>>;

const Rewrite kRepack(kPackData, "repack-data",
                      "A memory's segments were joined where they are close, and split at long runs of zeros.");

/// A run of zeros compresses to a few bytes regardless of length, which is less than a segment header. Except at `Oz`,
/// a gap that exceeds the header size by at most this amount is therefore filled with zeros.
constexpr i64 kMaxPaddingBytes = 200;
/// Maximum growth from zero padding, as a divisor of the module size.
constexpr u64 kGrowthDivisor = 100;

u64 computeHeaderSize(const Module& module, u32 memory, u64 start, u64 size) {
  const i64 address = module.memories[memory].limits.is64 ? static_cast<i64>(start) : static_cast<i32>(start);
  return 3 + (memory == 0 ? 0 : getUlebSize(memory)) + getSlebSize(address) + getUlebSize(size);
}

u64 computeEncodedSize(const Module& module, u32 memory, const Image& segments) {
  u64 size = 0;
  for (const Extent<u8>& segment : segments)
    size += computeHeaderSize(module, memory, segment.start, segment.cells.size()) + segment.cells.size();
  return size;
}

/// An address range with no run of zeros longer than a segment header.
struct Run {
  u64 start;
  u64 end;
  u64 size = 0;      ///< In bytes, including the header.
  i64 joinCost = 0;  ///< Bytes added by filling the preceding gap.
  bool isJoined = false;
};

struct Packing {
  Image image;
  std::vector<Run> runs;  ///< Empty for an imported memory, whose image is written unchanged.
};

std::vector<Run> findRuns(const Module& module, u32 memory, const Image& image) {
  std::vector<Run> runs;
  for (const Extent<u8>& extent : image) {
    const auto getAddress = [&](auto iterator) {
      return extent.start + static_cast<u64>(iterator - extent.cells.begin());
    };
    for (auto next = extent.cells.begin();
         (next = std::find_if(next, extent.cells.end(), std::identity())) != extent.cells.end();) {
      const u64 start = getAddress(next);
      next = std::find(next, extent.cells.end(), 0);
      const u64 gap = std::min<u64>(runs.empty() ? UINT64_MAX : start - runs.back().end, kMaxModuleSize.engineMax);
      const i64 cost = static_cast<i64>(gap) - static_cast<i64>(computeHeaderSize(module, memory, start, 0));
      if (cost > 0) runs.push_back({.start = start, .joinCost = cost});
      runs.back().end = getAddress(next);
    }
  }
  for (Run& run : runs)
    run.size = computeHeaderSize(module, memory, run.start, run.end - run.start) + run.end - run.start;
  return runs;
}

/// Joins runs down to `maxSegments`, then across cheap gaps up to `maxSize`. Returns false above a module limit.
bool joinRuns(std::span<Packing> packings, u64 maxSegments, u64 maxSize) {
  u64 size = 0;
  u64 segments = 0;
  std::vector<Run*> byCost;
  for (Packing& packing : packings) {
    segments += packing.runs.size();
    for (Run& run : packing.runs) {
      size += run.size;
      if (&run != packing.runs.data()) byCost.push_back(&run);
    }
  }
  sortAscending(byCost, &Run::joinCost);
  for (Run* run : byCost) {
    if (segments <= maxSegments && (run->joinCost > kMaxPaddingBytes || size + run->joinCost > maxSize)) break;
    run->isJoined = true;
    size += run->joinCost;
    --segments;
  }
  return segments <= maxSegments && size < kMaxModuleSize.engineMax / 2;
}

Image buildSegments(std::span<const Run> runs, const Image& image) {
  Image segments;
  for (const Run& run : runs) {
    if (!run.isJoined) segments.push_back({run.start, {}});
    segments.back().cells.resize(run.end - segments.back().start);
  }
  auto extent = image.begin();
  for (Extent<u8>& segment : segments) {
    while (extent->getEnd() <= segment.start) ++extent;
    for (auto source = extent; source != image.end() && source->start < segment.getEnd(); ++source) {
      const u64 start = std::max(source->start, segment.start);
      std::copy_n(&source->cells[start - source->start], std::min(source->getEnd(), segment.getEnd()) - start,
                  &segment.cells[start - segment.start]);
    }
  }
  return segments;
}

/// Returns the bytes that zero padding may add. Nonzero only at `Os`, which minimizes compressed size.
u64 computeMaxGrowth(const Module& module, const Policy& policy) {
  if (policy.getCostModel().objective != Objective::Download) return 0;
  u64 size = 0;
  for (const Function& function : module.functions) size += 2 * function.code.instructions.size();
  for (const DataSegment& segment : module.data) size += segment.bytes.size();
  return size / kGrowthDivisor;
}

/// Returns the new segments of each memory, or an empty vector if unprofitable. The segment limit applies to the total.
std::vector<Image> packSegments(const Module& module, const Policy& policy, std::span<const Image> writes) {
  std::vector<Packing> packings;
  u64 oldSize = 0;
  u64 fixedSize = 0;
  u64 fixedCount = module.data.size();
  for (u32 memory = 0; memory < writes.size(); ++memory) {
    Packing& packing = packings.emplace_back(buildImage(writes[memory]));
    oldSize += computeEncodedSize(module, memory, writes[memory]);
    fixedCount -= writes[memory].size();
    if (module.memories[memory].import) {
      fixedSize += computeEncodedSize(module, memory, packing.image);
      fixedCount += packing.image.size();
    } else {
      packing.runs = findRuns(module, memory, packing.image);
    }
  }
  const bool minimizesBytes = policy.getCostModel().objective == Objective::Size;
  const u64 maxSize = minimizesBytes ? 0 : oldSize - std::min(fixedSize, oldSize) + computeMaxGrowth(module, policy);
  if (fixedCount > kMaxDataSegments.engineMax || !joinRuns(packings, kMaxDataSegments.engineMax - fixedCount, maxSize))
    return {};

  std::vector<Image> packed;
  u64 newSize = 0;
  i64 addedCount = 0;
  for (u32 memory = 0; memory < writes.size(); ++memory) {
    auto& [image, runs] = packings[memory];
    packed.push_back(module.memories[memory].import ? std::move(image) : buildSegments(runs, image));
    newSize += computeEncodedSize(module, memory, packed.back());
    addedCount += std::ssize(packed.back()) - std::ssize(writes[memory]);
  }
  const bool minimizesCount = !minimizesBytes || module.data.size() > kMaxDataSegments.engineMax;
  if (newSize < oldSize || (minimizesCount && addedCount < 0)) return packed;
  return {};
}

std::string describeSegments(const Module& module, u32 memory, const Image& segments) {
  return describeEntity(module, Space::Memory, memory) + ": " + std::to_string(segments.size()) + " segments in " +
         std::to_string(computeEncodedSize(module, memory, segments)) + " bytes";
}

/// Returns the writes to each memory, or an empty vector if an active segment may trap or is referenced by code.
std::vector<Image> collectWrites(const Module& module) {
  const bool codeUsesSegments = module.features.has({Feature::BulkMemory, Feature::Gc});
  const std::vector<u32> uses =
      codeUsesSegments ? countUsesInFunctions(module, Space::Data)[Space::Data] : std::vector<u32>(module.data.size());
  std::vector<Image> writes(module.memories.size());
  u32 imported = kNone;
  for (u32 index = 0; index < module.data.size(); ++index) {
    const DataSegment& segment = module.data[index];
    if (segment.mode != SegmentMode::Active) continue;
    const std::optional<u64> address = findFixedAddress(module, segment);
    if (!address || uses[index] != 0) return {};
    // Two imported memories may alias, in which case the order of their segments is observable.
    if (module.memories[segment.memory].import) {
      if (imported != kNone && imported != segment.memory) return {};
      imported = segment.memory;
    }
    writes[segment.memory].push_back({*address, segment.bytes});
  }
  return writes;
}

Changes packMemories(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  if (!policy.isEnabled(kRepack)) return {};
  const std::vector<Image> writes = collectWrites(module);
  if (writes.empty()) return {};
  std::vector<Image> packed = packSegments(module, policy, writes);
  if (packed.empty()) return {};
  const u32 oldCount = count(module.data);
  for (u32 memory = 0; memory < packed.size(); ++memory) {
    if (writes[memory].empty()) continue;
    Change change{describeSegments(module, memory, writes[memory]), describeSegments(module, memory, packed[memory])};
    change.saved = static_cast<i32>(computeEncodedSize(module, memory, writes[memory]) -
                                    computeEncodedSize(module, memory, packed[memory]));
    if (change.before != change.after) remarks.record(kRepack, {}, [&] { return change; });
    for (Extent<u8>& extent : packed[memory]) {
      module.data.push_back({.memory = memory,
                             .offset = createAddressExpression(extent.start, module.memories[memory].limits),
                             .bytes = std::move(extent.cells)});
    }
  }
  const auto isKept = [&](u32 index) { return index >= oldCount || module.data[index].mode != SegmentMode::Active; };
  filterEntries(module, Space::Data, isKept);
  return Changed::Code;
}

}  // namespace

const ModulePass kPackData{{"pack-data", "Writes the initial contents of memories in the fewest bytes."}, packMemories};

}  // namespace whittle::passes
