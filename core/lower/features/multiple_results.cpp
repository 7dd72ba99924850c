// Multi-value lowering: a function returns its first result and stores the rest in globals, which the caller reads.
//
//   (func (result i32 i64) A B)  =>  (func (result i32) A B (global.set $result))
#include "lower/features/signatures.h"

namespace whittle::lower {
namespace {

class ResultsInGlobals final : public CallingConvention {
 public:
  explicit ResultsInGlobals(Module& module) : globals_(module, "whittle.result.") {}

  bool needsLowering(const DefinedType& signature) const override { return signature.results.size() > 1; }
  /// Each heap type has separate globals, so only nullability may differ after the first result.
  bool canUpcastResults(Types sent, Types received) const override {
    return sent.size() < 2 ||
           std::ranges::equal(sent.subspan(1), received.subspan(1), {}, &ValType::asNullable, &ValType::asNullable);
  }
  std::vector<ValType> lowerParams(Types params) const override { return {params.begin(), params.end()}; }
  std::vector<ValType> lowerResults(Types results) const override { return {results[0]}; }
  void sendArguments(CodeBuilder& /*body*/, Types /*params*/) override {}
  void receiveArguments(CodeBuilder& /*body*/, Types /*params*/) override {}
  void sendResults(CodeBuilder& body, Types results) override {
    body.writeGlobals(globals_.getGlobals(results.subspan(1)));
  }
  void receiveResults(CodeBuilder& body, Types results) override {
    body.readGlobals(globals_.getGlobals(results.subspan(1)), results.subspan(1));
  }

 private:
  ScratchGlobals globals_;
};

}  // namespace

void lowerMultipleResults(const Job& job, bool shouldRecord) {
  ResultsInGlobals convention(job.module);
  changeSignatures(job, convention, shouldRecord ? std::optional(Lowering::MultiValue) : std::nullopt,
                   "one result, and private globals for the others");
}

}  // namespace whittle::lower
