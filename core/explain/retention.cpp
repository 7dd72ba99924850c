#include "explain/retention.h"

#include <map>
#include <ranges>
#include <set>

#include "explain/entry_size.h"
#include "ir/operators.h"
#include "support/dominators.h"
#include "wasm/references.h"
#include "wasm/segments.h"

namespace whittle {

using namespace wasm;

namespace {

/// The minimum size of a section's id, length and entry count.
constexpr i64 kSectionHeaderBytes = 3;

/// Returns whether function `index` only forwards its arguments to another defined function of the same type.
bool isThunk(const Module& module, u32 index) {
  const std::vector<Instruction>& code = module.functions[index].code.instructions;
  const u32 paramCount = count(module.getSignature(index).params);
  if (code.size() != paramCount + 2 || !isOneOf(code[paramCount].op, Op::Call, Op::ReturnCall)) return false;
  for (u32 param = 0; param < paramCount; ++param)
    if (code[param].op != Op::LocalGet || code[param].index != param) return false;
  const Function& callee = module.functions[code[paramCount].index];
  return code[paramCount].index != index && !callee.import && callee.type == module.functions[index].type;
}

/// Returns whether `segment` initializes a table with functions, each of which is live only if it can be read or
/// called.
bool hasPrunableEntries(const ElementSegment& segment) {
  return segment.mode == SegmentMode::Active && segment.isListOfFunctions();
}

}  // namespace

/// Creates the nodes, each with its own size, and the edges.
class RetentionGraph::Builder {
 public:
  Builder(RetentionGraph& graph, const Module& module, std::span<const ByteView> bodies)
      : graph_(graph), module_(module), bodies_(bodies) {
    addEntryNodes();
    addRootEdges();
    for (u32 index = 0; index < module.elements.size(); ++index)
      if (hasPrunableEntries(module.elements[index])) addTableEntries(index);
    for (const Space space : kSpaces)
      for (u32 index = 0; index < module.getCount(space); ++index) addReferenceEdges(space, index);
    addSectionHeaders();
    addModuleDependencies();
  }

  Buckets<u32> collectSuccessors() const {
    return {graph_.getNodeCount(), [&](auto add) {
              for (const auto& [from, to] : edges_) add(from, to);
            }};
  }

  /// The host can compare the functions in an exported table, so duplicates and thunks remain distinct. Without the
  /// export they are merged. Adds their sizes to that export, unless it already dominates them.
  void addMergeableFunctions() {
    std::vector<u32> owners(module_.functions.size(), kNone);
    for (const ElementSegment& segment : module_.elements) {
      if (!hasPrunableEntries(segment)) continue;
      for (const Instruction& item : segment.items.instructions)
        if (item.op == Op::RefFunc) owners[item.index] = graph_.getRetainingExport(firstReadNode_ + segment.table);
    }
    for (const Export& exported : module_.exports)
      if (exported.space == Space::Function) owners[exported.index] = kNone;
    std::set<std::pair<u32, std::string_view>> distinctBodies;
    for (u32 index = getImportCount(); index < owners.size(); ++index) {
      if (owners[index] == kNone || graph_.getRetainingExport(graph_.getNode(Space::Function, index)) != kNone)
        continue;
      const ByteView body = bodies_[index - getImportCount()];
      const std::string_view bytes(reinterpret_cast<const char*>(body.data()), body.size());
      if (!distinctBodies.emplace(module_.functions[index].type, bytes).second || isThunk(module_, index))
        graph_.nodes_[getExportNode(owners[index])].size += computeSize(Space::Function, index);
    }
  }

 private:
  /// Maps a table index and a canonical function type to a node.
  using NodesByType = std::map<std::pair<u32, u32>, u32>;

  u32 getImportCount() const { return count(module_.functions) - count(bodies_); }

  u32 computeSize(Space space, u32 index) const {
    const bool hasBody = space == Space::Function && index >= getImportCount();
    return computeDeclarationSize(module_, space, index) + computeNamesSize(module_, space, index) +
           (hasBody ? getPrefixedSize(bodies_[index - getImportCount()].size()) : 0);
  }

