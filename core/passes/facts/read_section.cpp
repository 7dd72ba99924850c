#include <algorithm>

#include "facts/codec.h"
#include "passes/facts/fact_reader.h"
#include "support/error.h"
#include "support/function_ref.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using facts::May;
using facts::Reason;

/// Converts `may` to effects. No bit covers passive segments, so `reachesSegments` adds reads and writes of them.
Effects toEffects(facts::Mask<May> may, bool reachesSegments) {
  using enum Effect;
  constexpr Effects kAll = kCallEffects;
  constexpr Effects kSegments{ReadsSegment, WritesSegment};
  // A nondeterministic call must not be reused, or moved across a write.
  constexpr Effects kNondeterministic = (kAll & kReads) | Allocates;
  // clang-format off
  constexpr std::array<Effects, static_cast<u8>(May::Count)> kEffectsByBit{
      Traps, Throws, Diverges, kAll, kAll, kAll, kAll, Allocates, Effects(), kNondeterministic,
      ReadsGlobal, WritesGlobal, ReadsMemory, WritesMemory, Effects{ReadsMemory, WritesMemory},
      ReadsTable, WritesTable, Effects{ReadsTable, WritesTable}, ReadsHeap, WritesHeap,
      Synchronizes, Effects{Synchronizes, Diverges}, kSegments};
  // clang-format on
  Effects bound = reachesSegments ? kSegments : Effects();
  for (u32 bit = 0; bit < kEffectsByBit.size(); ++bit)
    if (may.has(static_cast<May>(bit))) bound |= kEffectsByBit[bit];
  return bound;
}

ValType getCheckedType(const std::vector<ValType>& types, u32 index) {
  requireFact(index < types.size(), Reason::IndexOutOfRange);
  return types[index];
}

Assumption computeInitialValue(const Global& global) {
  Assumption initial(global.type);
  if (global.import || global.initializer.instructions.size() != 2) return initial;
  const Instruction& constant = global.initializer.instructions[0];
  if (isNumberConstant(constant.op)) return Assumption::fromSet(global.type, {constant.getBits()});
  if (constant.op == Op::RefFunc) initial.targets = {constant.index};
  if (constant.op == Op::RefFunc || constant.op == Op::RefNull)
    initial.add(analysis::ValueRange::fromConstant(1, constant.op == Op::RefFunc ? 1 : 0));
  return initial;
}

}  // namespace

void readSection(FactBase& base, std::string_view name, ByteView input, const Module& module, const Policy& policy) {
  const auto section = std::ranges::find(module.customSections, name, &CustomSection::name);
  if (section == module.customSections.end()) return;
  const facts::FactId first = base.statuses.getNextId();
  const auto rejectSection = [&](Reason reason, const std::string& message) {
    base.statuses.rejectSection(first, reason, "the " + section->name + " section is not used: " + message);
  };
  if (std::ranges::count(module.customSections, name, &CustomSection::name) > 1)
    return rejectSection(Reason::RepeatedSection, "the module has more than one");
  const bool isAnnotation = name != facts::kSectionName;
  try {
    if (isAnnotation && !readAnnotations(base, input, module, section->payload))
      rejectSection(Reason::IndexOutOfRange, "a function index is out of range");
    if (!isAnnotation && !FactReader(base, input, module, policy).readFacts(facts::decodeSection(section->payload)))
      rejectSection(Reason::IndexOutOfRange, "an index is out of range, so it describes another module");
  } catch (const Error& error) {
    if (isAnnotation) return rejectSection(Reason::Malformed, error.message);
    if (error.code == ErrorCode::Unsupported) return rejectSection(Reason::UnknownVersion, error.message);
    rejectSection(Reason::Malformed, error.message + ", at section offset " + std::to_string(error.offset));
  }
}

bool FactReader::readFacts(const facts::Section& section) {
  hasSubtypes_.resize(module_.types.size());
  for (u32 type = 0; type < module_.types.size(); ++type)
    if (module_.types[type].supertype != kNone)
      hasSubtypes_[module_.types.getCanonicalType(module_.types[type].supertype)] = 1;

  hasPassiveSegments_ = std::ranges::contains(module_.data, SegmentMode::Passive, &DataSegment::mode) ||
                        std::ranges::contains(module_.elements, SegmentMode::Passive, &ElementSegment::mode);

  if (section.world) checkFact(Family::World, kNone, [] {});
  for (const facts::Function& function : section.functions) readFunction(function);
  for (const facts::Signature& signature : section.signatures) readSignature(signature);
  for (const facts::Type& type : section.types) readType(type);
  for (const facts::Global& global : section.globals) checkFact(Family::Global, kNone, [&] { readGlobal(global); });
  for (const facts::Table& table : section.tables) checkFact(Family::Table, kNone, [&] { readTable(table); });
  for (const facts::Body& body : section.bodies) readBody(body);
  body_ = kNone;
  for (const facts::Hint& hint : section.hints) readHint(hint);
  return isInRange_;
}

