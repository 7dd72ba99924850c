#include "lower/features/tail_cycles.h"

#include "ir/operators.h"

namespace whittle::lower {

TailCycles::TailCycles(const wasm::Module& module, const std::vector<bool>& isReferenced)
    : module_(module),
      functionCount_(count(module.functions)),
      mayBeOnCycle_(functionCount_ + module.types.size(), true) {
  Edges edges;
  for (u32 function = 0; function < functionCount_; ++function) {
    for (const wasm::Instruction& call : module.functions[function].code.instructions)
      if (ir::isTailCall(call.op) && getCalleeNode(call) != function) edges.emplace_back(function, getCalleeNode(call));
    if (isReferenced[function])
      for (const u32 type : collectTypeNodes(function)) edges.emplace_back(type, function);
  }
  pruneSinks(edges);
  for (auto& [from, to] : edges) std::swap(from, to);
  pruneSinks(edges);
}

u32 TailCycles::getCalleeNode(const wasm::Instruction& call) const {
  return ir::isDirectCall(call.op) ? call.index : functionCount_ + module_.types.getCanonicalType(call.index);
}

std::vector<u32> TailCycles::collectTypeNodes(u32 function) const {
  std::vector<u32> nodes;
  for (u32 type = module_.functions[function].type; type != kNone; type = module_.types[type].supertype)
    nodes.push_back(functionCount_ + module_.types.getCanonicalType(type));
  return nodes;
}

void TailCycles::pruneSinks(const Edges& edges) {
  std::vector<u32> outDegrees(size());
  std::vector<std::vector<u32>> sources(size());
  for (const auto& [from, to] : edges) {
    ++outDegrees[from];
    sources[to].push_back(from);
  }
  std::vector<u32> sinks;
  for (u32 node = 0; node < size(); ++node)
    if (outDegrees[node] == 0) sinks.push_back(node);
  for (size_t next = 0; next < sinks.size(); ++next) {
    mayBeOnCycle_[sinks[next]] = false;
    for (const u32 source : sources[sinks[next]])
      if (--outDegrees[source] == 0) sinks.push_back(source);
  }
}

}  // namespace whittle::lower
