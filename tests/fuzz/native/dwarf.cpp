// Checks that arbitrary DWARF is remapped or rejected cleanly, and that the output DWARF can be remapped again.
#include "dwarf/dwarf.h"

#include "support/error.h"
#include "wasm/framing.h"

using namespace whittle;

namespace {

constexpr u8 kBodySize = 120;
constexpr u32 kFirstBodyOffset = 22;

/// Returns a module with one function that contains only `nop` instructions.
Bytes createNopModule() {
  Bytes module{0, 'a', 's', 'm', 1, 0, 0, 0, 1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 10, kBodySize + 2, 1, kBodySize, 0};
  module.insert(module.end(), kBodySize - 2, 1);
  module.push_back(0x0b);
  return module;
}

/// Builds the DWARF sections from `data`, in which each section has a 2-byte size prefix.
Bytes createModuleWithDwarf(ByteView data) {
  Bytes module = createNopModule();
  for (const char* name : {"info", "abbrev", "line", "str", "line_str", "str_offsets", "addr", "ranges", "rnglists"}) {
    if (data.size() < 2) break;
    const std::size_t size = std::min<std::size_t>(data[0] | data[1] << 8, data.size() - 2);
    wasm::appendCustomSection(module, std::string(".debug_") + name, data.subspan(2, size));
    data = data.subspan(2 + size);
  }
  return module;
}

Bytes remapInput(ByteView input) {
  std::vector<wasm::OffsetPair> instructions(kBodySize - 1);
  for (u32 i = 0; i < instructions.size(); ++i)
    instructions[i].output = instructions[i].origin = kFirstBodyOffset + 1 + i;
  Bytes output = createNopModule();
  dwarf::remapDebugInfo(input, wasm::Origins(), instructions, output);
  return output;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  Bytes output;
  try {
    output = remapInput(createModuleWithDwarf({data, size}));
  } catch (const Error& error) {
    if (error.code == ErrorCode::Internal) throw;
    return 0;
  }
  remapInput(output);
  return 0;
}