void FactReader::checkFact(Family family, u32 function, FunctionRef<void()> check) {
  fact_ = base_.statuses.addFact(family, {function});
  try {
    if (function != kNone) requireIndex(module_, Space::Function, function);
    check();
  } catch (const InvalidFact& invalid) {
    if (invalid.reason == Reason::IndexOutOfRange) {
      isInRange_ = false;
    } else {
      base_.statuses.rejectFact(fact_, invalid.reason);
    }
  }
}

bool FactReader::checkIndex(Space space, u32 index) {
  isInRange_ = isInRange_ && index < module_.getCount(space);
  return index < module_.getCount(space);
}

void FactReader::checkSites(std::span<const facts::Site> sites) {
  for (const facts::Site site : sites) getInstruction(site);
}

void FactReader::readFunction(const facts::Function& function) {
  const u32 index = function.index;
  if (!checkIndex(Space::Function, index)) return;
  const DefinedType& signature = module_.getSignature(index);
  if (function.effects) checkFact(Family::Effects, index, [&] { readEffects(index, *function.effects); });
  for (const facts::Parameter& parameter : function.parameters) {
    checkFact(Family::Parameter, index, [&] {
      const ValType type = getCheckedType(signature.params, parameter.index);
      requireFact(!parameter.uses || parameter.uses->isValid(), Reason::InvalidValue);
      requireFact(!parameter.escapes || parameter.escapes->isValid(), Reason::InvalidValue);
      if (parameter.value) addFact(Subject::Parameter, index, parameter.index, readAssumption(*parameter.value, type));
    });
  }
  for (const facts::Result& result : function.results) {
    checkFact(Family::Result, index, [&] {
      const ValType type = getCheckedType(signature.results, result.index);
      for (const facts::Alias& alias :
           result.provenance ? std::span(result.provenance->aliases) : std::span<const facts::Alias>()) {
        if (alias.kind == facts::Alias::Kind::Parameter) getCheckedType(signature.params, alias.index);
        if (alias.kind == facts::Alias::Kind::Global) requireIndex(module_, Space::Global, alias.index);
        if (alias.kind == facts::Alias::Kind::Site) getResultType(alias.site);
      }
      if (result.value) addFact(Subject::Result, index, result.index, readAssumption(*result.value, type));
    });
  }
  if (function.boundary) checkFact(Family::Boundary, index, [] {});
  const facts::Target target{facts::Target::Kind::Function, {index}};
  if (function.profile) readHeat(target, function.profile->heat);
  if (function.inlining) readInlining(target, *function.inlining);
}

void FactReader::readEffects(u32 function, const facts::Effects& effects) {
  constexpr std::array kSetSpaces{Space::Global, Space::Memory, Space::Table, Space::Type, Space::Function};
  constexpr std::array kRequiredBits{May::ReadGlobals, May::WriteGlobals, May::ReadMemory, May::WriteMemory,
                                     May::ReadTables,  May::WriteTables,  May::ReadHeap,   May::WriteHeap};
  bool isConsistent = true;
  for (u32 i = 0; i < effects.sets.size(); ++i) {
    if (!effects.sets[i] || effects.sets[i]->empty()) continue;
    requireIndex(module_, kSetSpaces[i / 2], std::ranges::max(*effects.sets[i]));
    if (i < kRequiredBits.size() && !effects.may.has(kRequiredBits[i]))
      isConsistent = isConsistent && ((kRequiredBits[i] == May::WriteMemory && effects.may.has(May::GrowMemory)) ||
                                      (kRequiredBits[i] == May::WriteTables && effects.may.has(May::GrowTables)));
  }
  requireFact(effects.may.isValid(), Reason::InvalidValue);
  requireFact(isConsistent, Reason::Contradiction);
  Assumption bounded;
  bounded.effects = toEffects(effects.may, hasPassiveSegments_ && !module_.functions[function].import);
  addFact(Subject::Effects, function, 0, std::move(bounded));
}

