// Splits each v128 parameter, result and private global into two i64 halves.
//
//   V (call $f)  =>  V (i64x2.extract_lane 0)  V (i64x2.extract_lane 1)  (call $f)
//
// Vectors then occur only inside functions, where split_vectors.cpp removes them and the instructions added here.
#include "analysis/host_access.h"
#include "lower/constant_expressions.h"
#include "lower/features/signatures.h"

namespace whittle::lower {
namespace {

using enum Op;

constexpr ValType kVector = ValType::V128;

std::vector<ValType> splitTypes(Types types) {
  std::vector<ValType> result;
  for (const ValType type : types)
    result.insert(result.end(), type == kVector ? 2 : 1, type == kVector ? ValType::I64 : type);
  return result;
}

/// Returns the suffix of `types` that starts at the first vector. Stack values below it need no spill.
Types skipLeadingScalars(Types types) { return {std::ranges::find(types, kVector), types.end()}; }

/// Emits `op` without an origin, so that it is not reported as an input instruction.
void emitLaneAccess(CodeBuilder& body, Op op, u8 lane) { body.code.instructions.push_back({.op = op, .lane = lane}); }

void emitSplit(CodeBuilder& body, Types stackTypes) {
  const Types types = skipLeadingScalars(stackTypes);
  const std::vector<u32> locals = body.spillValues(types);
  for (u32 i = 0; i < types.size(); ++i) {
    for (u8 lane = 0, lanes = types[i] == kVector ? 2 : 1; lane < lanes; ++lane) {
      body.reloadValues({&locals[i], 1}, types.subspan(i));
      if (types[i] == kVector) emitLaneAccess(body, I64x2ExtractLane, lane);
    }
  }
}

void emitJoin(CodeBuilder& body, Types stackTypes) {
  const Types types = skipLeadingScalars(stackTypes);
  const std::vector<u32> locals = body.spillValues(splitTypes(types));
  for (const u32* next = locals.data(); const ValType& type : types) {
    body.reloadValues({next++, 1}, {&type, 1});
    if (type != kVector) continue;
    emitLaneAccess(body, I64x2Splat, 0);
    body.emit(LocalGet, *next++);
    emitLaneAccess(body, I64x2ReplaceLane, 1);
  }
}

class VectorsAsHalves final : public CallingConvention {
 public:
  bool needsLowering(const DefinedType& signature) const override {
    return std::ranges::contains(signature.params, kVector) || std::ranges::contains(signature.results, kVector);
  }
  bool canUpcastResults(Types /*sent*/, Types /*received*/) const override { return true; }
  std::vector<ValType> lowerParams(Types params) const override { return splitTypes(params); }
  std::vector<ValType> lowerResults(Types results) const override { return splitTypes(results); }
  void sendArguments(CodeBuilder& body, Types params) override { emitSplit(body, params); }
  void receiveArguments(CodeBuilder& body, Types params) override { emitJoin(body, params); }
  void sendResults(CodeBuilder& body, Types results) override { emitSplit(body, results); }
  void receiveResults(CodeBuilder& body, Types results) override { emitJoin(body, results); }
};

/// Narrows each private v128 global to its low half. Returns, per global, the new global for the high half, or `kNone`.
std::vector<u32> splitGlobals(const Job& job) {
  Module& module = job.module;
  const analysis::HostAccess host(module);
  const std::vector<bool> isReadByConstant = findGlobalsReadByConstants(module);
  std::vector<u32> highGlobals(module.globals.size(), kNone);
  for (u32 index = 0; index < highGlobals.size(); ++index) {
    Global& low = module.globals[index];
    if (low.type != kVector || host.isPublic(Space::Global, index) || isReadByConstant[index] ||
        low.initializer.instructions[0].op != V128Const)
      continue;
    const auto halves = std::bit_cast<std::array<u64, 2>>(low.initializer.getVector(low.initializer.instructions[0]));
    job.recorder.recordLowering(Lowering::Simd, kNone, low.initializer.instructions[0], "a global for each half",
                                std::array{makeI64(halves[0]), makeI64(halves[1])}, low.initializer);
    low.type = ValType::I64;
    low.initializer = makeInitializer(makeI64(halves[0]));
    highGlobals[index] = addGlobal(module, "whittle.high." + std::to_string(index), ValType::I64, low.isMutable,
                                   makeInitializer(makeI64(halves[1])));
  }
  return highGlobals;
}

void splitGlobalAccesses(const Job& job, u32 function, std::span<const u32> highGlobals) {
  CodeBuilder body(job.module, function);
  for (const Instruction& access : body.oldCode) {
    if (getOpcodeInfo(access.op).immediate != Immediate::Global || highGlobals[access.index] == kNone) {
      body.emitCopy(access);
      continue;
    }
    const size_t start = body.size();
    body.origin = access.origin;
    const std::array halves{access.index, highGlobals[access.index]};
    if (access.op == GlobalGet) {
      body.readGlobals(halves, splitTypes({&kVector, 1}));
      emitJoin(body, {&kVector, 1});
    } else {
      emitSplit(body, {&kVector, 1});
      body.writeGlobals(halves);
    }
    body.releaseScratch();
    job.recorder.recordLowering(Lowering::Simd, function, access, "a global for each half", body.getCodeFrom(start));
  }
  body.finishFunction();
}

}  // namespace

void lowerVectorSignatures(const Job& job) {
  VectorsAsHalves convention;
  changeSignatures(job, convention, Lowering::Simd, "two i64 for each vector");
  const std::vector<u32> highGlobals = splitGlobals(job);
  if (highGlobals.size() == job.module.globals.size()) return;
  for (u32 function = 0; function < job.module.functions.size(); ++function)
    splitGlobalAccesses(job, function, highGlobals);
}

}  // namespace whittle::lower
