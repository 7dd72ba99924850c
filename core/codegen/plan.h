// The state shared between the steps of code generation.
#pragma once

#include "codegen/generate.h"
#include "ir/cfg.h"

namespace whittle::codegen {

using namespace ir;  // NOLINT(*-using-namespace)

struct Plan {
  /// Whether a block ends in a `br_table` whose edges pass many constants. Writing them all before the branch would
  /// need a local for each and slow down every path, so each such edge is split.
  IdVector<BlockId, u8> mustSplitEdges;
  /// The unified exit block. Invalid if the function has several results or never returns.
  BlockId exit;
  /// Whether a block parameter is "carried": passed on the stack as a construct's result. These parameters come first.
  IdVector<Value, u8> isCarried;
  /// Whether a value must be written to its local, even if no instruction reads it from there.
  IdVector<Value, u8> isInLocal;
  /// For each value, the instruction scheduled to consume it from the stack, if any.
  IdVector<Value, Value> stackUsers;
  /// For each function parameter, the variable that reuses its local, or `kNone`.
  std::vector<u32> paramVariables;

  u32 countStackArgs(const Block& block) const {
    u32 carried = 0;
    while (carried < block.params.size() && isCarried[block.params[carried]] != 0) ++carried;
    return carried;
  }
};

}  // namespace whittle::codegen
