// Reaching definitions analysis for one local of a function in stack code.
#pragma once

#include "ir/function.h"
#include "support/buckets.h"
#include "wasm/module.h"

namespace whittle::analysis {

/// A read is a `local.get`, and a write is a `local.set` or `local.tee`. Accesses are identified by instruction index,
/// and results are sorted. Accesses in unreachable code have no def-use edges. An instruction that may throw is assumed
/// to reach every enclosing handler, up to the first catch-all.
///
/// The relation can be quadratic in the function size, so it is stored in SSA form and each query takes linear time.
/// SSA form for all locals can also be quadratic, so only one local is analyzed.
class ReachingDefinitions {
 public:
  /// Represents the implicit write on function entry: the argument or the initial zero.
  static constexpr u32 kOnEntry = kNone;

  ReachingDefinitions(const wasm::Module& module, const wasm::Function& source, u32 local);

  std::vector<u32> findReachingWrites(u32 read) const { return findAccesses(Role::Write, copies_[read], sources_); }
  std::vector<u32> findReachedReads(u32 write) const { return findAccesses(Role::Read, copies_[write], users_); }
  std::vector<u32> findEntryReads() const { return findAccesses(Role::Read, entry_, users_); }
  /// Returns the writes, of any local, whose value depends on `read` through the stack only and not through a local.
  std::vector<u32> findDependentWrites(u32 read) const { return findAccesses(Role::Write, copies_[read], users_); }

  /// Returns whether the local has exactly one write. The implicit entry write counts only if it is read.
  bool hasOneDefinition() const { return writeCount_ + (findEntryReads().empty() ? 0 : 1) == 1; }

 private:
  enum class Role : u8 { Other, Read, Write };

  void pinAccesses(const wasm::Code& code, u32 local);
  void setRole(ir::Value value, Role role);
  ir::Value pinWrite(ir::Value set);
  ir::Value pinRead(ir::Value get);
  /// Returns the instruction indices of the first values with `role` on each path from `start` along `edges`.
  std::vector<u32> findAccesses(Role role, ir::Value start, const Buckets<ir::Value>& edges) const;

  ir::Function function_;
  IdVector<ir::Value, Role> roles_;
  std::vector<ir::Value> copies_;  ///< The `Copy` of each access, indexed by instruction.
  ir::Value entry_;
  u32 writeCount_ = 0;
  Buckets<ir::Value> sources_;
  Buckets<ir::Value> users_;
};

}  // namespace whittle::analysis
