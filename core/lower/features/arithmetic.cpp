// Lowering of relaxed SIMD and wide arithmetic: expands each instruction to a short sequence.
//
//   A B C  f32x4.relaxed_madd  =>  A B  f32x4.mul  C  f32x4.add
//
// A relaxed instruction gets the result of the specification's deterministic profile, except that a product is rounded
// before it is added, which the specification also allows.
#include "lower/features/features.h"

namespace whittle::lower {
namespace {

using enum Op;

Instruction makeGet(u32 local) { return makeOp(LocalGet, local); }

Op toStrictOp(Op op) {
  switch (op) {
    case I8x16RelaxedSwizzle: return I8x16Swizzle;
    case I32x4RelaxedTruncF32x4S: return I32x4TruncSatF32x4S;
    case I32x4RelaxedTruncF32x4U: return I32x4TruncSatF32x4U;
    case I32x4RelaxedTruncF64x2SZero: return I32x4TruncSatF64x2SZero;
    case I32x4RelaxedTruncF64x2UZero: return I32x4TruncSatF64x2UZero;
    case F32x4RelaxedMin: return F32x4Min;
    case F32x4RelaxedMax: return F32x4Max;
    case F64x2RelaxedMin: return F64x2Min;
    case F64x2RelaxedMax: return F64x2Max;
    case I16x8RelaxedQ15mulrS: return I16x8Q15mulrSatS;
    default: return V128Bitselect;
  }
}

void emitMultiplyAdd(CodeBuilder& body, Op multiply, Op negate, Op add) {
  const u32 addend = body.spillValues(std::array{ValType(ValType::V128)})[0];
  body.emit(multiply);
  if (negate != Nop) body.emit(negate);
  body.emit({makeGet(addend), makeOp(add)});
}

/// Emits the sum of the products of the even bytes and the products of the odd bytes.
void emitByteDotProduct(CodeBuilder& body) {
  const std::vector<u32> factors = body.spillValues(std::vector<ValType>(2, ValType::V128));
  for (const bool isEven : {true, false}) {
    for (const u32 factor : factors) {
      body.emit(makeGet(factor));
      if (isEven) body.emit({makeI32(8), makeOp(I16x8Shl)});
      body.emit({makeI32(8), makeOp(I16x8ShrS)});
    }
    body.emit(I16x8Mul);
  }
  body.emit(I16x8AddSatS);
}

void emitRelaxedOp(CodeBuilder& body, Op op) {
  switch (op) {
    case F32x4RelaxedMadd: return emitMultiplyAdd(body, F32x4Mul, Nop, F32x4Add);
    case F32x4RelaxedNmadd: return emitMultiplyAdd(body, F32x4Mul, F32x4Neg, F32x4Add);
    case F64x2RelaxedMadd: return emitMultiplyAdd(body, F64x2Mul, Nop, F64x2Add);
    case F64x2RelaxedNmadd: return emitMultiplyAdd(body, F64x2Mul, F64x2Neg, F64x2Add);
    case I16x8RelaxedDotI8x16I7x16S: return emitByteDotProduct(body);
    case I32x4RelaxedDotI8x16I7x16AddS: {
      const u32 addend = body.spillValues(std::array{ValType(ValType::V128)})[0];
      emitByteDotProduct(body);
      return body.emit({makeOp(I32x4ExtaddPairwiseI16x8S), makeGet(addend), makeOp(I32x4Add)});
    }
    default: return body.emit(toStrictOp(op));
  }
}

void emitAddSub128(CodeBuilder& body, Op op) {
  const std::vector<u32> parts = body.spillValues(std::vector<ValType>(4, ValType::I64));
  const auto emitHalf = [&](u32 half) { body.emit({makeGet(parts[half]), makeGet(parts[2 + half]), makeOp(op)}); };
  emitHalf(0);
  emitHalf(1);
  // An addition carries if the sum is below an operand. A subtraction borrows if the first operand is below the second.
  if (op == I64Add) {
    emitHalf(0);
  } else {
    body.emit(makeGet(parts[0]));
  }
  body.emit({makeGet(parts[2]), makeOp(I64LtU), makeOp(I64ExtendI32U), makeOp(op)});
}

/// Computes the high half from the four partial products of the 32-bit halves.
void emitWideMultiply(CodeBuilder& body, bool isSigned) {
  const std::vector<u32> factors = body.spillValues(std::vector<ValType>(2, ValType::I64));
  const auto emitHighHalf = [&] { body.emit({makeI64(32), makeOp(I64ShrU)}); };
  const auto emitLowHalf = [&] { body.emit({makeI64(makeLowMask(32)), makeOp(I64And)}); };
  const auto emitProduct = [&](bool isFirstHigh, bool isSecondHigh) {
    body.emit(makeGet(factors[0]));
    isFirstHigh ? emitHighHalf() : emitLowHalf();
    body.emit(makeGet(factors[1]));
    isSecondHigh ? emitHighHalf() : emitLowHalf();
    body.emit(I64Mul);
  };
  body.emit({makeGet(factors[0]), makeGet(factors[1]), makeOp(I64Mul)});
  emitProduct(false, false);
  emitHighHalf();
  emitProduct(true, false);
  body.emit(I64Add);
  const u32 middle = body.spillValues(std::array{ValType(ValType::I64)})[0];
  body.emit(makeGet(middle));
  emitLowHalf();
  emitProduct(false, true);
  body.emit(I64Add);
  emitHighHalf();
  body.emit(makeGet(middle));
  emitHighHalf();
  body.emit(I64Add);
  emitProduct(true, true);
  body.emit(I64Add);
  // Signed correction: the unsigned value of a negative factor is 2^64 too large.
  for (u32 i = 0; isSigned && i < 2; ++i)
    body.emit(
        {makeGet(factors[i]), makeI64(63), makeOp(I64ShrS), makeGet(factors[1 - i]), makeOp(I64And), makeOp(I64Sub)});
}

void emitWideOp(CodeBuilder& body, Op op) {
  if (op == I64Add128 || op == I64Sub128) return emitAddSub128(body, op == I64Add128 ? I64Add : I64Sub);
  emitWideMultiply(body, op == I64MulWideS);
}

void replaceInstructions(const Job& job, Feature feature, Lowering lowering, std::string_view replacement,
                         void (*emitReplacement)(CodeBuilder&, Op)) {
  for (u32 function = 0; function < job.module.functions.size(); ++function) {
    CodeBuilder body(job.module, function);
    for (const Instruction& instruction : body.oldCode) {
      if (!getOpcodeInfo(instruction.op).feature.has(feature)) {
        body.emitCopy(instruction);
        continue;
      }
      const size_t start = body.size();
      body.origin = instruction.origin;
      emitReplacement(body, instruction.op);
      body.releaseScratch();
      job.recorder.recordLowering(lowering, function, instruction, replacement, body.getCodeFrom(start));
    }
    body.finishFunction();
  }
}

}  // namespace

void lowerRelaxedSimd(const Job& job) {
  replaceInstructions(job, Feature::RelaxedSimd, Lowering::RelaxedSimd, "plain SIMD, for one of its allowed results",
                      emitRelaxedOp);
}

void lowerWideArithmetic(const Job& job) {
  replaceInstructions(job, Feature::WideArithmetic, Lowering::WideArithmetic, "arithmetic on each half", emitWideOp);
}

}  // namespace whittle::lower
