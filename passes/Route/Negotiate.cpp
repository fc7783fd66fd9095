//===- Negotiate.cpp - Routing by negotiated congestion -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each round routes everything afresh by shortest paths. A hop is priced by the
// time that it adds and the memory that it takes, and memory on a core that
// overflowed in earlier rounds costs more. Prices are in words.
//
//===----------------------------------------------------------------------===//

#include "passes/Route/RoutingProblem.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <queue>

using namespace espalier;
using llvm::BitVector;

/// What one more hop of the most frequent message is worth.
constexpr double hottestHopPrice = 8;
/// What it is worth to leave a core unused.
constexpr double freshCorePrice = 6;

namespace {
/// What the rounds so far have taught.
struct Prices {
  /// For each core, how much dearer its memory has become.
  std::vector<double> history;
  double overflow = 4;
  int64_t highestFrequency = 1;
};

class Round {
public:
  Round(const RoutingProblem &problem, const Prices &prices);

  /// False if some sink cannot be reached.
  bool run();
  Routing &getRouting() { return routing; }

private:
  /// The memory that `core` needs to take part in `scope` and those around it.
  Size getJoiningSize(Core core, unsigned scope) const;
  /// The price of one end of a hop on `core`.
  double priceEnd(Core core, unsigned scope, Size size) const;
  void addEnd(Core core, unsigned scope);
  /// Extends `tree` by the cheapest path from `holders` to a core of `sinks`.
  bool reachNearest(Tree &tree, BitVector &holders, const BitVector &sinks,
                    unsigned scope, int64_t frequency);
  bool routeNet(unsigned number);
  bool routeCondition(unsigned number);
  BitVector toSet(llvm::ArrayRef<Core> cores) const;

  const RoutingProblem &problem;
  const Prices &prices;
  Routing routing;
  std::vector<BitVector> members;
};
} // namespace

Round::Round(const RoutingProblem &problem, const Prices &prices)
    : problem(problem), prices(prices) {
  routing.nets.resize(problem.nets.size());
  routing.conditions.resize(problem.scopes.size());
  routing.load.resize(problem.mesh.size());
  for (const RoutingProblem::Scope &scope : problem.scopes)
    members.push_back(toSet(scope.members));
}

BitVector Round::toSet(llvm::ArrayRef<Core> cores) const {
  BitVector set(problem.mesh.size());
  for (Core core : cores)
    set.set(core);
  return set;
}

Size Round::getJoiningSize(Core core, unsigned scope) const {
  Size size = 0;
  for (; scope != 0 && !members[scope][core];
       scope = problem.scopes[scope].parent)
    size += problem.scopes[scope].size +
            (problem.scopes[scope].condition ? 2 * problem.transferSize : 0);
  return size;
}

double Round::priceEnd(Core core, unsigned scope, Size size) const {
  size += getJoiningSize(core, scope);
  Size excess =
      std::clamp<Size>(routing.load[core] + size - problem.room[core], 0, size);
  return (size * (1 + prices.history[core]) + excess * prices.overflow) /
             wordSize +
         (members.front()[core] ? 0 : freshCorePrice);
}

void Round::addEnd(Core core, unsigned scope) {
  routing.load[core] += problem.transferSize;
  for (; !members[scope][core]; scope = problem.scopes[scope].parent) {
    members[scope].set(core);
    routing.load[core] += problem.scopes[scope].size;
  }
}

