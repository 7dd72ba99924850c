#include "wasm/writer.h"

#include <algorithm>

#include "support/parallel.h"
#include "wasm/binary_format.h"
#include "wasm/branch_hints.h"
#include "wasm/code_writer.h"
#include "wasm/framing.h"
#include "wasm/import_writer.h"
#include "wasm/names.h"

namespace whittle::wasm {
namespace {

constexpr ValType kFuncRef = ValType::makeRef(AbstractHeap::Func, true);

class ModuleWriter {
 public:
  ModuleWriter(const Module& module, std::vector<OffsetPair>* offsets)
      : module_(module), offsets_(offsets), needsDeclaration_(module.functions.size()) {}

  Bytes writeBinary() && {
    // The element, data count and branch hint sections come before the code, but depend on it.
    encodeBodies();
    out_.writeBytes(kModuleHeader);
    writeCustomSections(Section::Custom);
    for (const Section section : kSectionOrder) {
      writeSection(section);
      writeCustomSections(section);
    }
    return std::move(out_).takeBytes();
  }

 private:
  /// The encoded bodies of a range of consecutive functions.
  struct Chunk {
    ByteWriter bodies;
    std::vector<OffsetPair> offsets;  ///< Relative to the start of the chunk.
    std::vector<u32> referenced;
    bool referencesData = false;
  };

  void encodeBodies() {
    // Branch hints must be collected in function order, so they require a single chunk.
    const u32 chunkSize = module_.branchHints.empty() ? 64 : count(module_.functions) + 1;
    chunks_.resize(count(module_.functions) / chunkSize + 1);
    PerThread<ByteWriter> scratch;
    forEachInParallel(count(chunks_), [&](u32 chunk) {
      for (u32 index = chunk * chunkSize; index < std::min((chunk + 1) * chunkSize, count(module_.functions)); ++index)
        if (!module_.functions[index].import) encodeBody(index, scratch.getLocal(), chunks_[chunk]);
    });
    for (const Chunk& chunk : chunks_) {
      for (const u32 function : chunk.referenced) needsDeclaration_[function] = true;
      needsDataCount_ = needsDataCount_ || chunk.referencesData;
    }
  }

  void encodeBody(u32 index, ByteWriter& body, Chunk& chunk) {
    const Function& function = module_.functions[index];
    const std::size_t firstOffset = chunk.offsets.size();
    const bool hasHints = !module_.branchHints.empty();
    body.clear();
    CodeWriter writer(body, module_);
    writer.writeLocals(function.locals);
    for (const Instruction& instruction : function.code.instructions) {
      if (offsets_ != nullptr) chunk.offsets.push_back({body.size(), instruction.origin});
      if (hasHints) hints_.recordInstruction(instruction, body.size());
      if (instruction.op == Op::RefFunc) chunk.referenced.push_back(instruction.index);
      chunk.referencesData |= getOpcodeInfo(instruction.op).referencedSpaces.has(Space::Data);
      writer.writeInstruction(instruction, function.code);
    }
    if (hasHints) hints_.endFunction(index);
    chunk.bodies.writeSizedBytes(body.getBytes());
    for (OffsetPair& pair : std::span(chunk.offsets).subspan(firstOffset))
      pair.output += chunk.bodies.size() - body.size();
  }

  void writeBodies() {
    const auto bodyCount =
        std::ranges::count_if(module_.functions, [](const Function& function) { return !function.import; });
    if (bodyCount == 0) return;
    u32 size = getUlebSize(bodyCount);
    for (const Chunk& chunk : chunks_) size += chunk.bodies.size();
    out_.writeByte(std::to_underlying(Section::Code));
    out_.writeLeb(size);
    out_.writeLeb(bodyCount);
    for (const Chunk& chunk : std::exchange(chunks_, {})) {
      for (const auto [output, origin] : chunk.offsets) offsets_->push_back({out_.size() + output, origin});
      out_.writeBytes(chunk.bodies.getBytes());
    }
  }

