#include "wasm/reader.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "support/parallel.h"
#include "wasm/binary_format.h"
#include "wasm/branch_hints.h"
#include "wasm/code_reader.h"
#include "wasm/framing.h"
#include "wasm/names.h"
#include "wasm/proposals.h"
#include "wasm/text.h"
#include "wasm/type_reader.h"

namespace whittle::wasm {
namespace {

constexpr u8 kLinkingVersion = 2;

class ModuleReader {
 public:
  explicit ModuleReader(bool keepCode, std::optional<u32> onlyFunction = {})
      : keepCode_(keepCode), onlyFunction_(onlyFunction) {}

  Module readBinary(ByteView bytes, LimitKind limits = LimitKind::Input) && {
    ByteReader file(bytes, limits);
    fileSize_ = count(bytes);
    file.checkLimit(bytes.size(), kMaxModuleSize);
    if (bytes.size() < kMagic.size() || !std::ranges::equal(file.readBytes(4), kMagic))
      ByteReader(bytes).throwMalformed("expected a WebAssembly module, which begins with \\0asm");
    if (const ByteReader version = file; !std::ranges::equal(file.readBytes(4), ByteView(kModuleHeader).last(4)))
      version.throwMalformed("expected version 1 of the binary format");
    for (auto allowed = kSectionOrder.begin(); !file.isAtEnd();) {
      const Section section{file.readByte()};
      if (section == Section::Strings) file.throwUnsupported(kStrings);
      if (section != Section::Custom) {
        allowed = std::find(allowed, kSectionOrder.end(), section);
        if (allowed == kSectionOrder.end())
          file.throwUnexpectedByte(section > Section::Tag ? "the id of a section"
                                                          : "each section at most once, and in order");
        ++allowed;
        lastSection_ = section;
      }
      in_ = file.readSizedSlice();
      readSection(section);
      in_.expectEnd("section");
    }
    checkBodyCount(bodyOffsets_.size());
    if (dataCount_.value_or(0) != 0 && !hasData_) file.throwMalformed("expected a data section: data count is nonzero");
    rejectObjectFile();
    recordFeatures();
    if (keepCode_) {
      assignIds();
      decodeCustomSections();
    }
    return std::move(module_);
  }

 private:
  TypeReader createTypeReader() { return {in_, module_, module_.features}; }

  void readVector(Limit limit, u32 existingCount, auto readEntry) {
    for (u32 remaining = in_.readLength(limit, existingCount); remaining > 0; --remaining) readEntry();
  }

  void readSection(Section section) {
    switch (section) {
      case Section::Custom: return readCustomSection();
      case Section::Type:
        return readVector(kMaxRecursionGroups, 0, [&] { createTypeReader().readRecursionGroup(module_.types); });
      case Section::Import: return readVector(kMaxImports, 0, [&] { readImports(); });
      case Section::Function:
        module_.functions.reserve(importedFunctions_ + ByteReader(in_).readLength(kMaxFunctions));
        return readVector(kMaxFunctions, 0, [&] { readFunctionType(); });
      case Section::Table: return readVector(kMaxTables, count(module_.tables), [&] { readTable(); });
      case Section::Memory: return readVector(kMaxMemories, count(module_.memories), [&] { readMemoryType(); });
      case Section::Tag: return readVector(kMaxTags, 0, [&] { readTagType(); });
      case Section::Global: return readVector(kMaxGlobals, 0, [&] { readGlobal(); });
      case Section::Export: return readVector(kMaxExports, 0, [&] { readExport(); });
      case Section::Start: return readStart();
      case Section::Element: return readVector(kMaxElementSegments, 0, [&] { readElementSegment(); });
      case Section::DataCount: return readDataCount();
      case Section::Code: return readBodies();
      case Section::Data: return readDataSegments();
      case Section::Strings: std::unreachable();
    }
  }

  void readCustomSection() {
    const std::string_view name = in_.readName();
    if (name == "linking" && !in_.isAtEnd() && in_.peekByte() == kLinkingVersion) linkingOffset_ = in_.getOffset();
    module_.customSections.push_back(
        {std::string(name), in_.readBytes(in_.getBytesLeft()), std::to_underlying(lastSection_)});
  }

