#include "lower/recorder.h"

#include "wasm/text.h"

namespace whittle::lower {

void Recorder::recordSequence(Lowering lowering, u32 function, const Instruction& operation,
                              std::string_view replacement, std::span<const Instruction> before,
                              std::span<const Instruction> after, i64 otherBytes, const Code& pools) {
  LoweredOperation& entry = lowered_.getOrAddEntry(operation.op, lowering, replacement);
  ++entry.count;
  entry.bytes += sumEncodedSizes(after) - sumEncodedSizes(before) + otherBytes;
  // A function added by another lowering has no input index.
  const SourceLocation location{function == kNone ? kNone : module_.functions[function].getInputIndex(),
                                operation.origin};
  if (remarks_.isFull())
    entry.sites.push_back({location, {toText(module_, pools, before), toText(module_, pools, after)}});
}

void Recorder::warnUnloweredOp(Op op, Space space, u32 index, std::string_view reason) {
  if (!warned_.emplace(op, space, index).second) return;
  std::string message(getOpcodeInfo(op).name);
  message.append(" stays in ").append(getSpaceName(space)).append(" ").append(std::to_string(index));
  if (const std::string_view name = module_.getName(space, index); !name.empty())
    message.append(" ").append(quoteName(name));
  remarks_.warn(message.append(": ").append(reason));
}

}  // namespace whittle::lower
