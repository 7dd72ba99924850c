// Constant pooling: replaces frequent constants that have long encodings with two-byte reads of a global.
//
//   (f64.const 0.1), many times  =>  (global.get $c), and (global $c f64 (f64.const 0.1))
//
// The global is private and immutable, so each read yields the constant, and an engine can constant-fold it.
#include <map>

#include "passes/module/passes.h"
#include "support/sort.h"
#include "wasm/module_builder.h"
#include "wasm/stack_effect.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;

const Rewrite kConstantInGlobal{kShareConstants, "constant-in-global",
                                "A long constant that is used often is read from a global."};

using Key = std::pair<Op, u64>;

bool isLongConstant(const Instruction& instruction) {
  return isNumberConstant(instruction.op) && getEncodedSize(instruction) > cost::kAccess;
}

struct Candidate {
  Instruction constant;
  u32 uses = 0;

  i64 computeSaving(u32 readSize) const {
    const i64 size = getEncodedSize(constant);
    return (size - readSize) * uses - size - cost::kGlobal;
  }
};

std::vector<Candidate> findCandidates(const Module& module) {
  std::vector<Key> keys;
  for (const Function& function : module.functions)
    for (const Instruction& instruction : function.code.instructions)
      if (isLongConstant(instruction)) keys.emplace_back(instruction.op, instruction.getBits());
  sortAscending(keys);
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < keys.size(); ++i) {
    if (i == 0 || keys[i] != keys[i - 1]) candidates.push_back({makeConstant(keys[i].first, keys[i].second)});
    ++candidates.back().uses;
  }
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.computeSaving(cost::kAccess) <= 0; });
  sortAscending(candidates, [](const Candidate& candidate) { return -candidate.computeSaving(cost::kAccess); });
  return candidates;
}

Changes shareConstants(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  if (!policy.isEnabled(kConstantInGlobal)) return {};
  std::map<Key, u32> globals;
  for (const Candidate& candidate : findCandidates(module)) {
    const u32 index = count(module.globals);
    if (index >= cost::kTwoByteIndices ||
        candidate.computeSaving(index < cost::kOneByteIndices ? cost::kAccess : cost::kAccess + 1) <= 0)
      continue;
    const std::string name = "constant." + std::to_string(index);
    addGlobal(module, name, getResultType(module, candidate.constant, {}), false, makeInitializer(candidate.constant));
    globals[{candidate.constant.op, candidate.constant.getBits()}] = index;
    remarks.record(kConstantInGlobal, {}, [&] {
      return Change{toText(module, {}, candidate.constant) + " ;; " + std::to_string(candidate.uses) + " times",
                    "global.get $" + name, static_cast<i32>(candidate.computeSaving(cost::kAccess))};
    });
  }
  for (Function& function : module.functions) {
    for (Instruction& instruction : function.code.instructions) {
      if (!isLongConstant(instruction)) continue;
      if (const auto found = globals.find({instruction.op, instruction.getBits()}); found != globals.end())
        instruction = {.op = Op::GlobalGet, .index = found->second, .origin = instruction.origin};
    }
  }
  return toChanges(!globals.empty());
}

}  // namespace

const ModulePass kShareConstants{{"share-constants", "Keeps long, frequent constants in globals."}, shareConstants};

}  // namespace whittle::passes
