#include "support/compressed_size.h"

#include <catch2/catch_test_macros.hpp>
#include <random>

namespace whittle {
namespace {

Bytes generateRandomBytes(u32 size, u32 alphabetSize) {
  std::mt19937 random(alphabetSize);
  Bytes bytes(size);
  for (u8& byte : bytes) byte = static_cast<u8>(random() % alphabetSize);
  return bytes;
}

TEST_CASE("the compressed size estimate reflects entropy and repetition", "[support]") {
  CHECK(estimateCompressedSize({}) == 0);
  CHECK(estimateCompressedSize(Bytes(100'000)) < 100);
  const Bytes once = generateRandomBytes(50'000, 256);
  CHECK(estimateCompressedSize(once) / 1000 == 50);
  CHECK(estimateCompressedSize(generateRandomBytes(50'000, 64)) / 1000 == 37);
  Bytes twice = once;
  twice.insert(twice.end(), once.begin(), once.end());
  CHECK(estimateCompressedSize(twice) < estimateCompressedSize(once) + 100);
}

}  // namespace
}  // namespace whittle
