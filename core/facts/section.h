// Data model of `compiler.facts`, version 1 (see docs/facts.md). Members and enumerators are in encoding order.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/integers.h"

namespace whittle::facts {

inline constexpr std::string_view kSectionName = "compiler.facts";
inline constexpr u32 kVersion = 1;

/// Bit set over `Enum`. Decoded input may set any of the 64 bits; see `isValid`.
template <typename Enum>
struct Mask {
  u64 bits = 0;

  bool has(Enum member) const { return (bits >> static_cast<u32>(member) & 1) != 0; }
  bool isValid() const { return bits >> static_cast<u32>(Enum::Count) == 0; }
};

// clang-format off
enum class FloatClass : u8 {
  PlusZero, MinusZero, PlusNormal, MinusNormal, PlusSubnormal, MinusSubnormal, PlusInfinity, MinusInfinity, Nan, Count
};
enum class Use : u8 { Computation, Control, Address, CallArgument, Stored, Returned, Identity, Count };
enum class Escape : u8 { Return, Call, Global, Memory, Table, Heap, Throw, Host, Count };
enum class May : u8 {
  Trap, Throw, Diverge, CallUnknown, CallHost, Reenter, Suspend, Allocate, ObserveIdentity, BeNondeterministic,
  ReadGlobals, WriteGlobals, ReadMemory, WriteMemory, GrowMemory, ReadTables, WriteTables, GrowTables, ReadHeap,
  WriteHeap, Synchronize, WaitOrNotify, ChangeLocalState, Count
};
enum class Width : u8 { I8, I16, I32, I64 };
enum class Heat : u8 { Cold, Normal, Hot };
enum class Inline : u8 { Default, Never, Prefer, Always };
enum class Goal : u8 { Speed, Balanced, Size };

struct Site { u32 function = 0; u32 offset = 0; };
struct ValueSite { Site site; u32 result = 0; };
struct Origin { std::array<std::optional<u64>, 6> ids; };
struct V128 { u64 low = 0; u64 high = 0; };
template <typename T> struct Range { T min = 0; T max = 0; };
template <typename T> struct KnownBits { T zero{}; T one{}; };

struct Heap {
  enum class Kind : u8 {
    Index, Any, Eq, Struct, Array, I31, Func, Extern, Exn, Cont, String, None, NoFunc, NoExtern, NoExn, NoCont
  };
  Kind kind{};
  u32 index = 0;
};
// clang-format on

struct Constant {
  enum class Kind : u8 { Integer, F32, F64, V128, Null, Func, ImmutableGlobal };
  Kind kind{};
  Width width{};
  u64 bits = 0;
  u32 index = 0;  ///< Function index, global index, or f32 bit pattern.
  V128 vector;
  Heap heap;
};

struct Integer {
  Width width{};
  std::optional<Range<u64>> unsignedRange;
  std::optional<Range<i64>> signedRange;
  std::optional<KnownBits<u64>> bits;
  bool isNonzero = false;
};

struct Float {
  enum class Kind : u8 { F32, F64 };
  Kind kind{};
  Mask<FloatClass> classes;
};

struct Vector {
  enum class Shape : u8 { I8x16, I16x8, I32x4, I64x2, F32x4, F64x2 };
  std::optional<KnownBits<V128>> bits;
  std::optional<Constant> splat;
  std::optional<Shape> shape;
};

struct HeapBound {
  enum class Kind : u8 { Exactly, SubtypeOf, OneOf };
  Kind kind{};
  std::vector<Heap> heaps;  ///< Has exactly one element unless `kind` is `OneOf`.
};

struct Reference {
  enum class Nullness : u8 { AlwaysNull, NonNull };
  std::optional<Nullness> nullness;
  std::optional<HeapBound> heap;
  std::optional<std::vector<u32>> targets;
};

struct Value {
  std::optional<std::vector<Constant>> oneOf;
  std::optional<Integer> integer;
  std::optional<Float> floating;
  std::optional<Vector> vector;
  std::optional<Reference> reference;
};

struct Effects {
  Mask<May> may;
  /// Read and write sets of globals, memories, tables and heap types, in that order, followed by the direct callees.
  std::array<std::optional<std::vector<u32>>, 9> sets;
};

struct Parameter {
  u32 index = 0;
  std::optional<Value> value;
  std::optional<Mask<Use>> uses;
  std::optional<Mask<Escape>> escapes;
};

struct Alias {
  enum class Kind : u8 { Parameter, Global, Site };
  Kind kind{};
  u32 index = 0;
  ValueSite site;
};

struct Provenance {
  enum class Kind : u8 { Fresh, AliasOf };
  Kind kind{};
  std::vector<Alias> aliases;
};

struct Result {
  u32 index = 0;
  std::optional<Value> value;
  std::optional<Provenance> provenance;
};

// clang-format off
struct Boundary { bool allCallsKnown = false; bool addressTaken = false; bool hostCallable = false; };
struct Profile { std::optional<u64> count; std::optional<Heat> heat; };
struct IndexedValue { u32 index = 0; Value value; };
// clang-format on

struct Function {
  u32 index = 0;
  std::optional<Effects> effects;
  std::vector<Parameter> parameters;
  std::vector<Result> results;
  std::optional<Boundary> boundary;
  std::optional<Profile> profile;
  std::optional<Inline> inlining;
};

struct Signature {
  u32 type = 0;
  std::vector<IndexedValue> parameters;
  std::vector<IndexedValue> results;
  bool allCallsKnown = false;
};

struct View {
  enum class Kind : u8 { Exactly, WithSubtypes };
  Kind kind{};
  u32 type = 0;
};

struct Writes {
  enum class Kind : u8 { None, AtInitialization, Only };
  Kind kind{};
  std::vector<Site> sites;
};

struct Population {
  enum class Kind : u8 { Empty, OneOf };
  Kind kind{};
  std::vector<Heap> heaps;
};

struct FieldUsage {
  bool neverRead = false;
  bool neverWrittenAfterInit = false;
};

struct Field {
  View view;
  u32 index = 0;
  std::optional<Value> value;
  std::optional<Writes> writes;
  std::optional<FieldUsage> usage;
};

struct Element {
  View view;
  std::optional<Value> value;
  std::optional<Writes> writes;
};

struct Type {
  u32 index = 0;
  std::optional<Population> population;
  std::vector<Field> fields;
  std::optional<Element> element;
};

struct Mutation {
  enum class Kind : u8 { Never, AtInitialization, AtRuntime };
  Kind kind{};
  std::optional<std::vector<Site>> sites;
};

struct Global {
  u32 index = 0;
  std::optional<Value> initial;
  std::optional<Value> steady;
  std::optional<Mutation> mutation;
};

struct TableEntry {
  u64 slot = 0;
  Reference reference;
};

struct Table {
  u32 index = 0;
  std::optional<Mutation> mutation;
  std::optional<bool> mayGrow;
  std::optional<Reference> fallback;
  std::vector<TableEntry> entries;
  bool isComplete = false;
};

struct Expression {
  ValueSite site;
  Value value;
  std::optional<Origin> origin;
};

struct Operand {
  enum class Kind : u8 { Value, Constant };
  enum class Source : u8 { Site, Parameter, Result, Global };
  Kind kind{};
  Source of{};
  ValueSite site;
  u32 function = 0;
  u32 index = 0;
  Constant constant;
};

struct Relation {
  enum class Kind : u8 { Eq, Ne, LtS, LeS, LtU, LeU, SameRef, DistinctRefs };
  Site at;
  Operand left;
  Kind kind{};
  Operand right;
};

struct Call {
  Site site;
  std::optional<u32> target;
  std::optional<Profile> profile;
  std::optional<Inline> inlining;
  std::optional<Origin> origin;
};

struct Branch {
  struct Counts {
    u64 taken = 0;
    u64 notTaken = 0;
  };
  Site site;
  std::optional<Counts> profile;
  std::optional<Heat> heat;
  std::optional<Origin> origin;
};

struct Loop {
  struct Counts {
    std::optional<u64> backEdges;
    std::optional<u64> trips;
  };
  Site site;
  std::optional<Counts> profile;
  std::optional<Heat> heat;
  std::optional<Origin> origin;
};

struct AllocatedField {
  u32 index = 0;
  bool noLaterWrites = false;
  std::optional<Value> value;
};

struct Allocation {
  enum class Kind : u8 { Struct, Array, Closure, Box, Other };
  ValueSite site;
  Kind kind{};
  u32 type = 0;
  std::optional<Mask<Escape>> escapes;
  bool identityUnobserved = false;
  bool threadConfined = false;
  std::optional<Integer> length;
  std::vector<AllocatedField> fields;
  std::optional<Origin> origin;
};

struct Access {
  Site site;
  bool inBounds = false;
  std::optional<u32> alignLog2;
  std::optional<Origin> origin;
};

struct Arithmetic {
  Site site;
  bool noSignedWrap = false;
  bool noUnsignedWrap = false;
  bool exactDivision = false;
  std::optional<Origin> origin;
};

struct Body {
  u32 function = 0;
  std::vector<Expression> expressions;
  std::vector<Relation> relations;
  std::vector<Call> calls;
  std::vector<Branch> branches;
  std::vector<Loop> loops;
  std::vector<Allocation> allocations;
  std::vector<Access> accesses;
  std::vector<Arithmetic> arithmetic;
};

struct Target {
  enum class Kind : u8 { Function, Site };
  Kind kind{};
  Site site;  ///< `site.offset` is unused if `kind` is `Function`.
};

struct Hint {
  enum class Kind : u8 { Heat, Inline, Goal, Branch, Trips, LikelyCallee, LikelyType };
  Kind kind{};
  Target target;  ///< Always a site unless `kind` is `Heat`, `Inline` or `Goal`.
  Heat heat{};
  Inline inlining{};
  Goal goal{};
  u32 index = 0;       ///< Function index for `LikelyCallee`; result index for `LikelyType`.
  u32 likelihood = 0;  ///< Branch probability or confidence.
  u64 trips = 0;
  Heap heap;
};

struct Producer {
  std::string name;
  std::string version;
  std::optional<std::string> build;
};

struct World {
  enum class Kind : u8 { Open, ClosedModule, ClosedProgram };
  Kind kind{};
  bool hostCallsExports = false;
  bool hostMutatesExports = false;
};

struct Section {
  std::optional<std::vector<u8>> fingerprint;
  std::optional<Producer> producer;
  std::optional<World> world;
  std::vector<Function> functions;
  std::vector<Signature> signatures;
  std::vector<Type> types;
  std::vector<Global> globals;
  std::vector<Table> tables;
  std::vector<Body> bodies;
  std::vector<Hint> hints;
};

}  // namespace whittle::facts
