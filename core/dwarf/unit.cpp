#include "dwarf/unit.h"

namespace whittle::dwarf {
namespace {

Abbreviations readAbbreviations(Input& input, u64 offset) {
  Abbreviations table;
  ByteReader in = createReader(input.abbreviations, offset);
  while (const u64 code = in.readLeb64()) {
    Abbreviation& abbreviation = table[code] = {.tag = Tag{in.readLeb32()}, .hasChildren = in.readByte() != 0};
    while (true) {
      input.consumeBudget(1);
      const Attribute attribute{in.readLeb32()};
      const Form form{in.readLeb32()};
      if (form == Form::Null) break;
      abbreviation.fields.push_back({attribute, form, form == Form::ImplicitConst ? in.readSignedLeb(64) : 0});
    }
  }
  return table;
}

Value* findAttributeSlot(Entry& entry, Attribute attribute) {
  using enum Attribute;
  const bool isCall = entry.tag == Tag::InlinedSubroutine;
  switch (attribute) {
    case Name: return &entry.name;
    case LinkageName:
    case MipsLinkageName: return &entry.linkageName;
    case AbstractOrigin:
    case Specification: return &entry.origin;
    case DeclFile: return isCall ? nullptr : &entry.file;
    case DeclLine: return isCall ? nullptr : &entry.line;
    case CallFile: return &entry.file;
    case CallLine: return &entry.line;
    case CallColumn: return &entry.column;
    case LowPc: return &entry.low;
    case HighPc: return &entry.high;
    case Ranges: return &entry.ranges;
    case StmtList: return &entry.lineProgram;
    case CompDir: return &entry.directory;
    case DwoName:
    case GnuDwoName: return &entry.dwoName;
    case StrOffsetsBase: return &entry.stringOffsetsBase;
    case AddrBase: return &entry.addressBase;
    case RnglistsBase: return &entry.rangeListsBase;
    default: return nullptr;
  }
}

u64 readTableEntry(ByteView table, const Value& base, u64 index, u32 size) {
  return createReader(table, base.number + index * size).readLittleEndian(size);
}

}  // namespace

Unit::Unit(Input& input, ByteReader& section, std::map<u64, Abbreviations>& tables)
    : encoding{.unitOffset = section.getOffset()}, input_(input), in_(readUnit(section)) {
  encoding.version = static_cast<u32>(in_.readLittleEndian(2));
  UnitType type = UnitType::Compile;
  if (encoding.version >= 5) {
    type = UnitType{in_.readByte()};
    encoding.addressSize = in_.readByte();
  }
  const u64 offset = in_.readLittleEndian(4);
  if (encoding.version < 5) encoding.addressSize = in_.readByte();
  encoding.checkSupport();
  if (type == UnitType::Skeleton || type == UnitType::SplitCompile) in_.readBytes(8);
  if (type == UnitType::Type || type == UnitType::SplitType) in_.readBytes(12);

  if (!tables.contains(offset)) tables[offset] = readAbbreviations(input, offset);
  abbreviations_ = &tables[offset];
  root = readEntry().value_or(Entry());
}

std::optional<Entry> Unit::readEntry() {
  Entry entry{.offset = in_.getOffset()};
  const u64 code = in_.readLeb64();
  if (code == 0) return std::nullopt;
  const auto found = abbreviations_->find(code);
  if (found == abbreviations_->end()) throwMalformed("undefined abbreviation code " + std::to_string(code));
  entry.tag = found->second.tag;
  entry.hasChildren = found->second.hasChildren;
  input_.consumeBudget(found->second.fields.size());
  for (const auto [attribute, form, constant] : found->second.fields) {
    const Value value = form == Form::ImplicitConst ? Value{Value::Kind::Number, static_cast<u64>(constant)}
                                                    : input_.readValue(in_, form, encoding);
    if (Value* slot = findAttributeSlot(entry, attribute)) *slot = value;
  }
  return entry;
}

std::string_view Unit::getString(const Value& value) {
  if (value.kind != Value::Kind::StringIndex) return input_.getString(value);
  const u64 offset = readTableEntry(input_.stringOffsets, root.stringOffsetsBase, value.number, 4);
  ByteReader in = createReader(input_.strings, offset);
  return input_.readString(in);
}

u64 Unit::resolveAddress(const Value& value) const {
  if (value.kind != Value::Kind::AddressIndex) return value.number;
  return readTableEntry(input_.addresses, root.addressBase, value.number, encoding.addressSize);
}

void Unit::addRange(std::vector<Range>& ranges, u64 start, u64 end) {
  input_.consumeBudget(1);
  if (isTombstone(start) || end <= start) return;
  if (end > input_.layout.bodies.back().end) {
    ++input_.invalidRangeCount;
  } else {
    ranges.push_back({static_cast<u32>(start), static_cast<u32>(end)});
  }
}

void Unit::readRanges(std::vector<Range>& ranges, ByteReader in) {
  const u64 baseSelector = makeLowMask(8 * encoding.addressSize);
  for (u64 base = resolveAddress(root.low);;) {
    input_.consumeBudget(1);
    const u64 start = in.readLittleEndian(encoding.addressSize);
    const u64 end = in.readLittleEndian(encoding.addressSize);
    if (start == 0 && end == 0) return;
    if (start == baseSelector) {
      base = end;
    } else if (base == 0 || !isTombstone(base)) {
      addRange(ranges, base + start, base + end);
    }
  }
}

void Unit::readRangeList(std::vector<Range>& ranges, ByteReader in) {
  const auto readAddress = [&] { return in.readLittleEndian(encoding.addressSize); };
  const auto readIndexedAddress = [&] { return resolveAddress({Value::Kind::AddressIndex, in.readLeb32()}); };
  for (u64 base = resolveAddress(root.low);;) {
    input_.consumeBudget(1);
    u64 start = 0;
    switch (const RangeEntry kind{in.readByte()}) {
      using enum RangeEntry;
      case EndOfList: return;
      case BaseAddress: base = readAddress(); break;
      case BaseAddressx: base = readIndexedAddress(); break;
      case StartEnd:
      case StartLength:
        start = readAddress();
        addRange(ranges, start, kind == StartEnd ? readAddress() : start + in.readLeb64());
        break;
      case StartxEndx:
      case StartxLength:
        start = readIndexedAddress();
        addRange(ranges, start, kind == StartxEndx ? readIndexedAddress() : start + in.readLeb64());
        break;
      case OffsetPair: {
        start = in.readLeb64();
        const u64 end = in.readLeb64();
        if (base == 0 || !isTombstone(base)) addRange(ranges, base + start, base + end);
        break;
      }
      default: throwMalformed("unknown range list entry kind " + std::to_string(std::to_underlying(kind)));
    }
  }
}

std::vector<Range> Unit::collectRanges(const Entry& entry) {
  std::vector<Range> ranges;
  const std::optional<Error> error = catchDwarfError([&] {
    if (entry.low && entry.high) {
      const u64 start = resolveAddress(entry.low);
      addRange(ranges, start,
               entry.high.kind == Value::Kind::Number ? start + entry.high.number : resolveAddress(entry.high));
    } else if (entry.ranges && encoding.version < 5) {
      readRanges(ranges, createReader(input_.ranges, entry.ranges.number));
    } else if (entry.ranges) {
      u64 offset = entry.ranges.number;
      if (entry.ranges.kind == Value::Kind::RangeListIndex)
        offset = root.rangeListsBase.number + readTableEntry(input_.rangeLists, root.rangeListsBase, offset, 4);
      readRangeList(ranges, createReader(input_.rangeLists, offset));
    }
  });
  if (!error) return ranges;
  ++input_.invalidRangeCount;
  return {};
}

}  // namespace whittle::dwarf
