//===- PipelineProblem.cpp - Cutting a line of nodes into stages ----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Dynamic programming over the borders. A stage costs 1, and the fourth power
// of its time, scaled so that the sum is least when each takes one period.
// Messages count as time, so stages come out even and end where few values
// cross.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/PipelineProblem.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace espalier;

PipelineProblem::PipelineProblem(const PartitionProblem &partitioning,
                                 const Timeline &timeline,
                                 llvm::ArrayRef<unsigned> line,
                                 llvm::ArrayRef<unsigned> recurrences)
    : partitioning(partitioning), positions(line.size()),
      borders(line.size() + 1) {
  for (auto [position, node] : llvm::enumerate(line)) {
    positions[node] = position;
    const PartitionProblem::Node &described = partitioning.nodes[node];
    items.push_back({node, described.size, described.numLinks});
    borders[position].isInRecurrence =
        position != 0 && recurrences[node] == recurrences[line[position - 1]];
  }
  for (auto [number, group] : llvm::enumerate(partitioning.groups))
    if (group.size != 0)
      for (unsigned node : group.nodes)
        items[positions[node]].groups.push_back(number);
  addLoads(timeline, 1);

  std::vector<double> loads(recurrences.size());
  for (const Item &item : items) {
    loads[recurrences[item.node]] += item.load;
    totalLoad += item.load;
  }
  for (Item &item : items)
    item.recurrenceLoad = loads[recurrences[item.node]];
}

void PipelineProblem::addLoads(const Timeline &timeline, double passes) {
  // Both ports of a stage stay in registers, so its messages are cheap.
  constexpr Size endSize = wordSize * 3 / 4;
  for (const Step &step : timeline) {
    if (step.kind == Step::Repeat) {
      addLoads(*step.body, passes * step.passes);
      continue;
    }
    unsigned first = positions[step.agent], last = first;
    items[first].load += step.time * passes;
    latency += step.time;
    for (unsigned receiver : step.receivers) {
      first = std::min(first, positions[receiver]);
      last = std::max(last, positions[receiver]);
    }
    for (unsigned border = first + 1; border <= last; ++border) {
      borders[border].load += messageTime * passes;
      borders[border].size += endSize;
    }
  }
}

/// The best way to cut one item more than the last of `prefixes`.
PipelineProblem::Prefix PipelineProblem::extend(llvm::ArrayRef<Prefix> prefixes,
                                                double period) const {
  size_t end = prefixes.size();
  Prefix best{INFINITY};
  llvm::SmallDenseSet<unsigned, 16> groups;
  double ownLoad = 0, slowest = 0;
  Size ownSize = 0;
  unsigned numBanks = 0;
  for (size_t begin = end; begin-- > 0;) {
    const Item &item = items[begin];
    ownLoad += item.load;
    ownSize += item.size;
    numBanks += item.numBanks;
    slowest = std::max(slowest, item.recurrenceLoad);
    for (unsigned group : item.groups)
      if (groups.insert(group).second)
        ownSize += partitioning.groups[group].size;
    if (begin + 1 < end && partitioning.getOverflow(ownSize, numBanks) > 0)
      break;

    const Border &entrance = borders[begin], &exit = borders[end];
    double messages = entrance.load + exit.load;
    double time = std::max(ownLoad, slowest) + messages;
    Size size = ownSize + entrance.size + exit.size;
    // The stages of one recurrence take turns, so dividing it gains nothing.
    double cost = prefixes[begin].cost + 1 + entrance.isInRecurrence +
                  std::pow(time / period, 4) / 3 + messages / period +
                  partitioning.getOverflow(size, numBanks);
    if (cost < best.cost)
      best = {cost, unsigned(begin), ownLoad + messages, time, size};
  }
  return best;
}

PipelineProblem::Plan PipelineProblem::cut(unsigned share) const {
  double period = 1 + totalLoad / share;
  for (const Item &item : items)
    period = std::max(period, item.recurrenceLoad);
  std::vector<Prefix> prefixes(1);
  while (prefixes.size() <= items.size())
    prefixes.push_back(extend(prefixes, period));

  llvm::SmallVector<unsigned> ends;
  for (unsigned end = items.size(); end != 0; end = prefixes[end].lastBegin)
    ends.push_back(end);
  Plan plan{Assignment(items.size()), {}};
  for (unsigned end : llvm::reverse(ends)) {
    const Prefix &stage = prefixes[end];
    for (unsigned position = stage.lastBegin; position < end; ++position)
      plan.assignment[items[position].node] = plan.sizes.size();
    plan.sizes.push_back(stage.lastSize);
    plan.time = std::max(plan.time, stage.lastTime);
    plan.work += stage.lastLoad;
  }
  plan.time = std::min(plan.time + latency, plan.work);
  return plan;
}

void PipelineProblem::learn(const Plan &plan, unsigned stage, Size measured) {
  auto members = llvm::make_filter_range(items, [&](const Item &item) {
    return plan.assignment[item.node] == stage;
  });
  Size error = measured - plan.sizes[stage], total = 0;
  for (const Item &item : members)
    total += item.size + 1;
  for (Item &item : members)
    item.size += std::max<Size>(error, 0) * (item.size + 1) / total + 1;
}
