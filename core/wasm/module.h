// A decoded module. In each index space the imports come first.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wasm/code.h"
#include "wasm/identity.h"
#include "wasm/type_space.h"

namespace whittle::wasm {

/// Returns the term for an entry of `space` in messages, such as "function" or "data segment".
std::string_view getSpaceName(Space space);

struct Import {
  std::string module;
  std::string field;
  u32 position = 0;  ///< Sort key for the import section.
};

/// Base of all importable definitions.
struct Entity : Identity {
  std::optional<Import> import;
  std::string name;  ///< From the name section.
};

/// The encoded name maps of a function's locals and labels. They are written only if the code is unchanged.
struct InnerNames {
  ByteView locals;
  ByteView labels;
  std::optional<u64> fingerprint;  ///< Hash of the code that the names apply to.
};

/// A restriction on transforming a function, set by hints or the policy.
enum class Constraint : u8 { NoInlining, NoOutlining, NoMerging };

struct Function : Entity {
  void discardBody() {
    locals = std::vector<ValType>();
    code = {};
  }
  void replaceBodyWithTrap(u32 origin = kNone) {
    discardBody();
    code.instructions = {{.op = Op::Unreachable, .origin = origin}, {.op = Op::End}};
  }

  u32 type = 0;
  std::vector<ValType> locals;  ///< Excludes parameters.
  Code code;
  Flags<Constraint> constraints;
  InnerNames innerNames;
};

struct Limits {
  u64 minimum = 0;
  std::optional<u64> maximum;
  bool is64 = false;

  ValType getAddressType() const { return is64 ? ValType::I64 : ValType::I32; }
};

struct Table : Entity {
  ValType type;
  Limits limits;
  std::optional<Code> initializer;
};

inline constexpr u8 kDefaultPageSizeLog2 = 16;

struct Memory : Entity {
  Limits limits;
  bool isShared = false;
  u8 pageSizeLog2 = kDefaultPageSizeLog2;

  /// Returns the size of `pages` in bytes. Saturates, since a 64-bit memory may have 2^64 bytes.
  u64 convertPagesToBytes(u64 pages) const { return std::min(pages, UINT64_MAX >> pageSizeLog2) << pageSizeLog2; }
};

struct Global : Entity {
  ValType type;
  bool isMutable = false;
  Code initializer;
  bool isStackPointer = false;  ///< Set only with the `privateStack` policy.
};

struct Tag : Entity {
  u32 type = 0;
};

struct Export {
  std::string name;
  Space space = Space::Function;
  u32 index = 0;
};

struct Reference {
  Space space;
  u32 index;
};

enum class SegmentMode : u8 { Active, Passive, Declared };

struct ElementSegment {
  SegmentMode mode = SegmentMode::Active;
  u32 table = 0;
  Code offset;
  ValType type;
  u32 size = 0;
  Code items;  ///< `size` concatenated constant expressions, each with its `end`.
  std::string name;

  /// Returns whether the segment can be encoded as a vector of function indices.
  bool isListOfFunctions() const;
};

struct DataSegment {
  SegmentMode mode = SegmentMode::Active;
  u32 memory = 0;
  Code offset;
  Bytes bytes;
  std::string name;
};

struct CustomSection {
  std::string name;
  ByteView payload;           ///< Points into the input, or into other storage that outlives the module.
  u8 precedingSectionId = 0;  ///< The id of the last standard section before it, or 0.
  bool isMalformed = false;   ///< Set only for decoded sections: names and branch hints.
  /// Owns the payload of a section that was rewritten.
  std::shared_ptr<const Bytes> storage;
};

struct TypeOrigin : Identity {
  std::string name;
  std::vector<std::string> fields;
};

struct BranchHint {
  u32 origin;  ///< Of an `if` or `br_if`.
  bool isLikely;
};

class Labels;
class Origins;

struct Module {
  TypeSpace types;
  std::vector<Function> functions;
  std::vector<Table> tables;
  std::vector<Memory> memories;
  std::vector<Global> globals;
  std::vector<Tag> tags;
  std::vector<Export> exports;
  u32 start = kNone;
  std::vector<ElementSegment> elements;
  std::vector<DataSegment> data;
  std::vector<CustomSection> customSections;
  /// Entities referenced by facts or the policy. They are renumbered, but never removed or merged.
  std::vector<Reference> pinnedReferences;
  std::string name;
  std::vector<TypeOrigin> typeOrigins;  ///< By type index. May have no entries for generated types.
  std::vector<BranchHint> branchHints;  ///< Sorted by origin.
  /// Features used by the input, and therefore allowed in the output.
  Features features;
  /// Features required only by the input's encoding, such as reference types for an overlong table index.
  Features encodingFeatures;
  /// Features that could not be fully lowered. The output may use them, but passes must not add uses.
  Features residualFeatures;
  /// Whether `features` includes exceptions only because of tags and `throw`, which both exception proposals define.
  bool hasOnlyTags = false;
  /// Whether to write a data count section even if no instruction needs one.
  bool keepsDataCount = false;

  PerSpace<u32> nextIds{};
  /// Non-null if explanations are requested. The text printer then uses labels as identifiers.
  std::shared_ptr<const Labels> labels;
  /// Non-null if inlining and merging history is tracked.
  std::shared_ptr<Origins> origins;

  u32 getCount(Space space) const;
  /// Returns entry `index` of `space`, which must be importable.
  const Entity& getEntity(Space space, u32 index) const;
  /// Returns the type index of a function or tag, or `kNone` for any other `space`.
  u32 getSignatureIndex(Space space, u32 index) const;
  /// Returns the parameter and result types of a function or tag, or the value type of a global or table.
  std::vector<ValType> collectValueTypes(Space space, u32 index) const;
  /// Returns the types of all locals of `function`, parameters first.
  std::vector<ValType> collectLocalTypes(const Function& function) const;
  /// Returns the entry's name from the name section, or an empty string.
  std::string_view getName(Space space, u32 index) const;
  /// Returns the least supertype of `type` that `features` can express: without typed references, the top type.
  ValType widenToExpressible(ValType type) const;
  u32 getInputOffset(u32 origin) const;
  /// Returns the origin for an instruction that replaces two with origins `kept` and `other`.
  u32 mergeOrigins(u32 kept, u32 other) const;
  /// Returns the features required to load the input. Tags alone count as legacy exceptions, the older proposal.
  Features getRequiredFeatures() const;
  /// Returns the used features that are not in `allowed`. Either exception proposal allows tags and `throw`.
  Features getDisallowedFeatures(Features allowed) const;
  const DefinedType& getSignature(u32 function) const { return types[functions[function].type]; }
  /// Returns whether the run-time type of `function` is its declared type. An import may have any subtype.
  bool hasExactType(u32 function) const { return !functions[function].import || getSignature(function).isFinal; }
};

struct ImportEntry {
  const Import* import;
  Space space;
  u32 index;
};

/// Returns all imports in import section order.
std::vector<ImportEntry> collectImports(const Module& module);

}  // namespace whittle::wasm
