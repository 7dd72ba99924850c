#include "passes/facts/fact_base.h"

#include <algorithm>

#include "wasm/references.h"

namespace whittle::passes {

FactBase::FactBase(ByteView input, const wasm::Module& module, const Policy& policy) : statuses(policy.facts) {
  constexpr std::array<std::string_view, 3> kNames{facts::kSectionName, "metadata.code.inline", "binaryen.inline"};
  for (const std::string_view name : kNames) readSection(*this, name, input, module, policy);
  for (Assumption& assumption : assumptions_)
    if (!std::ranges::all_of(assumption.sources, [&](facts::FactId fact) { return statuses.isAllowed(fact); }))
      assumption = Assumption();
  std::erase_if(index_, [&](const auto& entry) { return assumptions_[entry.second].sources.empty(); });
}

void FactBase::forEachReference(FunctionRef<void(wasm::Space, u32&)> visit) {
  using wasm::Space;
  if (isEmpty()) return;
  for (u32 function : statuses.collectDescribedFunctions()) visit(Space::Function, function);
  for (Assumption& assumption : assumptions_) {
    wasm::forEachReference(assumption.type, visit);
    if (assumption.global != kNone) visit(Space::Global, assumption.global);
    for (u32& target : assumption.targets ? std::span(*assumption.targets) : std::span<u32>())
      visit(Space::Function, target);
    if (!assumption.heaps) continue;
    for (Assumption::HeapConstraint& constraint : *assumption.heaps) {
      wasm::ValType type = wasm::ValType::makeRef(constraint.heap, true);
      wasm::forEachReference(type, visit);
      constraint.heap = type.getHeap();
    }
  }
  for (const auto& [key, id] : std::exchange(index_, {})) {
    auto [subject, first, second] = key;
    if (subject == Subject::Population) visit(Space::Type, first);
    if (subject == Subject::TableSlot) visit(Space::Table, first);
    for (u32 operandIndex = 0; subject == Subject::Relation && operandIndex < 2; ++operandIndex)
      if (wasm::Instruction& value = relations[second].operands[operandIndex].value; value.op == wasm::Op::GlobalGet)
        visit(Space::Global, value.index);
    index_[{subject, first, second}] = id;
  }
}

void FactBase::clearAssertions() { index_.erase(index_.begin(), index_.lower_bound({Subject::CallHint, 0, 0})); }

void FactBase::addAssumption(Subject subject, u32 first, u32 second, facts::FactId source, Assumption assumption) {
  assumption.sources = {source};
  u32& id = index_[{subject, first, second}];
  if (id == 0) {
    id = storeAssumption(std::move(assumption));
    return;
  }
  Assumption& stored = assumptions_[id];
  // Merge into the typed assumption, since one that has only `sources` has type `Void`.
  const bool isStoredTyped = !stored.type.isVoid();
  Assumption& merged = isStoredTyped ? stored : assumption;
  const Assumption& other = isStoredTyped ? assumption : stored;
  if (!merged.add(other)) {
    rejectAssumption(merged, facts::Reason::Contradiction);
    rejectAssumption(other, facts::Reason::Contradiction);
  }
  if (!isStoredTyped) stored = std::move(assumption);
}

u32 FactBase::storeAssumption(Assumption assumption) {
  assumptions_.push_back(std::move(assumption));
  return count(assumptions_) - 1;
}

bool FactBase::hasSubject(Subject subject) const {
  const auto found = index_.lower_bound({subject, 0, 0});
  return found != index_.end() && std::get<Subject>(found->first) == subject;
}

u32 FactBase::find(Subject subject, u32 first, u32 second) const {
  const auto found = index_.find({subject, first, second});
  return found != index_.end() ? found->second : 0;
}

void FactBase::forEach(Subject subject, u32 first, FunctionRef<void(u32, u32)> visit) const {
  const Key last{subject, first, kNone};
  for (auto entry = index_.lower_bound({subject, first, 0}); entry != index_.end() && entry->first <= last; ++entry)
    visit(std::get<2>(entry->first), entry->second);
}

void FactBase::markFactUsed(const Assumption& assumption) {
  for (const facts::FactId fact : assumption.sources) statuses.markFactUsed(fact);
}

void FactBase::attributeRewrite(RemarkLog& remarks, const Rewrite& rewrite, const Assumption& assumption) {
  markFactUsed(assumption);
  remarks.countFactRewrite(rewrite);
}

void FactBase::rejectAssumption(const Assumption& assumption, facts::Reason reason) {
  for (const facts::FactId fact : assumption.sources) statuses.rejectFact(fact, reason);
}

}  // namespace whittle::passes
