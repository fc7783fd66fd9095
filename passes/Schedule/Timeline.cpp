//===- Timeline.cpp - Quick schedules of arithmetic and buses -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Timeline.h"

#include <cmath>

#include <numeric>

namespace espalier::schedule {
using namespace toolkit;

constexpr int notSent = -1;
constexpr int reach = 32;

/// The parts of a processor that starting on `resource` uses, and when.
static llvm::SmallVector<std::pair<int, int>>
getReservations(const Machine &machine, unsigned resource) {
  enum Part { Issue, ResultPort, MultiplierInput, Ports };
  int add = machine.addLatency;
  if (resource == Flow::Selector)
    return {{Issue, 0}, {Issue, add}, {ResultPort, add}, {ResultPort, 2 * add}};
  if (resource >= Flow::LeftPort)
    return {{Ports + resource, 0}};
  llvm::SmallVector<std::pair<int, int>> uses = {
      {Issue, 0}, {ResultPort, machine.getLatency(Unit(resource))}};
  if (resource != Flow::Adder)
    for (unsigned cycle = 0;
         cycle <= (resource == Flow::Divider ? machine.divideBlock : 0);
         ++cycle)
      uses.emplace_back(MultiplierInput, cycle);
  return uses;
}

Timeline::Timeline(const Flow &flow) : flow(flow), remaining(flow.size()) {
  for (unsigned first = 0; first < numResources; ++first)
    for (unsigned second = 0; second < numResources; ++second)
      for (auto [part, when] : getReservations(flow.machine, first))
        for (auto [other, then] : getReservations(flow.machine, second))
          if (part == other && std::abs(when - then) < reach) {
            forward[first][second] |= 1ULL << (reach + when - then);
            backward[first][second] |= 1ULL << (reach - when + then);
          }
}

void Timeline::clear() {
  for (std::vector<Cycles> &cycles : barred)
    cycles.clear();
  busSlots.clear();
}

// Cycle c is bit c + reach, so that conflicts never reach below bit 0.
int Timeline::findCycle(unsigned processor, Flow::Resource resource, int from) {
  if (resource == Flow::NoResource)
    return from;
  const std::vector<Cycles> &cycles = barred[processor];
  unsigned bit = from + reach;
  for (; bit / 64 < cycles.size(); bit = (bit / 64 + 1) * 64)
    if (uint64_t free = ~cycles[bit / 64][resource] >> bit % 64)
      return bit + llvm::countr_zero(free) - reach;
  return bit - reach;
}

void Timeline::take(unsigned processor, Flow::Resource resource, int cycle,
                    const Conflicts &conflicts) {
  if (resource == Flow::NoResource)
    return;
  std::vector<Cycles> &cycles = barred[processor];
  unsigned word = unsigned(cycle) / 64, shift = unsigned(cycle) % 64;
  if (word + 2 > cycles.size())
    cycles.resize(word + 2);
  Cycles pattern = conflicts[resource];
  Cycles &low = cycles[word], &high = cycles[word + 1];
  for (unsigned i = 0; i < numResources; ++i)
    low[i] |= pattern[i] << shift;
  for (unsigned i = 0; i < numResources; ++i)
    high[i] |= pattern[i] >> 1 >> (63 - shift);
}

int Timeline::findBus(int from, bool shouldTake) {
  unsigned buses = flow.machine.buses, interval = flow.machine.busInterval;
  unsigned slot = llvm::divideCeil(from * buses, interval);
  for (;; slot = (slot / 64 + 1) * 64) {
    if (slot / 64 >= busSlots.size())
      busSlots.resize(slot / 64 + 1);
    if (uint64_t free = ~busSlots[slot / 64] >> slot % 64) {
      slot += llvm::countr_zero(free);
      busSlots[slot / 64] |= uint64_t(shouldTake) << slot % 64;
      return slot * interval / buses;
    }
  }
}

void Timeline::place(Draft &draft, OpId op) {
  Placement &placement = draft.placement;
  unsigned processor = placement.processor[op];
  const Flow::Step &step = flow.steps[op];
  int ready = step.earliest;
  for (const Flow::Edge &edge : flow.getInputs(op)) {
    if (isLocal(placement, edge, processor)) {
      ready = std::max(ready, placement.start[edge.op] + edge.local);
      continue;
    }
    int &sent = placement.sent[edge.op];
    if (sent == notSent) {
      sent =
          findBus(placement.start[edge.op] + flow.steps[edge.op].latency, true);
      ++draft.busWords;
    }
    ready = std::max(ready, sent + edge.remote);
  }
  int start = placement.start[op] = findCycle(processor, step.resource, ready);
  take(processor, step.resource, start, forward);
  draft.cycles = std::max(draft.cycles, start + step.latency);
}

void Timeline::judge(Draft &draft) {
  // A soft maximum of the times at which the ops end.
  constexpr unsigned horizon = 24;
  constexpr double softness = 3, wordCost = 0.12;
  std::array<unsigned, horizon> ending = {};
  for (OpId op : draft.order) {
    unsigned margin =
        draft.cycles - draft.placement.start[op] - flow.steps[op].latency;
    if (margin < horizon)
      ++ending[margin];
  }
  double sum = 0, decay = std::exp(-1 / softness);
  for (unsigned count : llvm::reverse(ending))
    sum = sum * decay + count;
  draft.score = draft.cycles + softness * std::log(std::max(sum, 1.0)) +
                wordCost * draft.busWords;
}

static void resetTimes(Draft &draft) {
  size_t size = draft.placement.processor.size();
  draft.placement.start.assign(size, 0);
  draft.placement.sent.assign(size, notSent);
  draft.cycles = draft.busWords = 0;
}

void Timeline::runForward(Draft &draft) {
  clear();
  resetTimes(draft);
  for (OpId op : draft.order)
    place(draft, op);
  judge(draft);
}

void Timeline::runBackward(Draft &draft) {
  const Placement &placement = draft.placement;
  clear();
  std::reverse(draft.order.begin(), draft.order.end());
  sort(draft.order, placement.start);
  for (OpId op : draft.order) {
    unsigned processor = placement.processor[op];
    const Flow::Step &step = flow.steps[op];
    int ready = step.latency, send = notSent;
    for (const Flow::Edge &user : flow.getUsers(op))
      if (user.carriesValue && placement.processor[user.op] != processor)
        send = std::max(send, remaining[user.op] + user.remote);
      else
        ready = std::max(ready, remaining[user.op] + user.local);
    if (send != notSent)
      ready = std::max(ready, findBus(send, true) + step.latency);
    remaining[op] = findCycle(processor, step.resource, ready);
    take(processor, step.resource, remaining[op], backward);
  }
  std::reverse(draft.order.begin(), draft.order.end());
  sort(draft.order, remaining);
}

void Timeline::sort(std::vector<OpId> &order, llvm::ArrayRef<int> keys) {
  int largest = 0;
  for (OpId op : order)
    largest = std::max(largest, keys[op]);
  counts.assign(largest + 2, 0);
  for (OpId op : order)
    ++counts[largest - keys[op] + 1];
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  sorted.resize(order.size());
  for (OpId op : order)
    sorted[counts[largest - keys[op]]++] = op;
  order.swap(sorted);
}

std::vector<OpId> Timeline::getCriticalOrder() {
  std::vector<OpId> order;
  for (auto [op, step] : llvm::enumerate(flow.steps))
    if (!step.isLeaf)
      order.push_back(op);
  sort(order, flow.tail);
  return order;
}

std::vector<OpId> Timeline::getEagerOrder() const {
  std::vector<unsigned> missing(flow.size());
  std::vector<OpId> order, ready;
  for (OpId op = flow.size(); op--;) {
    missing[op] =
        llvm::count_if(flow.getInputs(op), [&](const Flow::Edge &input) {
          return !flow.steps[input.op].isLeaf;
        });
    if (missing[op] == 0 && !flow.steps[op].isLeaf)
      ready.push_back(op);
  }
  while (!ready.empty()) {
    order.push_back(ready.back());
    ready.pop_back();
    for (const Flow::Edge &user : llvm::reverse(flow.getUsers(order.back())))
      if (--missing[user.op] == 0)
        ready.push_back(user.op);
  }
  return order;
}

Draft Timeline::assignRegions(llvm::ArrayRef<OpId> regions, unsigned processors,
                              double wordCost) {
  constexpr uint8_t undecided = 0xFF;
  Draft draft;
  Placement &placement = draft.placement;
  draft.order = getCriticalOrder();
  placement.processor.resize(flow.size());
  std::vector<llvm::SmallVector<OpId, 2>> members(flow.size());
  for (OpId op = 0; op < flow.size(); ++op) {
    members[regions[op]].push_back(op);
    placement.processor[op] =
        flow.teams[flow.teamOf[op]].pin.value_or(undecided);
  }
  clear();
  resetTimes(draft);

  // The work that each processor has been given, but has not been placed yet.
  std::array<int, maxProcessors> backlog = {};
  auto give = [&](OpId op, unsigned processor) {
    if (placement.processor[op] == undecided)
      for (OpId member : flow.teams[flow.teamOf[op]].ops) {
        placement.processor[member] = processor;
        backlog[processor] += flow.steps[member].work;
      }
  };
  auto getCost = [&](OpId op, unsigned processor) {
    auto isRemote = [&](const Flow::Edge &edge) {
      return placement.processor[edge.op] != undecided &&
             !isLocal(placement, edge, processor);
    };
    int ready = flow.steps[op].earliest;
    for (const Flow::Edge &edge : flow.getInputs(op)) {
      int start = placement.start[edge.op], sent = placement.sent[edge.op];
      if (isRemote(edge) && sent == notSent)
        sent = findBus(start + flow.steps[edge.op].latency, false);
      ready = std::max(ready, isRemote(edge) ? sent + edge.remote
                                             : start + edge.local);
    }
    unsigned words = 0;
    for (OpId member : members[regions[op]]) {
      for (const Flow::Edge &edge : flow.getInputs(member))
        words += isRemote(edge) && placement.sent[edge.op] == notSent;
      words += llvm::any_of(flow.getUsers(member), isRemote);
    }
    return findCycle(processor, flow.steps[op].resource, ready) +
           backlog[processor] * 0.5 + words * wordCost;
  };

  for (OpId op : draft.order) {
    if (placement.processor[op] == undecided) {
      std::pair<double, unsigned> best = {getCost(op, 0), 0};
      for (unsigned processor = 1; processor < processors; ++processor)
        best = std::min(best, {getCost(op, processor), processor});
      for (OpId member : members[regions[op]])
        give(member, best.second);
    }
    for (const Flow::Edge &edge : flow.getInputs(op))
      give(edge.op, placement.processor[op]);
    backlog[placement.processor[op]] -= flow.steps[op].work;
    place(draft, op);
  }
  for (OpId op = 0; op < flow.size(); ++op)
    give(op, 0);
  judge(draft);
  return draft;
}

} // namespace espalier::schedule
