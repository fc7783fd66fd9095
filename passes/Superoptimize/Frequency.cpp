//===- Frequency.cpp - How often code runs --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Frequency.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;
using StepId = FlowGraph::StepId;

/// How often a loop is taken to run if its count is unknown.
constexpr double defaultTrips = 8;
/// Keeps frequencies finite however deep loops nest.
constexpr double maxFrequency = 1e15;

namespace {

/// The result of a depth-first walk.
struct Walk {
  explicit Walk(const FlowGraph &graph);

  std::vector<StepId> postOrder;
  /// For the first step of each cycle, the steps that lead back to it.
  llvm::MapVector<StepId, llvm::SmallVector<StepId, 2>> latches;
};

} // namespace

Walk::Walk(const FlowGraph &graph) {
  llvm::BitVector seen(graph.steps.size());
  llvm::BitVector onPath(graph.steps.size());
  // Each step of the current path, and how many of its edges were followed.
  llvm::SmallVector<std::pair<StepId, unsigned>> path = {{0, 0}};
  while (!path.empty()) {
    auto &[id, followed] = path.back();
    seen.set(id);
    onPath[id] = followed < graph.steps[id].successors.size();
    if (!onPath[id]) {
      postOrder.push_back(path.pop_back_val().first);
      continue;
    }
    StepId to = graph.steps[id].successors[followed++].to;
    if (onPath[to])
      latches[to].push_back(id);
    else if (!seen[to])
      path.emplace_back(to, 0);
  }
}

/// The steps of a loop, inner loops and subroutines included.
static llvm::BitVector getLoopBody(const FlowGraph &graph, StepId header,
                                   llvm::ArrayRef<StepId> latches) {
  llvm::BitVector body(graph.steps.size());
  body.set(header);
  auto worklist = llvm::to_vector(latches);
  while (!worklist.empty()) {
    StepId id = worklist.pop_back_val();
    if (body[id])
      continue;
    body.set(id);
    llvm::append_range(worklist, graph.steps[id].predecessors);
  }
  return body;
}

static double estimateTrips(const FlowGraph &graph, const Dataflow &dataflow,
                            StepId header, llvm::ArrayRef<StepId> latches) {
  StepId from = graph.steps[header].predecessors.front();
  if (!isLoopEnd(dataflow.getOperation(latches.front()).opcode) ||
      llvm::is_contained(latches, from))
    return defaultTrips;
  KnownBits count = dataflow.getContentsAfter(from, false)[regR].facts.bits;
  return count.isConstant() ? count.ones + 1 : defaultTrips;
}

std::vector<double> superopt::estimateFrequencies(const FlowGraph &graph,
                                                  const Dataflow &dataflow) {
  Walk walk(graph);
  std::vector<double> trips(graph.steps.size(), 1);
  for (const auto &[header, latches] : walk.latches) {
    double count = estimateTrips(graph, dataflow, header, latches);
    llvm::BitVector body = getLoopBody(graph, header, latches);
    for (StepId id : body.set_bits())
      trips[id] = std::min(trips[id] * count, maxFrequency);
  }

  // The share of the trips around a step that come by it.
  std::vector<double> shares(graph.steps.size());
  std::vector<double> frequencies(graph.steps.size());
  shares.front() = 1;
  for (StepId id : llvm::reverse(walk.postOrder)) {
    double share = std::min(shares[id], 1.0);
    frequencies[id] = share * trips[id];
    llvm::ArrayRef<FlowGraph::Edge> edges = graph.steps[id].successors;
    if (edges.size() == 2 && !isLoopEnd(dataflow.getOperation(id).opcode) &&
        std::min(trips[edges[0].to], trips[edges[1].to]) >= trips[id])
      share /= 2;
    for (FlowGraph::Edge edge : edges)
      shares[edge.to] += share;
  }
  return frequencies;
}
