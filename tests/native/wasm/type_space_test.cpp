#include "wasm/type_space.h"

#include <catch2/catch_test_macros.hpp>

#include "testing/cases.h"

namespace whittle::wasm {
namespace {

namespace Catch = ::Catch;  // Hides `wasm::Catch`.

HeapType toHeapType(u32 index) { return HeapType::fromIndex(index); }

TEST_CASE("equivalent recursion groups have one canonical index", "[wasm]") {
  const TypeSpace types = testing::loadModule(R"wat(
    (rec (type $a (struct (field (ref null $b)))) (type $b (array (ref $a))))
    (rec (type $c (struct (field (ref null $d)))) (type $d (array (ref $c))))
    (rec (type (struct (field (ref null $b)))) (type (array (ref $a))))
    (type (func (param (ref $a))))
    (type (func (param (ref $c))))
  )wat")
                              .types;
  CHECK(types.getCanonicalType(2) == 0);
  CHECK(types.getCanonicalType(3) == 1);
  CHECK(types.getCanonicalType(4) == 4);
  CHECK(types.getCanonicalType(7) == 6);
  CHECK(types.findSignature(std::array{ValType::makeRef(toHeapType(2), false)}, {}) == 6);
}

TEST_CASE("only a final function type in a singleton recursion group is a plain signature", "[wasm]") {
  TypeSpace types = testing::loadModule(R"wat((type (sub (func))) (rec (type (func)) (type (struct))))wat").types;
  CHECK(types.findSignature({}, {}) == kNone);
  CHECK(types.internSignature({}, {}) == 3);
  CHECK(types.internSignature({}, {}) == 3);
}

TEST_CASE("a join is the least common supertype", "[wasm]") {
  const TypeSpace types = testing::loadModule(R"wat(
    (type $root (sub (struct)))
    (type $left (sub $root (struct (field i32))))
    (type (sub $root (struct (field i64))))
    (type (sub $left (struct (field i32) (field i32))))
    (type (struct))
    (type (array i8))
    (type (func))
  )wat")
                              .types;
  std::vector<ValType> valueTypes;
  valueTypes.reserve(types.size());
  for (u32 index = 0; index < types.size(); ++index)
    valueTypes.push_back(ValType::makeRef(toHeapType(index), index % 2 == 0));
  for (u8 code = 0x69; code <= 0x74; ++code)
    valueTypes.insert(valueTypes.end(),
                      {ValType::makeRef(AbstractHeap{code}, true), ValType::makeRef(AbstractHeap{code}, false)});

  CHECK(types.getCommonSupertype(valueTypes[3], valueTypes[2]) == ValType::makeRef(toHeapType(0), true));
  CHECK(types.isSubtype(valueTypes[3], ValType::makeRef(AbstractHeap::Eq, false)));
  CHECK_FALSE(types.isSubtype(toHeapType(4), toHeapType(0)));
  for (const ValType left : valueTypes) {
    for (const ValType right : valueTypes) {
      if (types.getTopType(left.getHeap()) != types.getTopType(right.getHeap())) continue;
      for (const ValType supertype : valueTypes) {
        const bool isCommon = types.isSubtype(left, supertype) && types.isSubtype(right, supertype);
        REQUIRE(types.isSubtype(types.getCommonSupertype(left, right), supertype) == isCommon);
      }
    }
  }
}

}  // namespace
}  // namespace whittle::wasm
