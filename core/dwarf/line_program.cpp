#include "dwarf/line_program.h"

#include "support/sort.h"

namespace whittle::dwarf {
namespace {

std::string joinPath(std::string_view directory, std::string_view name) {
  const bool isAbsolute = name.starts_with('/') || name.starts_with('\\') || (name.size() > 2 && name[1] == ':');
  if (isAbsolute || directory.empty()) return std::string(name);
  return std::string(directory) + (directory.ends_with('/') ? "" : "/") + std::string(name);
}

struct ProgramReader {
  void readHeader() {
    encoding.version = static_cast<u32>(in.readLittleEndian(2));
    if (encoding.version >= 5) encoding.addressSize = static_cast<u8>(in.readLittleEndian(2));
    encoding.checkSupport();
    ByteReader header = readUnit(in);
    instructionSize = header.readByte();
    header.readBytes(encoding.version >= 4 ? 2 : 1);
    lineBase = static_cast<i32>(header.readByte() ^ 0x80U) - 0x80;
    lineRange = header.readByte();
    const u8 opcodeBase = header.readByte();
    if (lineRange == 0 || opcodeBase == 0) throwMalformed("line_range or opcode_base is 0");
    operandCounts = header.readBytes(opcodeBase - 1U);
    if (encoding.version >= 5) {
      readTable(header, [&](u64, auto path) { addDirectory(directories.empty() ? "" : compilationDirectory, path); });
      readTable(header, [&](u64 directory, auto path) { addFile(directory, path); });
      return;
    }

    directories.emplace_back(compilationDirectory);
    while (!header.acceptByte(0)) addDirectory(compilationDirectory, input.readString(header));
    files.push_back(kNone);
    while (!header.acceptByte(0)) {
      const std::string_view name = input.readString(header);
      addFile(header.readLeb64(), name);
      for (u32 field = 0; field < 2; ++field) header.readLeb64();
    }
  }

  void runProgram() {
    input.consumeBudget(in.getBytesLeft());
    while (!in.isAtEnd()) {
      const u8 opcode = in.readByte();
      if (opcode > operandCounts.size()) {
        state.line += static_cast<u32>(lineBase + advanceAddress(opcode));
        addRow();
      } else if (LineOp{opcode} == LineOp::Extended) {
        runExtendedOpcode(in.readSizedSlice());
      } else {
        runStandardOpcode(opcode);
      }
    }
  }

  struct State {
    u64 address = 0;
    u64 file = 1;
    u32 line = 1;
    u32 column = 0;
    bool isDiscarded = true;
    bool isInvalid = false;  ///< A row of the current sequence is outside the code section or out of order.
  };

  void addDirectory(std::string_view base, std::string_view name) {
    input.consumeBudget(base.size());
    directories.push_back(joinPath(base, name));
  }

  void addFile(u64 directory, std::string_view name) {
    if (directory >= directories.size()) throwMalformed("invalid directory index " + std::to_string(directory));
    input.consumeBudget(directories[directory].size() + 1);
    files.push_back(name.empty() ? kNone : sources.files.addItem(joinPath(directories[directory], name)));
  }

  /// Calls `visit` with the directory index and path of each entry in a DWARF 5 directory or file table.
  void readTable(ByteReader& header, auto visit) {
    std::vector<std::pair<u32, Form>> columns(header.readByte());
    for (auto& [content, form] : columns) {
      content = header.readLeb32();
      form = Form{header.readLeb32()};
    }
    for (u32 remaining = header.readLength(); remaining > 0; --remaining) {
      u64 directory = 0;
      std::string_view path;
      for (const auto [content, form] : columns) {
        const Value value = input.readValue(header, form, encoding);
        if (content == std::to_underlying(LineContent::Path)) path = input.getString(value);
        if (content == std::to_underlying(LineContent::DirectoryIndex)) directory = value.number;
      }
      visit(directory, path);
    }
  }

