// Dead argument elimination: removes the parameters and results of private functions that have no observable use.
//
//   func f(a, b) { if (a) f(a - 1, b + 1) }, and f(x, y)  =>  func f(a) { if (a) f(a - 1) }, and f(x)
//
// All call sites of a private function are known. Liveness is solved over the values of all functions at once, with
// side effects as roots, so the computation of a dead argument is preserved if it has side effects.
#include <algorithm>

#include "ir/operators.h"
#include "passes/program/passes.h"
#include "support/parallel.h"
#include "support/sort.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kDeadParam{kDeadArguments, "dead-parameter",
                         "A parameter that nothing observable depends on is removed, with its arguments."};
const Rewrite kDeadResult{kDeadArguments, "dead-result", "A result that no caller needs is removed."};

class LivenessGraph {
 public:
  explicit LivenessGraph(Program& program) : program_(program) {
    u32 size = 0;
    for (u32 function = 0; function < program.size(); ++function) {
      const Function& body = program[function].body;
      firstNodes_.push_back(std::exchange(size, size + count(body.results) + body.getValueCount()));
      isPrivate_.push_back(program.isPrivate(function) ? 1 : 0);
    }
    isLive_.resize(size);
  }

  Changes removeDeadArguments() {
    // In bottom-up order, most parameters are marked live before their arguments are visited, and need no dependency.
    const Buckets<u32> levels = callGraph_.computeLevels();
    PerThread<Dependencies> dependencies;
    for (u32 level = 0; level < levels.getKeyCount(); ++level) {
      forEachInParallel(count(levels[level]), [&](u32 item) {
        if (program_.hasBody(levels[level][item]))
          Scanner{*this, levels[level][item], dependencies.getLocal()}.scanFunction();
      });
    }
    dependencies.forEach(
        [&](const Dependencies& local) { dependencies_.insert(dependencies_.end(), local.begin(), local.end()); });
    propagateLiveness();
    removeDeadValues();
    return Changed::Code;
  }

 private:
  /// (user, used) node pairs. If the user is live, so is the used node.
  using Dependencies = std::vector<std::pair<u32, u32>>;

  /// Adds one function to the graph, and marks only that function's nodes.
  struct Scanner {
    /// Scans backwards, so that most users are already marked live and need no stored dependency.
    void scanFunction() {
      const bool isPrivate = graph.isPrivate(function);
      if (!isPrivate || !graph.context_.isEnabled(kDeadResult)) markResultsLive();
      if (!isPrivate || !graph.context_.isEnabled(kDeadParam))
        for (const Value param : body[kEntry].params) graph.isLive_[getNode(param)] = 1;
      for (const BlockId block : body.blocks.getIds().asReversed()) {
        for (const Edge& edge : body[block].edges)
          for (u32 i = 0; i < edge.args.size(); ++i)
            addDependency(getNode(body[edge.target].params[i]), getNode(edge.args[i]));
        for (u32 i = body[block].code.size(); i-- > 0;)
          addInstruction(body[block].code[i], i + 1 == body[block].code.size());
      }
    }

    u32 getNode(Value value) const { return firstValue + value.index; }
    void markResultsLive() {
      std::fill_n(graph.isLive_.begin() + graph.getResultNode(function, 0), body.results.size(), 1);
    }

    /// `used` belongs to this function. `user` belongs to it too, or to a callee that no thread is scanning.
    void addDependency(u32 user, u32 used) {
      if (graph.isLive_[user] != 0) {
        graph.isLive_[used] = 1;
      } else if (graph.isLive_[used] == 0) {
        dependencies.emplace_back(user, used);
      }
    }

