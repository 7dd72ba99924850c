// Lowering of legacy exception handling: converts `try` to `try_table`.
//
//   try BODY catch $t HANDLER end
//     =>  block $done  block $h  try_table (catch $t $h) BODY end  br $done  end  HANDLER  end
//
// A handler that rethrows stores its exception in a local. `delegate` catches all exceptions and branches to a landing
// pad at the end of the target's body, which rethrows, so only the target's handlers and the enclosing ones apply.
#include <ranges>

#include "ir/operators.h"
#include "lower/features/features.h"

namespace whittle::lower {
namespace {

using enum Op;

constexpr ValType kException = ValType::makeRef(AbstractHeap::Exn, true);

struct Handler {
  u32 tag;
  bool isRethrown = false;
};

/// Properties of a construct that are needed before it is opened. Construct 0 is the function body.
struct Construct {
  Op op;
  std::vector<Handler> handlers;
  u32 delegate = kNone;
  bool isDelegateTarget = false;
};

std::vector<Construct> collectConstructs(const Instructions& code) {
  struct OpenConstruct {
    u32 construct;
    /// The target of a `delegate` to this label: the innermost construct with active handlers, or else the function.
    u32 enclosingTry;
  };
  std::vector<Construct> constructs{{Block}};
  std::vector<OpenConstruct> open{{0, 0}};
  for (const Instruction& instruction : code) {
    if (opensConstruct(instruction.op)) {
      open.push_back({count(constructs), ir::isTry(instruction.op) ? count(constructs) : open.back().enclosingTry});
      constructs.push_back({instruction.op});
    } else if (instruction.op == Catch || instruction.op == CatchAll) {
      constructs[open.back().construct].handlers.push_back({instruction.op == Catch ? instruction.index : kNone});
      open.back().enclosingTry = open.end()[-2].enclosingTry;
    } else if (instruction.op == Rethrow) {
      constructs[open[open.size() - 1 - instruction.index].construct].handlers.back().isRethrown = true;
    } else if (instruction.op == Delegate) {
      const u32 target = open[open.size() - 2 - instruction.index].enclosingTry;
      constructs[open.back().construct].delegate = target;
      constructs[target].isDelegateTarget = true;
    }
    if (closesConstruct(instruction.op)) open.pop_back();
  }
  return constructs;
}

class TryConverter {
 public:
  TryConverter(const Job& job, u32 function)
      : job_(job), function_(function), body_(job.module, function), constructs_(collectConstructs(body_.oldCode)) {}

  void convertFunction() {
    landingPads_.resize(constructs_.size());
    frames_.push_back({.construct = 0, .label = 0});
    openLandingPad({});
    for (const Instruction& instruction : body_.oldCode) {
      const size_t start = body_.size();
      body_.origin = instruction.origin;
      convertInstruction(instruction);
      if (getOpcodeInfo(instruction.op).feature.has(Feature::LegacyExceptions))
        job_.recorder.recordLowering(
            Lowering::LegacyExceptions, function_, instruction,
            instruction.op == Rethrow ? "throw_ref" : "a try_table, with a block for each handler",
            body_.getCodeFrom(start), body_.code);
    }
    body_.finishFunction();
  }

 private:
  struct Frame {
    u32 construct;
    u32 label;  ///< Nesting depth of the corresponding branch target in the new code.
    u32 handlerCount = 0;
    u32 exception = kNone;  ///< Local index.
  };

  u32 toLabel(u32 depth) const { return depth_ - depth; }
  Frame& getFrame(u32 label) { return frames_[frames_.size() - 1 - label]; }
  u32 remapLabel(u32 label) { return toLabel(getFrame(label).label); }

  void openBlock(Types params, Types results) {
    body_.openConstruct(Block, params, results);
    ++depth_;
  }
  void closeBlock() {
    body_.emit(End);
    --depth_;
  }

  void openLandingPad(Types params) {
    if (!constructs_[frames_.back().construct].isDelegateTarget) return;
    openBlock(params, {&kException, 1});
    landingPads_[frames_.back().construct] = depth_;
  }
  void closeLandingPad() {
    if (!constructs_[frames_.back().construct].isDelegateTarget) return;
    body_.emit(Br, remapLabel(0));
    closeBlock();
    body_.emit(ThrowRef);
  }

