//===- FlowOrder.cpp - Lining nodes up along the flow of data -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Tarjan's search gives the recurrences depth first. If it enters the largest
// operand first, as register allocation does, few values wait.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/FlowOrder.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace espalier;

namespace {
struct FlowVertex {
  unsigned node;
  SmallVector<FlowVertex *> inputs = {};
};
} // namespace

template <>
struct llvm::GraphTraits<FlowVertex *> {
  using NodeRef = FlowVertex *;
  using ChildIteratorType = FlowVertex **;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  // NOLINTBEGIN(readability-identifier-naming)
  static ChildIteratorType child_begin(NodeRef v) { return v->inputs.begin(); }
  static ChildIteratorType child_end(NodeRef v) { return v->inputs.end(); }
  // NOLINTEND(readability-identifier-naming)
};

/// A vertex for each node, and a last one that has them all as inputs.
static std::vector<FlowVertex> getVertices(const ProgramGraph &graph) {
  unsigned numNodes = graph.problem.nodes.size();
  std::set<std::pair<unsigned, unsigned>> edges;
  for (const auto &[value, users] : graph.nodesWithValue)
    for (unsigned user : users)
      edges.emplace(user, graph.nodeOfValue.at(value));
  // A variable of such a loop is two nodes, which belong together.
  graph.main->walk([&](scf::WhileOp loop) {
    for (auto [result, value] :
         llvm::zip(loop.getResults(), loop.getConditionOp().getArgs()))
      if (llvm::is_contained(loop.getBeforeArguments(), value) &&
          graph.nodeOfValue.contains(value))
        edges.emplace(graph.nodeOfValue.at(value),
                      graph.nodeOfValue.at(result));
  });
  std::vector<FlowVertex> vertices;
  for (unsigned node : llvm::seq(numNodes + 1))
    vertices.push_back({node});
  for (auto [user, input] : edges)
    vertices[user].inputs.push_back(&vertices[input]);
  for (unsigned node : llvm::seq(numNodes))
    vertices.back().inputs.push_back(&vertices[node]);
  return vertices;
}

FlowOrder::FlowOrder(const ProgramGraph &graph) {
  std::vector<FlowVertex> vertices = getVertices(graph);
  std::vector<BitVector> ancestors(vertices.size());
  ranks.resize(vertices.size());
  for (auto members = llvm::scc_begin(&vertices.back()); !members.isAtEnd();
       ++members) {
    BitVector all(vertices.size());
    for (FlowVertex *member : *members) {
      all.set(member->node);
      for (FlowVertex *input : member->inputs)
        all |= ancestors[input->node];
    }
    for (FlowVertex *member : *members) {
      ancestors[member->node] = all;
      ranks[member->node] = all.count();
    }
  }

  for (FlowVertex &vertex : vertices)
    llvm::stable_sort(vertex.inputs, [&](FlowVertex *a, FlowVertex *b) {
      return ranks[a->node] > ranks[b->node];
    });
  recurrences.resize(vertices.size());
  for (auto members = llvm::scc_begin(&vertices.back()); !members.isAtEnd();
       ++members) {
    unsigned first = nodes.size();
    for (FlowVertex *member : *members) {
      nodes.push_back(member->node);
      recurrences[member->node] = first;
    }
    std::sort(nodes.begin() + first, nodes.end());
  }
  nodes.pop_back();
}
