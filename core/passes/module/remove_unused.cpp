// Tree shaking: removes the functions, globals, types and other module entities that `Reachability` finds dead.
//
//   (func $main (export "main")) (func $unused (call $log)) (func $log)  =>  (func $main (export "main"))
//
// No live code or host-visible entity references them. A table entry that matches no call's type can only cause a trap,
// so it is replaced by a trapping stub. Omitting the entry instead would require an extra segment.
#include <algorithm>
#include <map>
#include <ranges>

#include "analysis/public_types.h"
#include "passes/module/common.h"
#include "passes/module/passes.h"
#include "passes/module/reachability.h"
#include "wasm/feature_uses.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const Rewrite kFunction(kRemoveUnused, "unused-function", "A function that nothing can call was removed.");
const Rewrite kImport(kRemoveUnused, "unused-import", "An import that nothing uses was removed.");
const Rewrite kGlobal(kRemoveUnused, "unused-global", "A global that nothing uses was removed.");
const Rewrite kStorage(kRemoveUnused, "unused-storage", "A table or memory that nothing uses was removed.");
const Rewrite kTag(kRemoveUnused, "unused-tag", "A tag that nothing throws or catches was removed.");
const Rewrite kSegment(kRemoveUnused, "unused-segment",
                       "A segment that nothing reads, and that cannot trap, was removed.");
const Rewrite kType(kRemoveUnused, "unused-type", "A type that nothing uses, or that repeats another, was removed.");
const Rewrite kEntry(kRemoveUnused, "unmatched-table-entry",
                     "A function was taken out of a private table, as no indirect call has its type.");
const Rewrite kStart(kRemoveUnused, "empty-start", "A start function that does nothing is no longer called.");

const Rewrite& getRewrite(const Module& module, Space space, u32 index) {
  static constexpr PerSpace<const Rewrite*> kRewrites{
      {&kFunction, &kStorage, &kStorage, &kGlobal, &kTag, &kType, &kSegment, &kSegment}};
  return isImportable(space) && module.getEntity(space, index).import ? kImport : *kRewrites[space];
}

i32 estimateEntrySize(const Module& module, Space space, u32 index) {
  if (space == Space::Data) return static_cast<i32>(module.data[index].bytes.size());
  return cost::kFunction +
         (space == Space::Function ? static_cast<i32>(getEncodedSize(module.functions[index].code)) : 0);
}

bool removeEmptyStart(Module& module, RemarkLog& remarks) {
  if (module.start == kNone || module.functions[module.start].import) return false;
  const Function& start = module.functions[module.start];
  const auto isNoOp = [](const Instruction& inst) {
    return inst.op == Op::Nop || inst.op == Op::End || inst.op == Op::Return;
  };
  if (!std::ranges::all_of(start.code.instructions, isNoOp)) return false;
  remarks.record(kStart, getLocation(start),
                 [&] { return Change{"start " + describeEntity(module, Space::Function, module.start), ""}; });
  module.start = kNone;
  return true;
}

bool isTrapStub(const Function& function) {
  return function.code.instructions.size() == 2 && function.code.instructions[0].op == Op::Unreachable;
}

std::vector<Instruction*> findUnmatchedEntries(Module& module, const Reachability& reachability) {
  std::vector<Instruction*> entries;
  for (u32 index = 0; index < module.elements.size(); ++index) {
    if (!reachability.isLive(Space::Element, index)) continue;
    for (Instruction& item : module.elements[index].items.instructions)
      if (item.op == Op::RefFunc && !reachability.isLive(Space::Function, item.index)) entries.push_back(&item);
  }
  return entries;
}

