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
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <queue>

using namespace espalier;
using llvm::BitVector;
using Message = RoutingProblem::Message;

/// What one more hop of the most frequent message is worth.
constexpr double hottestHopPrice = 8;
/// What any hop is worth, so that wires are not longer than they need be.
constexpr double leastHopPrice = 0.25;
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

/// One value on its way.
struct Delivery {
  Message message;
  Tree &tree;
  BitVector holders;
  /// The core that computed it, which sends even if it may not relay.
  std::optional<Core> origin;
};

class Round {
public:
  Round(const RoutingProblem &problem, const Prices &prices,
        llvm::ArrayRef<llvm::SmallVector<Core, 4>> links);

  std::variant<Routing, Blockage> run();

private:
  /// A way through a core for values of one kind.
  using Passage = std::pair<Hop, unsigned>;

  /// The controls that `core` follows once it has work in `scope`.
  const BitVector &getFollowed(Core core, unsigned scope);
  /// The memory that following them adds, with or without their conditions.
  Size getJoiningSize(Core core, unsigned scope, bool withConditions);
  Size getPassingSize(Core core, const Passage &passage) const;
  bool isWireFor(Core core, const Passage &passage) const;
  /// The price of `size` more words on `core`, which then is no wire.
  double priceMemory(Core core, Size size) const;
  void join(Core core, unsigned scope);
  void addPath(Delivery &delivery, llvm::ArrayRef<Core> path);
  /// Extends the delivery by the cheapest path to one more of `sinks`.
  bool reachNearest(Delivery &delivery, const BitVector &sinks);
  bool routeNet(unsigned number);
  bool routeConditions();
  BitVector toSet(llvm::ArrayRef<Core> cores) const;

  const RoutingProblem &problem;
  const Prices &prices;
  llvm::ArrayRef<llvm::SmallVector<Core, 4>> links;
  /// Until the end, a wire's role says what it would cost as a relay.
  Routing routing;
  std::vector<llvm::SmallVector<Passage, 4>> passages;
  unsigned numUsed = 0;
  BitVector scratch;
  Blockage blockage;
};
} // namespace

Round::Round(const RoutingProblem &problem, const Prices &prices,
             llvm::ArrayRef<llvm::SmallVector<Core, 4>> links)
    : problem(problem), prices(prices), links(links),
      passages(problem.mesh.size()) {
  routing.nets.resize(problem.nets.size());
  routing.conditions.resize(problem.controls.size());
  for (const RoutingProblem::Site &site : problem.sites) {
    routing.roles.push_back({site.root, site.follows});
    routing.roles.back().follows.resize(problem.controls.size());
    numUsed += site.root.has_value();
  }
}

BitVector Round::toSet(llvm::ArrayRef<Core> cores) const {
  BitVector set(problem.mesh.size());
  for (Core core : cores)
    set.set(core);
  return set;
}

const BitVector &Round::getFollowed(Core core, unsigned scope) {
  const Routing::Role &role = routing.roles[core];
  unsigned root = role.root.value_or(scope);
  scratch = role.follows;
  scratch |= problem.leading[scope];
  scratch |= problem.leading[root];
  return scratch.reset(problem.leading[problem.scopes.meet(root, scope)]);
}

Size Round::getJoiningSize(Core core, unsigned scope, bool withConditions) {
  getFollowed(core, scope);
  Size size = 0;
  for (unsigned number :
       scratch.reset(routing.roles[core].follows).set_bits()) {
    const RoutingProblem::Control &control = problem.controls[number];
    size += control.size;
    if (withConditions && control.condition)
      size += 2 * problem.transferSize;
  }
  return size;
}

/// Where a core has nothing else to do, repeats of a passage share their code
/// or find their ports set.
Size Round::getPassingSize(Core core, const Passage &passage) const {
  bool isRepeat =
      !problem.sites[core].root && llvm::is_contained(passages[core], passage);
  return (isRepeat ? 1 : 2) * problem.transferSize;
}

bool Round::isWireFor(Core core, const Passage &passage) const {
  const Routing::Role &role = routing.roles[core];
  return !role.root || (role.isWire && passages[core].front() == passage);
}

