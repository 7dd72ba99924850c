// Grammar of the `compiler.facts` section, with the JSON key of each member.
#include <concepts>

#include "facts/codec.h"

namespace whittle::facts {
namespace {

using Number = Codec::Number;

// clang-format off
Names getNames(FloatClass) { return "+0 -0 +normal -normal +subnormal -subnormal +infinity -infinity nan "; }
Names getNames(Use) { return "computation control address callArgument stored returned identity "; }
Names getNames(Escape) { return "return call global memory table heap throw host "; }
Names getNames(May) {
  return "trap throw diverge callUnknown callHost reenter suspend allocate observeIdentity beNondeterministic "
         "readGlobals writeGlobals readMemory writeMemory growMemory readTables writeTables growTables readHeap "
         "writeHeap synchronize waitOrNotify changeLocalState ";
}
Names getNames(Width) { return "i8 i16 i32 i64 "; }
Names getNames(Heat) { return "cold normal hot "; }
Names getNames(Inline) { return "default never prefer always "; }
Names getNames(Goal) { return "speed balanced size "; }
Names getNames(Heap::Kind) {
  return "index any eq struct array i31 func extern exn cont string none nofunc noextern noexn nocont ";
}
Names getNames(Constant::Kind) { return "integer f32 f64 v128 null func immutableGlobal "; }
Names getNames(Float::Kind) { return "f32 f64 "; }
Names getNames(Vector::Shape) { return "i8x16 i16x8 i32x4 i64x2 f32x4 f64x2 "; }
Names getNames(HeapBound::Kind) { return "exactly subtypeOf oneOf "; }
Names getNames(Reference::Nullness) { return "alwaysNull nonNull "; }
Names getNames(Alias::Kind) { return "parameter global site "; }
Names getNames(Provenance::Kind) { return "fresh aliasOf "; }
Names getNames(View::Kind) { return "exactly withSubtypes "; }
Names getNames(Writes::Kind) { return "none atInitialization only "; }
Names getNames(Population::Kind) { return "empty oneOf "; }
Names getNames(Mutation::Kind) { return "never atInitialization atRuntime "; }
Names getNames(Operand::Kind) { return "value constant "; }
Names getNames(Operand::Source) { return "site parameter result global "; }
Names getNames(Relation::Kind) { return "eq ne lt_s le_s lt_u le_u sameRef distinctRefs "; }
Names getNames(Allocation::Kind) { return "struct array closure box other "; }
Names getNames(Target::Kind) { return "function site "; }
Names getNames(Hint::Kind) { return "heat inline goal branch trips likelyCallee likelyType "; }
Names getNames(World::Kind) { return "open closedModule closedProgram "; }
// clang-format on

class SchemaVisitor {
 public:
  explicit SchemaVisitor(Codec& codec) : codec_(codec) {}

  /// Visits alternating `name` and `value` arguments.
  void visitPairs(Name name, auto& value, auto&&... rest) {
    visit(name, value);
    if constexpr (sizeof...(rest) > 0) visitPairs(rest...);
  }

 private:
  template <std::integral T>
  void visit(Name name, T& value) {
    constexpr Number kKind = std::signed_integral<T> ? Number::S64
                             : sizeof(T) == 8        ? Number::U64
                             : sizeof(T) == 4        ? Number::U32
                                                     : Number::Byte;
    auto wide = static_cast<u64>(value);
    codec_.visitNumber(name, kKind, wide);
    value = static_cast<T>(wide);
  }

  template <typename Enum>
    requires std::is_enum_v<Enum>
  void visit(Name name, Enum& value, u32* index = nullptr) {
    auto ordinal = static_cast<u8>(value);
    codec_.visitEnum(name, getNames(value), ordinal, index);
    value = static_cast<Enum>(ordinal);
  }

  void visit(Name name, bool& value) { codec_.visitFlag(name, value); }
  void visit(Name name, std::string& value) { codec_.visitString(name, value); }
  void visit(Name name, Heap& heap) { visit(name, heap.kind, &heap.index); }

