// Reference branch fusion: combines an adjacent reference test, branch and cast into one `br_on_*`.
//
//   local.get $r  ref.is_null  br_if $l  local.get $r  =>  local.get $r  br_on_null $l
//
// The fused instruction branches on the same condition and leaves the reference that the sequence would have reloaded.
#include <algorithm>

#include "codegen/steps.h"
#include "wasm/text.h"

namespace whittle::codegen {
namespace {

using wasm::Instruction;
using enum wasm::Op;

const Rewrite kReferenceBranch{kCodegen, "reference-branch",
                               "A test of a reference, its branch and its cast become one `br_on` instruction."};

struct BranchFuser {
  void fuseBranches() {
    for (remaining = input; !remaining.empty();) {
      const Instruction first = remaining[0];
      code.instructions.push_back(first);
      remaining = remaining.subspan(1);
      bool isPushed = (first.op == LocalGet || first.op == LocalTee) && locals[first.index].isRef();
      while (isPushed) isPushed = fuseNextBranch(first.index);
    }
    std::vector<u8> isRead(locals.size());
    for (const Instruction& instruction : code.instructions)
      if (instruction.op == LocalGet) isRead[instruction.index] = 1;
    std::erase_if(code.instructions, [&](const Instruction& instruction) {
      return instruction.op == LocalTee && isRead[instruction.index] == 0;
    });
  }

  /// Returns whether the next instructions match `ops`, with every `local.get` reading `local`.
  bool matchesNext(std::initializer_list<Op> ops, u32 local) const {
    return remaining.size() >= ops.size() &&
           std::ranges::equal(ops, remaining.first(ops.size()), [&](Op op, const Instruction& instruction) {
             const bool hasNoResult = op != If || instruction.getBlockType().toBits() == wasm::BlockType().toBits();
             return instruction.op == op && (op != LocalGet || instruction.index == local) && hasNoResult;
           });
  }

  void replaceWithBranch(u32 length, Instruction branch) {
    branch.origin = remaining[0].origin;
    context.remarks.record(kReferenceBranch, {function, branch.origin}, [&] {
      return Change{wasm::toText(context.module, code, remaining.first(length)),
                    wasm::toText(context.module, code, branch)};
    });
    code.instructions.push_back(branch);
    remaining = remaining.subspan(length);
  }

  /// Requires the reference in `local` on top of the stack. Returns whether it is still there after a fusion.
  bool fuseNextBranch(u32 local) {
    const auto exitsIf = [&](u32 index) { return remaining[index].index > 0; };
    const ValType source = locals[local].asNullable();
    if (matchesNext({RefIsNull, BrIf, LocalGet}, local)) {
      replaceWithBranch(matchesNext({RefIsNull, BrIf, LocalGet, RefAsNonNull}, local) ? 4 : 3,
                        {.op = BrOnNull, .index = remaining[1].index});
    } else if (matchesNext({RefIsNull, I32Eqz, If, LocalGet, RefAsNonNull, Br, End}, local) && exitsIf(5)) {
      replaceWithBranch(7, {.op = BrOnNonNull, .index = remaining[5].index - 1});
    } else if (matchesNext({RefTest, If, LocalGet, RefCast, Br, End}, local) && exitsIf(4) &&
               remaining[0].getType() == remaining[3].getType() &&
               context.module.types.isSubtype(remaining[0].getType(), source)) {
      replaceWithBranch(
          6, {.op = BrOnCast, .index = remaining[4].index - 1, .second = source.toBits(), .third = remaining[0].third});
      // If the cast fails, the reference remains on the stack.
      if (matchesNext({LocalGet}, local) && !remaining[0].mustBeNonNull) {
        remaining = remaining.subspan(1);
        return true;
      }
      code.instructions.push_back({.op = Drop});
    } else if (matchesNext({RefIsNull, If}, local)) {
      return fuseNullCheck(local);
    }
    return false;
  }

  /// Fuses a null check that throws on failure, if the module has the block type, into
  /// `block (param T) (result T)  br_on_non_null 0  ...  throw  end`, which leaves the reference on the stack.
  bool fuseNullCheck(u32 local) {
    constexpr u32 kMaxFailureInstructions = 8;
    const auto arm = remaining.subspan(2).first(std::min(count(remaining) - 2, kMaxFailureInstructions));
    const auto end = std::ranges::find_if(arm, [](const Instruction& instruction) {
      return wasm::opensConstruct(instruction.op) || instruction.op == Else || instruction.op == End;
    });
    const std::span failure(arm.begin(), end);
    if (arm.end() - end < 2 || end->op != End || end[1].op != LocalGet || end[1].index != local || failure.empty() ||
        failure.back().op != Throw || std::ranges::any_of(failure, wasm::hasLabel, &Instruction::op))
      return false;
    const std::array type{locals[local]};
    const u32 signature = context.module.types.findSignature(type, type);
    if (signature == kNone || !type[0].isNullable() || !context.module.features.has(wasm::Feature::MultiValue))
      return false;
    code.instructions.push_back({.op = Op::Block, .third = wasm::BlockType::fromIndex(signature).toBits()});
    replaceWithBranch(2, {.op = BrOnNonNull});
    code.instructions.insert(code.instructions.end(), arm.begin(), end + 1);
    remaining = remaining.subspan(failure.size() + 2);
    return true;
  }

  const Context& context;
  u32 function;
  wasm::Code& code;
  std::span<const ValType> locals;
  std::vector<Instruction> input = std::exchange(code.instructions, {});
  std::span<const Instruction> remaining;
};

}  // namespace

void fuseReferenceBranches(const Context& context, u32 function, wasm::Code& code, std::span<const ValType> locals) {
  if (context.isEnabled(kReferenceBranch) && context.mayIntroduce({.op = BrOnNull}))
    BranchFuser{context, function, code, locals}.fuseBranches();
}

}  // namespace whittle::codegen
