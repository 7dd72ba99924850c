// JavaScript expressions, with only the parentheses and coercions that they need.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/integers.h"

namespace whittle::translate {

// clang-format off
/// In ascending order. `??` cannot be mixed with `||` or `&&` without parentheses, so it ranks below both.
enum class Precedence : u8 {
  Assignment, Conditional, Coalescing, Or, And, BitOr, BitXor, BitAnd, Equality, Relation, Shift, Sum, Product, Unary,
  Primary,
};
// clang-format on

/// The JavaScript representation of an i32. A value of any other type is `Exact`.
enum class Form : u8 {
  Exact,        ///< The signed value, as held by variables, arguments and results.
  NonNegative,  ///< In [0, 2^31), so both the signed and the unsigned value.
  Unsigned,
  Congruent,  ///< An integer that is congruent to the value modulo 2^32.
  Boolean,
};

struct Term {
  enum class Kind : u8 {
    Compound,
    Variable,
    Immutable,  ///< A literal or a temporary, whose value does not change.
  };

  bool isLiteral(u32 value) const { return literal == value; }
  /// Returns `text`, parenthesized if `precedence` is below `minimum`.
  std::string formatOperand(Precedence minimum) const { return precedence < minimum ? "(" + text + ")" : text; }

  std::string text;
  Precedence precedence = Precedence::Primary;
  Form form = Form::Exact;
  Kind kind = Kind::Compound;
  std::optional<u32> literal;    ///< The value of an i32 literal.
  std::optional<u32> temporary;  ///< The index of a temporary.
};

Term makeVariable(std::string name);
Term makeImmutableTerm(std::string text);
Term makeInt(u32 bits);
Term makeFloat(double value);

Term toExact(const Term& value);
Term toUnsigned(const Term& value);
/// Converts `value` for an operator or a store that uses only the low 32 bits.
Term toBits(const Term& value);
/// Converts `value` for a context that only tests for zero.
Term toCondition(const Term& value);
/// Retypes the integer `number` as a float, which needs no conversion in JavaScript.
Term toFloat(Term number);

/// `makeBinaryOp` and `makeCall` do not coerce their operands.
Term makeBinaryOp(const Term& left, std::string_view symbol, const Term& right, Form form = Form::Exact);
Term makeCall(std::string_view function, std::initializer_list<Term> arguments, Form form = Form::Exact);

// Operations on i32. None omits an operand, except a literal.
Term addI32(const Term& left, const Term& right);
Term subtractI32(const Term& left, const Term& right);
Term multiplyI32(const Term& left, const Term& right);
/// `symbol` is `&`, `|`, `^` or a shift operator.
Term makeBitwiseOp(const Term& left, std::string_view symbol, const Term& right);
Term compareTerms(const Term& left, std::string_view symbol, const Term& right);
Term compareU32(const Term& left, std::string_view symbol, const Term& right);
Term makeZeroTest(const Term& value);

Term makeTernaryOp(const Term& condition, const Term& first, const Term& second);
Term makeAssignment(const Term& target, const Term& value);

}  // namespace whittle::translate