  template <typename Enum>
  void visit(Name name, Mask<Enum>& mask) {
    codec_.visitMask(name, std::same_as<Enum, FloatClass> ? Number::U32 : Number::U64, getNames(Enum()), mask.bits);
  }

  template <typename T>
  void visit(Name name, std::optional<T>& value) {
    if (codec_.visitPresence(name, value.has_value())) visit(name, value ? *value : value.emplace());
  }

  /// Grows `list` one item at a time, so that a corrupt count cannot cause a large allocation.
  template <typename T>
  void visit(Name name, std::vector<T>& list) {
    const u32 size = codec_.beginList(name, count(list));
    for (u32 i = 0; i < size; ++i) visit(nullptr, i < list.size() ? list[i] : list.emplace_back());
    codec_.endList();
  }

  template <typename Record>
    requires std::is_class_v<Record>
  void visit(Name name, Record& record) {
    codec_.beginRecord(name);
    visitFields(record);
    codec_.endRecord();
  }

  void visitFields(Site& fact) { visitPairs("function", fact.function, "offset", fact.offset); }
  void visitFields(V128& fact) { visitPairs("low", fact.low, "high", fact.high); }
  void visitFields(ValueSite& fact) {
    visitFields(fact.site);
    visit("result", fact.result);
  }
  void visitFields(Origin& fact) {
    constexpr std::array kNames{"module", "declaration", "body", "expression", "sourceOffset", "specialization"};
    for (u32 i = 0; i < kNames.size(); ++i) visit(kNames[i], fact.ids[i]);
  }
  template <typename T>
  void visitFields(Range<T>& fact) {
    visitPairs("min", fact.min, "max", fact.max);
  }
  template <typename T>
  void visitFields(KnownBits<T>& fact) {
    visitPairs("knownZero", fact.zero, "knownOne", fact.one);
  }

  void visitFields(Constant& fact) {
    visit("kind", fact.kind);
    switch (fact.kind) {
      case Constant::Kind::Integer: return visitPairs("width", fact.width, "bits", fact.bits);
      case Constant::Kind::F32: return visit("bits", fact.index);
      case Constant::Kind::F64: return visit("bits", fact.bits);
      case Constant::Kind::V128: return visit("bits", fact.vector);
      case Constant::Kind::Null: return visit("heap", fact.heap);
      default: return visit("index", fact.index);
    }
  }
  void visitFields(Integer& fact) {
    visitPairs("width", fact.width, "unsigned", fact.unsignedRange, "signed", fact.signedRange, "bits", fact.bits,
               "nonzero", fact.isNonzero);
  }
  void visitFields(Float& fact) { visitPairs("type", fact.kind, "classes", fact.classes); }
  void visitFields(Vector& fact) { visitPairs("bits", fact.bits, "splat", fact.splat, "shape", fact.shape); }
  void visitFields(HeapBound& fact) {
    visit("kind", fact.kind);
    if (fact.kind == HeapBound::Kind::OneOf) return visit("heaps", fact.heaps);
    fact.heaps.resize(1);
    visit("heap", fact.heaps[0]);
  }
  void visitFields(Reference& fact) {
    visitPairs("nullness", fact.nullness, "type", fact.heap, "targets", fact.targets);
  }
  void visitFields(Value& fact) {
    visitPairs("oneOf", fact.oneOf, "integer", fact.integer, "float", fact.floating, "vector", fact.vector, "reference",
               fact.reference);
  }

