//===- BeamSearch.cpp - Floorplans, one island at a time ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Islands are laid in an order that leaves few links open, each near those
// that it is linked to, and its links to them are routed at once. What keeps
// the search out of dead ends is that the islands still to come form connected
// groups, each of which needs one free area that all its open links can reach.
//
//===----------------------------------------------------------------------===//

#include "FloorplanProblem.h"
#include "passes/Common/Random.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>
#include <queue>
#include <ranges>

using namespace espalier;
using llvm::ArrayRef;
using llvm::BitVector;
using llvm::SmallVector;

namespace {
using Offset = std::pair<int, int>;

/// Islands that are not laid yet, and are linked among themselves.
struct Remainder {
  unsigned size = 0;
  bool needsEdge = false;
  /// For each link from a laid island, its core there, as in `Draft::places`.
  SmallVector<unsigned> attachments;
};

struct Step {
  unsigned island;
  /// The links that it completes.
  SmallVector<unsigned> links;
  /// What is left afterwards, smallest first.
  SmallVector<Remainder> remainders;
};

/// A floorplan of the islands of the first steps.
struct Draft {
  BitVector isFree;
  /// The cores of all islands in turn.
  std::vector<Core> places;
  /// Each wire with its link, in the direction of the link.
  std::vector<std::pair<unsigned, Core>> wires = {};
  /// In wires; less is better.
  double cost = 0;
};

struct Effort {
  /// How many drafts are kept at each step.
  unsigned width;
  /// What a core of open ground ahead is worth.
  double thrift;
};

enum class Order : uint8_t {
  FewestOpenLinks,
  /// As the islands are numbered. That follows the streams, so a ring of them
  /// closes far from where it began.
  AsGiven
};

class Planner {
public:
  Planner(const FloorplanProblem &problem, Order order, uint64_t seed);
  std::optional<Floorplan> search(Effort effort);

private:
  unsigned getSlot(FloorplanProblem::End end) const {
    return firstSlots[end.island] + end.core;
  }
  SmallVector<Remainder> findRemainders(const BitVector &isLaid,
                                        llvm::IntEqClasses &groups) const;
  void orderIslands(Order order);
  std::optional<Core> shift(Core core, Offset offset) const;
  SmallVector<SmallVector<Offset>> getShapes(unsigned island,
                                             unsigned anchor) const;
  /// The hops from `source` to each core, through free ones.
  std::vector<unsigned> measure(const Draft &draft, Core source) const;
  bool lay(Draft &draft, unsigned island, Core anchor,
           ArrayRef<Offset> shape) const;
  bool route(Draft &draft, const Step &step, unsigned link) const;
  unsigned countOpenGround(const Draft &draft,
                           ArrayRef<unsigned> distances) const;
  bool appraise(Draft &draft, const Step &step, Effort effort) const;
  std::vector<Draft> extend(const Draft &draft, const Step &step,
                            Effort effort);

  const FloorplanProblem &problem;
  const Mesh &mesh;
  Random random;
  std::vector<SmallVector<Core, 4>> neighbours;
  std::vector<unsigned> firstSlots = {0};
  std::vector<Step> steps;
};
} // namespace

constexpr unsigned unreachable = 1 << 20;

Planner::Planner(const FloorplanProblem &problem, Order order, uint64_t seed)
    : problem(problem), mesh(problem.mesh), random(seed) {
  for (Core core : llvm::seq(mesh.size()))
    neighbours.push_back(mesh.neighbours(core));
  for (const FloorplanProblem::Island &island : problem.islands)
    firstSlots.push_back(firstSlots.back() + island.cores.size());
  orderIslands(order);
}

//===----------------------------------------------------------------------===//
// The order of islands
//===----------------------------------------------------------------------===//

/// The result is indexed by the classes of `groups`; some of it is empty.
SmallVector<Remainder>
Planner::findRemainders(const BitVector &isLaid,
                        llvm::IntEqClasses &groups) const {
  groups = llvm::IntEqClasses(isLaid.size());
  for (auto [from, to] : problem.links)
    if (!isLaid[from.island] && !isLaid[to.island])
      groups.join(from.island, to.island);
  groups.compress();
  SmallVector<Remainder> remainders(groups.getNumClasses());
  for (auto [number, island] : llvm::enumerate(problem.islands)) {
    if (isLaid[number])
      continue;
    remainders[groups[number]].size += island.cores.size();
    remainders[groups[number]].needsEdge |= !island.onEdge.empty();
  }
  for (auto [from, to] : problem.links) {
    if (isLaid[to.island])
      std::swap(from, to);
    if (isLaid[from.island] && !isLaid[to.island])
      remainders[groups[to.island]].attachments.push_back(getSlot(from));
  }
  return remainders;
}

