#include "pipeline/optimize.h"

#include <catch2/catch_test_macros.hpp>

#include "pipeline/facts_file.h"
#include "support/json.h"
#include "testing/cases.h"

namespace whittle {
namespace {

TEST_CASE("lowering warns that facts were ignored only if the policy would have used some", "[pipeline]") {
  const ByteView plain = testing::loadWat(R"wat((func $g) (func (export "f") (return_call $g)))wat");
  const auto attachFacts = [&](std::string_view text) {
    const Json facts = parseJson(text);
    return writeFacts(plain, &facts);
  };
  const Bytes hinted = attachFacts(R"({"functions": [{"index": 0, "inline": "never"}]})");
  const Bytes asserted = attachFacts(R"({"functions": [{"index": 0, "effects": {"may": []}}]})");
  const auto hasWarning = [](ByteView module, FactsPolicy facts) {
    const Result result = optimize(module, {.facts = facts, .lower = Lowering::TailCalls});
    for (const std::string& warning : result.report.remarks.getWarnings())
      if (warning.starts_with("facts were ignored")) return true;
    return false;
  };
  CHECK_FALSE(hasWarning(plain, FactsPolicy::Trust));
  CHECK(hasWarning(hinted, FactsPolicy::Hints));
  CHECK_FALSE(hasWarning(hinted, FactsPolicy::Ignore));
  CHECK(hasWarning(asserted, FactsPolicy::Trust));
  CHECK_FALSE(hasWarning(asserted, FactsPolicy::Hints));
}

}  // namespace
}  // namespace whittle