  std::vector<ValType> getParams(const Instruction& opener) const {
    const BlockType type = opener.getBlockType();
    return type.isIndex() ? job_.module.types[type.getIndex()].params : std::vector<ValType>();
  }

  void openTry(Instruction opener, const Construct& construct) {
    const std::vector<ValType> params = getParams(opener);
    opener.op = Block;
    body_.emit(opener);
    frames_.push_back({nextConstruct_++, ++depth_});
    for (const auto [tag, isRethrown] : std::views::reverse(construct.handlers)) {
      std::vector<ValType> payload;
      if (tag != kNone) payload = job_.module.types[job_.module.tags[tag].type].params;
      if (isRethrown) payload.push_back(kException);
      openBlock(params, payload);
    }
    std::vector<wasm::Catch>& clauses = body_.code.catchPool;
    opener.op = TryTable;
    opener.index = count(clauses);
    for (u32 label = 0; const auto [tag, isRethrown] : construct.handlers)
      clauses.push_back({tag, label++, isRethrown});
    if (construct.delegate != kNone) clauses.push_back({kNone, toLabel(landingPads_[construct.delegate]), true});
    opener.second = count(clauses) - opener.index;
    body_.emit(opener);
    ++depth_;
    openLandingPad(params);
  }

  void closeBody() {
    closeLandingPad();
    closeBlock();
  }

  void beginHandler() {
    Frame& frame = frames_.back();
    if (frame.handlerCount == 0) closeBody();
    body_.emit(Br, remapLabel(0));
    closeBlock();
    if (!constructs_[frame.construct].handlers[frame.handlerCount++].isRethrown) return;
    if (frame.exception == kNone) frame.exception = getExceptionLocal();
    body_.emit(LocalSet, frame.exception);
  }

  /// Returns the local shared by all handlers at the current depth, whose live ranges never overlap.
  u32 getExceptionLocal() {
    const auto [entry, isNew] = exceptionLocals_.try_emplace(frames_.size());
    if (isNew) entry->second = body_.addLocal(kException);
    return entry->second;
  }

  void closeConstruct() {
    const Frame& frame = frames_.back();
    if (constructs_[frame.construct].op != Try) {
      closeLandingPad();
    } else if (frame.handlerCount == 0) {
      closeBody();
    }
    closeBlock();
    frames_.pop_back();
  }

  void convertInstruction(Instruction instruction) {
    switch (instruction.op) {
      case Try: return openTry(instruction, constructs_[nextConstruct_]);
      case Catch:
      case CatchAll: return beginHandler();
      case Delegate:
      case End: return closeConstruct();
      case Rethrow: return body_.emit({makeOp(LocalGet, getFrame(instruction.index).exception), makeOp(ThrowRef)});
      case TryTable:
        for (wasm::Catch& clause : body_.code.getCatches(instruction)) clause.label = remapLabel(clause.label);
        break;
      case BrTable:
        for (u32& label : body_.code.getLabels(instruction)) label = remapLabel(label);
        break;
      default:
        if (hasLabel(instruction.op)) instruction.index = remapLabel(instruction.index);
    }
    body_.emitCopy(instruction);
    if (!opensConstruct(instruction.op)) return;
    frames_.push_back({nextConstruct_++, ++depth_});
    openLandingPad(getParams(instruction));
  }

  const Job& job_;
  u32 function_;
  CodeBuilder body_;
  std::vector<Construct> constructs_;
  std::vector<u32> landingPads_;  ///< Per construct: the depth of the block that `delegate` branches to.
  std::vector<Frame> frames_;
  std::map<size_t, u32> exceptionLocals_;
  u32 nextConstruct_ = 1;
  u32 depth_ = 0;
};

}  // namespace

void lowerLegacyExceptions(const Job& job) {
  // A handler receives its payload and its exception as the results of a block.
  job.module.features |= {Feature::Exceptions, Feature::ReferenceTypes, Feature::MultiValue};
  for (u32 function = 0; function < job.module.functions.size(); ++function)
    if (std::ranges::contains(job.module.functions[function].code.instructions, Try, &Instruction::op))
      TryConverter(job, function).convertFunction();
}

}  // namespace whittle::lower
