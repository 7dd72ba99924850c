#include "wasm/labels.h"

#include "wasm/byte_reader.h"
#include "wasm/framing.h"
#include "wasm/text.h"

namespace whittle::wasm {
namespace {

std::string formatIndexLabel(Space space, u32 index) { return std::string(getKeyword(space)) + std::to_string(index); }

u32 getTypeInputIndex(const Module& module, u32 index) {
  return index < module.typeOrigins.size() ? module.typeOrigins[index].getInputIndex() : kNone;
}

/// Formats the label of a type added by a pass, which is always a function type.
std::string formatAddedTypeLabel(const Module& module, const DefinedType& type) {
  std::string label = "func";
  const auto appendType = [&](ValType element) {
    const bool refersToAddedType = element.isRef() && element.getHeap().isIndex() &&
                                   getTypeInputIndex(module, element.getHeap().getIndex()) == kNone;
    label.append(".").append(refersToAddedType ? "ref" : toText(module, element));
  };
  std::ranges::for_each(type.params, appendType);
  label += "->";
  std::ranges::for_each(type.results, appendType);
  return label;
}

}  // namespace

std::string_view getKeyword(Space space) {
  constexpr std::array<std::string_view, kSpaceCount> kKeywords{"func", "table", "memory", "global",
                                                                "tag",  "type",  "elem",   "data"};
  return kKeywords[std::to_underlying(space)];
}

std::string getLabel(const Module& module, Space space, u32 index) {
  return module.labels ? module.labels->getLabel(module, space, index) : std::string(module.getName(space, index));
}

Labels::Labels(const Module& module, ByteView input) : input_(input) {
  for (const Space space : kSpaces)
    for (u32 index = 0; index < module.getCount(space); ++index)
      names_[space].emplace_back(module.getName(space, index));
  const auto setFallbackName = [&](Space space, u32 index, const std::string& name) {
    if (names_[space][index].empty()) names_[space][index] = name;
  };
  for (const auto [import, space, index] : collectImports(module)) setFallbackName(space, index, import->field);
  for (const Export& exported : module.exports) setFallbackName(exported.space, exported.index, exported.name);

  for (const Space space : kSpaces) {
    std::vector<std::string>& names = names_[space];
    // A name may collide with the generated label of an unnamed entry.
    const auto isLabelOfOther = [&](std::string_view name) {
      if (!name.starts_with(getKeyword(space))) return false;
      u32 other = 0;
      for (const char digit : name.substr(getKeyword(space).size())) other = 10 * other + static_cast<u32>(digit - '0');
      return other < names.size() && names[other].empty() && name == formatIndexLabel(space, other);
    };
    for (u32 index = 0; index < names.size(); ++index)
      while (!names[index].empty() && (isLabelOfOther(names[index]) || !usedNames_[space].insert(names[index]).second))
        names[index] += "#" + std::to_string(index);
  }

  const std::vector<ByteView> bodies = readFunctionBodies(input);
  bodyEnds_.resize(module.functions.size() - bodies.size());
  for (const ByteView body : bodies) bodyEnds_.push_back(static_cast<u32>(body.data() - input.data()) + count(body));
}

std::string Labels::getInputLabel(Space space, u32 inputIndex) const {
  return names_[space][inputIndex].empty() ? formatIndexLabel(space, inputIndex) : names_[space][inputIndex];
}

std::string Labels::getLabel(const Module& module, Space space, u32 index) const {
  if (space == Space::Type) {
    const u32 inputIndex = getTypeInputIndex(module, index);
    return inputIndex == kNone ? formatAddedTypeLabel(module, module.types[index]) : getInputLabel(space, inputIndex);
  }
  std::string name(module.getName(space, index));
  // Segments are repacked, so they have no input index.
  if (!isImportable(space)) return name;
  if (const u32 inputIndex = module.getEntity(space, index).getInputIndex(); inputIndex != kNone)
    return getInputLabel(space, inputIndex);
  // A generated entity's name can collide with an input name if the input was already optimized by Whittle.
  return usedNames_[space].contains(name) ? name + "#new" : name;
}

u32 Labels::findFunctionAt(u32 offset) const {
  return static_cast<u32>(std::ranges::upper_bound(bodyEnds_, offset) - bodyEnds_.begin());
}

Instruction Labels::decodeInstructionAt(u32 offset) const {
  if (offset >= input_.size() || kOpByByte[input_[offset]] == kNoCode) return {};
  Instruction instruction{.op = Op{kOpByByte[input_[offset]]}};
  const Immediate immediate = getOpcodeInfo(instruction.op).immediate;
  if (immediate == Immediate::Local || immediate == Immediate::Function)
    instruction.index = ByteReader(input_.subspan(offset + 1)).readLeb32();
  return instruction;
}

}  // namespace whittle::wasm
