// Parses the rule table into terms, once at startup.
#include <algorithm>
#include <charconv>
#include <string>

#include "ir/operators.h"
#include "passes/rules/rule.h"
#include "support/error.h"

namespace whittle::rules {
namespace {

using wasm::Op;
using wasm::ValType;

class Parser {
 public:
  explicit Parser(bool isWide) : isWide_(isWide) {}

  /// Parses `text`. `type` is used only if the whole expression is one slot or literal.
  std::vector<Term> parseExpression(std::string_view text, ValType type) {
    rest_ = text;
    terms_.clear();
    if (!text.empty()) parseTerm(type);
    return terms_;
  }

  bool isGeneric() const { return isGeneric_; }

 private:
  ValType getIntegerType() const { return isWide_ ? ValType::I64 : ValType::I32; }

  std::string_view readToken() {
    rest_.remove_prefix(rest_.find_first_not_of(" )"));
    const std::string_view token = rest_.substr(0, rest_.find_first_of(" )"));
    rest_.remove_prefix(token.size());
    return token;
  }

  void parseTerm(ValType type) {
    const std::string_view token = readToken();
    if (token[0] != '(') return terms_.push_back(parseLeaf(token, type));
    const size_t first = terms_.size();
    if (token.ends_with("select")) {
      if (token == "(select") isGeneric_ = true;
      type = token == "(select" ? getIntegerType() : token == "(i64.select" ? ValType::I64 : ValType::I32;
      terms_.push_back({.arity = 3, .op = Op::Select, .type = type});
      for (const ValType operand : {type, type, ValType(ValType::I32)}) parseTerm(operand);
    } else {
      const Op op = findOperator(token.substr(1));
      const wasm::OpInfo& info = wasm::getOpcodeInfo(op);
      terms_.push_back(
          {.arity = info.operandCount, .isCommutative = ir::getSwappedOp(op) == op, .op = op, .type = info.result});
      for (u32 i = 0; i < info.operandCount; ++i) parseTerm(info.operands[i]);
    }
    terms_[first].size = static_cast<u8>(terms_.size() - first);
    terms_[first].isConstant = std::ranges::all_of(std::span(terms_).subspan(first + 1), &Term::isConstant);
  }

  static Term parseLeaf(std::string_view token, ValType type) {
    if (const size_t slot = kSlotNames.find(token[0]); slot != std::string_view::npos)
      return {.kind = Term::Kind::Slot,
              .slot = static_cast<u8>(slot),
              .isConstant = slot >= kFirstConstantSlot,
              .type = type};
    const u64 mask = type == ValType::I32 ? 0xFFFFFFFF : ~u64{0};
    i64 number = 0;
    std::from_chars(token.data(), token.data() + token.size(), number);
    u64 bits = static_cast<u64>(number) & mask;
    if (token == "max") bits = mask >> 1;
    if (token == "min") bits = mask ^ mask >> 1;
    if (token == "top") bits = type == ValType::I32 ? 31 : 63;
    return {.kind = Term::Kind::Literal, .isConstant = true, .type = type, .literal = bits};
  }

  Op findOperator(std::string_view token) {
    std::string name(token);
    if (token.starts_with("f.")) name.insert(1, isWide_ ? "64" : "32");
    if (!token.contains('.')) name.insert(0, isWide_ ? "i64." : "i32.");
    isGeneric_ = isGeneric_ || name.size() != token.size();
    for (auto code = static_cast<u16>(Op::I32Eqz); code <= static_cast<u16>(Op::I64Extend32S); ++code) {
      const std::string_view candidate = wasm::kOpInfo[code].name;
      if (candidate.back() == name.back() && candidate == name) return static_cast<Op>(code);
    }
    throw Error(ErrorCode::Internal, "unknown operator in a rule: " + name);
  }

  bool isWide_;
  bool isGeneric_ = false;
  std::string_view rest_;
  std::vector<Term> terms_;
};

void computePrefilter(CompiledRule& rule) {
  const Term& root = rule.pattern[0];
  const Term* operand = root.getFirstOperand();
  for (u32 i = 0; i < std::min<u32>(root.arity, 2); ++i, operand = operand->getNextSibling()) {
    const bool isConstant = operand->kind != Term::Kind::Operator && operand->isConstant;
    rule.operandOps[i] = isConstant ? operand->type == ValType::I32 ? Op::I32Const : Op::I64Const : operand->op;
  }
  rule.isCommutative = root.isCommutative;
  for (const Term& term : rule.guard)
    if (term.kind == Term::Kind::Slot && !term.isConstant) rule.guardedSlots |= 1 << term.slot;
}

}  // namespace

std::vector<std::vector<CompiledRule>> compileRules(std::span<const Rule> rules) {
  std::vector<std::vector<CompiledRule>> byRoot(static_cast<size_t>(Op::I64Extend32S) + 1);
  for (const Rule& rule : rules) {
    for (const bool isWide : {false, true}) {
      Parser parser(isWide);
      CompiledRule compiled{.rule = &rule, .pattern = parser.parseExpression(rule.text.pattern, {})};
      const bool isGeneric = parser.isGeneric();
      compiled.result = parser.parseExpression(rule.text.result, compiled.pattern[0].type);
      compiled.guard = parser.parseExpression(rule.text.guard, ValType::I32);
      computePrefilter(compiled);
      byRoot[static_cast<size_t>(compiled.pattern[0].op)].push_back(std::move(compiled));
      if (!isGeneric) break;
    }
  }
  return byRoot;
}

}  // namespace whittle::rules