void FactReader::readSignature(const facts::Signature& signature) {
  checkFact(Family::Signature, kNone, [&] {
    requireIndex(module_, Space::Type, signature.type);
    const DefinedType& type = module_.types[signature.type];
    requireFact(type.kind == DefinedType::Kind::Function, Reason::WrongType);
    for (const facts::IndexedValue& entry : signature.parameters) {
      Assumption assumption = readAssumption(entry.value, getCheckedType(type.params, entry.index));
      if (signature.allCallsKnown)
        addFact(Subject::SignatureParameter, signature.type, entry.index, std::move(assumption));
    }
    for (const facts::IndexedValue& entry : signature.results)
      addFact(Subject::SignatureResult, signature.type, entry.index,
              readAssumption(entry.value, getCheckedType(type.results, entry.index)));
  });
}

void FactReader::readType(const facts::Type& type) {
  if (!checkIndex(Space::Type, type.index)) return;
  if (type.population) {
    checkFact(Family::Population, kNone, [&] {
      const ValType objectType = ValType::makeRef(HeapType::fromIndex(type.index), true);
      const facts::Reference reference{.heap = {{facts::HeapBound::Kind::OneOf, type.population->heaps}}};
      addFact(Subject::Population, type.index, 0, readAssumption({.reference = reference}, objectType));
    });
  }
  for (const facts::Field& field : type.fields)
    checkFact(Family::Field, kNone, [&] { readField(field.view, field.index, false, field.value, field.writes); });
  if (const auto& element = type.element)
    checkFact(Family::Field, kNone, [&] { readField(element->view, 0, true, element->value, element->writes); });
}

void FactReader::readField(facts::View view, u32 index, bool isElement, const std::optional<facts::Value>& value,
                           const std::optional<facts::Writes>& writes) {
  using Kind = DefinedType::Kind;
  requireIndex(module_, Space::Type, view.type);
  const DefinedType& type = module_.types[view.type];
  requireFact(type.kind == (isElement ? Kind::Array : Kind::Struct), Reason::WrongType);
  requireFact(index < type.fields.size(), Reason::IndexOutOfRange);
  if (writes) checkSites(writes->sites);
  if (!value) return;
  Assumption assumption = readAssumption(*value, type.fields[index].type);
  // A read through a type may access any subtype, including one defined by another module.
  const bool isLeaf =
      type.isFinal || (policy_.closedWorld && hasSubtypes_[module_.types.getCanonicalType(view.type)] == 0);
  if (view.kind == facts::View::Kind::WithSubtypes || isLeaf)
    addFact(Subject::Field, view.type, index, std::move(assumption));
}

void FactReader::readGlobal(const facts::Global& fact) {
  requireIndex(module_, Space::Global, fact.index);
  const Global& global = module_.globals[fact.index];
  if (fact.mutation && fact.mutation->sites) checkSites(*fact.mutation->sites);
  Assumption observed = computeInitialValue(global);
  if (fact.initial) requireFact(observed.add(readAssumption(*fact.initial, global.type)), Reason::Contradiction);
  const Assumption steady = readAssumption(fact.steady.value_or(facts::Value()), global.type);
  if (!global.isMutable || (fact.mutation && fact.mutation->kind == facts::Mutation::Kind::Never)) {
    requireFact(observed.add(steady), Reason::Contradiction);
  } else {
    // Code that runs during initialization can still observe the initial value.
    observed = observed.computeJoin(steady);
  }
  addFact(Subject::Global, fact.index, 0, std::move(observed));
}

void FactReader::readTable(const facts::Table& table) {
  requireIndex(module_, Space::Table, table.index);
  const ValType type = module_.tables[table.index].type;
  if (table.mutation && table.mutation->sites) checkSites(*table.mutation->sites);
  readAssumption({.reference = table.fallback}, type);
  const bool isFixed = table.mutation && table.mutation->kind == facts::Mutation::Kind::Never;
  for (const facts::TableEntry& entry : table.entries) {
    Assumption assumption = readAssumption({.reference = entry.reference}, type);
    if (isFixed && entry.slot < kNone)
      addFact(Subject::TableSlot, table.index, static_cast<u32>(entry.slot), std::move(assumption));
  }
}

}  // namespace whittle::passes
