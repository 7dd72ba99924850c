// A non-owning reference to a callable.
#pragma once

#include <type_traits>
#include <utility>

namespace whittle {

template <typename Signature>
class FunctionRef;

/// The callable must outlive the reference.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  FunctionRef() = default;

  template <typename Callable>
    requires(!std::is_same_v<Callable, FunctionRef> && std::is_invocable_v<const Callable&, Args...>)
  FunctionRef(const Callable& callable)  // NOLINT(*-explicit-*)
      : callable_(&callable), call_([](const void* erased, Args... args) {
          return static_cast<Result>((*static_cast<const Callable*>(erased))(std::forward<Args>(args)...));
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

 private:
  const void* callable_ = nullptr;
  Result (*call_)(const void*, Args...) = nullptr;
};

}  // namespace whittle
