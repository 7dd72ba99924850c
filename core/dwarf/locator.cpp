#include "dwarf/locator.h"

namespace whittle::dwarf {
namespace {

using wasm::Origins;

template <typename Value>
Value findValue(const std::vector<Row<Value>>& rows, u32 address, Value fallback) {
  const auto after = std::ranges::upper_bound(rows, address, {}, &Row<Value>::address);
  return after == rows.begin() ? fallback : after[-1].value;
}

/// Returns the common prefix of the file, line and column of `first` and `second`.
Position intersectPositions(Position first, Position second) {
  if (first.file != second.file) return {};
  if (first.line != second.line) return {first.file};
  return {first.file, first.line, first.column == second.column ? first.column : 0};
}

}  // namespace

Locator::Locator(const Layout& input, const AddressMap& addresses, const Origins& origins, Sources& sources)
    : input_(input), addresses_(addresses), sources_(sources), namedFrames_(sources.addNamedFrames(input.readNames())) {
  for (u32 origin = Origins::kFirstDerived; origin < origins.end(); ++origin) {
    const Origins::Step step = origins.getStep(origin);
    const Location first = locateOrigin(step.first);
    const Location second = locateOrigin(step.second);
    if (!origins.isMerge(origin)) {
      derived_.push_back(inlineLocation(first, second));
    } else {
      derived_.push_back(step.first == step.second ? first : mergeLocations(first, second));
    }
  }
}

Location Locator::locateOrigin(u32 origin) const {
  if (origin == kNone) return {};
  if (Origins::isDerived(origin)) return derived_[origin - Origins::kFirstDerived];
  const u32 address = origin - input_.codeStart;
  const u32 frame = findValue(addresses_.frames, address, kNone);
  return {frame != kNone ? frame : namedFrames_[input_.findBodyIndex(address)],
          findValue(addresses_.positions, address, Position())};
}

/// Returns the location of `code` inlined at `call`, by pushing the frames of `code` onto those of `call`.
Location Locator::inlineLocation(Location code, Location call) {
  if (call.frame == kNone || code.frame == kNone) return {call.frame};
  for (const u32 index : sources_.collectFrameStack(code.frame)) {
    const Frame& frame = sources_.frames[index];
    if (frame.caller != kNone) call.position = frame.call;
    const u32 copy = sources_.addInlinedFrame(frame.subprogram, call);
    if (copy == kNone) return {call.frame};
    call.frame = copy;
  }
  return {call.frame, code.position};
}

/// Returns the frames and lines common to `first` and `second`, under the outermost frame of `first`.
Location Locator::mergeLocations(Location first, Location second) {
  if (first.frame == kNone) return first;
  const std::vector<u32> left = sources_.collectFrameStack(first.frame);
  const std::vector<u32> right = sources_.collectFrameStack(second.frame);
  Location shared{left[0]};
  for (u32 depth = 1; !right.empty(); ++depth) {
    const Frame* leftFrame = depth < left.size() ? &sources_.frames[left[depth]] : nullptr;
    const Frame* rightFrame = depth < right.size() ? &sources_.frames[right[depth]] : nullptr;
    shared.position = intersectPositions(leftFrame != nullptr ? leftFrame->call : first.position,
                                         rightFrame != nullptr ? rightFrame->call : second.position);
    if (leftFrame == nullptr || rightFrame == nullptr || leftFrame->subprogram != rightFrame->subprogram) break;
    shared = {sources_.addInlinedFrame(leftFrame->subprogram, shared)};
  }
  return shared;
}

}  // namespace whittle::dwarf