void Planner::orderIslands(Order order) {
  unsigned numIslands = problem.islands.size();
  BitVector isLaid(numIslands);
  llvm::IntEqClasses groups;
  SmallVector<Remainder> remainders = findRemainders(isLaid, groups);
  // By how much each would add to the open links, and when it last got one.
  // To go on with the newest finishes a worker before the next is begun.
  std::vector<int> growth(numIslands);
  std::vector<size_t> reached(numIslands, numIslands);
  for (auto [from, to] : problem.links) {
    ++growth[from.island];
    ++growth[to.island];
  }
  auto rank = [&](unsigned number) {
    const FloorplanProblem::Island &island = problem.islands[number];
    bool isApart = reached[number] == numIslands;
    return std::tuple(
        isLaid.test(number), !island.isFixed, island.anchored.empty(), isApart,
        isApart && island.onEdge.empty(), order == Order::AsGiven ? number : 0,
        remainders[groups[number]].size, isApart ? 0 : growth[number],
        -int(reached[number]));
  };
  while (!isLaid.all()) {
    Step step{
        std::ranges::min(std::views::iota(0U, numIslands), {}, rank), {}, {}};
    for (auto [number, link] : llvm::enumerate(problem.links)) {
      if (link.from.island != step.island && link.to.island != step.island)
        continue;
      unsigned other = link.from.island + link.to.island - step.island;
      if (isLaid[other])
        step.links.push_back(number);
      growth[other] -= 2;
      reached[other] = steps.size();
    }
    isLaid.set(step.island);
    remainders = findRemainders(isLaid, groups);
    llvm::copy_if(remainders, std::back_inserter(step.remainders),
                  [](const Remainder &r) { return !r.attachments.empty(); });
    std::ranges::stable_sort(step.remainders, {}, &Remainder::size);
    steps.push_back(std::move(step));
  }
}

//===----------------------------------------------------------------------===//
// Laying and routing
//===----------------------------------------------------------------------===//

std::optional<Core> Planner::shift(Core core, Offset offset) const {
  unsigned row = mesh.rowOf(core) + offset.first;
  unsigned column = mesh.columnOf(core) + offset.second;
  if (mesh.isTorus)
    return mesh.at((row + mesh.rows) % mesh.rows,
                   (column + mesh.columns) % mesh.columns);
  if (row >= mesh.rows || column >= mesh.columns)
    return std::nullopt;
  return mesh.at(row, column);
}

/// The different ways in which the cores of `island` can lie around `anchor`.
SmallVector<SmallVector<Offset>> Planner::getShapes(unsigned island,
                                                    unsigned anchor) const {
  ArrayRef<Core> cores = problem.islands[island].cores;
  SmallVector<SmallVector<Offset>> shapes;
  // An island that wraps around a torus would come apart if it were turned.
  for (unsigned symmetry : llvm::seq(mesh.isTorus ? 4 : 8)) {
    SmallVector<Offset> shape;
    for (Core core : cores) {
      int rows = mesh.rowOf(core) - mesh.rowOf(cores[anchor]);
      int columns = mesh.columnOf(core) - mesh.columnOf(cores[anchor]);
      if (symmetry & 4)
        std::swap(rows, columns);
      shape.emplace_back(symmetry & 1 ? -rows : rows,
                         symmetry & 2 ? -columns : columns);
    }
    if (!llvm::is_contained(shapes, shape))
      shapes.push_back(std::move(shape));
  }
  return shapes;
}

std::vector<unsigned> Planner::measure(const Draft &draft, Core source) const {
  std::vector<unsigned> distances(mesh.size(), unreachable);
  SmallVector<Core, 256> reached = {source};
  distances[source] = 0;
  for (size_t next = 0; next < reached.size(); ++next) {
    for (Core core : neighbours[reached[next]]) {
      if (distances[core] != unreachable || !draft.isFree[core])
        continue;
      distances[core] = distances[reached[next]] + 1;
      reached.push_back(core);
    }
  }
  return distances;
}

