//===- Plan.cpp - Carries a plan over to a graph of another style ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a::codegen;

void Plan::inherit(const Graph &graph, const Plan &other,
                   const Graph &otherGraph) {
  auto copy = [&](uint32_t to, uint32_t from, unsigned first, unsigned end) {
    for (unsigned topic = first; topic < end; ++topic)
      answers[to][topic] = other.answers[from][topic];
  };
  auto copyVariables = [&](ArrayRef<ValueId> to, ArrayRef<ValueId> from) {
    for (auto [mine, theirs] : zip(to, from))
      copy(mine, theirs, HomeOf, FamilyRecipe);
  };

  // Nodes correspond if they do the same for the same op. Of the copies in an
  // unrolled loop, each follows the original.
  auto getRole = [](const Node &node) {
    return std::tuple(node.origin, unsigned(node.kind),
                      unsigned(node.primitive.kind));
  };
  struct Models {
    SmallVector<NodeId, 2> nodes;
    unsigned numUses = 0;
  };
  llvm::DenseMap<std::tuple<Origin, unsigned, unsigned>, Models> roles;
  for (auto [id, node] : enumerate(otherGraph.nodes))
    roles[getRole(node)].nodes.push_back(id);

  for (auto [id, node] : enumerate(graph.nodes)) {
    auto found = roles.find(getRole(node));
    if (found == roles.end())
      continue;
    auto &[models, numUses] = found->second;
    NodeId model = models[numUses++ % models.size()];
    const Node &like = otherGraph.nodes[model];
    copy(id, model, NodeRecipe, CaptureHome + maxCaptures);
    copyVariables(node.results, like.results);
    if (!node.blocks.empty())
      copyVariables(graph.blocks[node.blocks[0]].arguments,
                    otherGraph.blocks[like.blocks[0]].arguments);
  }
  for (auto [id, family] : enumerate(graph.families))
    for (auto [model, like] : enumerate(otherGraph.families))
      if (like.primitive == family.primitive)
        copy(id, model, FamilyRecipe, NodeRecipe);
}
