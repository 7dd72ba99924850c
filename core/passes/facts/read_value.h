// Validates a value fact against the module and converts it to an `Assumption`.
#pragma once

#include "passes/facts/assumption.h"

namespace whittle::passes {

struct InvalidFact {
  facts::Reason reason;
};

inline void requireFact(bool condition, facts::Reason reason) {
  if (!condition) throw InvalidFact{reason};
}

inline void requireIndex(const wasm::Module& module, wasm::Space space, u32 index) {
  requireFact(index < module.getCount(space), facts::Reason::IndexOutOfRange);
}

/// Converts `value`, or throws `InvalidFact`. If `type` is `Void`, it is inferred from `value`. If `type` is packed,
/// the result describes the zero-extended field.
Assumption toAssumption(const wasm::Module& module, const facts::Value& value, wasm::ValType type);

}  // namespace whittle::passes
