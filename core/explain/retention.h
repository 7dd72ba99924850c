// Computes the retained size and a shortest retaining path for each entry of a module.
#pragma once

#include "wasm/module.h"

namespace whittle {

/// The reference graph of a module, with the liveness rules of `passes::Reachability`. Its roots are the exports, the
/// start function, the imported tables and memories, and the segments that may trap.
class RetentionGraph {
 public:
  /// `bodies` contains the encoded body of each defined function.
  RetentionGraph(const wasm::Module& module, std::span<const ByteView> bodies);

  u32 getNodeCount() const { return count(nodes_); }
  u32 getNode(wasm::Space space, u32 index) const { return firstNodes_[space] + index; }
  static u32 getExportNode(u32 index) { return kFirstExport + index; }
  /// Returns the module entry that `node` represents, or `nullopt` for `kStart` and for export nodes. Several nodes may
  /// represent parts of one table or element segment.
  std::optional<wasm::Reference> findEntry(u32 node) const { return nodes_[node].entry; }
  /// Returns the total size in bytes of `node` and all nodes that it dominates.
  u32 getRetainedSize(u32 node) const { return static_cast<u32>(std::max<i64>(nodes_[node].size, 0)); }
  /// Returns the predecessor of `node` on a shortest path from a root, or `kNone` if it is a root or unreachable.
  u32 getRetainer(u32 node) const { return nodes_[node].retainer == kVirtualRoot ? kNone : nodes_[node].retainer; }
  /// Returns the index of the export that dominates `node`, or `kNone`.
  u32 getRetainingExport(u32 node) const { return nodes_[node].retainingExport; }

  static constexpr u32 kStart = 1;
  static constexpr u32 kFirstExport = 2;

 private:
  static constexpr u32 kVirtualRoot = 0;  ///< The predecessor of all roots.

  struct Node {
    std::optional<wasm::Reference> entry;
    i64 size = 0;
    u32 retainer = kNone;
    u32 retainingExport = kNone;
  };
  class Builder;

  wasm::PerSpace<u32> firstNodes_;
  std::vector<Node> nodes_;
};

}  // namespace whittle
