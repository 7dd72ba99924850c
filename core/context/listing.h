// The text listing of one function, as the API returns it.
#pragma once

#include <string>
#include <vector>

#include "support/integers.h"

namespace whittle {

class JsonWriter;

namespace wasm {
struct Function;
struct Module;
}  // namespace wasm

struct Listing {
  /// Disassembles `function`. A non-null `body` overrides its locals and code.
  static Listing fromFunction(const wasm::Module& module, u32 function, const wasm::Function* body = nullptr);

  bool isEqualIgnoringLocals(const Listing& other) const;
  void writeMembers(JsonWriter& json) const;

  std::vector<std::string> lines;
  std::vector<u32> offsets;  ///< The input offset of each line's instruction, or `kNone`.
};

}  // namespace whittle
