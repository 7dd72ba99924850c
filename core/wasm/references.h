// Visits and renumbers the index references within a module.
//
// A visitor is called as `visit(Space, u32 index)`. If the visited object is not const, the visitor may take the index
// by reference and modify it. As an optimization, references to spaces outside `spaceFilter` may be skipped.
#pragma once

#include <type_traits>

#include "support/parallel.h"
#include "wasm/module.h"

namespace whittle::wasm {

template <typename T, typename Part>
concept MaybeConst = std::is_same_v<std::remove_const_t<T>, Part>;

namespace detail {

/// Visits the type index, if there is one, in the bits of a `ValType` or a `BlockType`.
template <MaybeConst<u32> Bits>
void visitTypeBits(Bits& bits, auto& visit) {
  const ValType type = ValType::fromBits(bits);
  const bool isBlock = BlockType::fromBits(bits).isIndex();
  if (!isBlock && !(type.isRef() && type.getHeap().isIndex())) return;
  u32 index = isBlock ? BlockType::fromBits(bits).getIndex() : type.getHeap().getIndex();
  visit(Space::Type, index);
  if constexpr (!std::is_const_v<Bits>)
    bits = isBlock ? BlockType::fromIndex(index).toBits()
                   : ValType::makeRef(HeapType::fromIndex(index), type.isNullable()).toBits();
}

}  // namespace detail

template <MaybeConst<ValType> T>
void forEachReference(T& type, auto&& visit) {
  u32 bits = type.toBits();
  detail::visitTypeBits(bits, visit);
  if constexpr (!std::is_const_v<T>) type = ValType::fromBits(bits);
}

void forEachReference(MaybeConst<DefinedType> auto& type, auto&& visit) {
  if (type.supertype != kNone) visit(Space::Type, type.supertype);
  for (auto& param : type.params) forEachReference(param, visit);
  for (auto& result : type.results) forEachReference(result, visit);
  for (auto& field : type.fields) forEachReference(field.type, visit);
}

void forEachReference(MaybeConst<Code> auto& code, auto&& visit, Spaces spaceFilter = kAllSpaces) {
  for (auto& instruction : code.instructions) {
    if (!getOpcodeInfo(instruction.op).referencedSpaces.has(spaceFilter)) continue;
    switch (const Immediate immediate = getOpcodeInfo(instruction.op).immediate) {
      case Immediate::Function: visit(Space::Function, instruction.index); break;
      case Immediate::TryTable:
        for (auto& clause : code.getCatches(instruction))
          if (clause.tag != kNone) visit(Space::Tag, clause.tag);
        detail::visitTypeBits(instruction.third, visit);
        break;
      case Immediate::BranchCast: detail::visitTypeBits(instruction.second, visit); [[fallthrough]];
      case Immediate::BlockType:
      case Immediate::ValueType: detail::visitTypeBits(instruction.third, visit); break;
      default: {
        const IndexSpaces spaces = getIndexSpaces(immediate);
        if (spaces.index) visit(*spaces.index, instruction.index);
        if (spaces.second) visit(*spaces.second, instruction.second);
      }
    }
  }
}

/// Visits the references in entry `index` of `space`. Skips type definitions, which `TypeSpace` exposes only as const.
void forEachEntryReference(MaybeConst<Module> auto& module, Space space, u32 index, auto&& visit,
                           Spaces spaceFilter = kAllSpaces) {
  switch (space) {
    case Space::Function: {
      auto& function = module.functions[index];
      visit(Space::Type, function.type);
      for (auto& local : function.locals) forEachReference(local, visit);
      return forEachReference(function.code, visit, spaceFilter);
    }
    case Space::Table: {
      auto& table = module.tables[index];
      if (table.initializer) forEachReference(*table.initializer, visit);
      return forEachReference(table.type, visit);
    }
    case Space::Global:
      forEachReference(module.globals[index].type, visit);
      return forEachReference(module.globals[index].initializer, visit);
    case Space::Tag: visit(Space::Type, module.tags[index].type); return;
    case Space::Element: {
      auto& segment = module.elements[index];
      if (segment.mode == SegmentMode::Active) visit(Space::Table, segment.table);
      forEachReference(segment.type, visit);
      forEachReference(segment.offset, visit);
      return forEachReference(segment.items, visit);
    }
    case Space::Data:
      if (module.data[index].mode == SegmentMode::Active) visit(Space::Memory, module.data[index].memory);
      return forEachReference(module.data[index].offset, visit);
    case Space::Memory:
    case Space::Type: return;
  }
}

/// Visits every reference in `module`, except those in type definitions and functions.
void forEachReferenceOutsideFunctions(MaybeConst<Module> auto& module, auto&& visit) {
  for (const Space space : kSpaces)
    for (u32 index = 0; space != Space::Function && index < module.getCount(space); ++index)
      forEachEntryReference(module, space, index, visit);
  for (auto& exported : module.exports) visit(exported.space, exported.index);
  if (module.start != kNone) visit(Space::Function, module.start);
  for (auto& pinned : module.pinnedReferences) visit(pinned.space, pinned.index);
}

/// Visits every reference in `module`, except those in type definitions.
void forEachReference(MaybeConst<Module> auto& module, auto&& visit, Spaces spaceFilter = kAllSpaces) {
  for (u32 index = 0; index < module.functions.size(); ++index)
    forEachEntryReference(module, Space::Function, index, visit, spaceFilter);
  forEachReferenceOutsideFunctions(module, visit);
}

void forEachConstantExpression(MaybeConst<Module> auto& module, auto&& visit) {
  for (auto& global : module.globals) visit(global.initializer);
  for (auto& table : module.tables)
    if (table.initializer) visit(*table.initializer);
  for (auto& segment : module.elements) {
    visit(segment.offset);
    visit(segment.items);
  }
  for (auto& segment : module.data) visit(segment.offset);
}

/// Calls `visit` with every function body and constant expression.
void forEachCode(MaybeConst<Module> auto& module, auto&& visit) {
  for (auto& function : module.functions) visit(function.code);
  forEachConstantExpression(module, visit);
}

void forEachCodeInParallel(MaybeConst<Module> auto& module, auto&& visit) {
  forEachInParallel(count(module.functions), [&](u32 function) { visit(module.functions[function].code); });
  forEachConstantExpression(module, visit);
}

/// Counts the references to each entry of the spaces in `spaceFilter` from function types, locals and code.
PerSpace<std::vector<u32>> countUsesInFunctions(const Module& module, Spaces spaceFilter);

/// Returns the instructions in function bodies whose opcode is one of `ops`, in unspecified order.
template <std::same_as<Op>... Ops>
std::vector<Instruction> findInstructions(const Module& module, Ops... ops) {
  PerThread<std::vector<Instruction>> found;
  forEachInParallel(count(module.functions), [&](u32 function) {
    for (const Instruction& instruction : module.functions[function].code.instructions)
      if (isOneOf(instruction.op, ops...)) found.getLocal().push_back(instruction);
  });
  std::vector<Instruction> all;
  found.forEach([&](const auto& matches) { all.insert(all.end(), matches.begin(), matches.end()); });
  return all;
}

/// For each space, the old indices of the retained entries in their new order, or `nullopt` to leave it unchanged.
using Ordering = PerSpace<std::optional<std::vector<u32>>>;

/// Reorders and removes entries according to `ordering`, and updates all references. Retained entries may reference
/// only retained entries, and imports must remain first. Types must be listed in whole recursion groups, each after its
/// dependencies; references to a removed type are redirected to an equivalent retained type.
void renumberModule(Module& module, const Ordering& ordering);

}  // namespace whittle::wasm
