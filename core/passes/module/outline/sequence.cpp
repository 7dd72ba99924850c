#include "passes/module/outline/sequence.h"

#include <algorithm>

#include "analysis/live_locals.h"
#include "passes/module/outline/run_time.h"
#include "passes/module/outline/tokens.h"
#include "support/parallel.h"
#include "wasm/code_validator.h"

namespace whittle::passes::outlining {
namespace {

using namespace wasm;
using analysis::LiveLocals;

/// Fills in one function's range of the sequence. `Symbol::token` temporarily holds the type bits, until interning.
class FunctionScanner {
 public:
  FunctionScanner(Sequence& sequence, const Module& module) : sequence_(sequence), module_(module) {}

  void scanFunction(u32 index) {
    const Function& function = module_.functions[index];
    const u32 size = count(function.code.instructions);
    const u32 start = sequence_.functionStarts[index];
    const std::span<Symbol> symbols = std::span(sequence_.symbols).subspan(start, size);
    const std::span<State> states = std::span(sequence_.states).subspan(start, size);
    locals_ = module_.collectLocalTypes(function);
    scanStack(function, symbols.data(), states.data());
    sequence_.stacks[index] = nodes_;
    scanLocals(function.code, symbols, states);
    const bool isExcluded = function.constraints.has(Constraint::NoOutlining);
    for (Symbol& symbol : isExcluded ? symbols : symbols.last(1)) symbol.role = Role::Barrier;
  }

 private:
  /// Returns the role and token type of `instruction`. Polymorphic instructions use `top`, the top-of-stack type.
  std::pair<Role, ValType> classifyInstruction(const Instruction& instruction, ValType top) {
    if (isNumberConstant(instruction.op)) return {Role::Constant, getOpcodeInfo(instruction.op).result};
    switch (instruction.op) {
      case Op::LocalGet: return {Role::Get, locals_[instruction.index]};
      case Op::LocalSet:
      case Op::LocalTee: return {Role::Set, locals_[instruction.index]};
      case Op::GlobalGet: {
        const Global& global = module_.globals[instruction.index];
        return {global.isMutable ? Role::Plain : Role::Constant, global.type};
      }
      case Op::Select: return {Role::Plain, stack_.getValues().empty() ? top : stack_.getValues().back()};
      case Op::Drop:
      case Op::RefIsNull:
      case Op::RefAsNonNull:
      case Op::AnyConvertExtern:
      case Op::ExternConvertAny: return {Role::Plain, top};
      default: return {Role::Plain, {}};
    }
  }

  void scanStack(const Function& function, Symbol* symbol, State* state) {
    validator_.beginFunction(function);
    nodes_.assign(1, {});
    childCache_.assign(1, {});
    u32 top = 0;
    for (const Instruction& instruction : function.code.instructions) {
      const u32 height = nodes_[top].height;
      const bool isDead = stack_.isUnreachable() && getRequiredDepth(function.code, instruction) != 1;
      validator_.checkInstruction(instruction, function.code);
      const u32 preserved = stack_.takeLowWaterMark();
      const auto [role, type] = classifyInstruction(instruction, nodes_[top].type);
      const bool isBarrier = isDead || std::max(height, count(stack_.getValues())) > UINT8_MAX;
      *symbol++ = {type.toBits(), Symbol::kFar, isBarrier ? Role::Barrier : role, LiveLocals::kUntracked};
      *state++ = {.stack = top, .height = static_cast<u8>(height), .consumed = static_cast<u8>(height - preserved)};
      while (nodes_[top].height > preserved) top = nodes_[top].parent;
      for (const ValType pushed : stack_.getValues().subspan(preserved))
        top = pushType(top, module_.widenToExpressible(pushed));
    }
  }

  /// Pushes `type` onto the linked stack `parent`. Most stacks hold a few numbers, so recent child nodes are reused.
  u32 pushType(u32 parent, ValType type) {
    u32& child = childCache_[parent][type.toBits() % 4];
    if (child != 0 && nodes_[child].type == type) return child;
    child = count(nodes_);
    nodes_.push_back({type, parent, nodes_[parent].height + 1});
    childCache_.emplace_back();
    return count(nodes_) - 1;
  }

  void scanLocals(const Code& code, std::span<Symbol> symbols, std::span<State> states) const {
    const std::vector<u32> matchingEnds = analysis::pairConstructs(code);
    const LiveLocals live = findLiveLocals(code, locals_, matchingEnds, analysis::WritePolicy::MayBeRemoved);
    const std::vector<bool> isNoReturn = findNoReturnCode(code, matchingEnds);
    std::vector<u32> lastUse(locals_.size(), kNone);
    for (u32 position = 0; position < symbols.size(); ++position) {
      states[position].live = live.liveBefore[position];
      states[position].isNoReturn = isNoReturn[position];
      Symbol& symbol = symbols[position];
      if (symbol.role != Role::Get && symbol.role != Role::Set) continue;
      const u32 local = code.instructions[position].index;
      symbol.liveBit = live.localBits[local];
      if (const u32 last = std::exchange(lastUse[local], position); last != kNone)
        symbol.distance = static_cast<u16>(std::min<u32>(position - last, Symbol::kFar));
      if (symbol.role == Role::Set && live.isWriteLiveInHandler[position]) symbol.role = Role::Barrier;
    }
  }

  Sequence& sequence_;
  const Module& module_;
  CodeValidator validator_{module_};
  TypeStack& stack_ = validator_.getStack();
  std::vector<ValType> locals_;
  std::vector<StackNode> nodes_;
  std::vector<std::array<u32, 4>> childCache_;
};

}  // namespace

Sequence::Sequence(const Module& module, std::span<const u8> callSizes, FunctionRef<bool(u32)> isIncluded)
    : stacks(module.functions.size()) {
  std::vector<u32> included;
  u32 total = 0;
  functionStarts.reserve(module.functions.size());
  for (u32 index = 0; index < module.functions.size(); ++index) {
    functionStarts.push_back(total);
    if (module.functions[index].import || !isIncluded(index)) continue;
    included.push_back(index);
    total += count(module.functions[index].code.instructions);
  }
  symbols.resize(total);
  states.resize(total);
  PerThread<FunctionScanner> scanners;
  forEachInParallel(count(included), [&](u32 item) { scanners.getLocal(*this, module).scanFunction(included[item]); });
  TokenTable table(module, tokens, callSizes);
  for (const u32 index : included) table.internCode(module.functions[index].code, &symbols[functionStarts[index]]);
}

std::vector<ValType> Sequence::getStackTypes(u32 position, u32 size) const {
  const std::vector<StackNode>& nodes = stacks[findFunction(position)];
  std::vector<ValType> types(size);
  for (u32 node = states[position].stack; size-- > 0; node = nodes[node].parent) types[size] = nodes[node].type;
  return types;
}

u32 Sequence::findFunction(u32 position) const {
  return static_cast<u32>(std::ranges::upper_bound(functionStarts, position) - functionStarts.begin()) - 1;
}

}  // namespace whittle::passes::outlining
