#include "passes/ref_counts/protocol.h"

#include <algorithm>

#include "ir/operators.h"
#include "support/error.h"
#include "support/json.h"

namespace whittle::passes {
namespace {

using namespace ir;

[[noreturn]] void rejectName(const char* role, const std::string& name, const std::string& message) {
  throw Error(ErrorCode::Policy, std::string("policy.refCounts.") + role + ": " + quoteJson(name) + " " + message);
}

u32 findFunction(const wasm::Module& module, const char* role, const std::string& name) {
  for (const wasm::Export& exported : module.exports)
    if (exported.space == wasm::Space::Function && exported.name == name) return exported.index;
  for (u32 index = 0; index < module.functions.size(); ++index)
    if (const auto& import = module.functions[index].import; import && import->module + "." + import->field == name)
      return index;
  u32 found = kNone;
  for (u32 index = 0; index < module.functions.size(); ++index)
    if (!name.empty() && module.functions[index].name == name && std::exchange(found, index) != kNone)
      rejectName(role, name, "is the name of more than one function");
  if (found == kNone)
    rejectName(role, name,
               "matches no function; give an export's name, module.field of an import, or a name-section name");
  return found;
}

}  // namespace

RefCountFunctions::RefCountFunctions(const wasm::Module& module, const RefCountNames& names)
    : retain(findFunction(module, "retain", names.retain)), release(findFunction(module, "release", names.release)) {
  const wasm::DefinedType& retainType = module.getSignature(retain);
  const wasm::DefinedType& releaseType = module.getSignature(release);
  if (retainType.params.empty() || !(retainType.params[0].isInteger() || retainType.params[0].isRef()))
    rejectName("retain", names.retain, "has the wrong type: its first parameter must be an i32, an i64 or a reference");
  objectType = retainType.params[0];
  if (releaseType.params.empty() ||
      (objectType.isRef() ? !releaseType.params[0].isRef() : releaseType.params[0] != objectType))
    rejectName("release", names.release, "has the wrong type: its first parameter must be the object, as retain's is");
  if (release == retain) rejectName("release", names.release, "is the same function as retain");
  if (!names.releaseShared) return;

  releaseShared = findFunction(module, "releaseShared", *names.releaseShared);
  const wasm::DefinedType& sharedType = module.getSignature(releaseShared);
  const auto getCanonicalType = [&](ValType type) { return module.types.getCanonicalType(type); };
  if (!std::ranges::equal(sharedType.params, releaseType.params, {}, getCanonicalType, getCanonicalType) ||
      !std::ranges::equal(sharedType.results, releaseType.results, {}, getCanonicalType, getCanonicalType))
    rejectName("releaseShared", *names.releaseShared, "has the wrong type: it must have that of release");
  if (releaseShared == retain) rejectName("releaseShared", *names.releaseShared, "is the same function as retain");
  if (releaseShared == release) releaseShared = kNone;
}

void RefCountFunctions::analyzeRetain(const Context& context, const Function& body) {
  const Value object = body[kEntry].params[0];
  retainReturnsObject = body.results.size() == 1;
  std::pair<u64, u64> written{~u64{0}, 0};
  bool writesElsewhere = false;
  for (const Block& block : body.blocks) {
    const Inst& exit = body[block.getTerminator()];
    if (isTailCall(exit.op) || (exit.op == Op::Return && exit.operands != Values{object})) retainReturnsObject = false;
    for (const Value value : block.code) {
      const Inst& inst = body[value];
      if (isScalarStore(inst.op) && inst.index == 0 && inst.operands[0] == object && inst.getBits() < kNone) {
        written = {std::min(written.first, inst.getBits()),
                   std::max(written.second, inst.getBits() + getAccessBytes(inst))};
      } else {
        writesElsewhere = writesElsewhere || context.getEffects(inst).has(Effect::WritesMemory);
      }
    }
  }
  if (!writesElsewhere) countRange = written;
}

}  // namespace whittle::passes
