#include "passes/module/outline/run_time.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ir/operators.h"

namespace whittle::passes::outlining {
namespace {

using namespace wasm;

constexpr u32 kMaxPrefixInstructions = 64;

u32 getSelfTime(Op op) {
  const OpInfo& info = getOpcodeInfo(op);
  if (accessesLocal(op) || isNumberConstant(op)) return 0;
  if (op == Op::Block || op == Op::Loop || op == Op::End || op == Op::Drop || op == Op::Nop) return 0;
  if (op == Op::Call) return kCallTime;
  // Indirect calls check the callee's type. The other opcodes call into the runtime or stall the processor.
  const bool isSlow = info.effects.has({Effect::Diverges, Effect::Allocates, Effect::Synchronizes}) ||
                      op == Op::MemoryCopy || op == Op::MemoryFill || ir::isDivision(op);
  if (isSlow) return 2 * kCallTime;
  // A load or store also computes its address.
  return info.effects.has(kReads | kWrites) ? 2 : 1;
}

}  // namespace

u32 estimateMinTime(const Module& module, const Instruction& instruction) {
  u32 time = getSelfTime(instruction.op);
  if (instruction.op != Op::Call) return time;
  const Function& callee = module.functions[instruction.index];
  if (callee.import) return 3 * kCallTime;
  time += count(module.types[callee.type].params);
  for (const Instruction& inst : callee.code.instructions | std::views::take(kMaxPrefixInstructions)) {
    time += getSelfTime(inst.op);
    if (hasLabel(inst.op) || inst.op == Op::If || neverFallsThrough(inst.op)) break;
  }
  return time;
}

std::vector<bool> findNoReturnCode(const Code& code, std::span<const u32> matchingEnds) {
  struct Frame {
    bool atLabel;
    bool atEnd;
    bool atElse;
  };
  std::vector<bool> result(matchingEnds.size());
  std::vector<Frame> frames;
  const auto isNoReturnLabel = [&](u32 label) { return frames[frames.size() - 1 - label].atLabel; };
  bool isNoReturn = false;
  for (u32 position = count(matchingEnds); position-- > 0; result[position] = isNoReturn) {
    const Instruction& instruction = code.instructions[position];
    const Op op = instruction.op;
    if (closesConstruct(op)) {
      const bool isLoop = matchingEnds[position] != kNone && code.instructions[matchingEnds[position]].op == Op::Loop;
      frames.push_back({isNoReturn && !isLoop, isNoReturn, isNoReturn});
    } else if (startsArm(op)) {
      frames.back().atElse = std::exchange(isNoReturn, frames.back().atEnd);
    } else if (opensConstruct(op)) {
      isNoReturn = isNoReturn && (op != Op::If || frames.back().atElse);
      frames.pop_back();
    } else if (op == Op::Unreachable || op == Op::Throw || op == Op::ThrowRef || op == Op::Rethrow) {
      isNoReturn = true;
    } else if (op == Op::BrTable) {
      isNoReturn = std::ranges::all_of(code.getLabels(instruction), isNoReturnLabel);
    } else if (hasLabel(op)) {
      isNoReturn = (isNoReturn || op == Op::Br) && isNoReturnLabel(instruction.index);
    } else if (neverFallsThrough(op)) {
      isNoReturn = false;
    }
  }
  return result;
}

}  // namespace whittle::passes::outlining