  void visitFields(Effects& fact) {
    constexpr std::array kNames{"globalsRead",   "globalsWritten", "memoriesRead", "memoriesWritten", "tablesRead",
                                "tablesWritten", "typesRead",      "typesWritten", "callees"};
    visit("may", fact.may);
    for (u32 i = 0; i < kNames.size(); ++i) visit(kNames[i], fact.sets[i]);
  }
  void visitFields(Parameter& fact) {
    visitPairs("index", fact.index, "value", fact.value, "uses", fact.uses, "escapes", fact.escapes);
  }
  void visitFields(Alias& fact) {
    visit("kind", fact.kind);
    fact.kind == Alias::Kind::Site ? visit("site", fact.site) : visit("index", fact.index);
  }
  void visitFields(Provenance& fact) {
    visit("kind", fact.kind);
    if (fact.kind == Provenance::Kind::AliasOf) visit("aliases", fact.aliases);
  }
  void visitFields(Result& fact) {
    visitPairs("index", fact.index, "value", fact.value, "provenance", fact.provenance);
  }
  void visitFields(Boundary& fact) {
    visitPairs("allCallsKnown", fact.allCallsKnown, "addressTaken", fact.addressTaken, "hostCallable",
               fact.hostCallable);
  }
  void visitFields(Profile& fact) { visitPairs("count", fact.count, "heat", fact.heat); }
  void visitFields(Function& fact) {
    visitPairs("index", fact.index, "effects", fact.effects, "parameters", fact.parameters, "results", fact.results,
               "boundary", fact.boundary, "profile", fact.profile, "inline", fact.inlining);
  }
  void visitFields(IndexedValue& fact) { visitPairs("index", fact.index, "value", fact.value); }
  void visitFields(Signature& fact) {
    visitPairs("type", fact.type, "parameters", fact.parameters, "results", fact.results, "allCallsKnown",
               fact.allCallsKnown);
  }

  void visitFields(View& fact) { visitPairs("kind", fact.kind, "type", fact.type); }
  void visitFields(Writes& fact) {
    visit("kind", fact.kind);
    if (fact.kind == Writes::Kind::Only) visit("sites", fact.sites);
  }
  void visitFields(Population& fact) {
    visit("kind", fact.kind);
    if (fact.kind == Population::Kind::OneOf) visit("heaps", fact.heaps);
  }
  void visitFields(FieldUsage& fact) {
    visitPairs("neverRead", fact.neverRead, "neverWrittenAfterInit", fact.neverWrittenAfterInit);
  }
  void visitFields(Field& fact) {
    visitPairs("view", fact.view, "index", fact.index, "value", fact.value, "writes", fact.writes, "usage", fact.usage);
  }
  void visitFields(Element& fact) { visitPairs("view", fact.view, "value", fact.value, "writes", fact.writes); }
  void visitFields(Type& fact) {
    visitPairs("index", fact.index, "population", fact.population, "fields", fact.fields, "element", fact.element);
  }
  void visitFields(Mutation& fact) { visitPairs("kind", fact.kind, "sites", fact.sites); }
  void visitFields(Global& fact) {
    visitPairs("index", fact.index, "initial", fact.initial, "steady", fact.steady, "mutation", fact.mutation);
  }
  void visitFields(TableEntry& fact) { visitPairs("slot", fact.slot, "reference", fact.reference); }
  void visitFields(Table& fact) {
    visitPairs("index", fact.index, "mutation", fact.mutation, "mayGrow", fact.mayGrow, "default", fact.fallback,
               "entries", fact.entries, "complete", fact.isComplete);
  }

