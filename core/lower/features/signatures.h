// Rewrites function signatures to remove a feature. Thunks preserve the original signatures for the host.
#pragma once

#include "lower/features/features.h"

namespace whittle::lower {

/// Defines how the values of an old signature are passed through its replacement. Each step uses the stack top.
class CallingConvention {
 public:
  virtual ~CallingConvention() = default;

  virtual bool needsLowering(const DefinedType& signature) const = 0;
  /// Returns whether results sent as the types `sent` can be received as their supertypes `received`.
  virtual bool canUpcastResults(Types sent, Types received) const = 0;
  virtual std::vector<ValType> lowerParams(Types params) const = 0;
  virtual std::vector<ValType> lowerResults(Types results) const = 0;
  virtual void sendArguments(CodeBuilder& body, Types params) = 0;
  virtual void receiveArguments(CodeBuilder& body, Types params) = 0;
  virtual void sendResults(CodeBuilder& body, Types results) = 0;
  virtual void receiveResults(CodeBuilder& body, Types results) = 0;
};

/// Applies `convention` to the module. Records the rewritten calls under `lowering`, if it is set.
void changeSignatures(const Job& job, CallingConvention& convention, std::optional<Lowering> lowering,
                      std::string_view replacement);

/// Replaces each function `f` with `entries[f]` in exports, the start function and, if `withReferences`, `ref.func`.
void redirectEntries(Module& module, std::span<const u32> entries, bool withReferences);
/// Returns, per function, whether a `ref.func` or an element segment references it.
std::vector<bool> findReferencedFunctions(const Module& module);

}  // namespace whittle::lower