  u32 addNode(i64 size, std::optional<Reference> entry = {}) {
    graph_.nodes_.push_back({entry, size});
    lastSources_.push_back(kNone);
    return graph_.getNodeCount() - 1;
  }

  void addEdge(u32 from, u32 to) {
    if (std::exchange(lastSources_[to], from) != from) edges_.emplace_back(from, to);
  }

  void addEntryNodes() {
    while (graph_.getNodeCount() < kFirstExport) addNode(0);
    for (const Export& exported : module_.exports) addNode(computeExportSize(exported));
    for (const Space space : kSpaces) {
      graph_.firstNodes_[space] = graph_.getNodeCount();
      for (u32 index = 0; index < module_.getCount(space); ++index)
        addNode(computeSize(space, index), Reference{space, index});
    }
    firstReadNode_ = graph_.getNodeCount();
    for (u32 table = 0; table < module_.tables.size(); ++table) addNode(0, Reference{Space::Table, table});
    // A declaration for `ref.func` is removed with its function.
    for (const ElementSegment& segment : module_.elements) {
      if (segment.mode != SegmentMode::Declared) continue;
      for (const Instruction& item : segment.items.instructions)
        if (item.op == Op::RefFunc)
          graph_.nodes_[graph_.getNode(Space::Function, item.index)].size += getUlebSize(item.index);
    }
  }

  void addRootEdges() {
    const auto addHostEdges = [&](u32 from, Space space, u32 index) {
      addEdge(from, graph_.getNode(space, index));
      if (space == Space::Table) addEdge(from, firstReadNode_ + index);
    };
    for (u32 index = 0; index < module_.exports.size(); ++index) {
      addEdge(kVirtualRoot, getExportNode(index));
      addHostEdges(getExportNode(index), module_.exports[index].space, module_.exports[index].index);
    }
    addEdge(kVirtualRoot, kStart);
    if (module_.start != kNone) addEdge(kStart, graph_.getNode(Space::Function, module_.start));
    for (const auto [import, space, index] : collectImports(module_))
      if (space == Space::Table || space == Space::Memory) addHostEdges(kVirtualRoot, space, index);

    const auto addSegmentEdges = [&](const auto& segment, u32 node, u32 target) {
      if (segment.mode != SegmentMode::Active) return;
      addEdge(target, node);
      if (!findFixedAddress(module_, segment)) addEdge(kVirtualRoot, node);
    };
    for (u32 index = 0; const ElementSegment& segment : module_.elements)
      addSegmentEdges(segment, graph_.getNode(Space::Element, index++), graph_.getNode(Space::Table, segment.table));
    for (u32 index = 0; const DataSegment& segment : module_.data)
      addSegmentEdges(segment, graph_.getNode(Space::Data, index++), graph_.getNode(Space::Memory, segment.memory));
  }

  /// Groups the functions of element segment `index` by type. A group is retained by the readers of its table, and by
  /// the indirect calls that match its type.
  void addTableEntries(u32 index) {
    const ElementSegment& segment = module_.elements[index];
    const TypeSpace& types = module_.types;
    NodesByType groups;
    for (const Instruction& item : segment.items.instructions) {
      if (item.op != Op::RefFunc) continue;
      const u32 function = graph_.getNode(Space::Function, item.index);
      if (!module_.hasExactType(item.index)) addEdge(graph_.getNode(Space::Element, index), function);
      const u32 type = types.getCanonicalType(module_.functions[item.index].type);
      const auto [group, isNew] = groups.try_emplace({segment.table, type});
      if (isNew) group->second = addNode(0, Reference{Space::Element, index});
      addEdge(group->second, function);
    }
    for (const auto& [key, group] : groups) {
      addEdge(firstReadNode_ + segment.table, group);
      for (u32 type = key.second; type != kNone; type = types[type].supertype) {
        const auto [call, isNew] = callNodes_.try_emplace({segment.table, types.getCanonicalType(type)});
        if (isNew) call->second = addNode(0, Reference{Space::Table, segment.table});
        addEdge(call->second, group);
      }
    }
  }

