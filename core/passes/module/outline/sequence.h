// A module's code as one token sequence, annotated with the stack and liveness state at each position.
#pragma once

#include "support/function_ref.h"
#include "wasm/module.h"

namespace whittle::passes::outlining {

enum class Role : u8 {
  Plain,
  Get,
  Set,       ///< `local.set` or `local.tee`.
  Constant,  ///< A number or immutable global, which can become an argument.
  Barrier,   ///< Never outlined.
};

/// Per-position data that the search's inner loop reads.
struct Symbol {
  /// Equal for instructions that differ at most in a local index.
  u32 token;
  /// Distance to the previous use of the same local, or `kFar`.
  u16 distance;
  Role role;
  u8 liveBit;

  static constexpr u16 kFar = 0xFFFF;
};

/// Properties common to all occurrences of a token.
struct TokenInfo {
  wasm::ValType type;  ///< Type of the local or constant.
  u32 argumentToken;   ///< Token of a `local.get` of `type`.
  u16 size;
  u16 minTime;
  bool branches;
  i8 nesting;  ///< 1 where a construct opens, and -1 where one closes.
  /// Number of enclosing constructs that must be outlined with it, to include its branch targets and its own construct.
  u32 requiredDepth;
  u32 callee;  ///< Target of a direct call, or `kNone`.
};

/// The state before an instruction.
struct State {
  u64 live;
  u32 stack;        ///< Index of the top node in the function's `Sequence::stacks` entry.
  u8 height;        ///< Stack height. An instruction whose height overflows `u8` is a barrier.
  u8 consumed;      ///< Number of values that the instruction pops.
  bool isNoReturn;  ///< All paths lead to a trap or throw.
};

struct StackNode {
  wasm::ValType type;
  u32 parent;
  u32 height;
};

struct Sequence {
  /// `callSizes` holds the size of a call to each function after index reordering. Only `isIncluded` functions appear.
  Sequence(const wasm::Module& module, std::span<const u8> callSizes, FunctionRef<bool(u32)> isIncluded);

  u32 size() const { return count(symbols); }
  const TokenInfo& getTokenInfo(u32 position) const { return tokens[symbols[position].token]; }
  u32 getStackHeight(u32 position) const { return states[position].height; }
  /// Returns whether the local accessed at `use` is live before `position`.
  bool isLive(u32 use, u32 position) const { return (states[position].live >> symbols[use].liveBit & 1) != 0; }
  /// Returns the top `size` stack types before `position`, topmost last.
  std::vector<wasm::ValType> getStackTypes(u32 position, u32 size) const;
  u32 findFunction(u32 position) const;

  std::vector<Symbol> symbols;
  std::vector<State> states;
  std::vector<TokenInfo> tokens;
  std::vector<std::vector<StackNode>> stacks;  ///< Indexed by function.
  std::vector<u32> functionStarts;
};

}  // namespace whittle::passes::outlining