  void visitFields(Expression& fact) { visitPairs("site", fact.site, "value", fact.value, "origin", fact.origin); }
  void visitFields(Operand& fact) {
    visit("kind", fact.kind);
    if (fact.kind == Operand::Kind::Constant) return visit("constant", fact.constant);
    visit("of", fact.of);
    if (fact.of == Operand::Source::Site) return visit("site", fact.site);
    if (fact.of != Operand::Source::Global) visit("function", fact.function);
    visit("index", fact.index);
  }
  void visitFields(Relation& fact) {
    visitPairs("at", fact.at, "left", fact.left, "kind", fact.kind, "right", fact.right);
  }
  void visitFields(Call& fact) {
    visitPairs("site", fact.site, "target", fact.target, "profile", fact.profile, "inline", fact.inlining, "origin",
               fact.origin);
  }
  void visitFields(Branch::Counts& fact) { visitPairs("taken", fact.taken, "notTaken", fact.notTaken); }
  void visitFields(Branch& fact) {
    visitPairs("site", fact.site, "profile", fact.profile, "heat", fact.heat, "origin", fact.origin);
  }
  void visitFields(Loop::Counts& fact) { visitPairs("backEdges", fact.backEdges, "trips", fact.trips); }
  void visitFields(Loop& fact) {
    visitPairs("site", fact.site, "profile", fact.profile, "heat", fact.heat, "origin", fact.origin);
  }
  void visitFields(AllocatedField& fact) {
    visitPairs("index", fact.index, "noLaterWrites", fact.noLaterWrites, "value", fact.value);
  }
  void visitFields(Allocation& fact) {
    visitPairs("site", fact.site, "kind", fact.kind, "type", fact.type, "escapes", fact.escapes, "identityUnobserved",
               fact.identityUnobserved, "threadConfined", fact.threadConfined, "length", fact.length, "fields",
               fact.fields, "origin", fact.origin);
  }
  void visitFields(Access& fact) {
    visitPairs("site", fact.site, "inBounds", fact.inBounds, "alignLog2", fact.alignLog2, "origin", fact.origin);
  }
  void visitFields(Arithmetic& fact) {
    visitPairs("site", fact.site, "noSignedWrap", fact.noSignedWrap, "noUnsignedWrap", fact.noUnsignedWrap,
               "exactDivision", fact.exactDivision, "origin", fact.origin);
  }
  void visitFields(Body& fact) {
    visitPairs("function", fact.function, "expressions", fact.expressions, "relations", fact.relations, "calls",
               fact.calls, "branches", fact.branches, "loops", fact.loops, "allocations", fact.allocations, "accesses",
               fact.accesses, "arithmetic", fact.arithmetic);
  }

  void visitFields(Target& fact) {
    visit("kind", fact.kind);
    fact.kind == Target::Kind::Site ? visitFields(fact.site) : visit("function", fact.site.function);
  }
  void visitFields(Hint& fact) {
    visit("kind", fact.kind);
    if (fact.kind > Hint::Kind::Goal) fact.target.kind = Target::Kind::Site;
    Site& site = fact.target.site;
    switch (fact.kind) {
      case Hint::Kind::Heat: return visitPairs("target", fact.target, "heat", fact.heat);
      case Hint::Kind::Inline: return visitPairs("target", fact.target, "inline", fact.inlining);
      case Hint::Kind::Goal: return visitPairs("target", fact.target, "goal", fact.goal);
      case Hint::Kind::Branch: return visitPairs("site", site, "probability", fact.likelihood);
      case Hint::Kind::Trips: return visitPairs("site", site, "trips", fact.trips);
      case Hint::Kind::LikelyCallee:
        return visitPairs("site", site, "function", fact.index, "confidence", fact.likelihood);
      case Hint::Kind::LikelyType: {
        ValueSite value{site, fact.index};
        visitPairs("site", value, "heap", fact.heap, "confidence", fact.likelihood);
        site = value.site;
        fact.index = value.result;
      }
    }
  }

  void visitFields(Producer& fact) { visitPairs("name", fact.name, "version", fact.version, "build", fact.build); }
  void visitFields(World& fact) {
    visitPairs("kind", fact.kind, "hostCallsExports", fact.hostCallsExports, "hostMutatesExports",
               fact.hostMutatesExports);
  }
  void visitFields(Section& fact) {
    visitPairs("fingerprint", fact.fingerprint, "producer", fact.producer, "world", fact.world, "functions",
               fact.functions, "signatures", fact.signatures, "types", fact.types, "globals", fact.globals, "tables",
               fact.tables, "bodies", fact.bodies, "hints", fact.hints);
  }

  Codec& codec_;
};

}  // namespace

void visitSection(Codec& codec, Section& section) { SchemaVisitor(codec).visitPairs(nullptr, section); }

}  // namespace whittle::facts
