#include "lower/lowered.h"

#include <algorithm>

#include "support/json.h"

namespace whittle {
namespace {

using enum wasm::Op;

std::string_view getReason(const LoweredOperation& operation) {
  if (operation.lowering == Lowering::LegacyExceptions) return "Some runtimes have only the final form of exceptions.";
  if (kFeatureLowerings.has(operation.lowering)) return "Here it uses a feature that older engines reject.";
  if (operation.lowering != Lowering::Js) return "An engine that has only WebAssembly 1.0 rejects it.";
  switch (operation.op) {
    case I64Mul: return "A JavaScript number cannot hold a 64-bit product, and Math.imul gives only 32 bits.";
    case I64DivS:
    case I64DivU:
    case I64RemS:
    case I64RemU: return "JavaScript divides doubles, which hold only 53 bits of an integer.";
    case I32Ctz:
    case I64Ctz: return "JavaScript counts only leading zeros, with Math.clz32.";
    case I32Popcnt:
    case I64Popcnt: return "JavaScript has no population count operation.";
    case F32Nearest:
    case F64Nearest: return "Math.round rounds ties up, not to even.";
    case F32Trunc:
    case F64Trunc: return "Math.trunc is missing from asm.js and from ES5.";
    case F32Copysign:
    case F64Copysign: return "JavaScript has no operation that copies a sign bit.";
    case F32Load:
    case F64Load:
    case F32Store:
    case F64Store: return "A Float32Array or Float64Array accesses only aligned addresses.";
    default: return "JavaScript has shifts, but no rotation.";
  }
}

}  // namespace

LoweredOperation& LoweredOperations::getOrAddEntry(wasm::Op op, Lowering lowering, std::string_view replacement) {
  const auto getKey = [](const LoweredOperation& operation) { return std::pair(operation.op, operation.lowering); };
  auto found = std::ranges::lower_bound(entries_, std::pair(op, lowering), {}, getKey);
  if (found == entries_.end() || getKey(*found) != std::pair(op, lowering))
    found = entries_.insert(found, {op, lowering});
  if (!std::ranges::contains(found->replacements, replacement)) found->replacements.push_back(replacement);
  return *found;
}

void LoweredOperations::mergeOperations(const LoweredOperations& other, u32 base) {
  for (const LoweredOperation& source : other.entries_) {
    for (const std::string_view replacement : source.replacements)
      getOrAddEntry(source.op, source.lowering, replacement);
    LoweredOperation& target = getOrAddEntry(source.op, source.lowering, source.replacements.front());
    target.count += source.count;
    target.bytes += source.bytes;
    for (const LoweredOperation::Site& site : source.sites)
      target.sites.push_back({site.location.rebaseOffset(base), site.change});
  }
}

void LoweredOperations::writeJson(JsonWriter& json) const {
  json.writeObjects(entries_, [&](const LoweredOperation& operation) {
    std::string replacement;
    for (const std::string_view text : operation.replacements)
      replacement.append(replacement.empty() ? "" : "; ").append(text);
    json.writeKey("operation").writeString(getOpcodeInfo(operation.op).name);
    json.writeKey("lowering").writeString(kLowerings[std::to_underlying(operation.lowering)].name);
    json.writeKey("count").writeNumber(operation.count);
    json.writeKey("reason").writeString(getReason(operation));
    json.writeKey("replacement").writeString(replacement);
    json.writeKey("bytes").writeNumber(operation.bytes);
    if (operation.sites.empty()) return;
    json.writeKey("sites").writeObjects(operation.sites, [&](const LoweredOperation::Site& site) {
      site.location.writeMembers(json);
      json.writeKey("before").writeString(site.change.before);
      json.writeKey("after").writeString(site.change.after);
    });
  });
}

}  // namespace whittle