double Round::priceMemory(Core core, Size size) const {
  const Routing::Role &role = routing.roles[core];
  Size total = role.load + size;
  if (role.isWire) {
    for (unsigned number : role.follows.set_bits())
      if (problem.controls[number].condition)
        total += 2 * problem.transferSize;
    size = total;
  }
  Size excess = std::clamp<Size>(total - problem.sites[core].room, 0, size);
  return (size * (1 + prices.history[core]) + excess * prices.overflow) /
         wordSize;
}

void Round::join(Core core, unsigned scope) {
  Routing::Role &role = routing.roles[core];
  role.load += getJoiningSize(core, scope, /*withConditions=*/false);
  role.follows = getFollowed(core, scope);
  numUsed += !role.root;
  role.root = problem.scopes.meet(role.root.value_or(scope), scope);
}

void Round::addPath(Delivery &delivery, llvm::ArrayRef<Core> path) {
  for (auto [index, core] : llvm::enumerate(path)) {
    Routing::Role &role = routing.roles[core];
    if (index == 0 || index + 1 == path.size()) {
      role.isWire = false;
      role.load += problem.transferSize;
    } else {
      Passage passage({path[index - 1], path[index + 1]},
                      delivery.message.kind);
      role.isWire = isWireFor(core, passage);
      role.load += getPassingSize(core, passage);
      if (!llvm::is_contained(passages[core], passage))
        passages[core].push_back(passage);
    }
    join(core, delivery.message.scope);
    delivery.holders.set(core);
    if (index != 0)
      delivery.tree.push_back({path[index - 1], core});
  }
}

bool Round::reachNearest(Delivery &delivery, const BitVector &sinks) {
  const auto &[scope, frequency, kind] = delivery.message;
  const BitVector &holders = delivery.holders;
  double hopPrice =
      leastHopPrice + hottestHopPrice * frequency / prices.highestFrequency;
  struct Visit {
    double price = INFINITY;
    Core previous = 0;
    unsigned numUsed = 0;
  };
  std::vector<Visit> visits(problem.mesh.size());
  using Entry = std::pair<double, Core>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (Core holder : holders.set_bits()) {
    visits[holder] = {0, holder, numUsed};
    queue.emplace(0, holder);
  }

  blockage.blockers.clear();
  while (!queue.empty()) {
    auto [price, core] = queue.top();
    queue.pop();
    if (price > visits[core].price)
      continue;
    if (sinks[core] && !holders[core]) {
      llvm::SmallVector<Core> path = {core};
      while (!holders[path.back()])
        path.push_back(visits[path.back()].previous);
      std::ranges::reverse(path);
      addPath(delivery, path);
      return true;
    }
    if (!problem.sites[core].mayRelay &&
        !(holders[core] && delivery.origin.value_or(core) == core)) {
      blockage.blockers.insert(core);
      continue;
    }

    // A core is paid for on leaving it, when its passage is known. A sink has
    // to receive whichever way the value comes.
    Size joining = getJoiningSize(core, scope, /*withConditions=*/true);
    for (Core next : links[core]) {
      Passage passage({visits[core].previous, next}, kind);
      Visit visit = {price + hopPrice, core, visits[core].numUsed};
      if (holders[core])
        visit.price += priceMemory(core, joining + problem.transferSize);
      else if (!isWireFor(core, passage))
        visit.price +=
            priceMemory(core, joining + getPassingSize(core, passage));
      if (!routing.roles[next].root && problem.sites[next].mayRelay) {
        visit.price += freshCorePrice + prices.history[next];
        ++visit.numUsed;
      }
      if (visit.price < visits[next].price &&
          (visit.numUsed <= problem.maxCores || visit.numUsed == numUsed)) {
        visits[next] = visit;
        queue.emplace(visit.price, next);
      }
    }
  }
  blockage.source = delivery.origin.value_or(holders.find_first());
  blockage.sink = BitVector(sinks).reset(holders).find_first();
  return false;
}