  /// Throws an `Error` for a relocatable object file. Output linked with `--emit-relocs` also has a linking section,
  /// but has exports or a start function, and a memory other than the `__linear_memory` import.
  void rejectObjectFile() const {
    if (linkingOffset_ == kNone) return;
    const bool importsLinearMemory = std::ranges::any_of(module_.memories, [](const Memory& memory) {
      return memory.import && memory.import->field == "__linear_memory";
    });
    if (importsLinearMemory || module_.memories.empty() || (module_.exports.empty() && module_.start == kNone))
      throw Error(ErrorCode::WrongFile, "this is a relocatable object file (it has a linking section): link it first",
                  linkingOffset_);
  }

  Entity& readFunctionType() {
    return module_.functions.emplace_back(Function{.type = createTypeReader().readSignatureIndex()});
  }

  Limits readLimits(u8 flags) {
    Limits limits{.minimum = in_.readLeb64(), .is64 = (flags & kIs64) != 0};
    if ((flags & kHasMaximum) != 0) limits.maximum = in_.readLeb64();
    if (limits.is64) module_.features |= Feature::Memory64;
    if (limits.minimum > limits.maximum.value_or(limits.minimum))
      in_.throwInvalid("expected a minimum size no greater than the maximum");
    return limits;
  }

  /// Checks that `limits` fit the address space. One table element or memory page covers 2^`unitLog2` addresses.
  void checkSize(const Limits& limits, u32 unitLog2) const {
    const u64 maximum = (makeLowMask(limits.is64 ? 64 : 32) >> unitLog2) + (unitLog2 == 0 ? 0 : 1);
    if (limits.maximum.value_or(limits.minimum) > maximum)
      in_.throwInvalid("expected a size of at most " + std::to_string(maximum));
  }

  Table& readTableType() {
    const ValType type = createTypeReader().readElementType();
    const u8 flags = in_.readByte();
    if (flags > (kHasMaximum | kIsShared | kIs64)) in_.throwUnexpectedByte("the flags of a table");
    if ((flags & kIsShared) != 0) in_.throwUnsupported(kSharedEverything);
    const Limits limits = readLimits(flags);
    checkSize(limits, 0);
    return module_.tables.emplace_back(Table{.type = type, .limits = limits});
  }

  u8 readPageSize() {
    module_.features |= Feature::CustomPageSizes;
    const u32 log2 = in_.readLeb32();
    if (log2 != 0 && log2 != kDefaultPageSizeLog2) in_.throwInvalid("expected a page size of 1 or 65536 bytes");
    return static_cast<u8>(log2);
  }

  Entity& readMemoryType() {
    const u8 flags = in_.readByte();
    if (flags >= 2 * kHasPageSize) in_.throwUnexpectedByte("the flags of a memory");
    const Memory memory{.limits = readLimits(flags),
                        .isShared = (flags & kIsShared) != 0,
                        .pageSizeLog2 = (flags & kHasPageSize) != 0 ? readPageSize() : kDefaultPageSizeLog2};
    checkSize(memory.limits, memory.pageSizeLog2);
    if (memory.isShared && !memory.limits.maximum) in_.throwInvalid("expected a shared memory to have a maximum size");
    if (memory.isShared) module_.features |= Feature::Threads;
    return module_.memories.emplace_back(memory);
  }

  Global readGlobalType() {
    return {.type = createTypeReader().readValueType(), .isMutable = createTypeReader().readMutability()};
  }

  Entity& readTagType() {
    if (in_.readByte() != 0) in_.throwUnexpectedByte("the attribute of an exception tag");
    const u32 type = createTypeReader().readSignatureIndex();
    if (!module_.types[type].results.empty()) in_.throwInvalid("expected the type of a tag to have no results");
    return module_.tags.emplace_back(Tag{.type = type});
  }

