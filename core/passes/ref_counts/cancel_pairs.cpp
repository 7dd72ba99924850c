// Retain/release pair elimination.
//
//   retain(x); y = a + b; release(x)  =>  y = a + b
//
// An object is alive when it is retained (see protocol.h). No instruction between the pair may release an object or
// read the count, so the release would not have freed the object, and the missing increment is unobservable.
#include <algorithm>
#include <utility>

#include "passes/ref_counts/passes.h"
#include "support/union_find.h"

namespace whittle::passes {
namespace {

using namespace ir;
using Kind = RefCountEvent::Kind;

const Rewrite kCancelPair{kRefCounts, "cancel-retain",
                          "A retain and a release are removed, as nothing between them can observe the count."};

/// Splits the CFG into regions at each event that affects an object, and unions the regions that share an edge into
/// webs. If a web starts only at retains and ends only at releases, every path through it has one of each.
class PairCanceller : FunctionTransform {
 public:
  PairCanceller(FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events)
      : FunctionTransform(editor), runtime_(runtime), events_(events) {}

  bool cancelAllPairs() {
    for (const Value object : events_.objects)
      forEachCall(object, [&](Value call, const Blocker* blocker) {
        if (blocker == nullptr) cancelCall(call);
      });
    if (!changed_) return false;
    for (Block& block : function_.blocks) {
      // A removed tail call becomes a return.
      if (const Value exit = block.getTerminator(); std::exchange(isCancelled_[exit], 0) != 0)
        function_[exit] = {{.op = Op::Return, .origin = function_[exit].origin}};
      block.code.eraseIf([&](Value value) { return isCancelled_[value] != 0; });
    }
    function_.applyReplacements();
    return true;
  }

  /// Records a remark with the reason why each retain is kept.
  void explainCalls() const {
    constexpr std::string_view kNotBlocked = "It could be cancelled, but that is disabled, or it is nested too deeply.";
    for (const Value object : events_.objects)
      forEachCall(object, [&](Value call, const Blocker* blocker) {
        if (function_[call].index != runtime_.retain) return;
        RetainRemark remark{{function_.getInputIndex(), function_[call].origin},
                            toText(editor_.module, function_, call),
                            blocker != nullptr ? blocker->reason : kNotBlocked};
        if (blocker != nullptr && blocker->instruction) {
          remark.blocker = toText(editor_.module, function_, blocker->instruction);
          remark.blockerLocation = {function_.getInputIndex(), function_[blocker->instruction].origin};
        }
        editor_.remarks.recordRetain(std::move(remark));
      });
  }

 private:
  using Region = Id<struct RegionTag>;

  /// The reason why a web is unbalanced.
  struct Blocker {
    Region region;
    Value instruction;
    std::string_view reason;
  };

  static std::string_view getReason(Kind kind) {
    switch (kind) {
      case Kind::Define: return "The value is redefined before it is released.";
      case Kind::Retain: return "Another retain follows it, and that one is kept.";
      case Kind::Release: return "Its release follows the release of another value, which may free the object.";
      case Kind::Read: return "An instruction before its release may read the count.";
      default: return "A call before its release may release the object or read the count.";
    }
  }

  bool canRemove(Value call) const {
    const Inst& inst = function_[call];
    if (inst.op == Op::ReturnCall) return function_.results.empty();
    return uses_[call] == 0 || (inst.index == runtime_.retain && runtime_.retainReturnsObject);
  }

  bool isBarrier(const RefCountEvent& event, Value object) const {
    switch (event.kind) {
      case Kind::Escape: return false;
      case Kind::Define: return event.object == object;
      case Kind::Read: return event.object != object;
      // A retain of another object only increments a count, so it is a barrier only if its result is needed.
      case Kind::Retain: return event.object == object || !canRemove(event.instruction);
      default: return true;
    }
  }

  /// Calls `visit(call, blocker)` for each retain and release of `object`. `blocker` is null if `call` is removable.
  void forEachCall(Value object, FunctionRef<void(Value, const Blocker*)> visit) const {
    constexpr std::string_view kUnretained = "Its release is also reached by a path that has no such retain.";
    // Region `i` starts block `i`. Regions that start inside a block have higher indices.
    u32 regionCount = function_.getBlockCount();
    UnionFind<Region> webs(0);
    std::vector<Blocker> starts{{Region(kEntry.index), {}, kUnretained}};
    std::vector<Blocker> ends;
    std::vector<std::pair<Region, Value>> calls;
    for (const BlockId block : function_.blocks.getIds()) {
      Region region(block.index);
      if (std::ranges::contains(function_[block].params, object)) starts.push_back({region, {}, kUnretained});
      for (const RefCountEvent& event : events_.byBlock[block.index]) {
        if (!isBarrier(event, object) || (isCancelled_[event.instruction] != 0 && event.kind != Kind::Define)) continue;
        const Region before = std::exchange(region, Region(regionCount++));
        const bool isRefCountCall =
            (event.kind == Kind::Retain || event.kind == Kind::Release) && event.object == object;
        const bool canPair = isRefCountCall && canRemove(event.instruction);
        if (isRefCountCall) calls.emplace_back(event.kind == Kind::Retain ? region : before, event.instruction);
        if (!canPair || event.kind == Kind::Retain) ends.push_back({before, event.instruction, getReason(event.kind)});
        if (!canPair || event.kind == Kind::Release) starts.push_back({region, {}, kUnretained});
        if (isRefCountCall && !canPair)
          ends.push_back({calls.back().first, {}, "A result of the retain or its release is used."});
      }
      for (const Edge& edge : function_[block].edges) webs.unite(Region(edge.target.index), region);
      if (function_[block].edges.empty())
        ends.push_back(
            {region, function_[block].getTerminator(), "A path leaves the function with no release after it."});
    }

    // A blocker at the end of a web is more informative, so it overrides one at the start.
    IdVector<Region, const Blocker*> blockers(regionCount);
    for (const std::vector<Blocker>* list : {&starts, &ends})
      for (const Blocker& blocker : *list) blockers[webs.find(blocker.region)] = &blocker;
    for (const auto& [region, call] : calls) visit(call, blockers[webs.find(region)]);
  }

  void cancelCall(Value call) {
    editor_.record(kCancelPair, call, "");
    if (uses_[call] != 0) function_.setReplacement(call, function_[call].operands[0]);
    isCancelled_[call] = 1;
    changed_ = true;
  }

  const RefCountFunctions& runtime_;
  const RefCountEvents& events_;
  IdVector<Value, u32> uses_ = function_.countUses();
  IdVector<Value, u8> isCancelled_{function_.getValueCount()};
};

}  // namespace

bool cancelPairs(FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events) {
  return editor.isEnabled(kCancelPair) && PairCanceller(editor, runtime, events).cancelAllPairs();
}

void explainRetains(FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events) {
  PairCanceller(editor, runtime, events).explainCalls();
}

}  // namespace whittle::passes
