#include "wasm/type_stack.h"

#include "support/error.h"
#include "wasm/text.h"

namespace whittle::wasm {

void TypeStack::reset() {
  size_ = lowWaterMark_ = frameBase_ = 0;
  frames_.clear();
}

void TypeStack::growValues() { values_.resize(values_.size() * 2 + 64); }

void TypeStack::throwInvalid(std::string_view message) const {
  throw Error(ErrorCode::Invalid, std::string(getOpcodeInfo(current_->op).name).append(": ").append(message),
              current_->origin);
}

void TypeStack::throwMismatch(std::string_view expected, ValType found) const {
  std::string text = "an empty stack";
  if (!found.isVoid()) text = found == kUnknownReference ? "a reference" : toText(found);
  throwInvalid("expected " + std::string(expected) + ", found " + text);
}

bool TypeStack::matchesType(ValType found, ValType expected) const {
  if (found == kUnknownReference) return expected.isRef();
  return found == kUnknown || types_.isSubtype(found, expected);
}

ValType TypeStack::popAnyType() {
  if (size_ > frameBase_) return values_[--size_];
  if (!frames_.back().isUnreachable) throwMismatch("a value", ValType::Void);
  return kUnknown;
}

ValType TypeStack::popSubtype(ValType expected) {
  if (size_ == frameBase_ && !frames_.back().isUnreachable) throwMismatch(toText(expected), ValType::Void);
  const ValType found = popAnyType();
  if (!matchesType(found, expected)) throwMismatch(toText(expected), found);
  return found;
}

ValType TypeStack::popReference() {
  const ValType found = popAnyType();
  if (found == kUnknown) return kUnknownReference;
  if (!found.isRef()) throwMismatch("a reference", found);
  return found;
}

void TypeStack::checkTop(Types expected) {
  const u32 size = size_;
  pop(expected);
  size_ = size;
}

const TypeStack::Frame& TypeStack::getFrame(u32 label) const {
  if (label >= getDepth())
    throwInvalid("unknown label " + std::to_string(label) + ": expected one below " + std::to_string(getDepth()));
  return frames_[getDepth() - 1 - label];
}

TypeStack::Types TypeStack::getResults(const Frame& frame) const {
  if (frame.type.isIndex()) return types_[frame.type.getIndex()].results;
  return {&frame.result, frame.result.isVoid() ? 0U : 1U};
}

TypeStack::Types TypeStack::getLabelTypes(u32 label) const {
  const Frame& target = getFrame(label);
  return target.op == Op::Loop ? getParams(target.type) : getResults(target);
}

void TypeStack::pushFrame(Op op, BlockType type, u32 initializedLocals) {
  frames_.push_back({op, false, type, type.getResult(), size_, initializedLocals});
  frameBase_ = size_;
}

TypeStack::Frame TypeStack::popFrame() {
  const Frame popped = frames_.back();
  pop(getResults(popped));
  if (size_ != frameBase_)
    throwInvalid("expected only the block results, found " + std::to_string(size_ - frameBase_) + " more");
  frames_.pop_back();
  frameBase_ = frames_.empty() ? 0 : frames_.back().height;
  return popped;
}

void TypeStack::markFrameUnreachable() {
  size_ = frameBase_;
  frames_.back().isUnreachable = true;
}

}  // namespace whittle::wasm