  Entity& readImportType() {
    switch (const u8 kind = in_.readByte(); Space{kind}) {
      case Space::Function: ++importedFunctions_; return readFunctionType();
      case Space::Table: return readTableType();
      case Space::Memory: return readMemoryType();
      case Space::Global: return module_.globals.emplace_back(readGlobalType());
      case Space::Tag: return readTagType();
      default:
        if (kind == 0x20) in_.throwUnsupported(kCustomDescriptors);
        in_.throwUnexpectedByte("the kind of an import");
    }
  }

  void readImport(std::string_view module, std::string_view field) {
    readImportType().import = {std::string(module), std::string(field), importCount_++};
    in_.checkLimit(module_.tables.size(), kMaxTables);
    in_.checkLimit(module_.memories.size(), kMaxMemories);
  }

  /// Reads one import, or a compact group of them.
  void readImports() {
    const std::string_view module = in_.readName();
    const std::string_view field = in_.readName();
    if (!field.empty() || (in_.peekByte() != kGroupOfOneType && in_.peekByte() != kGroupOfManyTypes))
      return readImport(module, field);
    module_.features |= Feature::CompactImports;
    const auto readGroup = [&](auto readEntry) {
      in_.checkLimit(importNameBytes_ += u64{ByteReader(in_).readLeb32()} * module.size(), kMaxGroupedNameBytes);
      readVector(kMaxImports, importCount_, readEntry);
    };
    if (in_.readByte() == kGroupOfManyTypes) return readGroup([&] { readImport(module, in_.readName()); });

    const ByteReader type = in_;
    skipImportType();
    readGroup([&] {
      const std::string_view name = in_.readName();
      const ByteReader rest = std::exchange(in_, type);
      readImport(module, name);
      in_ = rest;
    });
  }

  void skipImportType() {
    const Space space{in_.peekByte()};
    const u32 importedFunctions = importedFunctions_;
    readImportType();
    importedFunctions_ = importedFunctions;
    switch (space) {
      case Space::Function: return module_.functions.pop_back();
      case Space::Table: return module_.tables.pop_back();
      case Space::Memory: return module_.memories.pop_back();
      case Space::Global: return module_.globals.pop_back();
      default: return module_.tags.pop_back();
    }
  }

  void readTable() {
    const bool hasInitializer = in_.acceptByte(kTableWithInitializer);
    if (hasInitializer && in_.readByte() != 0) in_.throwUnexpectedByte("a zero byte");
    Table& table = readTableType();
    if (hasInitializer) {
      module_.features |= Feature::TypedReferences;
      code_.readExpression(in_, table.type, table.initializer.emplace());
    } else if (!table.type.isDefaultable()) {
      in_.throwInvalid("expected a table of " + toText(table.type) + " to have an initializer");
    }
  }

  void readGlobal() {
    Global global = readGlobalType();
    code_.readExpression(in_, global.type, global.initializer);
    module_.globals.push_back(std::move(global));
  }

  void readExport() {
    const std::string_view name = in_.readName();
    if (!exportNames_.insert(name).second)
      in_.throwInvalid("expected distinct export names, found " + quoteName(name) + " twice");
    const Space space{in_.readByte()};
    if (!isImportable(space)) in_.throwUnexpectedByte("the kind of an export");
    const u32 index = createTypeReader().readIndex(space);
    if (space == Space::Function) declarations_.addFunction(index);
    if (space == Space::Global && module_.globals[index].isMutable) module_.features |= Feature::MutableGlobals;
    module_.exports.push_back({std::string(name), space, index});
  }

  void readStart() {
    module_.start = createTypeReader().readIndex(Space::Function);
    const DefinedType& type = module_.getSignature(module_.start);
    if (!type.params.empty() || !type.results.empty())
      in_.throwInvalid("expected a start function with no parameters and no results");
  }

  /// Reads the table or memory index of an active segment.
  u32 readTarget(u32 flags, Space space) {
    if ((flags & kExplicitIndex) != 0) {
      module_.encodingFeatures |= Feature::BulkMemory;
      return createTypeReader().readIndex(space);
    }
    if (module_.getCount(space) == 0)
      in_.throwInvalid("expected a " + std::string(getSpaceName(space)) + " for an active segment");
    return 0;
  }

