#include "wasm/text_printer.h"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <utility>

#include "wasm/byte_reader.h"
#include "wasm/labels.h"
#include "wasm/text.h"

namespace whittle::wasm {
namespace {

struct HeapKeywords {
  std::string_view heap;
  std::string_view nullable;
};

HeapKeywords getHeapKeywords(AbstractHeap heap) {
  constexpr HeapKeywords kKeywords[] = {{"exn", "exnref"},         {"array", "arrayref"},
                                        {"struct", "structref"},   {"i31", "i31ref"},
                                        {"eq", "eqref"},           {"any", "anyref"},
                                        {"extern", "externref"},   {"func", "funcref"},
                                        {"none", "nullref"},       {"noextern", "nullexternref"},
                                        {"nofunc", "nullfuncref"}, {"noexn", "nullexnref"}};
  return kKeywords[std::to_underlying(heap) - std::to_underlying(AbstractHeap::Exn)];
}

bool isIdentifierCharacter(char c) { return c > ' ' && c <= '~' && !std::string_view("\"(),;[]{}").contains(c); }

/// Formats the float `bits` exactly: as a short decimal if possible, otherwise in hexadecimal.
std::string formatFloat(u64 bits, u32 fractionWidth, u32 exponentWidth) {
  const u64 fraction = bits & ((u64{1} << fractionWidth) - 1);
  const i32 bias = (1 << (exponentWidth - 1)) - 1;
  const i32 exponent = static_cast<i32>(bits >> fractionWidth & ((1U << exponentWidth) - 1)) - bias;
  const std::string sign = (bits >> (fractionWidth + exponentWidth) & 1) != 0 ? "-" : "";
  if (exponent == bias + 1) {
    if (fraction == 0) return sign + "inf";
    return sign + (fraction == u64{1} << (fractionWidth - 1) ? "nan" : "nan:" + formatHex(fraction));
  }
  const bool isNormal = exponent != -bias;
  if (!isNormal && fraction == 0) return sign + "0";
  u64 significand = fraction | (isNormal ? u64{1} << fractionWidth : 0);
  const i32 power = exponent + (isNormal ? 0 : 1) - static_cast<i32>(fractionWidth) + std::countr_zero(significand);
  significand >>= std::countr_zero(significand);
  constexpr i32 kMaxDecimals = 8;
  if (power < -kMaxDecimals || exponent >= 53) return sign + formatHex(significand) + "p" + std::to_string(power);
  if (power >= 0) return sign + std::to_string(significand << power);
  std::string text = sign + std::to_string(significand >> -power) + ".";
  const u64 mask = (u64{1} << -power) - 1;
  for (u64 rest = significand & mask; rest != 0; rest = rest * 10 & mask)
    text += static_cast<char>('0' + (rest * 10 >> -power));
  return text;
}

void appendEscapedBytes(std::string& text, std::string_view bytes) {
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      text += c;
    } else {
      text.append("\\").append(formatHex(static_cast<u8>(c)), 2);
    }
  }
}

/// Returns whether `character` is below U+00A0, a line or paragraph separator, or a bidirectional control.
bool isControl(std::string_view character) {
  return character < "\u00a0" || (character >= "\u2028" && character <= "\u202e") ||
         (character >= "\u2066" && character <= "\u2069");
}

}  // namespace

std::string quoteBytes(std::string_view bytes) {
  std::string text = "\"";
  appendEscapedBytes(text, bytes);
  return text + '"';
}

std::string quoteName(std::string_view name) {
  std::string text = "\"";
  while (!name.empty()) {
    const std::string_view character = name.substr(0, std::max(std::countl_one(static_cast<u8>(name[0])), 1));
    name.remove_prefix(character.size());
    isControl(character) ? appendEscapedBytes(text, character) : void(text += character);
  }
  return text + '"';
}

std::string formatIdentifier(std::string_view name) {
  return "$" + (std::ranges::all_of(name, isIdentifierCharacter) ? std::string(name) : quoteName(name));
}

std::string toText(ValType type) { return toText(Module(), type); }

std::string toText(const Module& module, ValType type) {
  TextPrinter printer(module);
  printer.printValueType(type);
  return printer.text.substr(1);
}

std::string toText(const Module& module, const Code& code, const Instruction& instruction) {
  TextPrinter printer(module);
  printer.printInstruction(code, instruction);
  return printer.text.substr(1);
}

std::string toText(const Module& module, const Code& code, std::span<const Instruction> run) {
  std::string lines;
  for (const Instruction& instruction : run)
    lines.append(lines.empty() ? "" : "\n").append(toText(module, code, instruction));
  return lines;
}

void TextPrinter::markDuplicateNames() {
  for (const Space space : kSpaces) {
    std::unordered_set<std::string_view> seen;
    for (u32 index = 0; index < module_.getCount(space); ++index)
      isDuplicate_[space].push_back(!seen.insert(module_.getName(space, index)).second);
  }
}

std::string TextPrinter::getIdentifier(Space space, u32 index) const {
  if (index >= module_.getCount(space) || (!isDuplicate_[space].empty() && isDuplicate_[space][index])) return {};
  const std::string name = getLabel(module_, space, index);
  return name.empty() ? name : formatIdentifier(name);
}

void TextPrinter::printReference(Space space, u32 index) {
  const std::string name = getIdentifier(space, index);
  printToken(name.empty() ? std::to_string(index) : name);
}

