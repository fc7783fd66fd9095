//===- Spread.cpp - Bus-aware assignment to processors --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Multilevel hypergraph partitioning. Regions are merged into ever larger
// clusters, the largest are annealed onto the processors, and the answer is
// refined at each finer level in turn.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Spread.h"

#include "llvm/ADT/IntEqClasses.h"

#include <numeric>

using namespace espalier;
using namespace espalier::schedule;

namespace {

struct Hypergraph {
  struct Cluster {
    /// Its work in each stretch of time, sorted by stretch.
    llvm::SmallVector<std::pair<unsigned, int>, 3> loads;
    int work = 0;
    std::optional<uint8_t> pin;
    llvm::SmallVector<unsigned, 4> nets;
  };
  /// A value, and the clusters that make or use it.
  struct Net {
    double weight;
    llvm::SmallVector<unsigned, 4> clusters;
  };

  /// Merges the clusters of each class.
  Hypergraph contract(const llvm::IntEqClasses &classes) const;
  /// Pairs clusters that share much.
  llvm::IntEqClasses match(int maxWork, Random &random) const;

  std::vector<Cluster> clusters;
  std::vector<Net> nets;
  unsigned stretches = 0;
};

class ClusterAnnealer {
public:
  ClusterAnnealer(const Hypergraph &graph, const SpreadOptions &options,
                  std::vector<uint8_t> &where);
  void run(double hot, unsigned sweeps, Random &random);

private:
  double price(unsigned cluster, unsigned to) const;
  void move(unsigned cluster, unsigned to);
  void count(unsigned cluster, int sign);

  const Hypergraph &graph;
  unsigned processors;
  double balanceCost;
  std::vector<uint8_t> &where;
  /// For each net, its clusters on each processor, and the processors with any.
  std::vector<std::array<int, toolkit::maxProcessors>> present;
  std::vector<int> spans;
  std::vector<std::array<int, toolkit::maxProcessors>> loads;
};

} // namespace

Hypergraph Hypergraph::contract(const llvm::IntEqClasses &classes) const {
  Hypergraph result{
      std::vector<Cluster>(classes.getNumClasses()), {}, stretches};
  for (auto [id, cluster] : llvm::enumerate(clusters)) {
    Cluster &merged = result.clusters[classes[id]];
    merged.work += cluster.work;
    if (cluster.pin)
      merged.pin = cluster.pin;
    for (auto [stretch, work] : cluster.loads) {
      auto *load = llvm::lower_bound(merged.loads, std::pair(stretch, 0));
      if (load == merged.loads.end() || load->first != stretch)
        load = merged.loads.insert(load, {stretch, 0});
      load->second += work;
    }
  }

  std::vector<Net> cut;
  for (Net net : nets) {
    for (unsigned &cluster : net.clusters)
      cluster = classes[cluster];
    llvm::sort(net.clusters);
    net.clusters.erase(llvm::unique(net.clusters), net.clusters.end());
    if (net.clusters.size() > 1)
      cut.push_back(std::move(net));
  }
  llvm::stable_sort(
      cut, [](const Net &a, const Net &b) { return a.clusters < b.clusters; });
  for (Net &net : cut) {
    if (!result.nets.empty() && result.nets.back().clusters == net.clusters) {
      result.nets.back().weight += net.weight;
      continue;
    }
    for (unsigned cluster : net.clusters)
      result.clusters[cluster].nets.push_back(result.nets.size());
    result.nets.push_back(std::move(net));
  }
  return result;
}

