// Runs a pipeline on one unit: a module, its functions in SSA form, or one function. It skips the passes that the
// policy disables, and times the others. After each change it invalidates analyses, verifies in debug builds, traces,
// and measures for a full report. Tracing and measuring work on copies, so they cannot change the output.
#pragma once

#include <optional>

#include "pipeline/pipeline_node.h"

namespace whittle {

class PassManager {
 public:
  /// A trace starts with a snapshot of the unit named `initialStep`. The default is "codegen" because updated callee
  /// summaries can change the generated code, and that difference must not be attributed to the next pass.
  explicit PassManager(passes::Compilation& compilation, std::string_view initialStep = "codegen")
      : PassManager(PassKind::Module, compilation, nullptr, initialStep) {}
  explicit PassManager(passes::FunctionContext& function)
      : PassManager(PassKind::Function, function.compilation, &function, "codegen") {}

  /// Returns whether `pipeline` changed the unit.
  bool runNode(const Pipeline& pipeline);

 private:
  PassManager(PassKind unit, passes::Compilation& compilation, passes::FunctionContext* function,
              std::string_view initialStep);

  bool runPass(const Pass& pass);
  bool runSequence(std::span<const Pipeline> pipelines);
  bool runInSsaForm(std::span<const Pipeline> body);
  void runOnFunctions(const Pipeline& traversal);

  i64 computeSize() const;
  void resetBaselineSize();
  /// Attributes to `pass` the savings since the baseline, minus those that nested pass managers have attributed.
  void attributeSavings(const Pass& pass);
  void verifyUnit(std::string_view passName) const;
  std::optional<wasm::Function> generateTracedCode(u32 functionIndex) const;
  void addTraceStep(std::string_view name);

  PassKind unit_;
  passes::Compilation& compilation_;
  passes::FunctionContext* function_;
  RemarkLog& remarks_;
  /// Size of the unit plus the savings recorded until then, in bytes. Only a full report needs it.
  i64 baselineSize_ = 0;
  /// The function passes that have run without effect since the last change, and so can be skipped.
  SmallVector<const Pass*, 16> noOpPasses_;
};

}  // namespace whittle
