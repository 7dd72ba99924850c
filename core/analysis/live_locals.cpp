#include "analysis/live_locals.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "ir/operators.h"
#include "support/sort.h"

namespace whittle::analysis {
namespace {

using namespace wasm;

constexpr u64 kAlwaysLive = u64{1} << LiveLocals::kUntracked;
/// Each iteration propagates liveness through one more loop level. Beyond this limit, all locals are assumed live.
constexpr u32 kMaxIterations = 8;

std::vector<u8> assignBits(const Code& code, u32 localCount) {
  std::vector<u32> localsByWriteCount(localCount);
  std::iota(localsByWriteCount.begin(), localsByWriteCount.end(), 0);
  if (localCount > LiveLocals::kUntracked) {
    std::vector<u32> writes(localCount);
    for (const Instruction& instruction : code.instructions)
      if (instruction.op == Op::LocalSet || instruction.op == Op::LocalTee) ++writes[instruction.index];
    sortAscending(localsByWriteCount, [&](u32 local) { return u64{~writes[local]} << 32 | local; });
  }
  std::vector<u8> localBits(localCount, LiveLocals::kUntracked);
  for (u8 bit = 0; bit < LiveLocals::kUntracked && bit < localCount; ++bit) localBits[localsByWriteCount[bit]] = bit;
  return localBits;
}

struct LivenessSolver {
  /// Runs one backward pass over the code. Returns whether the live set of a loop header changed.
  bool runIteration() {
    bool hasChanged = false;
    frames.clear();
    live = kAlwaysLive;
    for (u32 index = count(code.instructions); index-- > 0;) {
      visitInstruction(index);
      hasChanged |= code.instructions[index].op == Op::Loop && (result.liveBefore[index] | kAlwaysLive) != live;
      result.liveBefore[index] = live;
    }
    return hasChanged;
  }

  struct Frame {
    u64 liveAtLabel;
    u64 liveAtEnd;
    u64 liveAtElse;
    u64 liveAtHandlers;  ///< Includes the handlers of enclosing constructs.
  };

  u64 getLiveAtLabel(u32 label) const { return frames[frames.size() - 1 - label].liveAtLabel; }

  void enterConstructAtEnd(u32 opener) {
    Frame frame{live, live, live, frames.empty() ? 0 : frames.back().liveAtHandlers};
    const Instruction* opening = opener == kNone ? nullptr : &code.instructions[opener];
    if (opening != nullptr && opening->op == Op::Loop) frame.liveAtLabel = result.liveBefore[opener] | kAlwaysLive;
    if (opening != nullptr && opening->op == Op::TryTable)
      for (const wasm::Catch& clause : code.getCatches(*opening)) frame.liveAtHandlers |= getLiveAtLabel(clause.label);
    frames.push_back(frame);
  }

  void visitInstruction(u32 index) {
    const Instruction& instruction = code.instructions[index];
    switch (instruction.op) {
      case Op::LocalGet: live |= u64{1} << result.localBits[instruction.index]; return;
      case Op::LocalSet:
      case Op::LocalTee: {
        const u64 bit = u64{1} << result.localBits[instruction.index];
        result.isWriteLiveInHandler[index] = (frames.back().liveAtHandlers & bit) != 0;
        live &= ~bit | neverKilled;
        return;
      }
      case Op::End:
      case Op::Delegate: return enterConstructAtEnd(matchingEnds[index]);
      case Op::Else: frames.back().liveAtElse = std::exchange(live, frames.back().liveAtEnd); return;
      case Op::Catch:
      case Op::CatchAll: frames.back().liveAtHandlers |= std::exchange(live, frames.back().liveAtEnd); return;
      case Op::If: live |= frames.back().liveAtElse; [[fallthrough]];
      case Op::Block:
      case Op::Loop:
      case Op::Try:
      case Op::TryTable: return frames.pop_back();
      case Op::Br: live &= neverKilled; [[fallthrough]];
      case Op::BrIf:
      case Op::BrOnNull:
      case Op::BrOnNonNull:
      case Op::BrOnCast:
      case Op::BrOnCastFail: live |= getLiveAtLabel(instruction.index); return;
      case Op::BrTable:
        live &= neverKilled;
        for (const u32 label : code.getLabels(instruction)) live |= getLiveAtLabel(label);
        return;
      case Op::Return:
      case Op::ReturnCall:
      case Op::ReturnCallIndirect:
      case Op::ReturnCallRef:
      case Op::Unreachable: live &= neverKilled; return;
      case Op::Throw:
      case Op::ThrowRef:
      case Op::Rethrow: live &= neverKilled; [[fallthrough]];
      default:
        if (getOpcodeInfo(instruction.op).effects.has(Effect::Throws)) live |= frames.back().liveAtHandlers;
    }
  }

  const Code& code;
  std::span<const u32> matchingEnds;
  LiveLocals& result;
  u64 neverKilled = kAlwaysLive;  ///< Locals that no write or branch makes dead.
  u64 live = 0;
  std::vector<Frame> frames;
};

}  // namespace

std::vector<u32> pairConstructs(const Code& code) {
  std::vector<u32> matchingEnds(code.instructions.size(), kNone);
  std::vector<u32> openers;
  for (u32 index = 0; index < matchingEnds.size(); ++index) {
    if (opensConstruct(code.instructions[index].op)) openers.push_back(index);
    if (!closesConstruct(code.instructions[index].op) || openers.empty()) continue;
    matchingEnds[index] = openers.back();
    matchingEnds[openers.back()] = index;
    openers.pop_back();
  }
  return matchingEnds;
}

LiveLocals findLiveLocals(const Code& code, std::span<const ValType> locals, std::span<const u32> matchingEnds,
                          WritePolicy writes) {
  const std::size_t size = code.instructions.size();
  LiveLocals result{assignBits(code, count(locals)), std::vector<u64>(size), std::vector<bool>(size)};
  LivenessSolver solver{code, matchingEnds, result};
  for (u32 local = 0; local < locals.size(); ++local)
    if (writes == WritePolicy::MayBeRemoved && !locals[local].isDefaultable())
      solver.neverKilled |= u64{1} << result.localBits[local];
  for (u32 iterations = 1; solver.runIteration(); ++iterations) {
    if (iterations < kMaxIterations) continue;
    result.liveBefore.assign(size, ~u64{0});
    if (std::ranges::any_of(code.instructions, ir::isTry, &Instruction::op))
      result.isWriteLiveInHandler.assign(size, true);
    break;
  }
  return result;
}

}  // namespace whittle::analysis