void TextPrinter::printKeywordReference(std::string_view keyword, Space space, u32 index) {
  text.append(" (").append(keyword);
  printReference(space, index);
  text += ')';
}

void TextPrinter::printHeapType(HeapType heap) {
  if (heap.isIndex()) return printReference(Space::Type, heap.getIndex());
  printToken(getHeapKeywords(heap.getHeapKind()).heap);
}

void TextPrinter::printValueType(ValType type) {
  constexpr std::array kKeywords{"void", "i32", "i64", "f32", "f64", "v128", "i8", "i16", "(ref", "(ref null"};
  if (type.isNullable() && !type.getHeap().isIndex())
    return printToken(getHeapKeywords(type.getHeap().getHeapKind()).nullable);
  printToken(kKeywords[type.getKind()]);
  if (!type.isRef()) return;
  printHeapType(type.getHeap());
  text += ')';
}

void TextPrinter::printValueTypes(std::string_view keyword, std::span<const ValType> types) {
  if (types.empty()) return;
  text.append(" (").append(keyword);
  for (const ValType type : types) printValueType(type);
  text += ')';
}

void TextPrinter::printSignature(const DefinedType& type) {
  printValueTypes("param", type.params);
  printValueTypes("result", type.results);
}

void TextPrinter::printBlockType(BlockType type) {
  if (type.isIndex()) {
    printKeywordReference("type", Space::Type, type.getIndex());
    printSignature(module_.types[type.getIndex()]);
  } else if (!type.getResult().isVoid()) {
    printValueTypes("result", std::array{type.getResult()});
  }
}

void TextPrinter::printMemArg(const Instruction& access) {
  if (access.index != 0) printReference(Space::Memory, access.index);
  if (access.getBits() != 0) printToken("offset=" + std::to_string(access.getBits()));
  if (access.alignLog2 != getOpcodeInfo(access.op).accessLog2)
    printToken("align=" + std::to_string(1U << access.alignLog2));
}

void TextPrinter::printCatches(std::span<const Catch> clauses) {
  for (const Catch& clause : clauses) {
    printToken(clause.tag == kNone ? "(catch_all" : "(catch");
    if (clause.withReference) text += "_ref";
    if (clause.tag != kNone) printReference(Space::Tag, clause.tag);
    printNumber(clause.label);
    text += ')';
  }
}

void TextPrinter::printVector(Op op, const V128& bytes) {
  if (op != Op::V128Const) {
    for (const u8 lane : bytes) printNumber(lane);
    return;
  }
  printToken("i32x4");
  for (ByteReader lanes(bytes); !lanes.isAtEnd();) printToken(formatHex(lanes.readLittleEndian(4)));
}

void TextPrinter::printIndices(const Instruction& instruction) {
  const Immediate immediate = getOpcodeInfo(instruction.op).immediate;
  const IndexSpaces spaces = getIndexSpaces(immediate);
  if (!spaces.index) return;
  // The text format puts the table or memory index first for these opcodes, and allows omitting it if it is 0.
  if (spaces.second && spaces.second != spaces.index &&
      (spaces.second == Space::Table || spaces.second == Space::Memory)) {
    if (instruction.second != 0) printReference(*spaces.second, instruction.second);
    if (immediate == Immediate::TypeAndTable) return printKeywordReference("type", Space::Type, instruction.index);
    return printReference(*spaces.index, instruction.index);
  }
  if (spaces.index == Space::Memory && instruction.index == 0 && instruction.second == 0) return;
  printReference(*spaces.index, instruction.index);
  if (spaces.second) printReference(*spaces.second, instruction.second);
  if (immediate == Immediate::TypeAndField || immediate == Immediate::TypeAndLength) printNumber(instruction.second);
}

void TextPrinter::printInstruction(const Code& code, const Instruction& instruction) {
  printToken(getOpcodeInfo(instruction.op).name);
  switch (getOpcodeInfo(instruction.op).immediate) {
    case Immediate::BlockType: return printBlockType(instruction.getBlockType());
    case Immediate::TryTable:
      printBlockType(instruction.getBlockType());
      return printCatches(code.getCatches(instruction));
    case Immediate::Label:
    case Immediate::Local: return printNumber(instruction.index);
    case Immediate::LabelTable:
      for (const u32 label : code.getLabels(instruction)) printNumber(label);
      return;
    case Immediate::BranchCast:
      printNumber(instruction.index);
      printValueType(instruction.getCastSource());
      return printValueType(instruction.getType());
    case Immediate::Access: return printMemArg(instruction);
    case Immediate::AccessAndLane: printMemArg(instruction); [[fallthrough]];
    case Immediate::Lane: return printNumber(instruction.lane);
    case Immediate::I32: return printToken(std::to_string(static_cast<i32>(instruction.second)));
    case Immediate::I64: return printToken(std::to_string(static_cast<i64>(instruction.getBits())));
    case Immediate::F32: return printToken(formatFloat(instruction.getBits(), 23, 8));
    case Immediate::F64: return printToken(formatFloat(instruction.getBits(), 52, 11));
    case Immediate::V128: return printVector(instruction.op, code.getVector(instruction));
    case Immediate::ValueType:
      if (instruction.op == Op::RefNull) return printHeapType(instruction.getType().getHeap());
      if (instruction.op == Op::SelectTyped) return printValueTypes("result", std::array{instruction.getType()});
      return printValueType(instruction.getType());
    default: return printIndices(instruction);
  }
}

}  // namespace whittle::wasm
