// Interns instructions: two get the same token if and only if they are equal and have the same type.
#pragma once

#include "passes/module/outline/sequence.h"
#include "support/hash_index.h"
#include "support/id.h"

namespace whittle::passes::outlining {

u32 getRequiredDepth(const wasm::Code& code, const wasm::Instruction& instruction);

class TokenTable {
 public:
  TokenTable(const wasm::Module& module, std::vector<TokenInfo>& infos, std::span<const u8> callSizes)
      : module_(module), infos_(infos), callSizes_(callSizes) {}

  /// Returns the token of `instruction` and `type`, ignoring any local index.
  u32 internToken(const wasm::Code& code, const wasm::Instruction& instruction, wasm::ValType type) {
    const wasm::Immediate immediate = wasm::getOpcodeInfo(instruction.op).immediate;
    if (immediate != wasm::Immediate::Local && immediate != wasm::Immediate::None)
      return findOrAddToken(code, instruction, type);
    if (type.isRef()) return findOrAddToken(code, {.op = instruction.op}, type);
    Token& token = simpleTokens_[static_cast<u16>(instruction.op)][type.getKind()];
    if (!token) token = Token(findOrAddToken(code, {.op = instruction.op}, type));
    return token.index;
  }

  /// Replaces the type bits in the `token` of each of `symbols` with the interned token.
  void internCode(const wasm::Code& code, Symbol* symbols);

 private:
  using Token = Id<TokenInfo>;

  struct Representative {
    const wasm::Code* code;
    wasm::Instruction instruction;
  };

  u32 findOrAddToken(const wasm::Code& code, const wasm::Instruction& instruction, wasm::ValType type);

  const wasm::Module& module_;
  std::vector<TokenInfo>& infos_;
  std::span<const u8> callSizes_;
  std::vector<Representative> representatives_;
  HashIndex<Token> index_;
  /// Token cache for instructions that are identified by opcode and type alone.
  std::array<std::array<Token, wasm::ValType::V128 + 1>, wasm::kOpCount> simpleTokens_;
};

}  // namespace whittle::passes::outlining