  /// Applies the address increment of the opcode `special`, and returns its line increment relative to `lineBase`.
  i32 advanceAddress(u8 special) {
    const u32 code = special - count(operandCounts) - 1;
    state.address += u64{code / lineRange} * instructionSize;
    return static_cast<i32>(code % lineRange);
  }

  void addRow() {
    if (state.isDiscarded) return;
    if (state.address > input.layout.bodies.back().end || (!rows.empty() && state.address < rows.back().address)) {
      state.isInvalid = true;
      return;
    }
    if (!rows.empty() && state.address == rows.back().address) rows.pop_back();
    const u32 file = state.file < files.size() ? files[state.file] : kNone;
    rows.push_back({static_cast<u32>(state.address),
                    file == kNone ? Position() : Position{file, state.line, state.line == 0 ? 0 : state.column}});
  }

  void runStandardOpcode(u8 opcode) {
    switch (LineOp{opcode}) {
      case LineOp::Copy: addRow(); break;
      case LineOp::AdvancePc: state.address += in.readLeb64() * instructionSize; break;
      case LineOp::AdvanceLine: state.line += static_cast<u32>(in.readSignedLeb(64)); break;
      case LineOp::SetFile: state.file = in.readLeb64(); break;
      case LineOp::SetColumn: state.column = static_cast<u32>(in.readLeb64()); break;
      case LineOp::ConstAddPc: advanceAddress(UINT8_MAX); break;
      case LineOp::FixedAdvancePc: state.address += in.readLittleEndian(2); break;
      default:
        for (u32 remaining = operandCounts[opcode - 1]; remaining > 0; --remaining) in.readLeb64();
    }
  }

  void runExtendedOpcode(ByteReader operation) {
    const ExtendedLineOp opcode{operation.readByte()};
    if (opcode == ExtendedLineOp::SetAddress) {
      state.address = operation.readLittleEndian(std::min(operation.getBytesLeft(), 8U));
      state.isDiscarded = isTombstone(state.address);
    } else if (opcode == ExtendedLineOp::EndSequence) {
      addRow();
      if (state.isInvalid) {
        ++input.invalidSequenceCount;
      } else if (rows.size() > 1) {
        sequences.push_back(rows);
      }
      rows.clear();
      state = {};
    }
  }

  Input& input;
  ByteReader in;
  Encoding encoding;
  std::string_view compilationDirectory;
  Sources& sources;
  std::vector<Sequence>& sequences;
  std::vector<u32> files;
  u32 instructionSize = 1;
  i32 lineBase = 0;
  u32 lineRange = 1;
  ByteView operandCounts;
  std::vector<std::string> directories;
  State state;
  Sequence rows;
};

}  // namespace

std::vector<u32> readLineProgram(Input& input, u64 offset, Encoding unit, std::string_view compilationDirectory,
                                 Sources& sources, std::vector<Sequence>& sequences) {
  ByteReader section = createReader(input.lines, offset);
  ProgramReader reader{input, readUnit(section), unit, compilationDirectory, sources, sequences};
  reader.readHeader();
  reader.runProgram();
  return std::move(reader.files);
}

std::vector<Row<Position>> mergeSequences(std::vector<Sequence> sequences) {
  std::vector<std::pair<u64, u32>> order;
  order.reserve(sequences.size());
  for (u32 i = 0; i < sequences.size(); ++i) order.emplace_back(sequences[i].front().address, i);
  sortAscending(order);
  std::vector<Row<Position>> rows;
  u32 maxEnd = 0;
  for (u32 i = 0; i < order.size(); ++i) {
    Sequence& sequence = sequences[order[i].second];
    const u32 end = sequence.back().address;
    const bool hasOverlap = order[i].first < maxEnd || (i + 1 < order.size() && order[i + 1].first < end);
    maxEnd = std::max(maxEnd, end);
    sequence.back().value = {};
    if (!hasOverlap) rows.insert(rows.end(), sequence.begin(), sequence.end());
  }
  return rows;
}

}  // namespace whittle::dwarf
