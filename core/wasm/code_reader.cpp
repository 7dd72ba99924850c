#include "wasm/code_reader.h"

#include <algorithm>

#include "wasm/binary_format.h"
#include "wasm/proposals.h"

namespace whittle::wasm {
namespace {

/// Decodes an opcode that is not in `kOpByByte`. For a nullable cast, also stores a nullable type in `instruction`.
void decodeLongOpcode(ByteReader& in, u8 first, Instruction& instruction) {
  const u8 prefix = isPrefix(first) ? first : 0;
  const u32 code = prefix == 0 ? first : in.readLeb32();
  if (const std::optional<Op> op = decodeOp(prefix, code)) {
    instruction.op = *op;
    if (code != getOpcodeInfo(*op).code) instruction.setType(ValType::RefNull);
    return;
  }
  if (const std::string_view proposal = findOpcodeProposal(prefix, code); !proposal.empty())
    in.throwUnsupported(proposal);
  const std::string opcode = (prefix == 0 ? "" : formatHex(prefix) + " ") + formatHex(code);
  throw Error(ErrorCode::Malformed, "expected an instruction, found " + opcode, instruction.origin);
}

[[noreturn]] void rejectInstruction(const Instruction& instruction, const std::string& message) {
  throw Error(ErrorCode::Invalid, std::string(getOpcodeInfo(instruction.op).name) + ": " + message, instruction.origin);
}

u8 readLane(ByteReader& in, const Instruction& instruction, u32 lanes) {
  const u8 lane = in.readByte();
  if (lane >= lanes)
    rejectInstruction(instruction,
                      "expected a lane below " + std::to_string(lanes) + ", found " + std::to_string(lane));
  return lane;
}

/// Throws an `Error` that names the proposal if `alignment` has the flag of an unsupported proposal.
void rejectAccessFlags(const ByteReader& in, u32 alignment, const OpInfo& info) {
  const bool isAtomic = info.effects.has(Effect::Synchronizes);
  if (isAtomic && alignment == (kHasOrdering | info.accessLog2)) in.throwUnsupported(kAcquireRelease);
  if (!isAtomic && alignment - kAccessesArray <= info.accessLog2) in.throwUnsupported(kMultibyteArrays);
}

Catch readCatch(ByteReader& in, TypeReader& types) {
  const u8 flags = in.readByte();
  if (flags > (kCatchAll | kCatchReference)) in.throwUnexpectedByte("a catch clause");
  return {(flags & kCatchAll) != 0 ? kNone : types.readIndex(Space::Tag), in.readLeb32(),
          (flags & kCatchReference) != 0};
}

}  // namespace

u32 CodeReader::readIndex(ByteReader& in, Space space) {
  if (space == Space::Data && !declarations_.hasDataCount)
    in.throwMalformed("expected a data count section before code that uses a data segment");
  // Without reference types or multi-memory, a table or memory index must be a single zero byte.
  if (space == Space::Table && in.peekByte() != 0) encodingFeatures_ |= Feature::ReferenceTypes;
  if (space == Space::Memory && in.peekByte() != 0) encodingFeatures_ |= Feature::MultipleMemories;
  return createTypeReader(in).readIndex(space);
}

[[gnu::always_inline]] inline void CodeReader::decodeAccess(ByteReader& in, Instruction& access, const OpInfo& info) {
  u32 alignment = in.readLeb32();
  if (alignment >= 2 * kExplicitMemory) in.throwUnexpectedByte("an alignment");
  if (alignment >= kExplicitMemory) {
    alignment -= kExplicitMemory;
    access.index = in.readLeb32();
    encodingFeatures_ |= Feature::MultipleMemories;
  }
  if (alignment >= kHasOrdering) [[unlikely]]
    rejectAccessFlags(in, alignment, info);
  access.setBits(in.readLeb64());
  access.alignLog2 = static_cast<u8>(alignment);
  if (access.index >= module_.memories.size())
    rejectInstruction(access, "unknown memory " + std::to_string(access.index));
  if (alignment > info.accessLog2) rejectInstruction(access, "expected an alignment no larger than the access");
  if (info.effects.has(Effect::Synchronizes) && alignment != info.accessLog2)
    rejectInstruction(access, "expected natural alignment");
  if (access.third != 0 && !module_.memories[access.index].limits.is64)
    rejectInstruction(access, "expected an offset of 32 bits");
}

void CodeReader::decodeRareImmediates(ByteReader& in, Instruction& instruction, Code& code) {
  const OpInfo& info = getOpcodeInfo(instruction.op);
  TypeReader types = createTypeReader(in);
  switch (info.immediate) {
    case Immediate::TryTable:
      instruction.setBlockType(types.readBlockType());
      instruction.index = count(code.catchPool);
      instruction.second = in.readLength();
      for (u32 i = 0; i < instruction.second; ++i) code.catchPool.push_back(readCatch(in, types));
      return;
    case Immediate::LabelTable:
      instruction.index = count(code.labelPool);
      instruction.second = in.readLength() + 1;
      for (u32 i = 0; i < instruction.second; ++i) code.labelPool.push_back(in.readLeb32());
      return;
    case Immediate::BranchCast: {
      const u8 flags = in.readByte();
      if (flags > (kSourceNullable | kTargetNullable)) in.throwUnexpectedByte("the flags of a cast");
      instruction.index = in.readLeb32();
      instruction.second = ValType::makeRef(types.readHeapType(), (flags & kSourceNullable) != 0).toBits();
      return instruction.setType(ValType::makeRef(types.readHeapType(), (flags & kTargetNullable) != 0));
    }
    case Immediate::AccessAndLane: decodeAccess(in, instruction, info); [[fallthrough]];
    case Immediate::Lane: instruction.lane = readLane(in, instruction, 16 >> info.accessLog2); return;
    case Immediate::F32: return instruction.setBits(in.readLittleEndian(4));
    case Immediate::F64: return instruction.setBits(in.readLittleEndian(8));
    case Immediate::V128:
      instruction.index = count(code.vectorPool);
      for (u8& lane : code.vectorPool.emplace_back())
        lane = readLane(in, instruction, instruction.op == Op::V128Const ? 256 : 32);
      return;
    case Immediate::ValueType:
      if (instruction.op != Op::SelectTyped) {
        const bool isNullable = instruction.op == Op::RefNull || instruction.getType().isNullable();
        return instruction.setType(ValType::makeRef(types.readHeapType(), isNullable));
      }
      if (in.readLeb32() != 1) rejectInstruction(instruction, "expected one result type");
      return instruction.setType(types.readValueType());
    case Immediate::ZeroByte:
      if (in.acceptByte(1)) in.throwUnsupported(kAcquireRelease);
      if (in.readByte() != 0) in.throwUnexpectedByte("a zero byte");
      return;
    case Immediate::TypeAndField:
    case Immediate::TypeAndLength:
      instruction.index = types.readIndex(Space::Type);
      instruction.second = in.readLeb32();
      if (info.immediate == Immediate::TypeAndLength) in.checkLimit(instruction.second, kMaxFixedArrayLength);
      return;
    default: {
      const IndexSpaces spaces = getIndexSpaces(info.immediate);
      if (spaces.index) instruction.index = readIndex(in, *spaces.index);
      if (spaces.second) instruction.second = readIndex(in, *spaces.second);
    }
  }
}

[[gnu::always_inline]] inline void CodeReader::decodeInstruction(ByteReader& in, Instruction& instruction, Code& code) {
  instruction = {.origin = in.getOffset()};
  const u8 first = in.readByte();
  if (kOpByByte[first] != kNoCode) [[likely]] {
    instruction.op = Op{kOpByByte[first]};
  } else {
    decodeLongOpcode(in, first, instruction);
  }
  const OpInfo& info = getOpcodeInfo(instruction.op);
  usedFeatures_ |= info.feature;
  switch (info.immediate) {
    case Immediate::None: break;
    case Immediate::Local:
    case Immediate::Label: instruction.index = in.readLeb32(); break;
    case Immediate::I32: instruction.second = static_cast<u32>(in.readSignedLeb(32)); break;
    case Immediate::I64: instruction.setBits(static_cast<u64>(in.readSignedLeb(64))); break;
    case Immediate::Access: decodeAccess(in, instruction, info); break;
    case Immediate::BlockType:
      if (!in.acceptByte(kEmptyBlockCode)) instruction.setBlockType(createTypeReader(in).readBlockType());
      break;
    default: decodeRareImmediates(in, instruction, code);
  }
}

void CodeReader::checkConstant(const Instruction& instruction) {
  using enum Op;
  const Op op = instruction.op;
  if (op == GlobalGet) {
    const Global& global = module_.globals[instruction.index];
    if (global.isMutable) rejectInstruction(instruction, "expected an immutable global in a constant expression");
    if (!global.import) usedFeatures_ |= Feature::Gc;
  } else if (op == RefFunc) {
    declarations_.addFunction(instruction.index);
  } else if (isOneOf(op, I32Add, I32Sub, I32Mul, I64Add, I64Sub, I64Mul)) {
    usedFeatures_ |= Feature::ExtendedConstants;
  } else if (!isNumberConstant(op) && !isOneOf(op, End, V128Const, RefNull, RefI31, AnyConvertExtern, ExternConvertAny,
                                               StructNew, StructNewDefault, ArrayNew, ArrayNewDefault, ArrayNewFixed)) {
    rejectInstruction(instruction, "expected a constant instruction");
  }
}

void CodeReader::readExpression(ByteReader& in, ValType type, Code& code) {
  if (code.instructions.empty()) code.instructions.reserve(2);
  for (validator_.beginExpression(type); !validator_.isDone();) {
    Instruction& instruction = code.instructions.emplace_back();
    decodeInstruction(in, instruction, code);
    checkConstant(instruction);
    validator_.checkInstruction(instruction, code);
  }
}

void CodeReader::readLocals(ByteReader& in, Function& function) {
  const u32 paramCount = count(module_.types[function.type].params);
  u32 end = paramCount;
  localRuns_.clear();
  for (u32 runs = in.readLength(); runs > 0; --runs) {
    const u32 length = in.readLeb32();
    in.checkLimit(u64{end} + length, kMaxLocals);
    localRuns_.push_back({end += length, createTypeReader(in).readValueType()});
  }
  constexpr u32 kMaxExcessLocals = 256;
  if (end - paramCount > in.getBytesLeft() + kMaxExcessLocals) {
    newLocalIndices_ = std::unordered_map<u32, u32>();
    function.innerNames.fingerprint = 0;
    return;
  }
  for (const LocalRun run : localRuns_) function.locals.resize(run.end - paramCount, run.type);
  localRuns_.clear();
}

void CodeReader::declareOnFirstUse(Instruction& access, Function& function) {
  const u32 paramCount = count(module_.types[function.type].params);
  const auto run = std::ranges::upper_bound(localRuns_, access.index, {}, &LocalRun::end);
  if (access.index < paramCount) return;
  if (run == localRuns_.end()) rejectInstruction(access, "unknown local " + std::to_string(access.index));
  const auto [entry, isNew] = newLocalIndices_.try_emplace(access.index, paramCount + count(function.locals));
  access.index = entry->second;
  if (!isNew) return;
  function.locals.push_back(run->type);
  validator_.addLocal(run->type);
}

u32 CodeReader::findInstructionIndex(u32 offset) const {
  const auto found = std::ranges::find(scratch_, offset, &Instruction::origin);
  return offset == kNone || found == scratch_.end() ? kNone : static_cast<u32>(found - scratch_.begin());
}

void CodeReader::readBody(ByteReader in, Function& function, bool keepCode) {
  const u32 size = in.getBytesLeft();
  in.checkLimit(size, kMaxBodySize);
  readLocals(in, function);
  if (const u32 capacity = keepCode ? size + 1 : 1; scratch_.size() < capacity) scratch_.resize(capacity);
  Instruction* next = scratch_.data();
  for (validator_.beginFunction(function); !validator_.isDone(); next += keepCode ? 1 : 0) {
    decodeInstruction(in, *next, function.code);
    if (next->op == Op::RefFunc && !declarations_.hasFunction(next->index))
      rejectInstruction(
          *next, "expected function " + std::to_string(next->index) + " to be declared in a segment or an export");
    if (!localRuns_.empty() && accessesLocal(next->op)) declareOnFirstUse(*next, function);
    validator_.checkInstruction(*next, function.code);
  }
  in.expectEnd("function");
  if (keepCode) return function.code.instructions.assign(scratch_.data(), next);
  function.locals = std::vector<ValType>();
}

}  // namespace whittle::wasm
