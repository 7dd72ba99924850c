// The valid, policy-allowed facts and hints of a module, indexed by the entity that they describe (`Subject`).
//
// Instructions and functions are keyed by input offset or input index. `forEachReference` renumbers the keys of
// populations and table slots, and the indices inside assumptions. Other keys are valid only until facts are attached.
#pragma once

#include <map>

#include "ir/function_editor.h"
#include "passes/facts/assumption.h"
#include "support/function_ref.h"

namespace whittle::passes {

/// Kind of entity that a fact describes. The comments give the `first` and `second` components of its key.
enum class Subject : u8 {
  Value,      ///< Origin, result.
  Callee,     ///< Origin of an indirect call.
  Parameter,  ///< Function, index. Same for `Result`.
  Result,
  SignatureParameter,  ///< Type, index. Same for `SignatureResult`.
  SignatureResult,
  Global,
  Field,       ///< Type, field. Also applies to subtypes.
  Population,  ///< Type.
  TableSlot,   ///< Table, slot.
  Effects,     ///< Function.
  InBounds,    ///< Origin. Same for the next three.
  NoSignedWrap,
  NoUnsignedWrap,
  ExactDivision,
  Relation,         ///< Origin, index in `relations`.
  RelationOperand,  ///< Origin, 2 * index in `relations` + operand index.
  CallHint,         ///< Origin, `ir::InstFlag`.
  CalleeHint,       ///< Function, `ir::InstFlag`. Applies to calls to the function.
  CallerHint,       ///< Function, `ir::InstFlag`. Applies to calls in the function.
};

struct Relation {
  /// A result of the instruction at `origin`, or else `value`: a parameter (`LocalGet`) or a floating value.
  struct Operand {
    u32 origin = kNone;
    u32 result = 0;
    wasm::Instruction value;
    wasm::ValType type;
  };

  facts::Relation::Kind kind;
  std::array<Operand, 2> operands;
};

class FactBase {
 public:
  /// Reads `compiler.facts` and the inlining annotations. `module` must be unmodified since decoding `input`.
  FactBase(ByteView input, const wasm::Module& module, const Policy& policy);

  /// Stores `assumption` for fact `source`, intersected with any that has the same key. A contradiction rejects both.
  void addAssumption(Subject subject, u32 first, u32 second, facts::FactId source,
                     Assumption assumption = Assumption());
  /// Stores `assumption` without a key and returns its id.
  u32 storeAssumption(Assumption assumption);

  bool isEmpty() const { return index_.empty(); }
  bool hasSubject(Subject subject) const;
  /// Returns the id of the assumption with this key, or 0.
  u32 find(Subject subject, u32 first, u32 second = 0) const;
  /// Calls `visit(second, id)` for each assumption whose key starts with `subject` and `first`.
  void forEach(Subject subject, u32 first, FunctionRef<void(u32, u32)> visit) const;
  auto& operator[](this auto& self, u32 id) { return self.assumptions_[id]; }

  /// Calls `visit` on each index that must be renumbered with the module, and on each function that has facts.
  void forEachReference(FunctionRef<void(wasm::Space, u32&)> visit);
  /// Removes all entries except hints. Assertions describe the input code, so they are valid only in the first round.
  void clearAssertions();

  void markFactUsed(const Assumption& assumption);
  /// Marks `assumption` as used and counts one application of `rewrite` as enabled by facts.
  void attributeRewrite(RemarkLog& remarks, const Rewrite& rewrite, const Assumption& assumption);
  void rejectAssumption(const Assumption& assumption, facts::Reason reason);

  facts::FactStatusTable statuses;
  std::vector<Relation> relations;

 private:
  using Key = std::tuple<Subject, u32, u32>;

  std::vector<Assumption> assumptions_{Assumption()};
  std::map<Key, u32> index_;
};

void readSection(FactBase& base, std::string_view name, ByteView input, const wasm::Module& module,
                 const Policy& policy);
/// Reads the `payload` of a code annotation section. Returns false if a function index is out of range.
bool readAnnotations(FactBase& base, ByteView input, const wasm::Module& module, ByteView payload);

}  // namespace whittle::passes