  void readElementSegment() {
    ElementSegment& segment = module_.elements.emplace_back();
    const u32 flags = in_.readLeb32();
    if (flags >= 2 * kHasExpressions) in_.throwUnexpectedByte("the flags of an element segment");
    if ((flags & kNotActive) == 0) {
      segment.table = readTarget(flags, Space::Table);
      code_.readExpression(in_, module_.tables[segment.table].limits.getAddressType(), segment.offset);
    } else {
      segment.mode = (flags & kExplicitIndex) != 0 ? SegmentMode::Declared : SegmentMode::Passive;
      module_.features |= segment.mode == SegmentMode::Passive ? Feature::BulkMemory : Feature::ReferenceTypes;
    }
    const bool hasExpressions = (flags & kHasExpressions) != 0;
    segment.type = ValType::makeRef(AbstractHeap::Func, hasExpressions);
    if ((flags & (kNotActive | kExplicitIndex)) != 0) {
      if (hasExpressions) segment.type = createTypeReader().readElementType();
      if (!hasExpressions && in_.readByte() != 0) in_.throwUnexpectedByte("the element kind 0");
    }
    if (segment.mode == SegmentMode::Active &&
        !module_.types.isSubtype(segment.type, module_.tables[segment.table].type))
      in_.throwInvalid("expected elements of " + toText(module_.tables[segment.table].type) + ", found " +
                       toText(segment.type));
    readElementItems(segment, hasExpressions);
  }

  void readElementItems(ElementSegment& segment, bool hasExpressions) {
    segment.size = in_.readLength(kMaxElementItems);
    std::vector<Instruction>& items = segment.items.instructions;
    items.reserve(std::size_t{segment.size} * 2);
    for (u32 i = 0; i < segment.size; ++i) {
      if (hasExpressions) {
        code_.readExpression(in_, segment.type, segment.items);
        continue;
      }
      const u32 origin = in_.getOffset();
      const u32 function = createTypeReader().readIndex(Space::Function);
      declarations_.addFunction(function);
      items.insert(items.end(), {{.op = Op::RefFunc, .index = function, .origin = origin}, {.op = Op::End}});
    }
  }

  void readDataCount() {
    dataCount_ = in_.readLeb32();
    in_.checkLimit(*dataCount_, kMaxDataSegments);
    if (*dataCount_ > fileSize_) in_.throwMalformed("expected no more data segments than the file has bytes");
    module_.encodingFeatures |= Feature::BulkMemory;
    module_.data.resize(*dataCount_);
    module_.keepsDataCount = declarations_.hasDataCount = true;
  }

  void checkBodyCount(std::size_t bodies) const {
    const std::size_t expected = module_.functions.size() - importedFunctions_;
    if (bodies != expected)
      in_.throwMalformed("expected " + std::to_string(expected) + " function bodies, found " + std::to_string(bodies));
  }

  void readBodies() {
    checkBodyCount(in_.readLeb32());
    std::vector<ByteReader> bodies;
    try {
      while (importedFunctions_ + bodies.size() < module_.functions.size()) {
        bodies.push_back(in_.readSizedSlice());
        bodyOffsets_.push_back(bodies.back().getOffset());
      }
    } catch (Error& error) {
      // Decode the preceding bodies first, so that the earliest error in the file is reported.
      decodeBodies(bodies);
      error.function = importedFunctions_ + count(bodies);
      throw;
    }
    decodeBodies(bodies);
  }

  void decodeBodies(std::span<const ByteReader> bodies) {
    PerThread<CodeReader> readers;
    forEachInParallel(count(bodies), [&](u32 body) {
      const u32 index = importedFunctions_ + body;
      if (onlyFunction_ && onlyFunction_ != index) return;
      CodeReader& reader = readers.getLocal(module_, declarations_);
      try {
        reader.readBody(bodies[body], module_.functions[index], keepCode_);
      } catch (Error& error) {
        error.function = index;
        if (keepCode_) error.instruction = reader.findInstructionIndex(error.offset);
        throw;
      }
    });
    readers.forEach([&](const CodeReader& reader) {
      module_.features |= reader.getUsedFeatures();
      module_.encodingFeatures |= reader.getEncodingFeatures();
    });
  }

