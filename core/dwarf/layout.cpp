#include "dwarf/layout.h"

#include <algorithm>
#include <utility>

#include "wasm/reader.h"

namespace whittle::dwarf {

Layout::Layout(ByteView module) : module_(module), frames_(wasm::readFrames(module)) {
  const auto code = std::ranges::find(frames_, wasm::Section::Code, &wasm::Frame::id);
  if (code == frames_.end()) return;
  codeStart = code->getContentsStart();
  for (const ByteView body : wasm::readFunctionBodies(module)) {
    const auto start = static_cast<u32>(body.data() - code->contents.data());
    bodies.push_back({start, start + count(body)});
  }
}

ByteView Layout::findSection(std::string_view name) const {
  const auto found = std::ranges::find(frames_, name, &wasm::Frame::name);
  return found == frames_.end() ? ByteView() : found->contents;
}

u32 Layout::findBodyIndex(u64 address) const {
  return static_cast<u32>(std::ranges::upper_bound(bodies, address, {}, &Range::end) - bodies.begin());
}

std::vector<std::string> Layout::readNames() const {
  std::vector<std::string> names;
  for (wasm::Function& function : wasm::readOneFunction(module_, kNone).functions)
    if (!function.import) names.push_back(std::move(function.name));
  return names;
}

}  // namespace whittle::dwarf
