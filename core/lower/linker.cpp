#include "lower/linker.h"

#include <algorithm>
#include <cassert>

#include "wasm/reader.h"
#include "wasm/references.h"

namespace whittle::lower {
namespace {

// GCC and Clang both support C23's `#embed` as a C++ extension.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif
constexpr u8 kLibrary[] = {
#embed "lower_helpers.wasm"
};

constexpr std::string_view kNamePrefix = "whittle.";

}  // namespace

Linker::Linker(Module& module) : module_(module), library_(readModule(kLibrary)) {}

u32 Linker::findHelper(std::string_view name) const {
  const auto found = std::ranges::find(library_.functions, name, &Function::name);
  assert(found != library_.functions.end());
  return static_cast<u32>(found - library_.functions.begin());
}

u32 Linker::linkHelper(std::string_view name, Binding binding) { return linkHelper(findHelper(name), binding); }

u32 Linker::linkHelper(u32 helper, Binding binding) {
  const Function& source = library_.functions[helper];
  if (source.name == "segment") return binding.segmentFunction;

  // The resolved target of each reference: a function, a memory, or for a global the `pageSizeLog2` of its memory.
  std::vector<u32> targets;
  // No helper is recursive, so the recursion depth is small.
  forEachReference(source.code, [&](Space space, u32 index) {
    if (space == Space::Function) return targets.push_back(linkHelper(index, binding));
    const u32 memory = library_.getName(space, index).starts_with("to") ? binding.toMemory : binding.fromMemory;
    targets.push_back(space == Space::Memory ? memory : module_.memories[memory].pageSizeLog2);
  });
  const auto [entry, isNew] = linked_.try_emplace({helper, targets});
  if (!isNew) return entry->second;

  Function copy;
  copy.locals = source.locals;
  copy.code = source.code;
  forEachReference(copy.code, [next = targets.begin()](Space, u32& index) mutable { index = *next++; });
  for (Instruction& instruction : copy.code.instructions) {
    if (instruction.op == Op::GlobalGet) instruction = makeI64(instruction.index);
    instruction.origin = kNone;
  }
  return entry->second = addFunction(source.name, library_.getSignature(helper), std::move(copy));
}

std::optional<Instructions> Linker::getInlineCode(std::string_view name) const {
  const u32 helper = findHelper(name);
  const Instructions& code = library_.functions[helper].code.instructions;
  const auto needsFrame = [](const Instruction& instruction) {
    return accessesLocal(instruction.op) || instruction.op == Op::Call;
  };
  if (library_.getSignature(helper).params.size() != 1 || code.front().op != Op::LocalGet ||
      std::any_of(code.begin() + 1, code.end(), needsFrame))
    return std::nullopt;
  return Instructions(code.begin() + 1, code.end() - 1);
}

u32 Linker::addFunction(std::string_view name, const DefinedType& signature, Function function) {
  function.type = module_.types.internSignature(signature.params, signature.results);
  addedBytes_ += cost::kFunction + getEncodedSize(function.code);
  return wasm::addFunction(module_, std::string(kNamePrefix).append(name), std::move(function));
}

u32 Linker::addGlobal(std::string_view name, u32 value) {
  addedBytes_ += cost::kGlobal + getEncodedSize(makeI32(value));
  return wasm::addGlobal(module_, std::string(kNamePrefix).append(name), ValType::I32, true,
                         makeInitializer(makeI32(value)));
}

}  // namespace whittle::lower
