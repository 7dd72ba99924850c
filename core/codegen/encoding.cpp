// Encoding selection: picks the shortest equivalent form, or else the canonical form, which compresses better.
//
//   i32.const 64  i32.lt_u  =>  i32.const 63  i32.le_u
//
// A bound is adjusted by one only if it cannot wrap, and a constant becomes a conversion only if the bits are equal.
#include "analysis/evaluate.h"
#include "codegen/steps.h"
#include "ir/operators.h"
#include "wasm/text.h"

namespace whittle::codegen {
namespace {

using wasm::Instruction;
using enum wasm::Op;
using Pair = std::array<Instruction, 2>;

const Rewrite kShorterEncoding{kCodegen, "shorter-spelling",
                               "An operation on a constant is replaced by a shorter or canonical equivalent."};
const Rewrite kConvertedConstant{kCodegen, "converted-constant", "A long constant is made by converting a short one."};

/// Returns a shorter or canonical equivalent of `constant` followed by `op`, if there is one.
std::optional<Pair> findBetterEncoding(const Instruction& constant, Op op, Objective objective) {
  const bool isWide = constant.op == I64Const;
  const i64 number = isWide ? static_cast<i64>(constant.getBits()) : static_cast<i32>(constant.getBits());
  const auto makePair = [&](u64 bits, Op narrow) {
    return Pair{makeConstant(constant.op, bits), {.op = mapToFamily(op, to32BitOp(op), narrow)}};
  };
  const auto acceptBetterPair = [&](const Pair& other, bool isCanonical) -> std::optional<Pair> {
    if (getEncodedSize(other[0]) >= getEncodedSize(constant) + (isCanonical ? 1 : 0)) return std::nullopt;
    return other;
  };
  // Adding or subtracting one must not wrap, as a signed or as an unsigned number.
  const i64 maximum = isWide ? INT64_MAX : INT32_MAX;
  const bool canIncrement = number != maximum && number != -1;
  const bool canDecrement = number != -maximum - 1 && number != 0;
  const auto adjustBound = [&](bool canAdjust, i64 delta, Op narrow, bool isCanonical) {
    return canAdjust ? acceptBetterPair(makePair(constant.getBits() + static_cast<u64>(delta), narrow), isCanonical)
                     : std::nullopt;
  };
  switch (to32BitOp(op)) {
    case I32Add: return acceptBetterPair(makePair(-constant.getBits(), I32Sub), number < 0);
    case I32Ne:
      if (number != 0 || objective != Objective::Size) return std::nullopt;
      return Pair{Instruction{.op = isWide ? I64Eqz : I32Eqz}, {.op = I32Eqz}};
    case I32LtS: return adjustBound(canDecrement, -1, I32LeS, false);
    case I32LtU: return adjustBound(canDecrement, -1, I32LeU, false);
    case I32GtS: return adjustBound(canIncrement, 1, I32GeS, false);
    case I32GtU: return adjustBound(canIncrement, 1, I32GeU, false);
    case I32LeS: return adjustBound(canIncrement && number != 0, 1, I32LtS, true);
    case I32LeU: return adjustBound(canIncrement, 1, I32LtU, true);
    case I32GeS: return adjustBound(canDecrement, -1, I32GtS, true);
    case I32GeU: return adjustBound(canDecrement, -1, I32GtU, true);
    default: return std::nullopt;
  }
}

/// Returns a constant of a narrower type and a conversion that together produce `constant` in fewer bytes.
std::optional<Pair> findShorterConversion(const Instruction& constant) {
  struct Conversion {
    Op from;
    Op narrow;
    Op to;
    Op widen;
  };
  static constexpr Conversion kConversions[] = {{F64Const, I32TruncF64S, I32Const, F64ConvertI32S},
                                                {F64Const, F32DemoteF64, F32Const, F64PromoteF32},
                                                {F32Const, I32TruncF32S, I32Const, F32ConvertI32S},
                                                {I64Const, I32WrapI64, I32Const, I64ExtendI32U}};
  for (const Conversion& conversion : kConversions) {
    if (conversion.from != constant.op) continue;
    const std::optional<u64> narrow = analysis::evaluateScalar(conversion.narrow, constant.getBits());
    if (!narrow || analysis::evaluateScalar(conversion.widen, *narrow) != constant.getBits()) continue;
    const Instruction shorter = makeConstant(conversion.to, *narrow);
    if (getEncodedSize(shorter) + 1 < getEncodedSize(constant)) return Pair{shorter, {.op = conversion.widen}};
  }
  return std::nullopt;
}

/// Sorts two swappable `local.get` operands by index, so that equal operations have identical bytes.
/// `maySwapPredicate` also allows changing a comparison's opcode, which alters the code shape used by `match-locals`.
void orderOperands(std::vector<Instruction>& code, bool maySwapPredicate) {
  for (size_t i = 2; i < code.size(); ++i) {
    if (code[i - 1].op != LocalGet || code[i - 2].op != LocalGet || code[i - 2].index <= code[i - 1].index) continue;
    if (const std::optional<Op> swappedOp = getSwappedOp(code[i].op);
        swappedOp && (maySwapPredicate || swappedOp == code[i].op)) {
      std::swap(code[i - 2].index, code[i - 1].index);
      code[i].op = *swappedOp;
    }
  }
}

/// Records that `after` replaces `before`, and copies the origin of `before` to it.
void recordReplacement(const Context& context, const Rewrite& rewrite, u32 function,
                       std::span<const Instruction> before, Pair& after) {
  for (Instruction& instruction : after) instruction.origin = before[0].origin;
  context.remarks.record(rewrite, {function, before[0].origin}, [&] {
    return Change{wasm::toText(context.module, {}, before), wasm::toText(context.module, {}, after)};
  });
}

void reencodeOperations(const Context& context, u32 function, std::vector<Instruction>& code, Objective objective) {
  for (size_t i = 0; i < code.size(); ++i) {
    if (code[i].op != I32Const && code[i].op != I64Const) continue;
    if (std::optional<Pair> better = findBetterEncoding(code[i], code[i + 1].op, objective)) {
      recordReplacement(context, kShorterEncoding, function, {&code[i], 2}, *better);
      code[i] = (*better)[0];
      code[++i] = (*better)[1];
    }
  }
}

void convertConstants(const Context& context, u32 function, std::vector<Instruction>& code) {
  std::vector<Instruction> converted;
  auto copied = code.begin();
  for (auto next = code.begin(); next != code.end(); ++next) {
    if (!isBetween(next->op, I64Const, F64Const)) continue;
    if (std::optional<Pair> better = findShorterConversion(*next)) {
      recordReplacement(context, kConvertedConstant, function, {next, 1}, *better);
      converted.insert(converted.end(), std::exchange(copied, next + 1), next);
      for (const Instruction& instruction : *better) converted.push_back(instruction);
    }
  }
  if (converted.empty()) return;
  converted.insert(converted.end(), copied, code.end());
  code = std::move(converted);
}

}  // namespace

void selectEncodings(const Context& context, u32 function, wasm::Code& code) {
  const Objective objective = context.policy.getCostModel().objective;
  if (context.isEnabled(kShorterEncoding)) {
    orderOperands(code.instructions, objective != Objective::Download);
    reencodeOperations(context, function, code.instructions, objective);
  }
  if (objective == Objective::Size && context.isEnabled(kConvertedConstant))
    convertConstants(context, function, code.instructions);
}

}  // namespace whittle::codegen
