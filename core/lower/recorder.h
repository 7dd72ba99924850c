// Records each replacement for the report, and warns about operations that cannot be lowered.
#pragma once

#include <set>
#include <tuple>

#include "lower/lowered.h"
#include "wasm/code_builder.h"

namespace whittle::lower {

using namespace wasm;

class Recorder {
 public:
  Recorder(const Module& module, RemarkLog& remarks) : module_(module), remarks_(remarks) {}

  /// Records that `after` replaces `before`, which includes `operation`. `otherBytes` is the growth outside `function`.
  /// `pools` holds the pooled immediates of both sequences.
  void recordSequence(Lowering lowering, u32 function, const Instruction& operation, std::string_view replacement,
                      std::span<const Instruction> before, std::span<const Instruction> after, i64 otherBytes = 0,
                      const Code& pools = {});
  /// Records that `after` replaces only `operation`.
  void recordLowering(Lowering lowering, u32 function, const Instruction& operation, std::string_view replacement,
                      std::span<const Instruction> after, const Code& pools = {}, i64 otherBytes = 0) {
    recordSequence(lowering, function, operation, replacement, {&operation, 1}, after, otherBytes, pools);
  }
  /// Warns that `op` remains in entity `index` of `space`, once per opcode and entity.
  void warnUnloweredOp(Op op, Space space, u32 index, std::string_view reason);

  LoweredOperations finishRecord() && { return std::move(lowered_); }

 private:
  const Module& module_;
  RemarkLog& remarks_;
  LoweredOperations lowered_;
  std::set<std::tuple<Op, Space, u32>> warned_;
};

}  // namespace whittle::lower