llvm::IntEqClasses Hypergraph::match(int maxWork, Random &random) const {
  // A value that many use is likely to be sent in any case.
  constexpr unsigned maxSpan = 24;
  std::vector<unsigned> order(clusters.size());
  std::iota(order.begin(), order.end(), 0);
  for (unsigned i = order.size(); i > 1; --i)
    std::swap(order[i - 1], order[random.below(i)]);

  llvm::IntEqClasses classes(clusters.size());
  std::vector<bool> isMatched(clusters.size());
  std::vector<double> shared(clusters.size());
  for (unsigned id : order) {
    if (isMatched[id])
      continue;
    const Cluster &cluster = clusters[id];
    llvm::SmallVector<unsigned> neighbours;
    for (unsigned index : cluster.nets)
      if (const Net &net = nets[index]; net.clusters.size() <= maxSpan)
        for (unsigned other : net.clusters) {
          if (shared[other] == 0)
            neighbours.push_back(other);
          shared[other] += net.weight / (net.clusters.size() - 1);
        }
    unsigned best = id;
    double bestRating = 0, strongest = 0;
    for (unsigned other : neighbours) {
      double rating =
          std::exchange(shared[other], 0) / std::sqrt(clusters[other].work + 1);
      if (other == id || clusters[other].pin != cluster.pin ||
          clusters[other].work + cluster.work > maxWork)
        continue;
      strongest = std::max(strongest, rating);
      if (!isMatched[other] && rating > bestRating) {
        best = other;
        bestRating = rating;
      }
    }
    // If the natural partner is taken, wait for it until the next level.
    if (best != id && bestRating >= 0.7 * strongest) {
      isMatched[id] = isMatched[best] = true;
      classes.join(id, best);
    }
  }
  classes.compress();
  return classes;
}

ClusterAnnealer::ClusterAnnealer(const Hypergraph &graph,
                                 const SpreadOptions &options,
                                 std::vector<uint8_t> &where)
    : graph(graph), processors(options.processors),
      balanceCost(options.balanceCost), where(where),
      present(graph.nets.size()), spans(graph.nets.size()),
      loads(graph.stretches) {
  for (unsigned cluster = 0; cluster < where.size(); ++cluster)
    count(cluster, 1);
}

void ClusterAnnealer::count(unsigned cluster, int sign) {
  unsigned processor = where[cluster];
  for (unsigned net : graph.clusters[cluster].nets) {
    int &number = present[net][processor];
    spans[net] -= number > 0;
    number += sign;
    spans[net] += number > 0;
  }
  for (auto [stretch, work] : graph.clusters[cluster].loads)
    loads[stretch][processor] += sign * work;
}

void ClusterAnnealer::move(unsigned cluster, unsigned to) {
  count(cluster, -1);
  where[cluster] = to;
  count(cluster, 1);
}

double ClusterAnnealer::price(unsigned cluster, unsigned to) const {
  // Further receivers cost no bus time. A small price for them draws a value's
  // users together, until it need not be sent at all.
  auto getWords = [](int span) { return span < 2 ? 0 : 0.7 + 0.15 * span; };
  unsigned from = where[cluster];
  double words = 0;
  for (unsigned net : graph.clusters[cluster].nets)
    if (int change = (present[net][to] == 0) - (present[net][from] == 1))
      words += graph.nets[net].weight *
               (getWords(spans[net] + change) - getWords(spans[net]));
  int64_t squares = 0;
  for (auto [stretch, work] : graph.clusters[cluster].loads)
    squares +=
        int64_t(2) * work * (loads[stretch][to] - loads[stretch][from] + work);
  return words + balanceCost * squares;
}

void ClusterAnnealer::run(double hot, unsigned sweeps, Random &random) {
  constexpr double cold = 0.15;
  unsigned size = where.size();
  for (unsigned sweep = 1; sweep <= sweeps; ++sweep) {
    double temperature = hot * std::pow(cold / hot, double(sweep) / sweeps);
    for (auto [id, cluster] : llvm::enumerate(graph.clusters)) {
      unsigned from = where[id];
      unsigned to =
          cluster.nets.empty() || random.below(4) == 0
              ? random.below(processors)
              : where[random.pick(llvm::ArrayRef(
                    graph.nets[random.pick(llvm::ArrayRef(cluster.nets))]
                        .clusters))];
      if (to == from || cluster.pin)
        continue;
      double increase = price(id, to);
      if (random.accepts(increase, temperature)) {
        move(id, to);
        continue;
      }
      // An exchange may keep the balance that the move alone would upset.
      unsigned other = random.below(size);
      for (unsigned tries = processors; tries && where[other] != to; --tries)
        other = (other + 1) % size;
      if (cluster.work == 0 || where[other] != to || graph.clusters[other].pin)
        continue;
      move(id, to);
      if (random.accepts(increase + price(other, from), temperature))
        move(other, from);
      else
        move(id, from);
    }
  }
}

