#include "translate/terms.h"

#include <algorithm>
#include <utility>

#include "translate/text.h"

namespace whittle::translate {
namespace {

using enum Precedence;

Precedence getPrecedence(std::string_view symbol) {
  // clang-format off
  static constexpr std::pair<std::string_view, Precedence> kOperators[] = {
      {"+", Sum}, {"-", Sum}, {"|", BitOr}, {"&", BitAnd}, {"^", BitXor}, {">>>", Shift}, {">>", Shift}, {"<<", Shift},
      {"*", Product}, {"/", Product}, {"%", Product}, {"==", Equality}, {"!=", Equality}, {"===", Equality},
      {"<", Relation}, {">", Relation}, {"<=", Relation}, {">=", Relation}, {"&&", And}, {"||", Or}, {"??", Coalescing},
  };
  // clang-format on
  return std::ranges::find(kOperators, symbol, &std::pair<std::string_view, Precedence>::first)->second;
}

bool isSigned(const Term& value) { return value.form == Form::Exact || value.form == Form::NonNegative; }

/// Returns whether an engine may not know that `value` is a number: a variable or call, but no array element.
/// A truthiness test then checks every type, whereas a comparison is specialized by type feedback.
bool isOpaque(const Term& value) {
  return value.form == Form::Exact && value.precedence == Primary && !value.text.ends_with(']');
}

/// Coerces `right` if it is itself a sum, so that the total remains far below 2^53.
Term makeSum(const Term& left, std::string_view symbol, const Term& right) {
  return makeBinaryOp(toBits(left), symbol, right.precedence == Sum ? toExact(right) : toBits(right), Form::Congruent);
}

}  // namespace

Term makeVariable(std::string name) { return {.text = std::move(name), .kind = Term::Kind::Variable}; }

Term makeImmutableTerm(std::string text) { return {.text = std::move(text), .kind = Term::Kind::Immutable}; }

Term makeInt(u32 bits) {
  const bool isNegative = static_cast<i32>(bits) < 0;
  return {std::to_string(static_cast<i32>(bits)), isNegative ? Unary : Primary,
          isNegative ? Form::Exact : Form::NonNegative, Term::Kind::Immutable, bits};
}

Term makeFloat(double value) {
  Term number = makeImmutableTerm(formatNumber(value));
  if (number.text.starts_with('-')) number.precedence = Unary;
  return number;
}

Term toExact(const Term& value) {
  if (value.form == Form::Boolean) return makeTernaryOp(value, makeInt(1), makeInt(0));
  return isSigned(value) ? value : makeBinaryOp(value, "|", makeInt(0));
}

Term toUnsigned(const Term& value) {
  if (value.form == Form::Boolean) return toExact(value);
  if (value.form == Form::NonNegative || value.form == Form::Unsigned) return value;
  if (value.literal) return {.text = std::to_string(*value.literal), .form = Form::Unsigned};
  return makeBinaryOp(value, ">>>", makeInt(0), Form::Unsigned);
}

Term toBits(const Term& value) { return value.form == Form::Boolean ? toExact(value) : value; }

Term toCondition(const Term& value) {
  if (isOpaque(value)) return compareTerms(value, "!=", makeInt(0));
  return value.form == Form::Congruent ? toExact(value) : value;
}

Term toFloat(Term number) {
  number.form = Form::Exact;
  number.literal.reset();
  return number;
}

Term makeBinaryOp(const Term& left, std::string_view symbol, const Term& right, Form form) {
  const Precedence precedence = getPrecedence(symbol);
  std::string second = right.formatOperand(static_cast<Precedence>(std::to_underlying(precedence) + 1));
  if (symbol == "-" && second.starts_with('-')) second = "(" + second + ")";
  return {left.formatOperand(precedence).append(symbol).append(second), precedence, form};
}

Term makeCall(std::string_view function, std::initializer_list<Term> arguments, Form form) {
  std::string list;
  for (const Term& argument : arguments) appendItem(list, argument.text);
  return {std::string(function) + "(" + list + ")", Primary, form};
}

Term addI32(const Term& left, const Term& right) {
  if (left.isLiteral(0) || right.isLiteral(0)) return left.isLiteral(0) ? right : left;
  if (right.literal > 1U << 31) return makeSum(left, "-", makeInt(-*right.literal));
  return makeSum(left, "+", right);
}

Term subtractI32(const Term& left, const Term& right) {
  return right.literal ? addI32(left, makeInt(-*right.literal)) : makeSum(left, "-", right);
}

Term multiplyI32(const Term& left, const Term& right) {
  // The product is below 2^47, so a double represents it, and short sums of such products, exactly.
  if (right.literal && !right.isLiteral(0) && *right.literal < 1U << 16)
    return makeBinaryOp(toExact(left), "*", right, Form::Congruent);
  return makeCall("imul", {toExact(left), toExact(right)});
}

Term makeBitwiseOp(const Term& left, std::string_view symbol, const Term& right) {
  if (symbol.size() > 1) {
    if (right.literal && *right.literal % 32 == 0) return left;
    const Form form = symbol != ">>>" ? Form::Exact : right.literal ? Form::NonNegative : Form::Unsigned;
    return makeBinaryOp(toBits(left), symbol, toBits(right), form);
  }
  const u32 identity = symbol == "&" ? ~0U : 0;
  if (left.isLiteral(identity) || right.isLiteral(identity)) return left.isLiteral(identity) ? right : left;
  const auto [first, second] = std::pair(toBits(left), toBits(right));
  const int nonNegativeCount = (first.form == Form::NonNegative ? 1 : 0) + (second.form == Form::NonNegative ? 1 : 0);
  return makeBinaryOp(first, symbol, second,
                      nonNegativeCount >= (symbol == "&" ? 1 : 2) ? Form::NonNegative : Form::Exact);
}

Term compareTerms(const Term& left, std::string_view symbol, const Term& right) {
  return makeBinaryOp(toExact(left), symbol, toExact(right), Form::Boolean);
}

Term compareU32(const Term& left, std::string_view symbol, const Term& right) {
  return makeBinaryOp(toUnsigned(left), symbol, toUnsigned(right), Form::Boolean);
}

Term makeZeroTest(const Term& value) {
  if (isOpaque(value)) return compareTerms(value, "==", makeInt(0));
  return {"!" + toCondition(value).formatOperand(Unary), Unary, Form::Boolean};
}

Term makeTernaryOp(const Term& condition, const Term& first, const Term& second) {
  const auto [ifTrue, ifFalse] = std::pair(toExact(first), toExact(second));
  return {toCondition(condition).formatOperand(Coalescing) + "?" + ifTrue.text + ":" + ifFalse.text, Conditional,
          ifTrue.form == ifFalse.form ? ifTrue.form : Form::Exact};
}

Term makeAssignment(const Term& target, const Term& value) {
  const Term stored = toExact(value);
  return {target.text + "=" + stored.text, Assignment, stored.form};
}

}  // namespace whittle::translate
