// print_rules [PATTERN RESULT GUARD]: prints all compiled rules as JSON, or compiles and prints the given rule.
#include <iostream>
#include <nlohmann/json.hpp>

#include "passes/rules/rule.h"

namespace {

using namespace whittle;
using namespace whittle::rules;
using nlohmann::json;

json serializeTerm(const Term& term) {
  const bool isNarrow = term.type == wasm::ValType::I32 || term.type == wasm::ValType::F32;
  json object{{"width", isNarrow ? 32 : 64},
              {"isFloat", term.type.isFloat()},
              {"isConstant", term.isConstant},
              {"commutes", term.isCommutative}};
  switch (term.kind) {
    // Written as a string, since JavaScript would round a 64-bit integer.
    case Term::Kind::Literal: object["literal"] = std::to_string(term.literal); break;
    case Term::Kind::Slot: object["slot"] = kSlotNames.substr(term.slot, 1); break;
    case Term::Kind::Operator: object["operator"] = wasm::getOpcodeInfo(term.op).name; break;
  }
  for (const Term* operand = term.getFirstOperand(); operand != term.getNextSibling();
       operand = operand->getNextSibling())
    object["operands"].push_back(serializeTerm(*operand));
  return object;
}

void appendRules(json& list, std::span<const CompiledRule> rules) {
  for (const CompiledRule& rule : rules) {
    list.push_back({{"id", rule.rule->id},
                    {"pattern", serializeTerm(rule.pattern[0])},
                    {"result", serializeTerm(rule.result[0])},
                    {"guard", rule.guard.empty() ? json() : serializeTerm(rule.guard[0])}});
  }
}

}  // namespace

int main(int argumentCount, char** arguments) try {
  json list = json::array();
  if (argumentCount == 1) {
    for (u16 op = 0; op < wasm::kOpCount; ++op) appendRules(list, getRules(static_cast<wasm::Op>(op)));
  } else if (argumentCount == 4) {
    const Rule rule({"given", "A rule from the command line.", arguments[1], arguments[2], arguments[3]});
    for (const std::vector<CompiledRule>& rules : compileRules({&rule, 1})) appendRules(list, rules);
  } else {
    std::cerr << "usage: print_rules [PATTERN RESULT GUARD]\n";
    return 2;
  }
  std::cout << list << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