bool Planner::lay(Draft &draft, unsigned number, Core anchor,
                  ArrayRef<Offset> shape) const {
  const FloorplanProblem::Island &island = problem.islands[number];
  for (auto [position, offset] : llvm::enumerate(shape)) {
    std::optional<Core> core = shift(anchor, offset);
    if (!core || !draft.isFree[*core] ||
        (island.mustStay(position) && *core != island.cores[position]) ||
        (llvm::is_contained(island.onEdge, position) && !mesh.isOnEdge(*core)))
      return false;
    draft.isFree.reset(*core);
    draft.places[firstSlots[number] + position] = *core;
  }
  return true;
}

/// Takes a short path that keeps clear of the cores that have links to come.
bool Planner::route(Draft &draft, const Step &step, unsigned link) const {
  auto getEnds = [&](unsigned number) {
    return std::pair(draft.places[getSlot(problem.links[number].from)],
                     draft.places[getSlot(problem.links[number].to)]);
  };
  auto [from, to] = getEnds(link);
  std::vector<unsigned> prices(mesh.size(), 1);
  auto keepClear = [&](Core core) {
    for (Core next : neighbours[core])
      prices[next] += 2;
  };
  for (const Remainder &remainder : step.remainders)
    for (unsigned slot : remainder.attachments)
      keepClear(draft.places[slot]);
  bool hasTwin = false;
  for (unsigned other : step.links) {
    auto [first, second] = getEnds(other);
    hasTwin |=
        other < link && std::minmax(first, second) == std::minmax(from, to);
    if (other > link)
      llvm::for_each(std::array{first, second}, keepClear);
  }
  if (!hasTwin && llvm::is_contained(neighbours[from], to))
    return true;

  // From the far end, so that the way back is in the link's direction.
  std::vector<Core> previous(mesh.size(), unreachable);
  using Entry = std::pair<unsigned, Core>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (queue.emplace(0, to); !queue.empty();) {
    auto [price, core] = queue.top();
    queue.pop();
    if (core != to && llvm::is_contained(neighbours[core], from)) {
      for (; core != to; core = previous[core]) {
        draft.isFree.reset(core);
        draft.wires.emplace_back(link, core);
      }
      return true;
    }
    for (Core next : neighbours[core]) {
      if (!draft.isFree[next] || previous[next] != unreachable)
        continue;
      previous[next] = core;
      queue.emplace(price + prices[next], next);
    }
  }
  return false;
}

//===----------------------------------------------------------------------===//
// The search
//===----------------------------------------------------------------------===//

/// Counts the free squares of three by three that can be slid to from close to
/// where `distances` start. That is the ground on which farms can still grow.
unsigned Planner::countOpenGround(const Draft &draft,
                                  ArrayRef<unsigned> distances) const {
  BitVector isOpen = draft.isFree;
  for (unsigned stride : {1U, mesh.columns}) {
    BitVector before = isOpen, after = isOpen;
    isOpen &= before <<= stride;
    isOpen &= after >>= stride;
  }
  for (unsigned row : llvm::seq(mesh.rows))
    isOpen.reset(mesh.at(row, 0)).reset(mesh.at(row, mesh.columns - 1));

  constexpr unsigned close = 4;
  SmallVector<Core, 256> reached;
  auto visit = [&](Core core) {
    if (isOpen[core])
      reached.push_back(core);
    isOpen.reset(core);
  };
  for (Core core : llvm::seq(mesh.size()))
    if (distances[core] <= close)
      visit(core);
  for (size_t next = 0; next < reached.size();)
    llvm::for_each(neighbours[reached[next++]], visit);
  return reached.size();
}

/// Prices the draft with the wires that it has made necessary. False if it
/// cannot be completed.
bool Planner::appraise(Draft &draft, const Step &step, Effort effort) const {
  draft.cost = draft.wires.size();
  std::map<Core, int> exits;
  for (const Remainder &remainder : step.remainders) {
    for (unsigned slot : remainder.attachments) {
      Core core = draft.places[slot];
      if (++exits[core] > llvm::count_if(neighbours[core], [&](Core next) {
            return draft.isFree[next];
          }))
        return false;
    }
  }
  for (const Remainder &remainder : step.remainders) {
    std::vector<unsigned> distances =
        measure(draft, draft.places[remainder.attachments.front()]);
    for (unsigned slot : llvm::drop_begin(remainder.attachments)) {
      unsigned nearest = unreachable;
      for (Core next : neighbours[draft.places[slot]])
        if (draft.isFree[next])
          nearest = std::min(nearest, distances[next]);
      if (nearest == unreachable)
        return false;
      // The islands themselves bridge some of the gap.
      draft.cost +=
          std::max<double>(nearest / 2.0, double(nearest) - remainder.size);
    }
    unsigned area = 0, toEdge = unreachable;
    for (Core core : draft.isFree.set_bits()) {
      area += distances[core] != unreachable;
      if (remainder.needsEdge && mesh.isOnEdge(core))
        toEdge = std::min(toEdge, distances[core]);
    }
    if (area < remainder.size || (remainder.needsEdge && toEdge == unreachable))
      return false;
    if (remainder.needsEdge)
      draft.cost +=
          std::max<double>(toEdge / 4.0, double(toEdge) - remainder.size);
    if (&remainder == &step.remainders.back())
      draft.cost -= effort.thrift * std::min(countOpenGround(draft, distances),
                                             2 * remainder.size);
  }
  return true;
}

