#include "passes/closed_world/atoms.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "analysis/evaluate.h"
#include "support/hash.h"
#include "support/sort.h"

namespace whittle::passes {
namespace {

using wasm::HeapType;
using wasm::ValType;

/// An i32 may be a class id that indexes a method table, so large i32 sets are worth tracking.
constexpr u32 kMaxI32Atoms = 4096;
constexpr u32 kMaxOtherAtoms = 4;
constexpr u64 kStorageCost = 4;
constexpr u64 kAtomCost = 100;

}  // namespace

u32& Memo::operator[](u64 key) {
  Id<Memo>& id = index.findOrAddKey(mixHash(0, key), [&](Id<Memo> other) { return keys[other.index] == key; });
  if (id) return values[id.index];
  id = Id<Memo>(count(keys));
  keys.push_back(key);
  return values.emplace_back(kNone);
}

AtomSets::AtomSets(const wasm::Module& module, PrivateTypes types) : types_(module.types), privateTypes_(types) {
  internSet({});
  addAtom({Atom::Unknown});
  joinSets(addAtom({Atom::Null}), kUnknown);
}

u32 AtomSets::internSet(std::vector<u32> sorted) {
  work += sorted.size();
  if (work > budget) throw BudgetExceeded{};
  if (sorted.size() > 1 && atoms[sorted.back()].kind >= Atom::I32) {
    const u32 maxSize = atoms[sorted.back()].kind == Atom::I32 ? kMaxI32Atoms : kMaxOtherAtoms;
    if (sorted[0] == kUnknownAtom || sorted.size() > maxSize) return kUnknown;
  }
  Id<Atom>& id = index_.findOrAddKey(std::ranges::fold_left(sorted, u64{0}, mixHash),
                                     [&](Id<Atom> other) { return sets_[other.index] == sorted; });
  if (!id) {
    id = Id<Atom>(count(sets_));
    work += kStorageCost * sorted.size();
    sets_.push_back(std::move(sorted));
  }
  return id.index;
}

u32 AtomSets::addAtom(const Atom& atom) {
  work += kAtomCost;
  atoms.push_back(atom);
  isSeen_.push_back(false);
  return internSet({count(atoms) - 1});
}

u32 AtomSets::fromMembers(std::vector<u32> members) {
  work += members.size();
  u32 kept = 0;
  for (const u32 atom : members) {
    if (!isSeen_[atom]) members[kept++] = atom;
    isSeen_[atom] = true;
  }
  std::vector<u32> distinct(members.begin(), members.begin() + kept);
  for (const u32 atom : distinct) isSeen_[atom] = false;
  if (!std::ranges::is_sorted(distinct)) sortAscending(distinct);
  return internSet(std::move(distinct));
}

u32 AtomSets::internNumber(ValType type, u64 bits) {
  u32& set = (type == ValType::I32 ? i32s_ : otherNumbers_)[bits];
  if (set == kNone) set = addAtom({.kind = type == ValType::I32 ? Atom::I32 : Atom::OtherNumber, .bits = bits});
  return set;
}

u32 AtomSets::joinSets(u32 left, u32 right) {
  if (left > right) std::swap(left, right);
  if (left == right || left == kEmpty) return right;
  u32& set = joins_[packPair(left, right)];
  if (set != kNone) return set;
  std::vector<u32> members;
  members.reserve(sets_[left].size() + sets_[right].size());
  std::ranges::set_union(sets_[left], sets_[right], std::back_inserter(members));
  return set = internSet(std::move(members));
}

u32 AtomSets::joinSets(std::vector<u32> sets) {
  sortAscending(sets);
  std::vector<u32> members;
  for (u32 i = 0; i < sets.size(); ++i)
    if (i == 0 || sets[i] != sets[i - 1]) members.insert(members.end(), sets_[sets[i]].begin(), sets_[sets[i]].end());
  return fromMembers(std::move(members));
}

u32 AtomSets::filterSet(u32 set, ValType type) {
  u32& filtered = filters_[packPair(set, type.toBits())];
  if (filtered != kNone) return filtered;
  const HeapType heap = type.getHeap();
  const bool isPrivate = heap.isIndex() && heap.getIndex() - privateTypes_.first < privateTypes_.size &&
                         types_[heap.getIndex()].kind != wasm::DefinedType::Kind::Function;
  std::vector<u32> members;
  for (const u32 member : sets_[set]) {
    const Atom& atom = atoms[member];
    if (atom.kind == Atom::Unknown ? !isPrivate && !heap.isBottom()
        : atom.kind == Atom::Null  ? type.isNullable()
                                   : types_.isSubtype(HeapType::fromIndex(atom.type), heap))
      members.push_back(member);
  }
  work += sets_[set].size();
  return filtered = internSet(std::move(members));
}

u32 AtomSets::evaluateOp(wasm::Op op, u32 left, u32 right) {
  if (left == kUnknown || right == kUnknown || (sets_[left].size() > 1 && sets_[right].size() > 1)) return kUnknown;
  if (evaluations_.size() <= std::to_underlying(op)) evaluations_.resize(std::to_underlying(op) + 1);
  u32& set = evaluations_[std::to_underlying(op)][packPair(left, right)];
  if (set != kNone) return set;
  std::vector<u32> members;
  for (const u32 first : (*this)[left]) {
    for (const u32 second : (*this)[right]) {
      const std::optional<u64> bits = analysis::evaluateScalar(op, atoms[first].bits, atoms[second].bits);
      if (!bits) return set = kUnknown;
      const u32 result = internNumber(wasm::getOpcodeInfo(op).result, *bits);
      members.push_back(sets_[result][0]);
    }
  }
  return set = fromMembers(std::move(members));
}

}  // namespace whittle::passes
