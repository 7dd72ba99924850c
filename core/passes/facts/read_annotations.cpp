// Reads the one-byte `metadata.code.inline` and `binaryen.inline` code annotations: 0 means never, and 127 always.
// Offsets are relative to the function body, and offset 0 denotes the function itself.
#include <algorithm>

#include "passes/facts/fact_base.h"
#include "wasm/byte_reader.h"
#include "wasm/framing.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {
namespace {

using facts::Reason;

constexpr u8 kAlwaysInline = 127;
/// Values from 1 to 126 encode call frequency; this is the minimum that counts as hot.
constexpr u8 kMinHotFrequency = 64;

void readHint(FactBase& base, const wasm::Module& module, u32 function, u64 origin, ByteView payload) {
  const facts::FactId fact = base.statuses.addFact(facts::Family::Inline, {function});
  if (payload.empty() || payload[0] > kAlwaysInline) return base.statuses.rejectFact(fact, Reason::InvalidValue);
  if (origin != 0) {
    const std::vector<wasm::Instruction>& code = module.functions[function].code.instructions;
    const auto call = std::ranges::lower_bound(code, origin, {}, &wasm::Instruction::origin);
    if (call == code.end() || call->origin != origin) return base.statuses.rejectFact(fact, Reason::StaleSite);
    if (wasm::getCalleeSignature(module, *call) == nullptr)
      return base.statuses.rejectFact(fact, Reason::WrongInstruction);
  }
  if (payload[0] > 0 && payload[0] < kMinHotFrequency) return;
  const ir::InstFlag flag = payload[0] == 0               ? ir::InstFlag::NeverInline
                            : payload[0] == kAlwaysInline ? ir::InstFlag::AlwaysInline
                                                          : ir::InstFlag::FavourSpeed;
  base.addAssumption(origin == 0 ? Subject::CalleeHint : Subject::CallHint,
                     origin == 0 ? function : static_cast<u32>(origin), static_cast<u32>(flag), fact);
}

}  // namespace

bool readAnnotations(FactBase& base, ByteView input, const wasm::Module& module, ByteView payload) {
  wasm::ByteReader in(payload);
  const std::vector<ByteView> bodies = wasm::readFunctionBodies(input);
  const size_t imports = module.functions.size() - bodies.size();
  for (u32 functions = in.readLength(); functions > 0; --functions) {
    const u32 function = in.readLeb32();
    if (function >= module.functions.size()) return false;
    const u64 start = function < imports ? 0 : bodies[function - imports].data() - input.data();
    for (u32 remaining = in.readLength(); remaining > 0; --remaining) {
      const u32 offset = in.readLeb32();
      readHint(base, module, function, offset == 0 ? 0 : start + offset, in.readSizedSlice().peekRest());
    }
  }
  in.expectEnd("section");
  return true;
}

}  // namespace whittle::passes
