// The registry of passes and rewrites. Each is a constant next to its implementation, registered by its constructor.
#pragma once

#include <span>
#include <string_view>

#include "support/integers.h"

namespace whittle {

inline constexpr u32 kMaxRegistryEntries = 512;

/// A pass or rewrite that appears in reports and can be disabled. Ids are stable, and unique across both kinds.
struct RegistryEntry {
  RegistryEntry(std::string_view id, std::string_view description, const RegistryEntry* pass);
  RegistryEntry(const RegistryEntry&) = delete;
  RegistryEntry& operator=(const RegistryEntry&) = delete;

  std::string_view id;
  std::string_view description;
  const RegistryEntry* pass;  ///< The pass that owns a rewrite; null for a pass.
  u32 index;                  ///< Index in `getRegistry()`. It varies between builds and must not affect any output.
  bool isBookkeeping = false;
};

struct Pass;

/// The IR unit that a pass runs on. A `Group` only provides an id for its phases or for an analysis.
enum class PassKind : u8 { Group, Function, Module, Program };

struct PassInfo {
  std::string_view id;
  /// Empty for a pass that is not registered.
  std::string_view description;
  const Pass* group = nullptr;
};

/// Describes a phase of `group`, which is disabled and reported under the id of `group`.
constexpr PassInfo makePhasePass(const Pass& group, std::string_view name) { return {name, {}, &group}; }
/// Describes a pass that cannot be disabled and appears only in timings and traces.
constexpr PassInfo makeRequiredPass(std::string_view name) { return {name, {}}; }

/// The runnable subclasses are in passes/pass.h.
struct Pass : RegistryEntry {
  explicit Pass(const PassInfo& info, PassKind kind = PassKind::Group)
      : RegistryEntry(info.id, info.description, nullptr),
        kind(kind),
        owner(info.description.empty() ? info.group : this) {}

  PassKind kind;
  /// The registry entry whose id disables this pass, or null if the pass is required.
  const Pass* owner;
};

struct Rewrite : RegistryEntry {
  Rewrite(const Pass& pass, std::string_view id, std::string_view description)
      : RegistryEntry(id, description, &pass) {}
};

/// A rewrite that only rearranges locals, blocks or indices, without changing any computation.
struct BookkeepingRewrite : Rewrite {
  BookkeepingRewrite(const Pass& pass, std::string_view id, std::string_view description)
      : Rewrite(pass, id, description) {
    isBookkeeping = true;
  }
};

std::span<const RegistryEntry* const> getRegistry();
std::vector<const RegistryEntry*> getRegistrySortedById();

}  // namespace whittle