bool Round::reachNearest(Tree &tree, BitVector &holders, const BitVector &sinks,
                         unsigned scope, int64_t frequency) {
  double hopPrice = hottestHopPrice * frequency / prices.highestFrequency;
  int spareCores = problem.maxCores - members.front().count();
  struct Visit {
    double price = INFINITY;
    Core previous = 0;
    int freshCores = 0;
  };
  std::vector<Visit> visits(problem.mesh.size());
  using Entry = std::pair<double, Core>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (Core holder : holders.set_bits()) {
    visits[holder].price = priceEnd(holder, scope, problem.transferSize);
    queue.emplace(visits[holder].price, holder);
  }

  while (!queue.empty()) {
    auto [price, core] = queue.top();
    queue.pop();
    if (price > visits[core].price)
      continue;
    if (sinks[core] && !holders[core]) {
      size_t end = tree.size();
      for (; !holders[core]; core = visits[core].previous) {
        holders.set(core);
        tree.insert(tree.begin() + end, {visits[core].previous, core});
        addEnd(core, scope);
        addEnd(visits[core].previous, scope);
      }
      return true;
    }
    for (Core next : problem.mesh.neighbours(core)) {
      // A sink has to receive whichever way the value comes.
      Visit visit = {
          price + hopPrice +
              (sinks[next] ? 0
                           : priceEnd(next, scope, 2 * problem.transferSize)),
          core, visits[core].freshCores + !members.front()[next]};
      if (holders[next] || visit.price >= visits[next].price ||
          visit.freshCores > spareCores)
        continue;
      visits[next] = visit;
      queue.emplace(visit.price, next);
    }
  }
  return false;
}

bool Round::routeNet(unsigned number) {
  const RoutingProblem::Net &net = problem.nets[number];
  BitVector holders = toSet(net.source), sinks = toSet(net.sinks);
  // The partitions' own sizes include one end at the source and at each sink.
  routing.load[net.source] -= problem.transferSize;
  for (Core sink : sinks.set_bits())
    routing.load[sink] -= problem.transferSize;
  while (sinks.test(holders))
    if (!reachNearest(routing.nets[number], holders, sinks, net.scope,
                      net.frequency))
      return false;
  return true;
}

bool Round::routeCondition(unsigned number) {
  const RoutingProblem::Condition &condition =
      *problem.scopes[number].condition;
  BitVector holders = toSet(condition.holders);
  if (condition.net)
    for (Hop hop : routing.nets[*condition.net])
      holders.set(hop.from).set(hop.to);
  while (members[number].test(holders))
    if (!reachNearest(routing.conditions[number], holders,
                      BitVector(members[number]), condition.scope,
                      condition.frequency))
      return false;
  return true;
}

bool Round::run() {
  // Frequent messages choose first.
  auto order = llvm::to_vector(llvm::seq<unsigned>(problem.nets.size()));
  llvm::stable_sort(order, [&](unsigned a, unsigned b) {
    return problem.nets[a].frequency > problem.nets[b].frequency;
  });
  // Sending a condition can draw cores into the scopes outside, never inside.
  return llvm::all_of(order, [&](unsigned net) { return routeNet(net); }) &&
         llvm::all_of(llvm::reverse(llvm::seq<unsigned>(problem.scopes.size())),
                      [&](unsigned scope) {
                        return !problem.scopes[scope].condition ||
                               routeCondition(scope);
                      });
}

llvm::Expected<Routing>
espalier::routeByNegotiation(const RoutingProblem &problem) {
  constexpr unsigned maxRounds = 24;
  Prices prices{std::vector<double>(problem.mesh.size())};
  for (const RoutingProblem::Net &net : problem.nets)
    prices.highestFrequency = std::max(prices.highestFrequency, net.frequency);

  std::optional<Routing> best;
  Size leastOverflow = INT64_MAX;
  for (unsigned number = 0; number < maxRounds && leastOverflow > 0; ++number) {
    Round round(problem, prices);
    if (!round.run())
      break;
    Size overflow = 0;
    for (auto [load, room, history] :
         llvm::zip(round.getRouting().load, problem.room, prices.history)) {
      Size excess = load - std::max<Size>(room, 0);
      if (excess <= 0)
        continue;
      overflow += excess;
      history += 0.5;
    }
    if (overflow < leastOverflow) {
      leastOverflow = overflow;
      best = std::move(round.getRouting());
    }
    prices.overflow *= 1.15;
  }
  if (!best)
    return llvm::createStringError("cannot connect the partitions with only %u "
                                   "cores, relays included",
                                   problem.maxCores);
  return *best;
}