  void writeSection(Section section) {
    const u8 id = std::to_underlying(section);
    VectorWriter entries;
    switch (section) {
      case Section::Custom:
      case Section::Strings: return;
      case Section::Type: writeTypes(entries); break;
      case Section::Import: writeImports(entries); break;
      case Section::Function: writeDefinitions(entries, Space::Function); break;
      case Section::Table: writeDefinitions(entries, Space::Table); break;
      case Section::Memory: writeDefinitions(entries, Space::Memory); break;
      case Section::Tag: writeDefinitions(entries, Space::Tag); break;
      case Section::Global: writeDefinitions(entries, Space::Global); break;
      case Section::Export:
        for (const Export& exported : module_.exports) writeExport(entries.addEntry(), exported);
        break;
      case Section::Start: return writeNumberSection(id, module_.start);
      case Section::Element:
        for (const ElementSegment& segment : module_.elements) writeElements(entries.addEntry(), segment);
        writeDeclarations(entries);
        break;
      case Section::DataCount: return writeNumberSection(id, needsDataCount_ ? count(module_.data) : kNone);
      case Section::Code: return writeBodies();
      case Section::Data:
        for (const DataSegment& segment : module_.data) writeData(entries.addEntry(), segment);
        break;
    }
    entries.writeSection(out_, id);
  }

  void writeNumberSection(u8 id, u32 number) {
    if (number == kNone) return;
    out_.writeByte(id);
    out_.writeLeb(getUlebSize(number));
    out_.writeLeb(number);
  }

  void writeCustomSections(Section after) {
    for (const CustomSection& section : module_.customSections) {
      if (section.precedingSectionId != std::to_underlying(after)) continue;
      ByteWriter contents;
      contents.writeName(section.name);
      if (section.name == kNameSection && !section.isMalformed) {
        writeNames(contents, module_);
      } else if (section.name == kBranchHintSection && !section.isMalformed) {
        hints_.writeTo(contents);
      } else {
        contents.writeBytes(section.payload);
      }
      out_.writeByte(std::to_underlying(Section::Custom));
      out_.writeSizedBytes(contents.getBytes());
    }
  }

  void writeTypes(VectorWriter& entries) const {
    for (const TypeSpace::Group group : module_.types.getGroups()) {
      if (group.size == 0) continue;
      ByteWriter& out = entries.addEntry();
      if (group.size > 1) {
        out.writeByte(kRecCode);
        out.writeLeb(group.size);
      }
      for (u32 i = 0; i < group.size; ++i) CodeWriter(out, module_).writeDefinedType(module_.types[group.first + i]);
    }
  }

  static void writeLimits(ByteWriter& out, const Limits& limits, u8 flags = 0) {
    out.writeByte(flags | (limits.maximum ? kHasMaximum : 0) | (limits.is64 ? kIs64 : 0));
    out.writeLeb(limits.minimum);
    if (limits.maximum) out.writeLeb(*limits.maximum);
  }

  static void writeMemoryType(ByteWriter& out, const Memory& memory) {
    const bool hasPageSize = memory.pageSizeLog2 != kDefaultPageSizeLog2;
    writeLimits(out, memory.limits, (memory.isShared ? kIsShared : 0) | (hasPageSize ? kHasPageSize : 0));
    if (hasPageSize) out.writeLeb(memory.pageSizeLog2);
  }

  void writeEntityType(ByteWriter& out, Space space, u32 index) const {
    switch (space) {
      case Space::Function: return out.writeLeb(module_.functions[index].type);
      case Space::Table:
        CodeWriter(out, module_).writeValueType(module_.tables[index].type);
        return writeLimits(out, module_.tables[index].limits);
      case Space::Memory: return writeMemoryType(out, module_.memories[index]);
      case Space::Global:
        CodeWriter(out, module_).writeValueType(module_.globals[index].type);
        return out.writeByte(module_.globals[index].isMutable ? 1 : 0);
      default: out.writeByte(0); return out.writeLeb(module_.tags[index].type);
    }
  }

