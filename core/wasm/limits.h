// The implementation limits of the WebAssembly JavaScript API, which apply to all output, and Whittle's input limits.
#pragma once

#include <string_view>

#include "support/integers.h"

namespace whittle::wasm {

/// Selects which of a `Limit`'s two maximums applies.
enum class LimitKind : u8 { Input, Engines };

struct Limit {
  u32 engineMax;
  std::string_view description;
  /// Exceeds `engineMax` if optimization may bring a module within the engine limit.
  u32 inputMax = engineMax;
};

inline constexpr Limit kMaxModuleSize{1U << 30, "bytes in a module"};
inline constexpr Limit kMaxTypes{1'000'000, "types", 4'000'000};
inline constexpr Limit kMaxRecursionGroups{1'000'000, "recursion groups", 4'000'000};
inline constexpr Limit kMaxSubtypeDepth{63, "supertypes above a type"};
inline constexpr Limit kMaxFunctions{1'000'000, "functions", 4'000'000};
inline constexpr Limit kMaxImports{1'000'000, "imports", 4'000'000};
inline constexpr Limit kMaxGroupedNameBytes{1U << 26, "bytes in expanded module names of compact imports"};
inline constexpr Limit kMaxExports{1'000'000, "exports"};
inline constexpr Limit kMaxGlobals{1'000'000, "globals", 4'000'000};
inline constexpr Limit kMaxTags{1'000'000, "tags"};
inline constexpr Limit kMaxTables{100'000, "tables"};
inline constexpr Limit kMaxMemories{100, "memories"};
inline constexpr Limit kMaxDataSegments{100'000, "data segments", 4'000'000};
inline constexpr Limit kMaxElementSegments{10'000'000, "element segments"};
inline constexpr Limit kMaxElementItems{10'000'000, "entries in an element segment"};
inline constexpr Limit kMaxParams{1'000, "parameters"};
inline constexpr Limit kMaxResults{1'000, "results"};
inline constexpr Limit kMaxFields{10'000, "fields in a struct"};
inline constexpr Limit kMaxFixedArrayLength{10'000, "operands of array.new_fixed"};
inline constexpr Limit kMaxLocals{50'000, "locals in a function, with its parameters", 4'000'000};
inline constexpr Limit kMaxBodySize{7'654'321, "bytes in a function body", 32'000'000};

}  // namespace whittle::wasm
