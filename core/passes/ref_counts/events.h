// Classifies the instructions of a function by their effect on reference counts.
#pragma once

#include "ir/function_editor.h"
#include "passes/ref_counts/protocol.h"
#include "support/buckets.h"

namespace whittle::passes {

struct RefCountEvent {
  enum class Kind : u8 {
    Define,  ///< The object's SSA value is defined.
    Retain,
    Release,
    Escape,   ///< The object is passed, stored or thrown, which may transfer a reference.
    Read,     ///< Any count may be read, except that of `object`, if set.
    Call,     ///< Any object may be released.
    Handler,  ///< An exception is caught, so all counts are unknown.
  };

  Kind kind = Kind::Call;
  ir::Value instruction;
  ir::Value object;
};

/// The events of a function, for the objects that it retains or releases.
struct RefCountEvents {
  /// The cost is proportional to the object count, so further objects are not optimized.
  static constexpr u32 kMaxObjects = 128;

  RefCountEvents(ir::FunctionEditor& editor, const RefCountFunctions& runtime);

  /// Maps each value to its underlying object, with casts and copies stripped.
  IdVector<ir::Value, ir::Value> roots;
  std::vector<ir::Value> objects;
  Buckets<RefCountEvent> byBlock;
};

}  // namespace whittle::passes