  void writeImports(VectorWriter& entries) const {
    std::vector<EncodedImport> imports;
    for (const auto [import, space, index] : collectImports(module_)) {
      ByteWriter type;
      type.writeByte(std::to_underlying(space));
      writeEntityType(type, space, index);
      imports.push_back({import, std::move(type).takeBytes()});
    }
    writeImportEntries(entries, imports, module_.features.has(Feature::CompactImports));
  }

  void writeDefinitions(VectorWriter& entries, Space space) {
    for (u32 index = 0; index < module_.getCount(space); ++index) {
      if (module_.getEntity(space, index).import) continue;
      ByteWriter& out = entries.addEntry();
      const Code* initializer = space == Space::Global ? &module_.globals[index].initializer : nullptr;
      if (space == Space::Table && module_.tables[index].initializer) {
        initializer = &*module_.tables[index].initializer;
        out.writeByte(kTableWithInitializer);
        out.writeByte(0);
      }
      writeEntityType(out, space, index);
      if (initializer != nullptr) writeExpression(out, *initializer);
    }
  }

  void writeExpression(ByteWriter& out, const Code& code) {
    for (const Instruction& instruction : code.instructions)
      if (instruction.op == Op::RefFunc) needsDeclaration_[instruction.index] = false;
    CodeWriter(out, module_).writeCode(code);
  }

  void writeExport(ByteWriter& out, const Export& exported) {
    if (exported.space == Space::Function) needsDeclaration_[exported.index] = false;
    out.writeName(exported.name);
    out.writeByte(std::to_underlying(exported.space));
    out.writeLeb(exported.index);
  }

  void writeElements(ByteWriter& out, const ElementSegment& segment) {
    const bool isList = segment.isListOfFunctions();
    u8 form = segment.mode == SegmentMode::Passive ? kNotActive : kNotActive | kExplicitIndex;
    if (segment.mode == SegmentMode::Active)
      form = segment.table == 0 && (isList || segment.type == kFuncRef) ? 0 : kExplicitIndex;
    out.writeByte(form | (isList ? 0 : kHasExpressions));
    if (form == kExplicitIndex) out.writeLeb(segment.table);
    if (segment.mode == SegmentMode::Active) writeExpression(out, segment.offset);
    if (form != 0 && isList) out.writeByte(0);
    if (form != 0 && !isList) CodeWriter(out, module_).writeValueType(segment.type);
    out.writeLeb(segment.size);
    if (!isList) return writeExpression(out, segment.items);
    for (const Instruction& item : segment.items.instructions) {
      if (item.op != Op::RefFunc) continue;
      needsDeclaration_[item.index] = false;
      out.writeLeb(item.index);
    }
  }

  void writeDeclarations(VectorWriter& segments) const {
    VectorWriter functions;
    for (u32 index = 0; index < needsDeclaration_.size(); ++index)
      if (needsDeclaration_[index]) functions.addEntry().writeLeb(index);
    if (functions.getEntryCount() == 0) return;
    ByteWriter& out = segments.addEntry();
    out.writeByte(kNotActive | kExplicitIndex);
    out.writeByte(0);
    functions.writeTo(out);
  }

  void writeData(ByteWriter& out, const DataSegment& segment) {
    if (segment.mode == SegmentMode::Active) {
      out.writeByte(segment.memory == 0 ? 0 : kExplicitIndex);
      if (segment.memory != 0) out.writeLeb(segment.memory);
      writeExpression(out, segment.offset);
    } else {
      out.writeByte(kNotActive);
    }
    out.writeSizedBytes(segment.bytes);
  }

  const Module& module_;
  std::vector<OffsetPair>* offsets_;
  ByteWriter out_;
  std::vector<Chunk> chunks_;
  BranchHintWriter hints_{module_};
  std::vector<bool> needsDeclaration_;
  bool needsDataCount_ = module_.keepsDataCount;
};

}  // namespace

Bytes writeModule(const Module& module, std::vector<OffsetPair>* offsets) {
  if (offsets != nullptr) offsets->clear();
  return ModuleWriter(module, offsets).writeBinary();
}

}  // namespace whittle::wasm
