#include "wasm/framing.h"

#include <catch2/catch_test_macros.hpp>

#include "testing/cases.h"

namespace whittle::wasm {
namespace {

namespace Catch = ::Catch;  // Hides `wasm::Catch`.

TEST_CASE("a custom section's name is parsed only if it fits in the section", "[wasm]") {
  const Bytes named{0, 5, 0x82, 0, 'a', 'b', 7};
  CHECK(readFrame(named, 0).name == "ab");
  CHECK(readFrame(named, 0).getContentsStart() == 6);
  for (const Bytes& section : {Bytes{0, 0}, Bytes{0, 1, 0x80}, Bytes{0, 2, 2, 'a'}}) {
    CHECK(readFrame(section, 0).name.empty());
    CHECK(readFrame(section, 0).end == section.size());
  }
}

TEST_CASE("a truncated section or an invalid section size is rejected", "[wasm]") {
  const auto getErrorMessage = [](const Bytes& file) {
    return testing::captureError([&] { readFrame(file, 0); }).message;
  };
  CHECK(getErrorMessage({1}) == "the file is truncated in a section header");
  CHECK(getErrorMessage({1, 0x80}) == "the file is truncated in a section header");
  CHECK(getErrorMessage({1, 3, 0}) == "the file is truncated: a section of 3 bytes has only 1 bytes");
  CHECK(getErrorMessage({1, 0x80, 0x80, 0x80, 0x80, 0x10}) == "expected a section size of at most 32 bits");
  CHECK(getErrorMessage({1, 0x80, 0x80, 0x80, 0x80, 0x80, 0}) == "expected a section size of at most 32 bits");
}

}  // namespace
}  // namespace whittle::wasm
