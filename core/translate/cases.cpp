#include "translate/cases.h"

#include <utility>

#include "translate/branch_labels.h"

namespace whittle::translate {
namespace {

struct Construct {
  u32 opener = kNone;
  u32 firstBranch = kNone;
  u32 lastBranch = kNone;
  /// Position of the `br_table` that ends the innermost of the consecutive blocks starting at `opener`.
  u32 table = kNone;
  u32 keptBlockCount = 0;
};

}  // namespace

std::vector<u32> findCases(const wasm::Code& code) {
  const std::vector<wasm::Instruction>& instructions = code.instructions;
  const auto isPlainBlock = [&](u32 position) {
    const wasm::Instruction& opener = instructions[position];
    return opener.op == wasm::Op::Block && !opener.getBlockType().isIndex() &&
           opener.getBlockType().getResult().isVoid();
  };
  std::vector<u32> cases(instructions.size(), kNone);
  std::vector<Construct> open(1);
  for (u32 position = 0; position + 1 < instructions.size(); ++position) {
    forEachLabel(code, instructions[position], [&](u32 label) {
      Construct& target = open[open.size() - 1 - label];
      if (std::exchange(target.lastBranch, position) == kNone) target.firstBranch = position;
    });
    if (opensConstruct(instructions[position].op)) open.push_back({position});
    if (instructions[position].op != wasm::Op::End) continue;

    Construct block = open.back();
    open.pop_back();
    if (block.table == kNone && instructions[position - 1].op == wasm::Op::BrTable) block.table = position - 1;
    if (block.table == kNone || block.opener == 0 || !isPlainBlock(block.opener) || !isPlainBlock(block.opener - 1))
      continue;
    const bool isCase = block.firstBranch == block.table && block.lastBranch == block.table &&
                        neverFallsThrough(instructions[position - 1].op);
    if (isCase) cases[block.opener] = block.keptBlockCount;
    open.back().table = block.table;
    open.back().keptBlockCount = block.keptBlockCount + (isCase ? 0 : 1);
  }
  return cases;
}

}  // namespace whittle::translate
