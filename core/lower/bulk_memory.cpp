#include "lower/bulk_memory.h"

#include <algorithm>

#include "wasm/references.h"

namespace whittle::lower {
namespace {

using enum Op;

/// Maximum case count per function: the number of labels that encode in one byte.
constexpr u32 kFanOutLog2 = 7;
constexpr u32 kFanOut = 1U << kFanOutLog2;
constexpr u32 kWordSize = 8;

/// Creates a function that selects one of `cases` by the seven bits of its parameter starting at bit `shift`.
Function createSwitchFunction(std::span<const Instructions> cases, u32 shift) {
  Function function;
  Instructions& code = function.code.instructions;
  if (cases.size() > 1) {
    code.assign(cases.size(), makeOp(Block));
    code.push_back(makeOp(LocalGet));
    if (shift != 0) code.insert(code.end(), {makeI32(shift), makeOp(I32ShrU)});
    code.insert(code.end(),
                {makeI32(kFanOut - 1), makeOp(I32And), {.op = BrTable, .second = count(cases)}, makeOp(End)});
    for (u32 label = 0; label < cases.size(); ++label) function.code.labelPool.push_back(label);
  }
  for (const Instructions& caseCode : cases) {
    code.insert(code.end(), caseCode.begin(), caseCode.end());
    if (&caseCode != &cases.back()) code.push_back(makeOp(Return));
    code.push_back(makeOp(End));
  }
  return function;
}

std::vector<Instructions> splitIntoWords(ByteView bytes) {
  std::vector<Instructions> words;
  for (u32 start = 0; start < bytes.size() || words.empty(); start += kWordSize) {
    u64 word = 0;
    for (u32 index = std::min(start + kWordSize, count(bytes)); index > start; --index)
      word = word << 8 | bytes[index - 1];
    words.push_back({makeI64(word)});
  }
  return words;
}

}  // namespace

BulkMemory::BulkMemory(Module& module, Linker& linker)
    : module_(module), linker_(linker), segments_(module.data.size()) {
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function.code.instructions) {
      if (instruction.op == DataDrop) segments_[instruction.index].isDropped = true;
      if (instruction.op == MemoryInit) segments_[instruction.index].isCopied = true;
      if (instruction.op == ArrayNewData || instruction.op == ArrayInitData)
        segments_[instruction.second].isReadByArrays = true;
    }
  }
}

Instructions BulkMemory::createReplacement(const Instruction& instruction) {
  const u32 first = instruction.index;
  const u32 second = instruction.second;
  if (instruction.op == MemoryFill)
    return {makeOp(Call, linker_.linkHelper("memory.fill" + getWidthSuffix(first), {first}))};
  if (instruction.op == MemoryCopy)
    return {makeOp(
        Call, linker_.linkHelper("memory.copy" + getWidthSuffix(first) + getWidthSuffix(second), {first, second}))};

  const Segment& segment = segments_[first];
  const bool isSizeMutable = segment.isDropped && segment.isCopied && !getPassiveBytes(first).empty();
  if (instruction.op == DataDrop)
    return isSizeMutable ? Instructions{makeI32(0), makeOp(GlobalSet, getSizeGlobal(first))} : Instructions();
  const Binding binding{.toMemory = second, .segmentFunction = getSegmentFunction(first)};
  return {isSizeMutable ? makeOp(GlobalGet, getSizeGlobal(first)) : makeI32(count(getPassiveBytes(first))),
          makeOp(Call, linker_.linkHelper("memory.init" + getWidthSuffix(second), binding))};
}

std::string_view BulkMemory::getUnsupportedReason(const Instruction& instruction) const {
  switch (instruction.op) {
    case TableInit:
    case TableCopy:
    case ElemDrop: return "WebAssembly 1.0 cannot modify a table";
    case ArrayNewData:
    case ArrayInitData: return "it reads a data segment, which is preserved";
    case ArrayNewElem:
    case ArrayInitElem: return "it reads an element segment, which is preserved";
    case DataDrop:
      if (segments_[instruction.index].isReadByArrays) return "a GC instruction reads the segment that it drops";
      return {};
    default: return {};
  }
}

void BulkMemory::removeSegments() {
  Ordering ordering;
  std::vector<u32>& kept = ordering[Space::Data].emplace();
  for (u32 index = 0; index < segments_.size(); ++index)
    if (module_.data[index].mode == SegmentMode::Active || segments_[index].isReadByArrays) kept.push_back(index);
  if (kept.size() < segments_.size()) renumberModule(module_, ordering);
}

/// Returns no bytes if `segment` is active, because instantiation drops it.
ByteView BulkMemory::getPassiveBytes(u32 segment) const {
  const DataSegment& data = module_.data[segment];
  return data.mode == SegmentMode::Passive ? ByteView(data.bytes) : ByteView();
}

/// Returns the root of a tree of functions that encodes `segment`. The tree bounds function size and lookup depth.
u32 BulkMemory::getSegmentFunction(u32 segment) {
  u32& root = segments_[segment].function;
  if (root != kNone) return root;
  if (!segments_[segment].isReadByArrays) movedBytes_ += count(getPassiveBytes(segment));

  std::vector<Instructions> cases = splitIntoWords(getPassiveBytes(segment));
  for (u32 shift = 0; shift == 0 || cases.size() > 1; shift += kFanOutLog2) {
    std::vector<Instructions> calls;
    for (u32 start = 0; start < cases.size(); start += kFanOut) {
      const std::span group = std::span(cases).subspan(start, std::min(kFanOut, count(cases) - start));
      const std::string name =
          "data." + std::to_string(segment) + "." + std::to_string(shift) + "." + std::to_string(calls.size());
      root = linker_.addFunction(name, linker_.getSignature("segment"), createSwitchFunction(group, shift));
      calls.push_back({makeOp(LocalGet), makeOp(Call, root)});
    }
    cases = std::move(calls);
  }
  return root;
}

u32 BulkMemory::getSizeGlobal(u32 segment) {
  u32& global = segments_[segment].sizeGlobal;
  if (global == kNone)
    global = linker_.addGlobal("data." + std::to_string(segment) + ".size", count(getPassiveBytes(segment)));
  return global;
}

}  // namespace whittle::lower
