// Determines which module entities the host can access directly, without running the module's code.
#pragma once

#include "ir/fixed_table.h"
#include "wasm/references.h"

namespace whittle::analysis {

/// Computed from the module's stack code. Invalidated when that code changes or entities are renumbered.
class HostAccess {
 public:
  explicit HostAccess(const wasm::Module& module);

  /// Returns whether entity `index` of `space` is imported or exported. An entity added by a pass is neither.
  bool isPublic(wasm::Space space, u32 index) const {
    return index < isPublic_[space].size() && isPublic_[space][index];
  }
  /// Returns whether only `call_indirect` can read `table`.
  bool isSealed(u32 table) const { return !isPublic(wasm::Space::Table, table) && !isReadByCode_[table]; }
  bool mayGrow(u32 table) const { return isPublic(wasm::Space::Table, table) || isGrownByCode_[table]; }
  /// Returns one entry per table, with writes only if the initial entries are known and immutable. A table may grow.
  std::vector<ir::FixedTable> findFixedTables() const;
  /// Finds the functions to which the host may obtain a reference, and whose identity is therefore observable. With
  /// `closedWorld`, the host is assumed not to read references from objects.
  std::vector<bool> findComparableFunctions(bool closedWorld) const;
  /// Returns whether a function reference can cross the module boundary, directly or inside an object.
  bool canPassFunctions(bool closedWorld) const;

 private:
  const wasm::Module& module_;
  wasm::PerSpace<std::vector<bool>> isPublic_;
  std::vector<bool> isReadByCode_ = std::vector<bool>(module_.tables.size());
  std::vector<bool> isWrittenByCode_ = std::vector<bool>(module_.tables.size());
  std::vector<bool> isGrownByCode_ = std::vector<bool>(module_.tables.size());
};

/// Finds the functions that escape without a `ref.func` in a body: by export, start section, segment or initializer.
std::vector<bool> findEscapesOutsideCode(const wasm::Module& module);

}  // namespace whittle::analysis
