// The symbolic operand stack of the function printer. A value remains an expression while delaying its evaluation
// preserves its result and side effects. Otherwise it is spilled to a temporary.
#pragma once

#include <vector>

#include "translate/terms.h"

namespace whittle::translate {

/// The read and write sets of an expression. Variables are hashed to the low 62 bits, so several may share a bit.
struct Effects {
  static constexpr u64 kState = u64{1} << 63;  ///< Memories, tables and globals. A possible trap counts as a read.
  static constexpr u64 kViews = u64{1} << 62;  ///< The typed arrays of a memory, which are replaced when it grows.
  static constexpr u64 kAll = ~u64{0};
  static constexpr u64 getBit(u32 variable) { return u64{1} << variable % 62; }

  /// Returns whether the expression must be evaluated exactly once.
  bool hasEffect() const { return mayTrap || writes != 0; }
  bool conflictsWith(const Effects& other) const {
    return ((writes & (other.reads | other.writes)) | (reads & other.writes)) != 0;
  }
  Effects operator|(const Effects& other) const {
    return {reads | other.reads, writes | other.writes, mayTrap || other.mayTrap};
  }

  u64 reads = 0;
  u64 writes = 0;
  bool mayTrap = false;
};

inline constexpr Effects kTrap{Effects::kState, 0, true};
/// The effects of a jump, which all earlier side effects must precede.
inline constexpr Effects kJump{Effects::kAll, Effects::kState};
inline constexpr Effects kAllEffects{Effects::kAll, Effects::kAll};

struct Expression {
  bool isPair() const { return !high.text.empty(); }

  Term low;   ///< The value, or the low half of an i64.
  Term high;  ///< Neither half of an i64 has writes, so they can be evaluated in either order.
  Effects effects;
  u32 depth = 0;
  u32 teedLocal = kNone;  ///< Set if `low` is only an assignment to this local.
};

/// Creates an expression that has the effects of `operands` and the effects `extra`.
Expression makeExpression(std::span<const Expression> operands, Term low, Term high = {}, Effects extra = {});
Effects combineEffects(std::span<const Expression> values);
/// Returns the source text of `values` in `Form::Exact`, with two entries per i64.
std::vector<std::string> flattenValues(std::span<const Expression> values);
std::string joinTexts(std::span<const std::string> texts);
/// Formats sequential assignments, so no element of `values` may read an earlier element of `targets`.
std::string formatAssignments(std::span<const Expression> targets, std::span<const Expression> values);

class ExpressionStack {
 public:
  explicit ExpressionStack(std::string& out) : out_(out) {}

  void push(Expression value);
  Expression pop();
  std::vector<Expression> pop(u32 count);
  std::span<const Expression> peek(u32 count) const { return std::span(values_).last(count); }
  u32 size() const { return count(values_); }
  void truncate(u32 size);

  /// Spills the pending values whose effects conflict with `next`.
  void flushValues(Effects next = kAllEffects) { spillValues(next, 0); }
  /// Reduces the top `count` values to variables or literals, which can be used any number of times.
  void spillTop(u32 count);
  /// Spills like `spillTop`, but only the value at `depth`, where 0 is the top.
  void spillValueAt(u32 depth) { spillValues({}, 1U << depth); }
  /// Emits `statement` after spilling the values that conflict with `effects`.
  void emitStatement(std::string_view statement, Effects effects);

  Expression createTemporary(bool isPair);
  u32 getTemporaryCount() const { return temporaryCount_; }
  u32 getPeakTemporaryCount() const { return peakTemporaryCount_; }
  void releaseTemporaries(u32 keptCount) { temporaryCount_ = keptCount; }
  /// Frees temporaries at or above `keptCount` that no value at or above `height` uses, to keep the stack frame small.
  void reclaimTemporaries(u32 height, u32 keptCount);

 private:
  /// Spills the values that conflict with `next` or are in `spillMask`, whose bit 0 is the top value.
  void spillValues(Effects next, u32 spillMask);
  void spillValue(Expression& value, u64 laterWrites);

  std::string& out_;
  std::vector<Expression> values_;
  u32 flushedCount_ = 0;  ///< Number of values at the bottom that are already immutable.
  u32 temporaryCount_ = 0;
  u32 peakTemporaryCount_ = 0;
};

}  // namespace whittle::translate
