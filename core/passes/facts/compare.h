// Evaluates comparisons from the assumptions on their operands.
#pragma once

#include "passes/facts/assumption.h"

namespace whittle::passes {

enum class Order : u8 { Less, Equal, Greater, Unordered };
using Orders = Flags<Order>;

/// Returns the operand orders for which the integer or float `comparison` is true.
Orders getSatisfyingOrders(wasm::Op comparison);
/// Returns the result of `comparison` if it is the same for all `possible` operand orders.
std::optional<bool> evaluateComparison(wasm::Op comparison, Orders possible);

/// Returns the result of the integer `comparison` or `eqz` if `left` and `right` determine it.
std::optional<bool> compareIntegers(wasm::Op comparison, const Assumption& left, const Assumption& right);
Orders computeFloatOrders(const Assumption& left, const Assumption& right);

}  // namespace whittle::passes
