#include "lower/lower.h"

#include "context/lowered_ops.h"
#include "lower/bulk_memory.h"
#include "lower/constant_expressions.h"
#include "lower/constant_operands.h"
#include "lower/features/features.h"
#include "lower/target_features.h"
#include "wasm/limits.h"

namespace whittle::lower {
namespace {

using enum Op;

/// Converts a float `access` to an integer access and a reinterpretation. Returns an empty sequence for other opcodes.
Instructions toIntegerAccess(const Instruction& access) {
  const auto replaceOp = [&](Op op) {
    Instruction copy = access;
    copy.op = op;
    return copy;
  };
  switch (access.op) {
    case F32Load: return {replaceOp(I32Load), makeOp(F32ReinterpretI32)};
    case F64Load: return {replaceOp(I64Load), makeOp(F64ReinterpretI64)};
    case F32Store: return {makeOp(I32ReinterpretF32), replaceOp(I32Store)};
    case F64Store: return {makeOp(I64ReinterpretF64), replaceOp(I64Store)};
    default: return {};
  }
}

class Lowerer {
 public:
  explicit Lowerer(const Job& job)
      : module_(job.module), policy_(job.policy), linker_(job.linker), recorder_(job.recorder) {}

  void lowerModule() {
    if (isLowered(policy_, makeOp(I64Mul))) foldConstantExpressions(module_, recorder_, Lowering::Js);
    const u32 functionCount = count(module_.functions);
    for (function_ = 0; function_ < functionCount; ++function_) lowerFunction();

    Features removed;
    if (policy_.lower.has(Lowering::SignExtension)) removed |= Feature::SignExtension;
    if (policy_.lower.has(Lowering::NontrappingConversion)) removed |= Feature::NontrappingConversion;
    if (policy_.lower.has(Lowering::BulkMemory)) {
      module_.keepsDataCount = false;
      bulk_.removeSegments();
      if (!hasUnsupportedBulk_) {
        // No instruction references an element segment, and the writer declares the targets of `ref.func`.
        std::erase_if(module_.elements, [](const auto& segment) { return segment.mode == SegmentMode::Passive; });
        removed |= Feature::BulkMemory;
      }
    }
    removeFeatures(module_, removed);
  }

 private:
  void lowerFunction() {
    // Linking a helper reallocates `module_.functions`, so no reference to the function is held.
    const Instructions input = std::move(module_.functions[function_].code.instructions);
    output_ = {};
    output_.reserve(input.size());
    scratch32_ = scratch64_ = kNone;
    for (const Instruction& instruction : input) {
      // A `data.drop` of a segment that a GC instruction reads is both lowered and preserved.
      if (isLowered(policy_, instruction)) lowerInstruction(instruction);
      if (warnUnsupportedOp(instruction) || !isLowered(policy_, instruction)) output_.push_back(instruction);
    }
    module_.functions[function_].code.instructions = std::move(output_);
  }

  bool warnUnsupportedOp(const Instruction& instruction) {
    const std::string_view reason =
        policy_.lower.has(Lowering::BulkMemory) ? bulk_.getUnsupportedReason(instruction) : "";
    if (reason.empty()) return false;
    recorder_.warnUnloweredOp(instruction.op, Space::Function, function_, reason);
    hasUnsupportedBulk_ = true;
    return true;
  }

  void lowerInstruction(const Instruction& operation) {
    const i64 bytesBefore = linker_.getAddedBytes() - bulk_.getMovedBytes();
    Instructions before{operation};
    auto [after, replacement] = createReplacement(operation, before);
    for (Instruction& instruction : after) instruction.origin = operation.origin;
    output_.insert(output_.end(), after.begin(), after.end());
    if (!bulk_.getUnsupportedReason(operation).empty()) return;
    const i64 otherBytes = linker_.getAddedBytes() - bulk_.getMovedBytes() - bytesBefore;
    const auto lowering = static_cast<Lowering>(std::countr_zero(getLowering(operation).toBits()));
    recorder_.recordSequence(lowering, function_, operation, replacement, before, after, otherBytes);
  }

  /// Returns the new code and its description. Moves a consumed constant from `output_` to the front of `before`.
  std::pair<Instructions, std::string_view> createReplacement(const Instruction& operation, Instructions& before) {
    if (getLowering(operation).has(Lowering::BulkMemory)) {
      Instructions code = bulk_.createReplacement(operation);
      if (operation.op == DataDrop) return {std::move(code), "a write to a global, if the size is read"};
      return {std::move(code),
              operation.op == MemoryInit ? "a call to a helper that holds the segment" : "a call to a helper"};
    }
    if (Instructions access = toIntegerAccess(operation); !access.empty())
      return {std::move(access), "an integer access and a reinterpretation"};

    if (operation.op == I64Mul) moveConstantLast();
    const auto getScratch = [&](ValType type) { return getScratchLocal(type); };
    if (auto expansion =
            output_.empty() ? std::nullopt : expandConstantOperand(operation.op, output_.back(), getScratch)) {
      before.insert(before.begin(), output_.back());
      output_.pop_back();
      return {std::move(*expansion), "a short form for a constant operand"};
    }

    const std::string_view name = getOpcodeInfo(operation.op).name;
    std::optional<Instructions> body = linker_.getInlineCode(name);
    if (body && (policy_.getCostModel().objective != Objective::Size || sumEncodedSizes(*body) <= cost::kCall))
      return {std::move(*body), "an inline sequence"};
    return {{makeOp(Call, linker_.linkHelper(name))}, "a call to a helper"};
  }

  void moveConstantLast() {
    const size_t size = output_.size();
    if (size >= 2 && output_[size - 2].op == I64Const && output_[size - 1].op == LocalGet)
      std::swap(output_[size - 2], output_[size - 1]);
  }

  u32 getScratchLocal(ValType type) {
    u32& local = type == ValType::I32 ? scratch32_ : scratch64_;
    std::vector<ValType>& locals = module_.functions[function_].locals;
    const u32 next = count(module_.getSignature(function_).params) + count(locals);
    if (local == kNone && next < kMaxLocals.engineMax) {
      local = next;
      locals.push_back(type);
    }
    return local;
  }

  Module& module_;
  const Policy& policy_;
  Linker& linker_;
  BulkMemory bulk_{module_, linker_};
  Recorder& recorder_;
  bool hasUnsupportedBulk_ = false;

  u32 function_ = 0;
  Instructions output_;
  u32 scratch32_ = kNone;
  u32 scratch64_ = kNone;
};

}  // namespace
}  // namespace whittle::lower

namespace whittle {

LoweredOperations lowerOperations(wasm::Module& module, const Policy& policy, RemarkLog& remarks,
                                  FeatureLowerer lowerFeatures) {
  // Without the feature, the writer uses the standard import encoding.
  if (policy.getUnsupportedFeatures().has(wasm::Feature::CompactImports))
    module.features = module.features.without(wasm::Feature::CompactImports);
  if (policy.lower.empty()) return {};
  lower::Linker linker(module);
  lower::Recorder recorder(module, remarks);
  const lower::Job job{module, policy, remarks, linker, recorder};
  // Features are lowered first, because their replacements may contain operations that need lowering.
  if (lowerFeatures != nullptr) lowerFeatures(job);
  lower::Lowerer(job).lowerModule();
  return std::move(recorder).finishRecord();
}

}  // namespace whittle