  void readDataSegments() {
    const u32 size = in_.readLength(kMaxDataSegments);
    if (size != dataCount_.value_or(size))
      in_.throwMalformed("expected " + std::to_string(module_.data.size()) + " data segments, found " +
                         std::to_string(size));
    hasData_ = true;
    module_.data.resize(size);
    for (DataSegment& segment : module_.data) {
      const u32 flags = in_.readLeb32();
      if (flags > kExplicitIndex) in_.throwUnexpectedByte("the flags of a data segment");
      if (flags == kNotActive) {
        segment.mode = SegmentMode::Passive;
        module_.features |= Feature::BulkMemory;
      } else {
        segment.memory = readTarget(flags, Space::Memory);
        code_.readExpression(in_, module_.memories[segment.memory].limits.getAddressType(), segment.offset);
      }
      const ByteView bytes = in_.readSizedSlice().peekRest();
      if (keepCode_) segment.bytes.assign(bytes.begin(), bytes.end());
    }
  }

  /// Records module-level features, and the features implied by those already recorded.
  void recordFeatures() {
    Features& features = module_.features |= code_.getUsedFeatures();
    if (std::ranges::any_of(module_.globals, [](const Global& global) { return global.import && global.isMutable; }))
      features |= Feature::MutableGlobals;
    if (module_.tables.size() > 1) features |= Feature::ReferenceTypes;
    if (module_.memories.size() > 1) features |= Feature::MultipleMemories;
    // Both exception proposals define tags and `throw`.
    module_.hasOnlyTags = !module_.tags.empty() && !features.has({Feature::LegacyExceptions, Feature::Exceptions});
    if (module_.hasOnlyTags) features |= Feature::Exceptions;
    if (features.has(Feature::RelaxedSimd)) features |= Feature::Simd;
    if (features.has(Feature::Gc)) features |= Feature::TypedReferences;
    if (features.has(Feature::TypedReferences)) features |= Feature::ReferenceTypes;
  }

  void assignIds() {
    module_.typeOrigins.resize(module_.types.size());
    const auto assignSpaceIds = [&](Space space, auto& entries) {
      for (Identity& entry : entries) entry = {module_.nextIds[space]++, false};
    };
    assignSpaceIds(Space::Type, module_.typeOrigins);
    assignSpaceIds(Space::Function, module_.functions);
    assignSpaceIds(Space::Table, module_.tables);
    assignSpaceIds(Space::Memory, module_.memories);
    assignSpaceIds(Space::Global, module_.globals);
    assignSpaceIds(Space::Tag, module_.tags);
  }

  void decodeCustomSections() {
    bool hasNames = false;
    bool hasHints = false;
    for (CustomSection& section : module_.customSections) {
      if (section.name == kNameSection) {
        // A debug copy stores its labels in a second name section, after any that the output retains.
        section.isMalformed = (std::exchange(hasNames, true) && !onlyFunction_) || !readNames(section.payload, module_);
      } else if (section.name == kBranchHintSection) {
        section.isMalformed = std::exchange(hasHints, true) || !readBranchHints(section.payload, bodyOffsets_, module_);
      }
    }
  }

  Module module_;
  Declarations declarations_;
  CodeReader code_{module_, declarations_};  ///< For constant expressions.
  bool keepCode_;
  std::optional<u32> onlyFunction_;
  ByteReader in_{ByteView()};  ///< The current section.
  Section lastSection_ = Section::Custom;
  u32 fileSize_ = 0;
  u32 linkingOffset_ = kNone;
  u32 importCount_ = 0;
  u64 importNameBytes_ = 0;
  u32 importedFunctions_ = 0;
  std::optional<u32> dataCount_;
  bool hasData_ = false;
  std::vector<u32> bodyOffsets_;
  std::unordered_set<std::string_view> exportNames_;
};

}  // namespace

Module readModule(ByteView bytes) { return ModuleReader(true).readBinary(bytes); }

Module readOneFunction(ByteView bytes, u32 function) { return ModuleReader(true, function).readBinary(bytes); }

Module validateModule(ByteView bytes, LimitKind limits) { return ModuleReader(false).readBinary(bytes, limits); }

}  // namespace whittle::wasm
