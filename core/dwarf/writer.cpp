#include "dwarf/writer.h"

#include "dwarf/constants.h"

namespace whittle::dwarf {
namespace {

using wasm::ByteWriter;

enum class AbbrevCode : u8 { Unit = 1, Declaration, LinkedDeclaration, Body, Call, LeafBody, LeafCall };

Bytes encodeAbbreviations() {
  using enum Attribute;
  using enum Form;
  ByteWriter out;
  const auto addAbbreviation = [&](AbbrevCode code, Tag tag, bool hasChildren,
                                   std::initializer_list<std::pair<Attribute, Form>> fields) {
    out.writeLeb(std::to_underlying(code));
    out.writeLeb(std::to_underlying(tag));
    out.writeByte(hasChildren ? 1 : 0);
    for (const auto& [attribute, form] : fields) {
      out.writeLeb(std::to_underlying(attribute));
      out.writeLeb(std::to_underlying(form));
    }
    out.writeLittleEndian(0, 2);
  };
  addAbbreviation(AbbrevCode::Unit, Tag::CompileUnit, true,
                  {{Producer, Strp}, {Name, Strp}, {StmtList, SecOffset}, {LowPc, Addr}, {Ranges, SecOffset}});
  addAbbreviation(AbbrevCode::Declaration, Tag::Subprogram, false,
                  {{Name, Strp}, {DeclFile, Udata}, {DeclLine, Udata}, {Inline, Data1}});
  addAbbreviation(AbbrevCode::LinkedDeclaration, Tag::Subprogram, false,
                  {{LinkageName, Strp}, {Name, Strp}, {DeclFile, Udata}, {DeclLine, Udata}, {Inline, Data1}});
  for (const bool hasCalls : {true, false}) {
    addAbbreviation(hasCalls ? AbbrevCode::Body : AbbrevCode::LeafBody, Tag::Subprogram, hasCalls,
                    {{AbstractOrigin, Ref4}, {LowPc, Addr}, {HighPc, Udata}});
    addAbbreviation(
        hasCalls ? AbbrevCode::Call : AbbrevCode::LeafCall, Tag::InlinedSubroutine, hasCalls,
        {{AbstractOrigin, Ref4}, {Ranges, SecOffset}, {CallFile, Udata}, {CallLine, Udata}, {CallColumn, Udata}});
  }
  out.writeByte(0);
  return std::move(out).takeBytes();
}

/// The size of the unit header (length, version, abbreviation offset, address size) plus the compile unit entry.
constexpr u32 kFirstDeclarationOffset = 4 + 2 + 4 + 1 + 1 + 5 * 4;
constexpr u8 kInlineKindInlined = 1;

}  // namespace

void Writer::writeStringOffset(ByteWriter& entry, const std::string& text) {
  const auto [found, isNew] = stringOffsets_.try_emplace(text, strings_.size());
  if (isNew) writeString(strings_, text);
  entry.writeLittleEndian(found->second, 4);
}

void Writer::writeRanges(ByteWriter& entry, std::span<const Range> ranges) {
  entry.writeLittleEndian(ranges_.size(), 4);
  for (const auto [start, end] : ranges) ranges_.writeLittleEndian(u64{end} << 32 | start, 8);
  ranges_.writeLittleEndian(0, 8);
}

u32 Writer::internDeclaration(u32 subprogram) {
  u32& offset = declarationOffsets_[subprogram];
  if (offset != kNone) return offset;
  offset = kFirstDeclarationOffset + declarations_.size();
  const auto& [name, linkageName, position] = sources_.subprograms[subprogram];
  declarations_.writeByte(
      std::to_underlying(linkageName.empty() ? AbbrevCode::Declaration : AbbrevCode::LinkedDeclaration));
  if (!linkageName.empty()) writeStringOffset(declarations_, linkageName);
  writeStringOffset(declarations_, name);
  declarations_.writeLeb(lines_.getFileNumber(position.file));
  declarations_.writeLeb(position.line);
  declarations_.writeByte(kInlineKindInlined);
  return offset;
}

Writer::Extents Writer::computeExtents(std::span<const Row<Location>> rows, u32 end) const {
  Extents extents;
  for (u32 i = 0; i < rows.size(); ++i) {
    const Range range{rows[i].address, i + 1 < rows.size() ? rows[i + 1].address : end};
    for (u32 frame = rows[i].value.frame; frame != kNone; frame = sources_.frames[frame].caller) {
      std::vector<Range>& ranges = extents[frame].ranges;
      if (ranges.empty()) extents[sources_.frames[frame].caller].callees.push_back(frame);
      if (ranges.empty() || ranges.back().end != range.start) ranges.push_back(range);
      ranges.back().end = range.end;
    }
  }
  return extents;
}

void Writer::writeCalls(const Extents& extents, u32 caller) {
  if (extents.at(caller).callees.empty()) return;
  for (const u32 callee : extents.at(caller).callees) {
    const Frame& frame = sources_.frames[callee];
    bodies_.writeByte(std::to_underlying(extents.at(callee).callees.empty() ? AbbrevCode::LeafCall : AbbrevCode::Call));
    bodies_.writeLittleEndian(internDeclaration(frame.subprogram), 4);
    writeRanges(bodies_, extents.at(callee).ranges);
    bodies_.writeLeb(lines_.getFileNumber(frame.call.file));
    bodies_.writeLeb(frame.call.line);
    bodies_.writeLeb(frame.call.column);
    writeCalls(extents, callee);
  }
  bodies_.writeByte(0);
}

void Writer::addFunction(Range body, std::vector<Row<Location>>& rows) {
  const auto located = std::ranges::find_if(rows, [](const auto& row) { return row.value.frame != kNone; });
  if (located == rows.end()) return;
  const u32 rootFrame = sources_.collectFrameStack(located->value.frame)[0];
  const u32 subprogram = sources_.frames[rootFrame].subprogram;
  for (auto& [address, location] : rows)
    if (location.frame == kNone || sources_.collectFrameStack(location.frame)[0] != rootFrame) location = {rootFrame};
  // Engines report a stack overflow at the body's start. Its row has no line, since functions may be merged.
  rows.insert(rows.begin(), {body.start, {rootFrame}});
  lines_.addSequence(rows, body.end);

  const Extents extents = computeExtents(rows, body.end);
  bodies_.writeByte(
      std::to_underlying(extents.at(rootFrame).callees.empty() ? AbbrevCode::LeafBody : AbbrevCode::Body));
  bodies_.writeLittleEndian(internDeclaration(subprogram), 4);
  bodies_.writeLittleEndian(body.start, 4);
  bodies_.writeLeb(body.end - body.start);
  writeCalls(extents, rootFrame);
}

void Writer::appendSections(Bytes& module, u32 codeEnd) && {
  ByteWriter header;
  header.writeLittleEndian(kOutputVersion, 2);
  header.writeLittleEndian(0, 4);
  header.writeByte(4);
  header.writeByte(std::to_underlying(AbbrevCode::Unit));
  writeStringOffset(header, "Whittle");
  writeStringOffset(header, "<module>");
  header.writeLittleEndian(0, 4);
  // Consumers treat a unit whose low_pc is 0 as discarded code, unless it has a range list.
  header.writeLittleEndian(0, 4);
  writeRanges(header, std::array{Range{1, codeEnd}});
  bodies_.writeByte(0);
  ByteWriter info;
  writeUnit(info, {header.getBytes(), declarations_.getBytes(), bodies_.getBytes()});

  wasm::appendCustomSection(module, ".debug_abbrev", encodeAbbreviations());
  wasm::appendCustomSection(module, ".debug_info", info.getBytes());
  wasm::appendCustomSection(module, ".debug_ranges", ranges_.getBytes());
  wasm::appendCustomSection(module, ".debug_str", strings_.getBytes());
  wasm::appendCustomSection(module, ".debug_line", lines_.encodeSection());
}

}  // namespace whittle::dwarf
