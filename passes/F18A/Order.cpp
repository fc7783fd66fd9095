//===- Order.cpp - The order of the nodes in a block ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "llvm/ADT/SmallBitVector.h"

using namespace llvm;
using namespace espalier::f18a;
using namespace espalier::f18a::codegen;

namespace {
class Orderer {
public:
  Orderer(const Graph &graph, Plan &plan)
      : graph(graph), plan(plan), placed(graph.nodes.size()) {}

  /// Places `root` after all that it depends on.
  void pull(NodeId root) {
    pending.push_back(root);
    while (!pending.empty()) {
      NodeId id = pending.back();
      if (placed[id])
        pending.pop_back();
      else if (NodeId first = findUnplacedDependence(id); first != none)
        pending.push_back(first);
      else
        place(id);
    }
  }

  SmallVector<NodeId, 32> order;

private:
  NodeId findUnplacedDependence(NodeId id) {
    const Node &node = graph.nodes[id];
    auto findIn = [&](auto &&nodes) {
      auto found = find_if(nodes, [&](NodeId other) { return !placed[other]; });
      return found == nodes.end() ? none : *found;
    };
    NodeId input = findIn(node.inputs), effect = findIn(node.after);
    if (input == none)
      return effect;
    if (effect != none && effect != input && plan.ask(Plan::EffectsFirst, id))
      return effect;
    NodeId last = findIn(reverse(node.inputs));
    return last != input && plan.ask(Plan::ReversesInputs, id) ? last : input;
  }

  void place(NodeId id) {
    placed.set(id);
    order.push_back(id);
    NodeId next = pending.size() > 1 ? pending[pending.size() - 2] : none;
    for (NodeId user : graph.nodes[id].users)
      if (user != next && plan.ask(Plan::Early, user))
        pending.push_back(user);
  }

  const Graph &graph;
  Plan &plan;
  SmallBitVector placed;
  SmallVector<NodeId, 32> pending;
};
} // namespace

SmallVector<NodeId, 32> codegen::orderBlock(const Graph &graph, BlockId id,
                                            bool reversesYields, Plan &plan) {
  const Block &block = graph.blocks[id];
  Orderer orderer(graph, plan);
  for (NodeId node : ArrayRef(block.nodes))
    if (block.nodes.size() > 1 && graph.nodes[node].inputs.empty() &&
        graph.nodes[node].after.empty() && plan.ask(Plan::Early, node))
      orderer.pull(node);

  // A receive waits until its word is needed; other effects never wait.
  for (NodeId node : block.nodes)
    if (graph.nodes[node].writes && graph.nodes[node].kind != Node::Load)
      orderer.pull(node);

  Values yields = block.yields;
  if (reversesYields)
    std::ranges::reverse(yields);
  for (ValueId value : yields)
    if (isVariable(value) && graph.variables[value].block == id &&
        graph.variables[value].node != none)
      orderer.pull(graph.variables[value].node);

  for (NodeId node : block.nodes)
    orderer.pull(node);
  return std::move(orderer.order);
}
