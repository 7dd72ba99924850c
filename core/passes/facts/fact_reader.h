// Validates each fact of a section against the module and adds it to a `FactBase`. read_section.cpp implements the
// module-level facts, and read_bodies.cpp the instruction facts and hints.
#pragma once

#include "facts/sites.h"
#include "passes/facts/fact_base.h"
#include "passes/facts/read_value.h"
#include "support/function_ref.h"

namespace whittle::passes {

class FactReader {
 public:
  FactReader(FactBase& base, ByteView input, const wasm::Module& module, const Policy& policy)
      : base_(base), module_(module), policy_(policy), sites_(input, module) {}

  /// Returns false if an index was out of range.
  bool readFacts(const facts::Section& section);

 private:
  using Family = facts::Family;

  /// Registers one fact in the status table, and rejects it if `check` throws.
  void checkFact(Family family, u32 function, FunctionRef<void()> check);
  void addFact(Subject subject, u32 first, u32 second, Assumption assumption = Assumption()) {
    base_.addAssumption(subject, first, second, fact_, std::move(assumption));
  }
  /// Adds a fact keyed by the origin of `instruction`, unless lowering will replace `instruction`.
  void addInstructionFact(Subject subject, const wasm::Instruction& instruction, u32 second,
                          Assumption assumption = Assumption());
  /// Returns whether `index` is in range for `space`. If not, the whole section is rejected.
  bool checkIndex(wasm::Space space, u32 index);
  Assumption readAssumption(const facts::Value& value, wasm::ValType type) const {
    return toAssumption(module_, value, type);
  }

  // read_section.cpp
  void readFunction(const facts::Function& function);
  void readEffects(u32 function, const facts::Effects& effects);
  void readSignature(const facts::Signature& signature);
  void readType(const facts::Type& type);
  void readField(facts::View view, u32 index, bool isElement, const std::optional<facts::Value>& value,
                 const std::optional<facts::Writes>& writes);
  void readGlobal(const facts::Global& global);
  void readTable(const facts::Table& table);
  void checkSites(std::span<const facts::Site> sites);

  // read_bodies.cpp
  const wasm::Instruction& getInstruction(facts::Site site);
  const wasm::Instruction& getCall(facts::Site site);
  wasm::ValType getResultType(facts::ValueSite site);
  void readBody(const facts::Body& body);
  void readCall(const facts::Call& call);
  void readRelation(const facts::Relation& relation);
  Relation::Operand readOperand(const facts::Operand& operand, u32 function);
  void readAllocation(const facts::Allocation& allocation);
  void readAccess(const facts::Access& access);
  void readArithmetic(const facts::Arithmetic& arithmetic);
  void readHint(const facts::Hint& hint);
  void addHint(facts::Target target, bool isCallerHint, std::optional<ir::InstFlag> flag);
  void readInlining(facts::Target target, facts::Inline inlining);
  void readHeat(facts::Target target, std::optional<facts::Heat> heat);

  FactBase& base_;
  const wasm::Module& module_;
  const Policy& policy_;
  facts::SiteFinder sites_;
  facts::FactId fact_;
  u32 body_ = kNone;  ///< Index of the function whose body facts are being read.
  std::vector<u8> hasSubtypes_;
  bool hasPassiveSegments_ = false;
  bool isInRange_ = true;
};

}  // namespace whittle::passes
