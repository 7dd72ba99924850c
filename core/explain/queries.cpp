#include "explain/queries.h"

#include <algorithm>

#include "analysis/reaching_definitions.h"
#include "context/listing.h"
#include "context/registry.h"
#include "pipeline/wrong_file.h"
#include "support/error.h"
#include "support/json.h"
#include "wasm/framing.h"
#include "wasm/labels.h"
#include "wasm/reader.h"
#include "wasm/stack_effect.h"

namespace whittle {
namespace {

using analysis::ReachingDefinitions;

wasm::Module readModuleWithBody(ByteView file, u32 function) {
  rejectNonWasmFile(file);
  if (wasm::isComponent(file))
    throw Error(ErrorCode::WrongFile, "a function index requires a core module; found a component");
  wasm::Module module = wasm::readOneFunction(file, function);
  if (function >= module.functions.size() || module.functions[function].import)
    throw Error(ErrorCode::Usage, "the module defines no function of index " + std::to_string(function));
  return module;
}

/// Returns, for each instruction of `code`, the position of the instruction that pops its result, or `kNone`.
std::vector<u32> findUsers(const wasm::Module& module, const wasm::Code& code) {
  using enum wasm::Op;
  std::vector<u32> users(code.instructions.size(), kNone);
  std::vector<u32> stack;
  // The start position and entry stack height of each enclosing construct. Block parameters are not tracked.
  std::vector<std::pair<u32, size_t>> controlStack{{kNone, 0}};
  for (u32 position = 0; position < users.size(); ++position) {
    const wasm::Instruction& instruction = code.instructions[position];
    const auto popOperands = [&](size_t remaining) {
      for (; remaining > 0 && stack.size() > controlStack.back().second; --remaining, stack.pop_back())
        users[stack.back()] = position;
    };
    const wasm::Op op = instruction.op;
    if (opensConstruct(op)) {
      popOperands(op == If ? 1 : 0);
      controlStack.emplace_back(position, stack.size());
    } else if (closesConstruct(op) || startsArm(op) || neverFallsThrough(op)) {
      popOperands(stack.size());
      if (!closesConstruct(op) || controlStack.size() == 1) continue;
      const wasm::BlockType type = code.instructions[controlStack.back().first].getBlockType();
      const size_t arity = type.isIndex() ? module.types[type.getIndex()].results.size() : !type.getResult().isVoid();
      stack.resize(stack.size() + arity, position);
      controlStack.pop_back();
    } else if (hasLabel(op)) {
      popOperands(op == BrIf ? 1 : 0);
    } else {
      popOperands(getOperandCount(module, instruction));
      const bool hasResult = op == LocalGet || !getResultType(module, instruction, wasm::ValType::I32).isVoid();
      stack.resize(stack.size() + (hasResult ? 1 : getResultTypes(module, instruction).size()), position);
    }
  }
  return users;
}

std::vector<const RegistryEntry*> collectChildEntries(const RegistryEntry* pass) {
  std::vector<const RegistryEntry*> entries = getRegistrySortedById();
  std::erase_if(entries, [&](const RegistryEntry* entry) { return entry->pass != pass; });
  return entries;
}

}  // namespace

std::string disassembleFunction(ByteView module, u32 function) {
  wasm::Module decoded = readModuleWithBody(module, function);
  decoded.labels = std::make_shared<wasm::Labels>(decoded, module);
  const Listing listing = Listing::fromFunction(decoded, function);
  std::vector<u32> users = findUsers(decoded, decoded.functions[function].code);
  const u32 headingCount = count(listing.lines) - count(users);
  users.insert(users.begin(), headingCount, kNone);
  JsonWriter json;
  json.writeObject([&] {
    listing.writeMembers(json);
    json.writeKey("users").writeArray(
        users, [&](u32 user) { json.writeNumber(user == kNone ? -1 : i64{headingCount} + user); });
  });
  return std::move(json).finish();
}

std::string queryDataFlow(ByteView module, u32 function, u32 offset) {
  const wasm::Module decoded = readModuleWithBody(module, function);
  const std::vector<wasm::Instruction>& code = decoded.functions[function].code.instructions;
  const auto access = std::ranges::find(code, offset, &wasm::Instruction::origin);
  if (access == code.end() || !accessesLocal(access->op))
    throw Error(ErrorCode::Usage, "expected a local.get, local.set or local.tee", offset, function);

  const ReachingDefinitions definitions(decoded, decoded.functions[function], access->index);
  const auto position = static_cast<u32>(access - code.begin());
  const bool isRead = access->op == wasm::Op::LocalGet;
  std::vector<u32> writes = isRead ? definitions.findReachingWrites(position) : std::vector<u32>();
  const bool readsInitialValue = std::erase(writes, ReachingDefinitions::kOnEntry) != 0;

  JsonWriter json;
  const auto writeOffset = [&](u32 other) { json.writeNumber(code[other].origin); };
  json.writeObject([&] {
    json.writeKey("kind").writeString(isRead ? "read" : "write");
    json.writeKey("local").writeNumber(access->index);
    json.writeKey("reachedBy").writeArray(writes, writeOffset);
    if (readsInitialValue)
      json.writeKey("onEntry").writeString(access->index < decoded.getSignature(function).params.size() ? "argument"
                                                                                                        : "zero");
    json.writeKey("feeds").writeArray(
        isRead ? definitions.findDependentWrites(position) : definitions.findReachedReads(position), writeOffset);
    json.writeKey("hasOneDefinition").writeBoolean(definitions.hasOneDefinition());
  });
  return std::move(json).finish();
}

std::string listPasses() {
  JsonWriter json;
  const auto writeEntry = [&](const RegistryEntry* entry) {
    json.writeKey("id").writeString(entry->id);
    json.writeKey("description").writeString(entry->description);
  };
  json.writeObjects(collectChildEntries(nullptr), [&](const RegistryEntry* pass) {
    writeEntry(pass);
    json.writeKey("rules").writeObjects(collectChildEntries(pass), writeEntry);
  });
  return std::move(json).finish();
}

}  // namespace whittle
