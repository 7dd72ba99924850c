// Decodes and validates function bodies and constant expressions, in one pass.
#pragma once

#include <unordered_map>

#include "wasm/byte_reader.h"
#include "wasm/code_validator.h"
#include "wasm/type_reader.h"

namespace whittle::wasm {

/// Declarations from earlier sections that code may reference.
struct Declarations {
  void addFunction(u32 function) {
    if (function >= functions.size()) functions.resize(function + 1);
    functions[function] = 1;
  }
  bool hasFunction(u32 function) const { return function < functions.size() && functions[function] != 0; }

  std::vector<u8> functions;  ///< Nonzero for valid `ref.func` targets.
  bool hasDataCount = false;
};

class CodeReader {
 public:
  CodeReader(const Module& module, Declarations& declarations)
      : module_(module), declarations_(declarations), validator_(module) {}

  /// Appends a constant expression, with its `end`, to `code`.
  void readExpression(ByteReader& in, ValType type, Code& code);
  /// Reads locals and code, modifying only `function`. The instructions are stored only if `keepCode` is set.
  void readBody(ByteReader in, Function& function, bool keepCode);

  /// Returns the index of the instruction at `offset` if the last `readBody` call stored it, otherwise `kNone`.
  u32 findInstructionIndex(u32 offset) const;

  Features getUsedFeatures() const { return usedFeatures_; }
  /// Returns the features required only by the encoding, such as reference types for an overlong table index.
  Features getEncodingFeatures() const { return encodingFeatures_; }

 private:
  struct LocalRun {
    u32 end;  ///< One past the index of its last local.
    ValType type;
  };

  TypeReader createTypeReader(ByteReader& in) { return {in, module_, usedFeatures_}; }
  void readLocals(ByteReader& in, Function& function);
  void declareOnFirstUse(Instruction& access, Function& function);
  u32 readIndex(ByteReader& in, Space space);
  void decodeInstruction(ByteReader& in, Instruction& instruction, Code& code);
  void decodeAccess(ByteReader& in, Instruction& access, const OpInfo& info);
  void decodeRareImmediates(ByteReader& in, Instruction& instruction, Code& code);
  void checkConstant(const Instruction& instruction);

  const Module& module_;
  Declarations& declarations_;
  CodeValidator validator_;
  std::vector<Instruction> scratch_;
  Features usedFeatures_;
  Features encodingFeatures_;
  /// A few bytes can declare millions of locals, so if there are far more than the code could use, only used locals
  /// are kept. The members below then hold the input's declarations and each used local's new index.
  std::vector<LocalRun> localRuns_;
  std::unordered_map<u32, u32> newLocalIndices_;
};

}  // namespace whittle::wasm
