// Links the helper functions of helpers/ into a module on demand, with their callees and without duplicates.
#pragma once

#include <map>

#include "wasm/code_builder.h"

namespace whittle::lower {

using namespace wasm;

/// The memory and function indices that replace the placeholders of a bulk memory helper.
struct Binding {
  u32 toMemory = kNone;
  u32 fromMemory = kNone;
  u32 segmentFunction = kNone;
};

class Linker {
 public:
  explicit Linker(Module& module);

  /// Links the helper `name` and returns its function index in the module.
  u32 linkHelper(std::string_view name, Binding binding = {});
  /// Returns the body of the helper `name` for inline expansion, if it needs no locals or calls.
  std::optional<Instructions> getInlineCode(std::string_view name) const;

  u32 addFunction(std::string_view name, const DefinedType& signature, Function function);
  /// Adds a private mutable i32 global initialized to `value`.
  u32 addGlobal(std::string_view name, u32 value);
  const DefinedType& getSignature(std::string_view name) const { return library_.getSignature(findHelper(name)); }
  i64 getAddedBytes() const { return addedBytes_; }

 private:
  u32 findHelper(std::string_view name) const;
  u32 linkHelper(u32 helper, Binding binding);

  Module& module_;
  Module library_;
  /// Maps a helper and its resolved references to a function index.
  std::map<std::pair<u32, std::vector<u32>>, u32> linked_;
  i64 addedBytes_ = 0;
};

}  // namespace whittle::lower