/// The best ways to add the island of `step` to `draft`.
std::vector<Draft> Planner::extend(const Draft &draft, const Step &step,
                                   Effort effort) {
  // The anchor is a core of the island, which is tried near its partners first.
  unsigned anchor = 0;
  std::vector<unsigned> remoteness(mesh.size());
  for (unsigned link : step.links) {
    auto [own, other] = problem.links[link];
    if (own.island != step.island)
      std::swap(own, other);
    if (link == step.links.front())
      anchor = own.core;
    for (auto [sum, distance] :
         llvm::zip(remoteness, measure(draft, draft.places[getSlot(other)])))
      if (own.core == anchor)
        sum += distance;
  }
  SmallVector<Core> sites;
  llvm::copy_if(draft.isFree.set_bits(), std::back_inserter(sites),
                [&](Core core) { return remoteness[core] < unreachable; });
  std::ranges::stable_sort(sites, {},
                           [&](Core core) { return remoteness[core]; });

  constexpr size_t enough = 12;
  SmallVector<SmallVector<Offset>> shapes = getShapes(step.island, anchor);
  std::vector<Draft> drafts;
  for (Core site : sites) {
    for (ArrayRef<Offset> shape : shapes) {
      Draft next = draft;
      if (!lay(next, step.island, site, shape) ||
          !llvm::all_of(
              step.links,
              [&](unsigned link) { return route(next, step, link); }) ||
          !appraise(next, step, effort))
        continue;
      next.cost += random.fraction();
      drafts.push_back(std::move(next));
    }
    if (!step.links.empty() && drafts.size() >= enough)
      break;
  }
  return drafts;
}

std::optional<Floorplan> Planner::search(Effort effort) {
  std::vector<Draft> beam = {
      {BitVector(mesh.size(), true), std::vector<Core>(firstSlots.back())}};
  for (Core core : mesh.dead)
    beam.front().isFree.reset(core);

  for (const Step &step : steps) {
    std::vector<Draft> drafts;
    for (const Draft &draft : beam)
      llvm::move(extend(draft, step, effort), std::back_inserter(drafts));
    if (drafts.empty())
      return std::nullopt;
    std::ranges::stable_sort(drafts, {}, &Draft::cost);

    // Drafts whose open links are in the same places tend to fail together.
    std::set<std::vector<Core>> fronts;
    beam.clear();
    for (Draft &draft : drafts) {
      std::vector<Core> front;
      for (const Remainder &remainder : step.remainders)
        for (unsigned slot : remainder.attachments)
          front.push_back(draft.places[slot]);
      if (beam.size() < effort.width && fronts.insert(front).second)
        beam.push_back(std::move(draft));
    }
  }

  Floorplan plan;
  auto places = beam.front().places.begin();
  for (auto [first, end] : llvm::zip(firstSlots, llvm::drop_begin(firstSlots)))
    plan.islands.emplace_back(places + first, places + end);
  plan.wires.resize(problem.links.size());
  for (auto [link, core] : beam.front().wires)
    plan.wires[link].push_back(core);
  return plan;
}

std::optional<Floorplan>
espalier::planByBeamSearch(const FloorplanProblem &problem, uint64_t seed) {
  constexpr Effort efforts[] = {
      {48, 0.1}, {48, 0.5}, {192, 0.25}, {192, 1.0}, {768, 0.3}};
  Planner planners[] = {{problem, Order::FewestOpenLinks, seed},
                        {problem, Order::AsGiven, seed}};
  for (Effort effort : efforts)
    for (Planner &planner : planners)
      if (std::optional<Floorplan> plan = planner.search(effort))
        return plan;
  return std::nullopt;
}