  void addReferenceEdges(Space space, u32 index) {
    const u32 node = graph_.getNode(space, index);
    const bool skipsFunctions = space == Space::Element && hasPrunableEntries(module_.elements[index]);
    const auto addReference = [&](Space targetSpace, u32 target) {
      if (targetSpace == Space::Type) target = module_.types.getCanonicalType(target);
      if (!skipsFunctions || targetSpace != Space::Function) addEdge(node, graph_.getNode(targetSpace, target));
    };
    forEachEntryReference(module_, space, index, addReference);
    if (space == Space::Type) {
      forEachReference(module_.types[index], addReference);
      // A recursion group is removed as a whole, so its members form a cycle.
      const auto [first, size] = module_.types.getGroup(index);
      addReference(Space::Type, first + (index - first + 1) % size);
    }
    if (space != Space::Function) return;
    for (const Instruction& access : module_.functions[index].code.instructions) {
      if (access.op == Op::TableGet) addEdge(node, firstReadNode_ + access.index);
      if (access.op == Op::TableCopy) addEdge(node, firstReadNode_ + access.second);
      if (!ir::isTableCall(access.op)) continue;
      const auto call = callNodes_.find({access.second, module_.types.getCanonicalType(access.index)});
      if (call != callNodes_.end()) addEdge(node, call->second);
    }
  }

  /// A section is removed with its last entry.
  void addSectionHeaders() {
    const u32 exportHeader = addNode(kSectionHeaderBytes);
    for (u32 index = 0; index < module_.exports.size(); ++index) addEdge(getExportNode(index), exportHeader);
    for (const Space space : kSpaces) {
      // Functions have both the function section and the code section.
      const u32 header = addNode(kSectionHeaderBytes * (space == Space::Function ? 2 : 1));
      for (u32 index = 0; index < module_.getCount(space); ++index)
        if (!isImportable(space) || !module_.getEntity(space, index).import)
          addEdge(graph_.getNode(space, index), header);
    }
  }

  /// `remove-unused` keeps the smallest import of each imported module. A node of negative size subtracts that import
  /// from any node that dominates all imports of the module.
  void addModuleDependencies() {
    std::map<std::string_view, u32> dependencies;
    for (const auto [import, space, index] : collectImports(module_)) {
      const i64 size = -i64{computeSize(space, index)};
      const auto [dependency, isNew] = dependencies.try_emplace(import->module);
      if (isNew) dependency->second = addNode(size);
      graph_.nodes_[dependency->second].size = std::max(graph_.nodes_[dependency->second].size, size);
      addEdge(graph_.getNode(space, index), dependency->second);
    }
  }

  RetentionGraph& graph_;
  const Module& module_;
  std::span<const ByteView> bodies_;
  std::vector<std::pair<u32, u32>> edges_;
  std::vector<u32> lastSources_;  ///< By node, the source of the last edge to it. Used to skip duplicate edges.
  u32 firstReadNode_ = 0;         ///< The first of one node per table, which represents a read of any of its entries.
  NodesByType callNodes_;         ///< Each represents the indirect calls of one type through one table.
};

RetentionGraph::RetentionGraph(const Module& module, std::span<const ByteView> bodies) {
  Builder builder(*this, module, bodies);
  const Buckets<u32> successors = builder.collectSuccessors();

  const DominatorTree tree = findDominators(successors);
  for (const u32 node : tree.order | std::views::drop(1) | std::views::reverse)
    nodes_[tree.dominators[node]].size += nodes_[node].size;
  for (u32 index = 0; index < module.exports.size(); ++index) nodes_[getExportNode(index)].retainingExport = index;
  for (const u32 node : tree.order | std::views::drop(1))
    if (tree.dominators[node] != kVirtualRoot) nodes_[node].retainingExport = getRetainingExport(tree.dominators[node]);
  builder.addMergeableFunctions();

  std::vector<u32> queue{kVirtualRoot};
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const u32 successor : successors[queue[next]]) {
      if (nodes_[successor].retainer != kNone) continue;
      nodes_[successor].retainer = queue[next];
      queue.push_back(successor);
    }
  }
}

}  // namespace whittle
