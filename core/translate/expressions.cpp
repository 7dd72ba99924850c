#include "translate/expressions.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "translate/text.h"

namespace whittle::translate {
namespace {

/// Bounds the recursion depth of JavaScript parsers.
constexpr u32 kMaxExpressionDepth = 24;
/// Bounds the cost per statement, since each one scans all pending values.
constexpr u32 kMaxPendingValues = 31;
constexpr u32 kMaxDeadTemporaries = 12;

Term makeTemporary(u32 number) {
  return {.text = formatName('s', number), .kind = Term::Kind::Immutable, .temporary = number};
}

bool isCompound(const Term& term) { return term.kind == Term::Kind::Compound && !term.text.empty(); }

}  // namespace

Effects combineEffects(std::span<const Expression> values) {
  Effects combined;
  for (const Expression& value : values) combined = combined | value.effects;
  return combined;
}

Expression makeExpression(std::span<const Expression> operands, Term low, Term high, Effects extra) {
  Expression result{std::move(low), std::move(high), extra | combineEffects(operands)};
  for (const Expression& operand : operands) result.depth = std::max(result.depth, operand.depth + 1);
  return result;
}

std::vector<std::string> flattenValues(std::span<const Expression> values) {
  std::vector<std::string> texts;
  for (const Expression& value : values) {
    texts.push_back(toExact(value.low).text);
    if (value.isPair()) texts.push_back(toExact(value.high).text);
  }
  return texts;
}

std::string joinTexts(std::span<const std::string> texts) {
  std::string list;
  for (const std::string& text : texts) appendItem(list, text);
  return list;
}

std::string formatAssignments(std::span<const Expression> targets, std::span<const Expression> values) {
  const std::vector<std::string> names = flattenValues(targets);
  const std::vector<std::string> texts = flattenValues(values);
  std::string statements;
  for (u32 i = 0; i < names.size(); ++i)
    if (names[i] != texts[i]) statements += names[i] + "=" + texts[i] + ";";
  return statements;
}

void ExpressionStack::push(Expression value) {
  values_.push_back(std::move(value));
  if (size() - flushedCount_ > kMaxPendingValues) flushValues();
  if (values_.back().depth > kMaxExpressionDepth) spillTop(1);
}

Expression ExpressionStack::pop() {
  Expression value = std::move(values_.back());
  truncate(size() - 1);
  return value;
}

std::vector<Expression> ExpressionStack::pop(u32 count) {
  std::vector<Expression> popped(std::make_move_iterator(values_.end() - count),
                                 std::make_move_iterator(values_.end()));
  truncate(size() - count);
  return popped;
}

void ExpressionStack::truncate(u32 size) {
  values_.resize(size);
  flushedCount_ = std::min(flushedCount_, size);
}

void ExpressionStack::spillTop(u32 count) {
  spillValues({}, static_cast<u32>(makeLowMask(std::min(count, kMaxPendingValues))));
}

void ExpressionStack::spillValues(Effects next, u32 spillMask) {
  const bool spillsAll = next.writes == Effects::kAll;
  // A spilled value is evaluated before the pending values below it, so those that conflict with it are spilled too.
  std::vector<std::pair<u32, u64>> spills;
  for (u32 index = size(); index-- > flushedCount_; spillMask >>= 1) {
    const Expression& value = values_[index];
    const bool mustSpill = (spillMask & 1) != 0 && (isCompound(value.low) || isCompound(value.high));
    if (!spillsAll && !mustSpill && !value.effects.conflictsWith(next)) continue;
    spills.emplace_back(index, next.writes);
    next = next | value.effects;
  }
  for (const auto& [index, laterWrites] : std::views::reverse(spills)) spillValue(values_[index], laterWrites);
  if (spillsAll) flushedCount_ = size();
}

void ExpressionStack::spillValue(Expression& value, u64 laterWrites) {
  if (value.teedLocal != kNone && (Effects::getBit(value.teedLocal) & laterWrites) == 0) {
    out_.append(value.low.text) += ';';
    value = {makeVariable(formatName('l', value.teedLocal)), {}, {Effects::getBit(value.teedLocal)}};
    return;
  }
  const bool mayKeepVariables = (value.effects.reads & laterWrites) == 0;
  u64 reads = 0;
  for (Term* const half : {&value.low, &value.high}) {
    if (half->text.empty() || half->kind == Term::Kind::Immutable) continue;
    if (half->kind == Term::Kind::Variable && mayKeepVariables) {
      reads = value.effects.reads;
      continue;
    }
    Term target = createTemporary(false).low;
    const Term stored = makeAssignment(target, *half);
    out_.append(stored.text) += ';';
    target.form = stored.form;
    *half = std::move(target);
  }
  value = {std::move(value.low), std::move(value.high), {reads}};
}

void ExpressionStack::emitStatement(std::string_view statement, Effects effects) {
  flushValues(effects);
  out_.append(statement) += '\n';
}

Expression ExpressionStack::createTemporary(bool isPair) {
  Expression value{makeTemporary(temporaryCount_++)};
  if (isPair) value.high = makeTemporary(temporaryCount_++);
  peakTemporaryCount_ = std::max(peakTemporaryCount_, temporaryCount_);
  return value;
}

void ExpressionStack::reclaimTemporaries(u32 height, u32 keptCount) {
  if (size() == height) temporaryCount_ = keptCount;
  if (temporaryCount_ <= keptCount + 4 * (size() - height) + kMaxDeadTemporaries) return;
  flushValues();
  std::map<u32, std::vector<Term*>> users;
  for (Expression& value : std::span(values_).subspan(height))
    for (Term* const half : {&value.low, &value.high})
      if (half->temporary >= keptCount) users[*half->temporary].push_back(half);
  // In ascending order, each move's destination is either free or already moved.
  temporaryCount_ = keptCount;
  for (const auto& [oldIndex, halves] : users) {
    const Term moved = makeTemporary(temporaryCount_++);
    if (moved.temporary != oldIndex) out_ += moved.text + "=" + makeTemporary(oldIndex).text + ";";
    for (Term* const half : halves) *half = moved;
  }
}

}  // namespace whittle::translate