    void addInstruction(Value value, bool isTerminator) {
      const Inst& inst = body[value];
      const Inst& producer = inst.op == Op::Extract ? body[inst.operands[0]] : inst;
      if (producer.op == Op::Call && graph.isPrivate(producer.index) && !inst.result.isVoid())
        dependencies.emplace_back(getNode(value),
                                  graph.getResultNode(producer.index, inst.op == Op::Extract ? inst.index : 0));
      if (inst.op == Op::Extract) return;
      if (isDirectCall(inst.op) && graph.isPrivate(inst.index)) return addPrivateCall(inst);
      if (isTailCall(inst.op)) markResultsLive();
      if (isTerminator || inst.result.isVoid() || !graph.context_.isRemovable(inst)) graph.isLive_[getNode(value)] = 1;
      for (u32 i = 0; i < inst.operands.size(); ++i)
        addDependency(inst.op == Op::Return ? graph.getResultNode(function, i) : getNode(value),
                      getNode(inst.operands[i]));
    }

    void addPrivateCall(const Inst& call) {
      // The caller and the callee of a tail call must keep the same results.
      for (u32 i = 0; isTailCall(call.op) && i < body.results.size(); ++i) {
        dependencies.emplace_back(graph.getResultNode(function, i), graph.getResultNode(call.index, i));
        dependencies.emplace_back(graph.getResultNode(call.index, i), graph.getResultNode(function, i));
      }
      const bool isScanned = graph.callGraph_.getScc(call.index) != graph.callGraph_.getScc(function);
      for (u32 i = 0; i < call.operands.size(); ++i) {
        const u32 param = graph.getNode(call.index, graph.program_[call.index].body[kEntry].params[i]);
        isScanned ? addDependency(param, getNode(call.operands[i]))
                  : dependencies.push_back({param, getNode(call.operands[i])});
      }
    }

    LivenessGraph& graph;
    u32 function;
    Dependencies& dependencies;
    const Function& body = graph.program_[function].body;
    u32 firstValue = graph.getNode(function, Value(0));
  };

  bool isPrivate(u32 function) const { return isPrivate_[function] != 0; }
  u32 getResultNode(u32 function, u32 result) const { return firstNodes_[function] + result; }
  u32 getNode(u32 function, Value value) const {
    return firstNodes_[function] + count(program_[function].body.results) + value.index;
  }
  bool isLive(u32 function, Value value) const { return isLive_[getNode(function, value)] != 0; }

  /// Only a function that is dirty, or whose own or a callee's signature shrinks, can contain dead values.
  void removeDeadValues() {
    std::vector<bool> isShrinking(program_.size());
    for (u32 function = 0; function < program_.size(); ++function) {
      const Function& body = program_[function].body;
      isShrinking[function] =
          isPrivate(function) &&
          (countLiveResults(function, count(body.results)) < body.results.size() ||
           !std::ranges::all_of(body[kEntry].params, [&](Value param) { return isLive(function, param); }));
    }
    const auto isAffected = [&](u32 function) {
      return isShrinking[function] || program_[function].isDirty ||
             std::ranges::any_of(callGraph_.getCallees(function), [&](u32 callee) { return isShrinking[callee]; });
    };
    program_.forEachBody(isAffected, [&](FunctionEditor&, u32 function) { removeDeadValuesInBody(function); });
    for (u32 function = 0; function < program_.size(); ++function)
      if (isShrinking[function]) shrinkSignature(function);
    program_.forEachBody(isAffected, [&](FunctionEditor&, u32 function) { program_.updateSummary(function); });
  }

  void propagateLiveness() {
    std::vector<u32> worklist;
    std::erase_if(dependencies_, [&](const std::pair<u32, u32>& dependency) {
      if (isLive_[dependency.first] != 0 && std::exchange(isLive_[dependency.second], 1) == 0)
        worklist.push_back(dependency.second);
      return isLive_[dependency.second] != 0;
    });
    sortAscending(dependencies_);
    while (!worklist.empty()) {
      const u32 user = worklist.back();
      worklist.pop_back();
      for (auto dependency = std::ranges::lower_bound(dependencies_, std::pair(user, 0U));
           dependency != dependencies_.end() && dependency->first == user; ++dependency)
        if (std::exchange(isLive_[dependency->second], 1) == 0) worklist.push_back(dependency->second);
    }
  }

