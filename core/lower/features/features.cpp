#include "lower/features/features.h"

#include <set>

#include "codegen/generate.h"
#include "lower/features/rebuild.h"
#include "lower/features/split_vectors.h"
#include "lower/target_features.h"
#include "wasm/feature_uses.h"
#include "wasm/references.h"

namespace whittle::lower {
namespace {

void recordBlocks(const Job& job, u32 function) {
  const Code& code = job.module.functions[function].code;
  for (const Instruction& opener : code.instructions)
    if (opensConstruct(opener.op) && opener.getBlockType().isIndex() && opener.origin != kNone)
      job.recorder.recordLowering(Lowering::MultiValue, function, opener, "a construct whose values are in locals",
                                  std::array{makeOp(Op::Block)}, code);
}

/// Records each `v128.const` in `oldCode` that the rebuilt `function` no longer contains. `splitVectors` cannot record
/// them, because constants have no origin in SSA form.
void recordVectorConstants(const Job& job, u32 function, const Code& oldCode) {
  using Halves = std::array<u64, 2>;
  const Code& code = job.module.functions[function].code;
  std::set<Halves> remaining;
  for (const Instruction& constant : code.instructions)
    if (constant.op == Op::V128Const) remaining.insert(std::bit_cast<Halves>(code.getVector(constant)));
  for (const Instruction& constant : oldCode.instructions) {
    if (constant.op != Op::V128Const || constant.origin == kNone) continue;
    const auto halves = std::bit_cast<Halves>(oldCode.getVector(constant));
    if (!remaining.contains(halves))
      job.recorder.recordLowering(Lowering::Simd, function, constant, "scalar constants for its halves or lanes",
                                  std::array{makeI64(halves[0]), makeI64(halves[1])}, oldCode);
  }
}

/// Regenerates each function that uses `removed` via SSA form. Code generation emits only supported block types.
void rebuildFunctions(const Job& job, Features removed) {
  Module& module = job.module;
  codegen::declareHandlerTypes(module);
  for (u32 index = 0, end = count(module.functions); index < end; ++index) {
    if (module.functions[index].import || !collectFeatures(module, Space::Function, index).has(removed)) continue;
    if (job.policy.lower.has(Lowering::MultiValue)) recordBlocks(job, index);
    const Code oldCode = module.functions[index].code;
    rebuildFunction(module, index, [&](ir::Function& body) {
      if (removed.has(Feature::Simd)) splitVectors(job, index, body);
    });
    if (removed.has(Feature::Simd)) recordVectorConstants(job, index, oldCode);
  }
}

/// Removes unreferenced types that use `removed`, because an engine rejects an unsupported type even if it is unused.
void removeUnusedTypes(Module& module, Features removed) {
  std::vector<bool> isUsed(module.types.size());
  const auto markTypeUsed = [&](Space space, u32 index) {
    if (space == Space::Type) isUsed[index] = true;
  };
  forEachReference(std::as_const(module), markTypeUsed);
  for (u32 type = module.types.size(); type-- > 0;) {
    if (module.types.getGroup(type).size > 1 || !collectFeatures(module.types[type]).has(removed)) isUsed[type] = true;
    if (isUsed[type]) forEachReference(module.types[type], markTypeUsed);
  }
  Ordering ordering;
  std::vector<u32>& kept = ordering[Space::Type].emplace();
  for (u32 type = 0; type < isUsed.size(); ++type)
    if (isUsed[type]) kept.push_back(type);
  if (kept.size() < isUsed.size()) renumberModule(module, ordering);
}

std::string_view getUnloweredReason(Feature feature, std::string_view tailCallReason) {
  switch (feature) {
    case Feature::Simd:
      return "v128 is in the type of an import, an export, a tag, a field or a host-accessible function";
    case Feature::MultiValue:
      return "multiple results are in the type of an import, an export, a try_table's handler, a host-accessible "
             "function, or a function whose results a tail call upcasts";
    case Feature::TailCalls: return tailCallReason;
    default: return "it depends on an imported global and cannot be deferred to the start function";
  }
}

/// Warns about each entity that still uses a feature in `lowered`, and returns those features.
Features warnResidualFeatures(const Job& job, Features lowered, std::string_view tailCallReason) {
  constexpr u32 kMaxWarnings = 20;
  const bool shouldWarn = !job.policy.isForTranslation;
  Features residual;
  for (const LoweringInfo& info : kLowerings) {
    if (!lowered.has(info.feature)) continue;
    const auto feature = static_cast<Feature>(std::countr_zero(info.feature.toBits()));
    u32 uses = 0;
    for (const Space space : kSpaces) {
      for (u32 index = 0; index < job.module.getCount(space) && (space != Space::Type || uses == 0); ++index) {
        if (!collectFeatures(job.module, space, index).has(feature) || ++uses > kMaxWarnings || !shouldWarn) continue;
        job.remarks.warn(std::string(info.name) + " stays in " + describeInputEntity(job.module, space, index) + ": " +
                         std::string(getUnloweredReason(feature, tailCallReason)));
      }
    }
    if (uses > kMaxWarnings && shouldWarn)
      job.remarks.warn(std::string(info.name) + " stays in " + std::to_string(uses - kMaxWarnings) + " more entries");
    if (uses > 0) residual |= feature;
  }
  return residual;
}

}  // namespace

void lowerFeatures(const Job& job) {
  Module& module = job.module;
  const Flags<Lowering> requested = job.policy.lower & kFeatureLowerings;
  Features lowered;
  for (const LoweringInfo& info : kLowerings)
    if (requested.has(info.lowering)) lowered |= info.feature;

  if (requested.has(Lowering::LegacyExceptions)) lowerLegacyExceptions(job);
  const bool hadMultiValue = module.features.has(Feature::MultiValue);
  if (requested.has(Lowering::RelaxedSimd)) lowerRelaxedSimd(job);
  if (requested.has(Lowering::WideArithmetic)) lowerWideArithmetic(job);
  const std::string_view tailCallReason = requested.has(Lowering::TailCalls) ? lowerTailCalls(job) : "";
  if (requested.has(Lowering::ExtendedConstants)) lowerExtendedConstants(job);
  if (requested.has(Lowering::Simd)) lowerVectorSignatures(job);
  // The steps above may introduce multi-value, which must be lowered again if the input did not use it.
  if (!hadMultiValue) lowered |= Feature::MultiValue;
  if (lowered.has(Feature::MultiValue)) lowerMultipleResults(job, hadMultiValue);

  module.features = module.features.without(lowered);
  rebuildFunctions(job, lowered & Features{Feature::Simd, Feature::MultiValue});
  removeUnusedTypes(module, lowered);
  module.residualFeatures = warnResidualFeatures(job, lowered, tailCallReason);
  // A thunk on a chain of unlowered tail calls must also use a tail call.
  module.features |= module.residualFeatures & Feature::TailCalls;
  removeFeatures(module, lowered.without(module.residualFeatures));
}

}  // namespace whittle::lower
