#include "dwarf/line_writer.h"

#include <array>

#include "dwarf/constants.h"

namespace whittle::dwarf {
namespace {

using wasm::ByteWriter;

constexpr i32 kLineBase = -5;
constexpr u32 kLineRange = 14;
constexpr auto kOperandCounts = std::to_array<u8>({0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1});
constexpr u32 kOpcodeBase = kOperandCounts.size() + 1;

void writeOpcode(ByteWriter& out, LineOp op) { out.writeByte(std::to_underlying(op)); }

void writeOpcode(ByteWriter& out, ExtendedLineOp op, u32 operandSize) {
  writeOpcode(out, LineOp::Extended);
  out.writeLeb(1 + operandSize);
  out.writeByte(std::to_underlying(op));
}

}  // namespace

void writeString(ByteWriter& out, std::string_view text) {
  // A name from the name section may contain a NUL byte, which would terminate the DWARF string.
  text = text.substr(0, text.find('\0'));
  out.writeBytes(asBytes(text));
  out.writeByte(0);
}

void writeUnit(ByteWriter& out, std::initializer_list<ByteView> contents) {
  u64 length = 0;
  for (const ByteView part : contents) length += part.size();
  out.writeLittleEndian(length, 4);
  for (const ByteView part : contents) out.writeBytes(part);
}

void LineWriter::addRow(u32 address, Position position) {
  if (position.file != state_.value.file) {
    writeOpcode(program_, LineOp::SetFile);
    program_.writeLeb(position.file);
  }
  if (position.column != state_.value.column) {
    writeOpcode(program_, LineOp::SetColumn);
    program_.writeLeb(position.column);
  }
  i64 lineDelta = i64{position.line} - state_.value.line;
  if (lineDelta < kLineBase || lineDelta >= kLineBase + i64{kLineRange}) {
    writeOpcode(program_, LineOp::AdvanceLine);
    program_.writeSignedLeb(std::exchange(lineDelta, 0));
  }
  u32 addressDelta = address - state_.address;
  if (addressDelta >= (UINT8_MAX - kOpcodeBase) / kLineRange) {
    writeOpcode(program_, LineOp::AdvancePc);
    program_.writeLeb(std::exchange(addressDelta, 0));
  }
  program_.writeByte(
      static_cast<u8>(kOpcodeBase + addressDelta * kLineRange + static_cast<u32>(lineDelta - kLineBase)));
  state_ = {address, position};
}

void LineWriter::addSequence(std::span<const Row<Location>> rows, u32 end) {
  if (std::ranges::all_of(rows, [](const auto& row) { return row.value.position.line == 0; })) return;
  writeOpcode(program_, ExtendedLineOp::SetAddress, 4);
  program_.writeLittleEndian(rows[0].address, 4);
  state_ = {rows[0].address, {1, 1, 0}};
  std::optional<Position> previous;
  for (const auto& [address, location] : rows) {
    Position position = location.position;
    if (std::exchange(previous, position) == position) continue;
    position.file = getFileNumber(position.file);
    addRow(address, position);
  }
  writeOpcode(program_, LineOp::AdvancePc);
  program_.writeLeb(end - state_.address);
  writeOpcode(program_, ExtendedLineOp::EndSequence, 0);
}

Bytes LineWriter::encodeSection() const {
  Interner<std::string> directories;
  ByteWriter fileTable;
  for (u32 file = 0; file < files_.size(); ++file) {
    const std::string& path = files_[file];
    const size_t slash = path.rfind('/');
    const bool hasDirectory = slash != std::string::npos && slash > 0 && slash + 1 < path.size();
    writeString(fileTable, hasDirectory ? path.substr(slash + 1) : path);
    fileTable.writeLeb(hasDirectory ? directories.addItem(path.substr(0, slash)) + 1 : 0);
    // The modification time and the file size are 0 (unknown).
    fileTable.writeLittleEndian(0, 2);
  }
  fileTable.writeByte(0);

  // minimum_instruction_length, maximum_operations_per_instruction and default_is_stmt are all 1.
  ByteWriter header;
  header.writeBytes(std::to_array<u8>({1, 1, 1, static_cast<u8>(kLineBase), kLineRange, kOpcodeBase}));
  header.writeBytes(kOperandCounts);
  for (u32 directory = 0; directory < directories.size(); ++directory) writeString(header, directories[directory]);
  header.writeByte(0);

  ByteWriter prologue;
  prologue.writeLittleEndian(kOutputVersion, 2);
  writeUnit(prologue, {header.getBytes(), fileTable.getBytes()});
  ByteWriter section;
  writeUnit(section, {prologue.getBytes(), program_.getBytes()});
  return std::move(section).takeBytes();
}

}  // namespace whittle::dwarf
