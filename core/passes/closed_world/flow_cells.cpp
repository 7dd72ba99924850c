// The abstract locations (cells) through which values flow between functions, and to and from the host.
#include <algorithm>
#include <utility>

#include "passes/closed_world/flow.h"

namespace whittle::passes {
namespace {

using wasm::Space;
using wasm::ValType;

constexpr u64 kWorkPerValue = 1000;
/// Also bounds memory, since a unit of work allocates less than one byte.
constexpr u64 kMaxWork = 500'000'000;

/// Returns the cell count of `type`. A function has one cell for reachability, then its parameters and results.
u32 countSlots(const wasm::DefinedType& type) {
  return type.kind == wasm::DefinedType::Kind::Function ? 1 + count(type.params) + count(type.results)
                                                        : count(type.fields);
}

}  // namespace

FlowAnalysis::FlowAnalysis(ClosedWorld& world)
    : sets(world.module, world.privateTypes), world_(world), isDirty_(program_.size()) {
  families_.resize(8 * module_.types.size() + 1);
  targets_.resize(module_.tables.size());
  cells_.push_back({.fact = {AtomSets::kUnknownOrNull}});
  firstGlobal_ = addCells(count(module_.globals));
  for (u32 function = 0; function < program_.size(); ++function) {
    const ir::Function& body = program_[function].body;
    firstFacts_.push_back(count(facts_));
    facts_.resize(facts_.size() + body.getValueCount());
    firstBlocks_.push_back(count(isReached_));
    isReached_.resize(isReached_.size() + body.getBlockCount());
    firstVariables_.push_back(addCells(count(body.variables)));
    const wasm::Function& entry = module_.functions[function];
    functionSets_.push_back(entry.import ? AtomSets::kUnknown
                                         : addAtom({.kind = Atom::Function, .type = entry.type, .bits = function},
                                                   countSlots(module_.types[entry.type])));
  }
}

bool FlowAnalysis::solveFlow() try {
  sets.budget = sets.work + std::min(kWorkPerValue * (facts_.size() + cells_.size()), kMaxWork);
  seedCells();
  while (std::exchange(hasDirty_, false) || !escaping_.empty()) {
    exposeEscapedAtoms();
    sets.work += program_.size();
    for (u32 function = 0; function < program_.size(); ++function) {
      while (isDirty_[function]) {
        if (sets.work > sets.budget) return false;
        isDirty_[function] = false;
        visitFunction(function);
      }
    }
  }
  sets.budget = ~u64{0};
  return true;
} catch (const AtomSets::BudgetExceeded&) {
  return false;
}

u32 FlowAnalysis::getSet(u32 function, ir::Value value) const {
  const u32 end = function + 1 < firstFacts_.size() ? firstFacts_[function + 1] : count(facts_);
  return value.index < end - firstFacts_[function] ? getFact(function, value).set : AtomSets::kUnknown;
}

bool FlowAnalysis::isRead(u32 set, u32 field) const {
  const u32 first = sets.getSingleAtom(set).firstCell;
  return first == kNone || cells_[first + field].isRead || cells_[first + field].hostReads;
}

FlowAnalysis::Fact FlowAnalysis::joinFacts(Fact left, Fact right) {
  if (left.set == AtomSets::kEmpty) return right;
  if (right.set == AtomSets::kEmpty) return left;
  return {sets.joinSets(left.set, right.set), left.global == right.global ? left.global : kNone};
}

/// Returns the family index of `slot` in `type`. A hash collision only causes extra visits of readers.
u32 FlowAnalysis::getFamily(u32 type, u32 slot) const {
  while (module_.types[type].supertype != kNone) type = module_.types[type].supertype;
  return (8 * module_.types.getCanonicalType(type) + slot) % count(families_);
}

u32 FlowAnalysis::addCells(u32 cellCount) {
  cells_.resize(cells_.size() + cellCount);
  return count(cells_) - cellCount;
}

u32 FlowAnalysis::addAtom(Atom atom, u32 cellCount) {
  atom.firstCell = addCells(cellCount);
  for (u32 slot = 0; slot < cellCount; ++slot) cells_[atom.firstCell + slot].family = getFamily(atom.type, slot);
  // A function subscribes to its reachability cell here, and to its parameters when it is first visited.
  if (atom.kind == Atom::Function) cells_[atom.firstCell].readers = {static_cast<u32>(atom.bits)};
  return sets.addAtom(atom);
}

void FlowAnalysis::invalidateReaders(std::vector<u32>& readers) {
  for (const u32 function : readers) isDirty_[function] = hasDirty_ = true;
  readers.clear();
}

void FlowAnalysis::addReader(std::vector<u32>& readers) const {
  if (current_ != kNone && (readers.empty() || readers.back() != current_)) readers.push_back(current_);
}

void FlowAnalysis::markCellChanged(u32 cell) {
  invalidateReaders(cells_[cell].readers);
  if (cells_[cell].family == kNone) return;
  Family& family = families_[cells_[cell].family];
  ++family.version;
  invalidateReaders(family.readers);
}

void FlowAnalysis::storeCell(u32 cell, Fact fact) {
  const Fact joined = joinFacts(cells_[cell].fact, fact);
  if (std::exchange(cells_[cell].fact, joined) == joined) return;
  markCellChanged(cell);
  if (cells_[cell].hostReads) markValueEscaped(fact);
}

FlowAnalysis::Fact FlowAnalysis::loadCell(u32 cell, ValType type) {
  addReader(cells_[cell].readers);
  cells_[cell].isRead = true;
  return cells_[cell].hostWrites ? joinFacts(cells_[cell].fact, getHostFact(type)) : cells_[cell].fact;
}

void FlowAnalysis::markValueEscaped(Fact fact) {
  if (fact.set != AtomSets::kEmpty && sets.atoms[sets[fact.set].back()].kind < Atom::I32) escaping_.push_back(fact.set);
}

FlowAnalysis::Fact FlowAnalysis::getHostFact(ValType type) {
  if (!type.isRef()) return {AtomSets::kUnknown};
  const wasm::HeapType top = module_.types.getTopType(type.getHeap());
  if (top == wasm::AbstractHeap::Extern || top == wasm::AbstractHeap::Exn)
    return {sets.filterSet(AtomSets::kUnknownOrNull, type)};
  return {sets.filterSet(loadCell(kHostCell, type).set, type)};
}

void FlowAnalysis::exposeCell(u32 cell, bool hostReads, bool hostWrites) {
  cells_[cell].hostReads = hostReads;
  if (hostReads) markValueEscaped(cells_[cell].fact);
  if (hostWrites && !std::exchange(cells_[cell].hostWrites, true)) markCellChanged(cell);
}

void FlowAnalysis::exposeAtom(const Atom& atom) {
  const wasm::DefinedType& type = module_.types[atom.type];
  for (u32 field = 0; field < type.fields.size(); ++field)
    if (!world_.isPrivate(world_.findDeclaringType(atom.type, field)))
      exposeCell(atom.firstCell + field, true, type.fields[field].isMutable);
  for (u32 slot = 0; atom.kind == Atom::Function && slot < countSlots(type); ++slot)
    exposeCell(atom.firstCell + slot, slot > type.params.size(), slot <= type.params.size());
}

/// Adds the escaped atoms to the host's set in one batch, since every intermediate set would be interned permanently.
void FlowAnalysis::exposeEscapedAtoms() {
  std::vector<u32> escaped;
  while (!escaping_.empty()) {
    for (const u32 member : sets[sets.joinSets(std::exchange(escaping_, {}))]) {
      if (std::exchange(sets.atoms[member].hasEscaped, true)) continue;
      escaped.push_back(member);
      if (sets.atoms[member].firstCell != kNone) exposeAtom(sets.atoms[member]);
    }
  }
  storeCell(kHostCell, {sets.fromMembers(std::move(escaped))});
}

void FlowAnalysis::exposeEntity(Space space, u32 index) {
  if (space == Space::Function) markValueEscaped({functionSets_[index]});
  if (space == Space::Global) exposeCell(firstGlobal_ + index, true, module_.globals[index].isMutable);
}

FlowAnalysis::Access& FlowAnalysis::getAccess(u32 set, u32 slot) {
  u32& index = accessIndex_[packPair(set, slot)];
  if (index != kNone) return accesses_[index];
  index = count(accesses_);
  return accesses_.emplace_back();
}

void FlowAnalysis::writeSlot(u32 set, u32 slot, Fact fact) {
  if (const u32 first = sets.getSingleAtom(set).firstCell; first != kNone) return storeCell(first + slot, fact);
  Fact& written = getAccess(set, slot).writtenFact;
  if (const Fact joined = joinFacts(written, fact); std::exchange(written, joined) == joined) return;
  if (sets.hasUnknown(set)) markValueEscaped(fact);
  sets.work += sets[set].size();
  for (const u32 member : sets[set])
    if (const u32 first = sets.atoms[member].firstCell; first != kNone) storeCell(first + slot, fact);
}

FlowAnalysis::Fact FlowAnalysis::readSlot(u32 set, u32 type, u32 slot, ValType result) {
  if (const u32 first = sets.getSingleAtom(set).firstCell; first != kNone) return loadCell(first + slot, result);
  Family& family = families_[getFamily(type, slot)];
  addReader(family.readers);
  Access& access = getAccess(set, slot);
  if (std::exchange(access.version, family.version) != family.version) {
    access.hostWrites = sets.hasUnknown(set);
    std::vector<u32> found;
    for (const u32 member : sets[set]) {
      if (sets.atoms[member].firstCell == kNone) continue;
      Cell& cell = cells_[sets.atoms[member].firstCell + slot];
      cell.isRead = true;
      access.hostWrites = access.hostWrites || cell.hostWrites;
      if (cell.fact.set == AtomSets::kEmpty) continue;
      access.readFact.global = found.empty() || access.readFact.global == cell.fact.global ? cell.fact.global : kNone;
      if (found.empty() || found.back() != cell.fact.set) found.push_back(cell.fact.set);
    }
    sets.work += sets[set].size();
    access.readFact.set = sets.joinSets(std::move(found));
  }
  return access.hostWrites ? joinFacts(access.readFact, getHostFact(result)) : access.readFact;
}

}  // namespace whittle::passes