  u32 countLiveResults(u32 function, u32 end) const {
    return static_cast<u32>(
        std::count(isLive_.begin() + getResultNode(function, 0), isLive_.begin() + getResultNode(function, end), 1));
  }

  /// Thread-safe: it reads only the parameters and results of other functions, which change in a later step.
  void removeDeadValuesInBody(u32 function) {
    Function& body = program_[function].body;
    bool hasReplacements = false;
    bool hasDeadParams = false;
    for (const BlockId id : body.blocks.getIds()) {
      for (const Value param : body[id].params)
        hasDeadParams = hasDeadParams || (id != kEntry && !isLive(function, param));
      body[id].code.eraseIf([&](Value value) {
        Inst& inst = body[value];
        if (inst.op == Op::Return)
          filterValues(inst.operands, [&](u32 i) { return isLive_[getResultNode(function, i)] != 0; });
        if (isDirectCall(inst.op) && isPrivate(inst.index)) {
          filterValues(inst.operands,
                       [&](u32 i) { return isLive(inst.index, program_[inst.index].body[kEntry].params[i]); });
          inst.result = getSingleLiveResult(inst);
          return false;
        }
        if (!isLive(function, value)) return true;
        if (inst.op != Op::Extract) return false;
        const Inst& producer = body[inst.operands[0]];
        if (producer.op != Op::Call || !isPrivate(producer.index)) return false;
        inst.index = countLiveResults(producer.index, inst.index);
        if (!producer.result.isVoid()) body.setReplacement(value, inst.operands[0]);
        hasReplacements = true;
        return false;
      });
    }
    if (hasDeadParams) body.removeParams([&](Value param) { return !isLive(function, param); });
    if (hasReplacements) body.applyReplacements();
  }

  ValType getSingleLiveResult(const Inst& call) const {
    const std::vector<ValType>& results = program_[call.index].body.results;
    if (call.op != Op::Call || countLiveResults(call.index, count(results)) != 1) return {};
    u32 index = 0;
    while (isLive_[getResultNode(call.index, index)] == 0) ++index;
    return results[index];
  }

  void shrinkSignature(u32 function) {
    Function& body = program_[function].body;
    const auto recordIfDead = [&](u32 node, const Rewrite& rewrite, const char* kind, u32 index, u32 total,
                                  ValType type) {
      if (isLive_[node] != 0) return false;
      program_.remarks.record(rewrite, {body.id}, [&] {
        return Change{describeSignatureItem(program_.module, kind, type, index, total), ""};
      });
      return true;
    };
    Values& params = body[kEntry].params;
    const u32 paramCount = params.size();
    filterValues(params, [&](u32 i) {
      return !recordIfDead(getNode(function, params[i]), kDeadParam, "param", i, paramCount, body[params[i]].result);
    });
    std::vector<ValType> results;
    for (u32 i = 0; i < body.results.size(); ++i)
      if (!recordIfDead(getResultNode(function, i), kDeadResult, "result", i, count(body.results), body.results[i]))
        results.push_back(body.results[i]);
    body.results = std::move(results);
    program_.updateSignature(function);
  }

  Program& program_;
  Context context_ = program_.getContext();
  const analysis::CallGraph& callGraph_ = program_.getCallGraph();
  std::vector<u8> isPrivate_;
  std::vector<u32> firstNodes_;  ///< A function's nodes are its results, then its values.
  std::vector<u8> isLive_;
  Dependencies dependencies_;
};

}  // namespace

std::string describeSignatureItem(const wasm::Module& module, const char* kind, ValType type, u32 index, u32 total) {
  return std::string("(") + kind + " " + toText(module, type) + ") ;; number " + std::to_string(index) + " of " +
         std::to_string(total);
}

const ProgramPass kDeadArguments{
    {"dead-arguments", "Removes parameters and results that nothing depends on."},
    [](Compilation& compilation) { return LivenessGraph(compilation.getProgram()).removeDeadArguments(); }};

}  // namespace whittle::passes