/// A cluster for each op. Each counts in the whole block, and in two stretches
/// that overlap by half, so that no boundary between phases is special.
static Hypergraph buildHypergraph(const Flow &flow, llvm::ArrayRef<int> times,
                                  const SpreadOptions &options) {
  Hypergraph graph;
  graph.clusters.resize(flow.size());
  graph.stretches = 2 * options.phases + 2;
  std::vector<int> workBefore(*llvm::max_element(times) + 2);
  for (auto [step, time] : llvm::zip(flow.steps, times))
    workBefore[time + 1] += step.work;
  std::partial_sum(workBefore.begin(), workBefore.end(), workBefore.begin());

  double length = std::max<double>(flow.criticalPath,
                                   double(flow.work) / options.processors);
  for (auto [op, step] : llvm::enumerate(flow.steps)) {
    Hypergraph::Cluster &cluster = graph.clusters[op];
    cluster.pin = flow.teams[flow.teamOf[op]].pin;
    cluster.work = step.work;
    if (step.work) {
      unsigned half =
          int64_t(workBefore[times[op]]) * 2 * options.phases / flow.work;
      cluster.loads = {
          {0, step.work}, {half + 1, step.work}, {half + 2, step.work}};
    }

    // Sending along the critical path costs its latency too.
    Hypergraph::Net net = {1, {unsigned(op)}};
    for (const Flow::Edge &user : flow.getUsers(op)) {
      if (!user.carriesValue)
        continue;
      net.clusters.push_back(user.op);
      double slack = length - flow.head[op] - user.local - flow.tail[user.op];
      net.weight = std::max(net.weight, 4 - 10 * slack / length);
    }
    graph.nets.push_back(std::move(net));
  }
  return graph;
}

std::vector<uint8_t> schedule::spread(const Flow &flow,
                                      llvm::ArrayRef<int> times,
                                      const SpreadOptions &options,
                                      Random &random) {
  // merges[i] leads to levels[i], from the ops or from the level before.
  std::vector<llvm::IntEqClasses> merges(1, llvm::IntEqClasses(flow.size()));
  for (const Flow::Team &team : flow.teams)
    for (OpId op : team.ops)
      merges[0].join(team.ops[0], op);
  merges[0].compress();
  std::vector<Hypergraph> levels = {
      buildHypergraph(flow, times, options).contract(merges[0])};

  llvm::IntEqClasses regions(flow.teams.size());
  for (auto [op, last] :
       llvm::enumerate(formRegions(flow, options.regionLimit))) {
    unsigned a = merges[0][op], b = merges[0][last];
    if (!levels[0].clusters[a].pin && !levels[0].clusters[b].pin &&
        flow.teams[flow.teamOf[op]].ops.back() <= last)
      regions.join(a, b);
  }
  regions.compress();

  int maxWork = flow.work / (3 * options.processors);
  llvm::IntEqClasses next = std::move(regions);
  do {
    levels.push_back(levels.back().contract(next));
    merges.push_back(std::move(next));
    next = levels.back().match(maxWork, random);
  } while (next.getNumClasses() < 0.93 * levels.back().clusters.size());

  std::vector<uint8_t> where;
  for (const Hypergraph::Cluster &cluster : levels.back().clusters)
    where.push_back(cluster.pin.value_or(random.below(options.processors)));
  for (unsigned level = levels.size(); level--;) {
    const Hypergraph &graph = levels[level];
    double weight = 1;
    for (const Hypergraph::Net &net : graph.nets)
      weight += net.weight;
    weight /= graph.nets.size() + 1;
    // Coarse levels are cheap, and decide most.
    double share = double(levels[0].clusters.size()) / graph.clusters.size();
    ClusterAnnealer(graph, options, where)
        .run(weight * (level + 1 == levels.size() ? 3 : 0.5),
             options.sweeps * std::min(std::sqrt(share), 10.0), random);

    std::vector<uint8_t> finer(level ? levels[level - 1].clusters.size()
                                     : flow.size());
    for (auto [id, processor] : llvm::enumerate(finer))
      processor = where[merges[level][id]];
    where = std::move(finer);
  }
  return where;
}
