// Converts values between JavaScript and the core.
#pragma once

#include <emscripten/val.h>

#include <memory>

#include "support/function_ref.h"
#include "support/json.h"

namespace whittle::web {

using emscripten::val;

/// A `Uint8Array`'s bytes, copied into the engine's memory.
class InputFile {
 public:
  explicit InputFile(const val& array);
  ByteView getBytes() const { return {storage_.get(), size_}; }

 private:
  std::unique_ptr<u8[]> storage_;
  size_t size_ = 0;
};

/// Returns a typed array that owns a copy of `items`.
template <typename Item>
val toTypedArray(std::span<const Item> items) {
  return val(emscripten::typed_memory_view(items.size(), items.data())).call<val>("slice");
}

/// Returns `text` as a `Uint8Array`. embind's string conversion costs one call per byte on growable shared memory.
val toUtf8Array(std::string_view text);

/// Converts `value` to JSON. Omits `undefined` members, and converts values that JSON cannot represent to null.
Json toJson(const val& value, u32 depth = 0);

/// Runs `compute` for a binding function. Returns `{ value }`, or `{ error }` with the fields of a `WhittleError`.
val captureResult(FunctionRef<val()> compute);

}  // namespace whittle::web