/// Redirects unmatched table entries to one dead function, whose body becomes `unreachable`. If all are imports, one is
/// used unchanged, since no call matches its type.
bool replaceUnmatchedEntries(Module& module, Reachability& reachability, RemarkLog& remarks) {
  const std::vector<Instruction*> entries = findUnmatchedEntries(module, reachability);
  if (entries.empty()) return false;
  const u32 stub = std::ranges::max(entries, {}, &Instruction::index)->index;
  const auto recordReplacement = [&](u32 function) {
    remarks.record(kEntry, getLocation(module.functions[function]),
                   [&] { return Change{describeEntity(module, Space::Function, function), "unreachable"}; });
  };
  if (Function& function = module.functions[stub]; !function.import && !isTrapStub(function)) {
    recordReplacement(stub);
    function.replaceBodyWithTrap(getLocation(function).offset);
  }
  for (Instruction* entry : entries)
    if (entry->index != stub) recordReplacement(std::exchange(entry->index, stub));
  reachability.addStubRoot(stub);
  return true;
}

/// Under ESM integration, each imported module is a dependency, and they are evaluated in the order of their first
/// imports. Keeps the cheapest unused import of each module that would otherwise be dropped or move in that order.
void keepModuleDependencies(const Module& module, Reachability& reachability) {
  std::vector<std::vector<ImportEntry>> dependencies;
  std::map<std::string_view, u32> indexByName;
  for (const ImportEntry& entry : collectImports(module)) {
    const auto [found, isNew] = indexByName.try_emplace(entry.import->module, count(dependencies));
    if (isNew) dependencies.emplace_back();
    dependencies[found->second].push_back(entry);
  }
  const auto isLive = [&](const ImportEntry& entry) { return reachability.isLive(entry.space, entry.index); };
  const auto computeCost = [&](const ImportEntry& entry) {
    return std::pair(!collectFeatures(module, entry.space, entry.index).empty(), entry.import->field.size());
  };
  u32 nextPosition = kNone;  // Position of the next dependency's first live import.
  for (std::vector<ImportEntry>& imports : std::views::reverse(dependencies)) {
    std::erase_if(imports, [&](const ImportEntry& entry) { return entry.import->position > nextPosition; });
    auto first = std::ranges::find_if(imports, isLive);
    if (first == imports.end()) first = std::ranges::min_element(imports, {}, computeCost);
    reachability.addRoot(first->space, first->index);
    nextPosition = first->import->position;
  }
}

bool removeDeadEntries(Module& module, const Policy& policy, const Reachability& reachability, RemarkLog& remarks) {
  Ordering ordering;
  for (const Space space : kSpaces) {
    std::vector<u32> kept;
    for (u32 index = 0; index < module.getCount(space); ++index) {
      const Rewrite& rewrite = getRewrite(module, space, index);
      if (reachability.isLive(space, index) || !policy.isEnabled(rewrite)) {
        kept.push_back(index);
        continue;
      }
      const SourceLocation location =
          space == Space::Function ? getLocation(module.functions[index]) : SourceLocation();
      remarks.record(rewrite, location, [&] {
        return Change{describeEntity(module, space, index), "", estimateEntrySize(module, space, index)};
      });
    }
    if (kept.size() != module.getCount(space)) ordering[space] = std::move(kept);
  }
  const bool removesAny = std::ranges::any_of(ordering.values, [](const auto& order) { return order.has_value(); });
  if (removesAny) renumberModule(module, ordering);
  return removesAny;
}

Changes runRemoveUnused(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  module.keepsDataCount = false;
  bool changed = policy.isEnabled(kStart) && removeEmptyStart(module, remarks);
  Reachability reachability(module, policy.isEnabled(kEntry));
  // Under `closedWorld`, an unused import still affects which types the host can instantiate.
  const bool hasPrivateTypes = policy.closedWorld && module.features.has(Feature::Gc);
  for (const Space space : kSpaces) {
    for (u32 index = 0; index < module.getCount(space); ++index)
      if (!policy.isEnabled(getRewrite(module, space, index)) ||
          (hasPrivateTypes && analysis::mayMakeTypesPublic(module, space, index)))
        reachability.addRoot(space, index);
  }
  changed = replaceUnmatchedEntries(module, reachability, remarks) || changed;
  keepModuleDependencies(module, reachability);
  return toChanges(removeDeadEntries(module, policy, reachability, remarks) || changed);
}

}  // namespace

const ModulePass kRemoveUnused{{"remove-unused", "Removes the parts of the module that nothing can reach."},
                               runRemoveUnused};

}  // namespace whittle::passes
