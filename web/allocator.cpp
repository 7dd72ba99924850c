// A size-class allocator. Most allocations are small and short-lived, and thread-local free lists serve them several
// times faster than `malloc`. A list of `kMaxListLength` cells moves to a shared depot, where any thread can reuse it.
// The 32-bit address space is small enough for a flat table of each slab's cell size. Larger blocks come from `malloc`,
// which has a global lock, so each thread caches a few freed blocks per size class.
#include <malloc.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "heap.h"
#include "support/integers.h"
#include "support/spin_lock.h"

namespace {

using whittle::u32;
using whittle::u8;

constexpr u32 kGranuleBytes = 16;
constexpr u32 kMaxSmallBytes = 512;
constexpr u32 kSmallClassCount = kMaxSmallBytes / kGranuleBytes + 1;
constexpr u32 kSlabBytes = 1 << 15;
constexpr u32 kMaxListLength = 256;

constexpr u32 kMaxCachedBytes = 1 << 17;
constexpr u32 kMaxCachedPerClass = 12;

struct FreeCell {
  FreeCell* next;
  u32 length;          ///< The cell count from this cell to the end of the list.
  FreeCell* nextList;  ///< The next list in the depot.
};

thread_local std::array<FreeCell*, kSmallClassCount> freeLists;

/// Returns the largest size class whose block size is at most `size`. There are four classes per power of two.
constexpr u32 getSizeClass(u32 size) {
  const u32 shift = std::bit_width(size) - 3;
  return 4 * shift + (size >> shift) % 4;
}
constexpr u32 getClassSize(u32 sizeClass) { return (4 + sizeClass % 4) << sizeClass / 4; }

thread_local std::array<FreeCell*, getSizeClass(kMaxCachedBytes) + 1> blockCache;

whittle::SpinLock depotLock;
std::array<FreeCell*, kSmallClassCount> depot;
std::span<std::byte> freeSlabs;
/// The cell size in granules of each slab, indexed by address / `kSlabBytes`; 0 for `malloc` blocks.
std::array<u8, (whittle::u64{1} << 32) / kSlabBytes> slabGranules;

u8& getSlabGranules(void* address) { return slabGranules[reinterpret_cast<std::uintptr_t>(address) / kSlabBytes]; }

void* checkAllocation(void* memory, std::size_t size) {
  if (memory == nullptr) throw std::bad_alloc();
  whittle::web::syncMemorySize(static_cast<std::byte*>(memory) + size - 1);
  return memory;
}

/// Allocates slabs in batches, since each aligned allocation can waste nearly one slab as padding.
std::byte* allocateSlab() {
  constexpr std::size_t kBatchBytes = 32 * kSlabBytes;
  const std::lock_guard guard(depotLock);
  if (freeSlabs.empty())
    freeSlabs = {static_cast<std::byte*>(checkAllocation(std::aligned_alloc(kSlabBytes, kBatchBytes), kBatchBytes)),
                 kBatchBytes};
  return std::exchange(freeSlabs, freeSlabs.subspan(kSlabBytes)).data();
}

FreeCell* popDepotList(u32 granules) {
  const std::lock_guard guard(depotLock);
  FreeCell* list = depot[granules];
  if (list != nullptr) depot[granules] = list->nextList;
  return list;
}

[[gnu::noinline]] FreeCell* refillFreeList(u32 granules) {
  if (FreeCell* list = popDepotList(granules)) return list;
  auto* slab = static_cast<std::byte*>(checkAllocation(allocateSlab(), kSlabBytes));
  getSlabGranules(slab) = static_cast<u8>(granules);
  FreeCell* list = nullptr;
  for (u32 cell = kSlabBytes / (granules * kGranuleBytes), length = 1; cell-- > 0; ++length)
    list = new (slab + cell * granules * kGranuleBytes) FreeCell{list, length};
  return list;
}

[[gnu::noinline]] void pushDepotList(u32 granules, FreeCell* list) {
  const std::lock_guard guard(depotLock);
  list->nextList = std::exchange(depot[granules], list);
}

[[gnu::noinline]] void* allocateLargeBlock(std::size_t size) {
  if (size > kMaxCachedBytes) return checkAllocation(std::malloc(size), size);
  const u32 sizeClass = getSizeClass(size - 1) + 1;
  FreeCell*& cached = blockCache[sizeClass];
  if (cached == nullptr) return checkAllocation(std::malloc(getClassSize(sizeClass)), getClassSize(sizeClass));
  return std::exchange(cached, cached->next);
}

[[gnu::noinline]] void freeLargeBlock(void* memory) {
  if (memory == nullptr) return;
  const std::size_t size = malloc_usable_size(memory);
  if (size > kMaxCachedBytes) return std::free(memory);
  FreeCell*& cached = blockCache[getSizeClass(size)];
  const u32 length = cached == nullptr ? 0 : cached->length;
  if (length == kMaxCachedPerClass) return std::free(memory);
  whittle::web::syncMemorySize(static_cast<std::byte*>(memory) + size - 1);
  cached = new (memory) FreeCell{cached, length + 1};
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (size > kMaxSmallBytes) return allocateLargeBlock(size);
  const u32 granules = size == 0 ? 1 : (size + kGranuleBytes - 1) / kGranuleBytes;
  FreeCell* cell = freeLists[granules];
  if (cell == nullptr) cell = refillFreeList(granules);
  freeLists[granules] = cell->next;
  return cell;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
  const u32 granules = getSlabGranules(memory);
  if (granules == 0) return freeLargeBlock(memory);
  FreeCell* list = freeLists[granules];
  const u32 length = list == nullptr ? 0 : list->length;
  if (length < kMaxListLength) {
    freeLists[granules] = new (memory) FreeCell{list, length + 1};
    return;
  }
  freeLists[granules] = new (memory) FreeCell{nullptr, 1};
  pushDepotList(granules, list);
}

void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
