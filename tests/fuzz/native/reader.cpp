// Checks that every module that the reader accepts can be printed and written, and that the output validates.
#include "wasm/reader.h"

#include <cstdlib>

#include "support/error.h"
#include "wasm/text.h"
#include "wasm/writer.h"

using namespace whittle;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  wasm::Module module;
  try {
    module = wasm::readModule({data, size});
  } catch (const Error& error) {
    if (error.code == ErrorCode::Internal) throw;
    return 0;
  }
  if (wasm::toText(module).empty()) std::abort();
  if (!wasm::validateModule(wasm::writeModule(module)).getDisallowedFeatures(module.features).empty()) std::abort();
  return 0;
}