bool Round::routeNet(unsigned number) {
  const RoutingProblem::Net &net = problem.nets[number];
  Delivery delivery{net.message, routing.nets[number], toSet(net.source),
                    net.source};
  BitVector sinks = toSet(net.sinks);
  // The partitions' own sizes include one end at the source and at each sink.
  routing.roles[net.source].load -= problem.transferSize;
  for (Core sink : sinks.set_bits())
    routing.roles[sink].load -= problem.transferSize;
  blockage.number = number;
  blockage.isCondition = false;
  while (sinks.test(delivery.holders))
    if (!reachNearest(delivery, sinks))
      return false;
  return true;
}

/// Sending a condition can make more cores follow others, so this goes on until
/// all followers are informed.
bool Round::routeConditions() {
  std::vector<std::pair<unsigned, Delivery>> deliveries;
  for (unsigned number :
       llvm::reverse(llvm::seq<unsigned>(problem.controls.size()))) {
    const auto &condition = problem.controls[number].condition;
    if (!condition)
      continue;
    Delivery delivery{condition->message, routing.conditions[number],
                      toSet(condition->holders), std::nullopt};
    if (condition->net) {
      delivery.origin = problem.nets[*condition->net].source;
      for (Hop hop : routing.nets[*condition->net])
        delivery.holders.set(hop.from).set(hop.to);
    }
    deliveries.emplace_back(number, std::move(delivery));
  }

  blockage.isCondition = true;
  for (bool hasSent = true; std::exchange(hasSent, false);) {
    for (auto &[number, delivery] : deliveries) {
      BitVector followers(problem.mesh.size());
      for (auto [core, role] : llvm::enumerate(routing.roles))
        followers[core] = !role.isWire && role.follows[number];
      blockage.number = number;
      while (followers.test(delivery.holders)) {
        if (!reachNearest(delivery, followers))
          return false;
        hasSent = true;
      }
    }
  }
  return true;
}

std::variant<Routing, Blockage> Round::run() {
  // Frequent messages choose first.
  auto order = llvm::to_vector(llvm::seq<unsigned>(problem.nets.size()));
  llvm::stable_sort(order, [&](unsigned a, unsigned b) {
    return problem.nets[a].message.frequency >
           problem.nets[b].message.frequency;
  });
  if (!llvm::all_of(order, [&](unsigned net) { return routeNet(net); }) ||
      !routeConditions())
    return blockage;
  for (Routing::Role &role : routing.roles)
    if (role.isWire)
      role.load = 0;
  return std::move(routing);
}

std::variant<Routing, Blockage>
espalier::routeByNegotiation(const RoutingProblem &problem) {
  constexpr unsigned maxRounds = 16;
  Prices prices{std::vector<double>(problem.mesh.size())};
  for (const RoutingProblem::Net &net : problem.nets)
    prices.highestFrequency =
        std::max(prices.highestFrequency, net.message.frequency);
  auto links =
      llvm::map_to_vector(llvm::seq(problem.mesh.size()), [&](Core core) {
        return problem.track.empty() ? problem.mesh.neighbours(core)
                                     : llvm::SmallVector<Core, 4>();
      });
  for (size_t stop = 1; stop < problem.track.size(); ++stop) {
    links[problem.track[stop - 1]].push_back(problem.track[stop]);
    links[problem.track[stop]].push_back(problem.track[stop - 1]);
  }

  std::optional<Routing> best;
  for (unsigned number = 0; number < maxRounds; ++number) {
    std::variant<Routing, Blockage> result =
        Round(problem, prices, links).run();
    auto *routing = std::get_if<Routing>(&result);
    if (!routing && !best)
      return result;
    if (!routing)
      break;
    for (auto [role, site, history] :
         llvm::zip(routing->roles, problem.sites, prices.history)) {
      Size excess = role.load - std::max<Size>(site.room, 0);
      if (excess <= 0)
        continue;
      routing->overflow += excess;
      history += 0.5;
    }
    if (!best || routing->overflow < best->overflow)
      best = std::move(*routing);
    if (best->overflow == 0)
      break;
    prices.overflow *= 1.15;
  }
  return *best;
}
