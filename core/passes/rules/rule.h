// Algebraic rewrites, written as data. `simplify` applies them, and tests/proofs proves each with a solver.
//
//   (add (add x c) d)  =>  (add x (add c d))
//
// In a rule's pattern, result and guard:
//
// - `x`, `y` and `z` match any value; `c`, `d` and `e` match a constant. `min` and `max` are the signed limits, and
//   `top` is the bit width minus one.
// - An untyped operator, such as `add`, instantiates the rule for i32 and i64; `f.neg` does so for f32 and f64.
// - The operands of a commutative operator match in either order. Constants are always on the right.
// - The guard must be provably nonzero, given the ranges and known bits of the matched values. It fails if any value
//   that it references is completely unknown.
// - Constant subexpressions of the result are folded. Unless the result is a single value, the rule applies only if the
//   instructions matched below the root have no other use, so that code never grows.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "context/registry.h"
#include "wasm/opcode.h"

namespace whittle::rules {

inline const Pass kRules{{"rules", "Applies algebraic identities."}};

enum class Goal : u8 { Any, Speed };

struct RuleText {
  const char* id;
  const char* description;
  const char* pattern;
  const char* result;
  const char* guard = "";
  Goal goal = Goal::Any;
};

struct Rule : Rewrite {
  explicit Rule(const RuleText& text) : Rewrite(kRules, text.id, text.description), text(text) {}

  RuleText text;
};

/// Returns all rules, in priority order.
std::span<const Rule> getAllRules();

inline constexpr std::string_view kSlotNames = "xyzcde";
inline constexpr u32 kSlotCount = kSlotNames.size();
inline constexpr u32 kFirstConstantSlot = 3;

/// One node of an expression in prefix order.
struct Term {
  enum class Kind : u8 { Operator, Slot, Literal };

  Kind kind = Kind::Operator;
  u8 size = 1;  ///< The number of terms in this subtree.
  u8 slot = 0;
  u8 arity = 0;
  bool isCommutative = false;
  bool isConstant = false;  ///< The subtree contains no `x`, `y` or `z`.
  wasm::Op op = wasm::Op::Nop;
  wasm::ValType type;
  u64 literal = 0;

  const Term* getFirstOperand() const { return this + 1; }
  const Term* getNextSibling() const { return this + size; }
};

/// A rule instantiated for one bit width.
struct CompiledRule {
  /// Prefilters by `operandOps`, which holds the required opcode of each root operand, or `Nop` for any.
  bool mayMatch(wasm::Op first, wasm::Op second) const {
    const auto matchesOp = [](wasm::Op expected, wasm::Op op) { return expected == wasm::Op::Nop || expected == op; };
    return (matchesOp(operandOps[0], first) && matchesOp(operandOps[1], second)) ||
           (isCommutative && matchesOp(operandOps[0], second) && matchesOp(operandOps[1], first));
  }

  std::array<wasm::Op, 2> operandOps{wasm::Op::Nop, wasm::Op::Nop};
  bool isCommutative = false;
  u8 guardedSlots = 0;  ///< A bit for each of `x`, `y` and `z` that the guard references.
  const Rule* rule;
  std::vector<Term> pattern;
  std::vector<Term> result;
  std::vector<Term> guard;
};

/// Compiles `rules`, and groups them by the root opcode of their patterns.
std::vector<std::vector<CompiledRule>> compileRules(std::span<const Rule> rules);

/// Returns the rules whose pattern has `op` at its root.
std::span<const CompiledRule> getRules(wasm::Op op);

}  // namespace whittle::rules
