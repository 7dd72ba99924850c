// Checks that a `compiler.facts` section, binary or JSON, is rejected cleanly or round-trips through both encodings.
#include <cstdlib>

#include "facts/codec.h"
#include "support/error.h"

using namespace whittle;

namespace {

std::optional<facts::Section> tryReadSection(ByteView bytes) {
  try {
    const bool isJson = !bytes.empty() && bytes[0] == '{';
    return isJson ? facts::fromJson(parseJson(asText(bytes))) : facts::decodeSection(bytes);
  } catch (const Error& error) {
    if (error.code == ErrorCode::Internal) throw;
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  const std::optional<facts::Section> section = tryReadSection({data, size});
  if (!section) return 0;
  const Bytes encoded = facts::encodeSection(*section);
  const std::string json = facts::toJson(facts::decodeSection(encoded));
  if (json != facts::toJson(*section)) std::abort();
  if (facts::encodeSection(facts::fromJson(parseJson(json))) != encoded) std::abort();
  return 0;
}
