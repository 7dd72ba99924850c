// Pipelines as constant data: a tree whose leaves are passes. `PassManager` interprets it.
#pragma once

#include <span>

#include "passes/pass.h"

namespace whittle {

struct QueryScope {
  const Policy& policy;
  const passes::Compilation& compilation;
  const passes::FunctionContext* function;  ///< Null outside `eachFunction` and `bottomUp`.
};

/// Running a pipeline returns whether it changed the IR. The templates below describe each kind of node.
struct Pipeline {
  enum class Kind : u8 {
    Pass,
    Sequence,
    IfChanged,
    When,
    Unless,
    RepeatWhile,
    RepeatWhileChanged,
    InSsaForm,
    Interprocedural,
    EachFunction,
    BottomUp,
    AttributeSavings,
    BeginPhase,
  };
  /// Computes a condition or a count.
  using Query = u32 (*)(const QueryScope& scope);

  constexpr Pipeline(const Pass& pass, Kind kind = Kind::Pass) : kind(kind), pass(&pass) {}  // NOLINT(*-explicit-*)
  /// `children` must outlive the node.
  constexpr Pipeline(Kind kind, std::span<const Pipeline> children, Query query = nullptr, u8 argument = 0)
      : kind(kind),
        childCount(static_cast<u8>(children.size())),
        argument(argument),
        firstChild(children.data()),
        query(query) {}

  std::span<const Pipeline> getChildren() const { return {firstChild, childCount}; }

  Kind kind;
  u8 childCount = 0;
  u8 argument = 0;
  const Pass* pass = nullptr;
  const Pipeline* firstChild = nullptr;
  Query query = nullptr;
};

template <Pipeline... children>
inline constexpr Pipeline kChildren[] = {children...};

/// Runs `body` in order, and reports a change if any element does. The other nodes run their `body` the same way.
template <Pipeline... body>
inline constexpr Pipeline sequence{Pipeline::Kind::Sequence, kChildren<body...>};
/// Runs `test`, and then `body` if `test` changed the IR. Returns the result of `test`.
template <Pipeline test, Pipeline... body>
inline constexpr Pipeline ifChanged{Pipeline::Kind::IfChanged, kChildren<test, body...>};
template <Pipeline::Query condition, Pipeline... body>
inline constexpr Pipeline when{Pipeline::Kind::When, kChildren<body...>, condition};
template <Pipeline::Query condition, Pipeline... body>
inline constexpr Pipeline unless{Pipeline::Kind::Unless, kChildren<body...>, condition};
/// Runs `body` once, and again while `condition` is true, at most `maxCount` times in total.
template <Pipeline::Query condition, u8 maxCount, Pipeline... body>
inline constexpr Pipeline repeatWhile{Pipeline::Kind::RepeatWhile, kChildren<body...>, condition, maxCount};
template <Pipeline::Query getMaxCount, Pipeline... body>
inline constexpr Pipeline repeatWhileChanged{Pipeline::Kind::RepeatWhileChanged, kChildren<body...>, getMaxCount};

/// Provides the `Program` for `body`, which must lift the functions and generate their code.
template <Pipeline... body>
inline constexpr Pipeline inSsaForm{Pipeline::Kind::InSsaForm, kChildren<body...>};
/// Runs program passes. Their savings and traces are measured on the SSA form.
template <Pipeline... body>
inline constexpr Pipeline interprocedural{Pipeline::Kind::Interprocedural, kChildren<body...>};
/// Runs the function passes of `body` on each function in SSA form, in parallel.
template <Pipeline... body>
inline constexpr Pipeline eachFunction{Pipeline::Kind::EachFunction, kChildren<body...>};
/// Like `eachFunction`, but visits callees before callers. The first traversal visits functions before they are lifted.
template <Pipeline... body>
inline constexpr Pipeline bottomUp{Pipeline::Kind::BottomUp, kChildren<body...>};

/// Attributes to `pass` the bytes that were saved since the last pass.
constexpr Pipeline attributeSavings(const Pass& pass) { return {pass, Pipeline::Kind::AttributeSavings}; }
/// Begins a progress phase that ends at `endPercent`.
constexpr Pipeline beginPhase(u8 endPercent) { return {Pipeline::Kind::BeginPhase, {}, nullptr, endPercent}; }

}  // namespace whittle
