// Lowering of extended constant expressions. Constant arithmetic is folded. Arithmetic that depends on an imported
// global is deferred to a new start function, which then calls the original one:
//
//   (data (i32.add (global.get $base) (i32.const 16)) "…")  =>  a passive segment, and `memory.init` at that address
//
// Segments initialize in order, and a trap preserves earlier writes, so deferring one segment defers all later ones.
#include "analysis/host_access.h"
#include "lower/constant_expressions.h"
#include "lower/features/features.h"

namespace whittle::lower {
namespace {

using enum Op;

bool hasArithmetic(const Code& code) {
  return std::ranges::any_of(code.instructions, isConstantArithmetic, &Instruction::op);
}

class InitializerDeferrer {
 public:
  explicit InitializerDeferrer(const Job& job) : job_(job), module_(job.module) {}

  void deferInitializers() {
    deferGlobals();
    deferSegments();
    if (code_.empty()) return;
    if (module_.start != kNone) code_.push_back(makeOp(Call, module_.start));
    code_.push_back(makeOp(End));
    module_.start = addFunction(module_, "whittle.start", {.type = module_.types.internSignature({}, {})});
    module_.functions[module_.start].code.instructions = std::move(code_);
  }

 private:
  void deferExpression(const Code& expression, std::initializer_list<Instruction> consumer) {
    for (Instruction instruction : std::span(expression.instructions).first(expression.instructions.size() - 1)) {
      if (isConstantArithmetic(instruction.op))
        job_.recorder.recordLowering(Lowering::ExtendedConstants, kNone, instruction, "the same, in the start function",
                                     {&instruction, 1});
      instruction.origin = kNone;
      code_.push_back(instruction);
    }
    code_.insert(code_.end(), consumer);
  }

  /// If instantiation fails, no start function runs, but the host can call functions stored in an imported table.
  bool mayRunBeforeStart() const {
    return std::ranges::any_of(module_.elements, [&](const ElementSegment& segment) {
      return segment.mode == SegmentMode::Active && module_.tables[segment.table].import;
    });
  }

  void deferGlobals() {
    const analysis::HostAccess host(module_);
    const std::vector<bool> isReadByConstant = findGlobalsReadByConstants(module_);
    for (u32 index = 0; index < module_.globals.size(); ++index) {
      Global& global = module_.globals[index];
      const bool mustBeConstant = !global.isMutable && (host.isPublic(Space::Global, index) || isReadByConstant[index]);
      if (mustBeConstant || !global.type.isInteger() || !hasArithmetic(global.initializer)) continue;
      deferExpression(global.initializer, {makeOp(GlobalSet, index)});
      global.isMutable = true;
      global.initializer = {{global.type == ValType::I32 ? makeI32(0) : makeI64(0), makeOp(End)}};
    }
  }

  void deferSegments() {
    // Globals must be initialized before the host can call any function.
    bool isDeferring = !code_.empty() && mayRunBeforeStart();
    const auto deferSegment = [&](auto& segment, u32 index, u32 size, u32& target, Op init, Op drop) {
      if (segment.mode != SegmentMode::Active) return;
      isDeferring = isDeferring || hasArithmetic(segment.offset);
      if (!isDeferring) return;
      const Instruction copy{.op = init, .index = index, .second = std::exchange(target, 0)};
      deferExpression(std::exchange(segment.offset, {}), {makeI32(0), makeI32(size), copy, makeOp(drop, index)});
      segment.mode = SegmentMode::Passive;
    };
    for (u32 index = 0; ElementSegment& segment : module_.elements)
      deferSegment(segment, index++, segment.size, segment.table, TableInit, ElemDrop);
    for (u32 index = 0; DataSegment& segment : module_.data)
      deferSegment(segment, index++, count(segment.bytes), segment.memory, MemoryInit, DataDrop);
    if (isDeferring) module_.features |= Feature::BulkMemory;
  }

  const Job& job_;
  Module& module_;
  Instructions code_;
};

}  // namespace

void lowerExtendedConstants(const Job& job) {
  foldConstantExpressions(job.module, job.recorder, Lowering::ExtendedConstants);
  InitializerDeferrer(job).deferInitializers();
}

}  // namespace whittle::lower
