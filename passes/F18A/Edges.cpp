//===- Edges.cpp - Moving values where paths join -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Where paths join, the first to arrive leaves its values where the plan wants
// them, which fixes a layout, and the other path conforms to that.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;

Scheduler::Edges Scheduler::makeEdges(ArrayRef<ValueId> sources,
                                      ArrayRef<ValueId> targets) {
  Edges edges;
  for (auto [source, target] : zip(sources, targets))
    edges.push_back({source, target, ledger[target].home});
  return edges;
}

/// Carries out the edges into memory, as if all at once.
void Scheduler::storeEdges(const Edges &edges) {
  Edges pending;
  for (const Edge &edge : reverse(edges)) {
    if (edge.home != Home::Memory)
      continue;
    if (ledger.cells[ledger[edge.target].cell] == edge.source)
      release(edge.source);
    else
      pending.push_back(edge);
  }

  while (!pending.empty() && result.succeeded) {
    Edge *edge = find_if(
        pending, [&](Edge edge) { return isFree(ledger[edge.target].cell); });
    if (edge == pending.end())
      edge = pending.begin();
    unsigned cell = ledger[edge->target].cell;
    ValueId occupant = ledger.cells[cell];
    if (ledger.isLive(occupant) && !machine.countCopies(occupant))
      bring({.wanted = occupant}, Plan::ExitShuffle);
    ledger.cells[cell] = none;

    release(edge->source);
    bring({.wanted = edge->source}, Plan::ExitShuffle);
    storeTop(cell);
    pending.erase(edge);
  }
}

void Scheduler::claimCells(const Edges &edges) {
  for (const Edge &edge : edges)
    if (edge.home == Home::Memory)
      ledger.cells[ledger[edge.target].cell] = edge.target;
}

void Scheduler::reserveCells(ArrayRef<ValueId> values, int change) {
  for (ValueId value : values)
    if (ledger[value].home == Home::Memory)
      reservations[ledger[value].cell] += change;
}

/// Goes back to an earlier state of RAM, which may have had fewer cells.
void Scheduler::restoreCells(ArrayRef<ValueId> cells) {
  ledger.cells.assign(cells);
  ledger.cells.resize(reservations.size(), none);
}

/// Lets the target take over the place of a source that has no other use.
bool Scheduler::adoptInPlace(Edge edge) {
  if (!isVariable(edge.source) || ledger[edge.source].uses > 1 ||
      !machine.countCopies(edge.source))
    return false;
  release(edge.source);
  machine.replace(edge.source, edge.target);
  return true;
}

/// Puts the targets on top of the data stack, and `count` above them.
void Scheduler::adoptOnStack(ArrayRef<Edge> edges, ValueId count) {
  Values sources =
      map_to_vector<4>(edges, [](Edge edge) { return edge.source; });
  if (count != none)
    sources.push_back(count);
  if (sources.empty())
    return;
  release(sources);

  // A capture only changes its place, so it needs no other copy.
  SmallVector<std::pair<ValueId, unsigned>> captures;
  for (const Edge &edge : edges)
    if (edge.source == edge.target)
      captures.emplace_back(edge.source,
                            std::exchange(ledger[edge.source].uses, 0));
  bring({.wanted = sources}, Plan::EntryShuffle);
  for (auto [value, uses] : captures) {
    ledger[value].uses = uses;
    machine.replace(value, none);
  }

  for (unsigned number = sources.size(); number; --number)
    machine.data.pop();
  for (const Edge &edge : edges)
    machine.data.push(edge.target);
  if (count != none)
    machine.data.push(count);
}

/// Carries out edges whose targets have homes but no places yet. Leaves `count`
/// on top, if there is one.
void Scheduler::adopt(const Edges &edges, ValueId count) {
  storeEdges(edges);
  Edges onStack;
  bool isATaken = false;
  for (Edge edge : edges) {
    if (edge.home == Home::Memory ||
        (edge.home == Home::Anywhere && adoptInPlace(edge)))
      continue;
    if (edge.home == Home::Return) {
      adoptOnStack(edge, none);
      move({Push});
    } else if (edge.home != Home::A || std::exchange(isATaken, true)) {
      onStack.push_back(edge);
    } else if (isConstant(edge.source)) {
      vacateA();
      set(Register::A, edge.source);
      machine.a = edge.target;
    } else if (machine.a != edge.source ||
               machine.countCopies(edge.source) > 1 || !adoptInPlace(edge)) {
      vacateA();
      adoptOnStack(edge, none);
      move({SetA});
    }
  }

  if (onStack.size() > 1) {
    for (const Edge &edge : onStack)
      plan.note(Plan::Rank, edge.target, 3);
    // Answer 1 is above the rest, and answer 2 below.
    auto getHeight = [&](Edge edge) {
      return (plan.at(Plan::Rank, edge.target) + 1) % 3;
    };
    stable_sort(onStack, [&](Edge lhs, Edge rhs) {
      return getHeight(lhs) < getHeight(rhs);
    });
  }
  adoptOnStack(onStack, count);
  claimCells(edges);
}

void Scheduler::dropJunk() {
  while (machine.data.size() && machine.data.peek() == none)
    move({Drop});
}

/// Reduces the machine to a layout: one copy of each value that is not in RAM.
void Scheduler::forgetCopies() {
  if (machine.a == unset ||
      (isVariable(machine.a) && !ledger.isPrecious(machine.a)))
    machine.a = none;
  if (!isConstant(machine.b))
    machine.b = none;
  for (Stack *stack : {&machine.data, &machine.returns})
    for (ValueId &value : *stack)
      if (!ledger.isPrecious(value))
        value = none;

  auto forgetIf = [&](auto &&places, auto condition) {
    for (ValueId &value : places)
      if (isVariable(value) && machine.countCopies(value) > 1 &&
          condition(ledger[value].home))
        value = none;
  };
  forgetIf(MutableArrayRef(machine.a),
           [](Home home) { return home != Home::A; });
  forgetIf(machine.data,
           [](Home home) { return home == Home::A || home == Home::Return; });
  forgetIf(machine.returns, [](Home) { return true; });
  forgetIf(machine.data, [](Home) { return true; });
  ledger.trim(machine);
}

/// Returns how much of the bottom of `wanted` is in `stack` already, and the
/// depth of the stack at the top of that part.
static std::pair<unsigned, unsigned> findPrefix(ArrayRef<ValueId> wanted,
                                                ArrayRef<ValueId> stack) {
  std::pair<unsigned, unsigned> best;
  for (unsigned start = 0; start < stack.size(); ++start) {
    unsigned length = 0;
    while (length < std::min(wanted.size(), stack.size() - start) &&
           is_contained({none, stack[start + length]}, wanted[length]))
      ++length;
    if (length)
      best = std::max(best, {length, start + length});
  }
  return best;
}

/// Carries out edges whose targets have their places in `layout`.
void Scheduler::conform(Machine layout, const Edges &edges) {
  storeEdges(edges);
  Values targets;
  auto substitute = [&](ValueId &value) {
    for (const Edge &edge : edges) {
      if (edge.target != value)
        continue;
      targets.push_back(std::exchange(value, edge.source));
      return;
    }
  };
  for_each(layout.data, substitute);
  for_each(layout.returns, substitute);
  substitute(layout.a);

  // What the return stack and A lack passes over the top of the data stack.
  auto [numInPlace, returnDepth] = findPrefix(layout.returns, machine.returns);
  ArrayRef<ValueId> pushed =
      ArrayRef<ValueId>(layout.returns).drop_front(numInPlace);
  bool keepsA = isVariable(layout.a) && layout.a == machine.a;
  bool fetchesA = isVariable(layout.a) && !keepsA;
  SmallVector<ValueId, 16> wanted(layout.data.begin(), layout.data.end());
  append_range(wanted, reverse(pushed));
  if (fetchesA)
    wanted.push_back(layout.a);

  bool hadSucceeded = result.succeeded;
  bool setsRegister = isConstant(layout.a) || isConstant(layout.b);
  bring({.wanted = wanted,
         .dataPeak = layout.data.size() + 2 * setsRegister,
         .returnPeak = unsigned(pushed.size()),
         .isExhaustive = true,
         .keepsA = keepsA,
         .returnDepth = returnDepth},
        Plan::ExitShuffle);
  // The layout is at fault rather than the values that were to fill it.
  if (hadSucceeded && !result.succeeded && !targets.empty())
    result.culprit = targets.front();

  for (const Edge &edge : edges)
    if (edge.home != Home::Memory)
      release(edge.source);
  machine.data.keepTop(wanted.size());
  if (fetchesA)
    move({SetA});
  for (unsigned count = pushed.size(); count; --count)
    move({Push});
  if (isConstant(layout.a))
    set(Register::A, layout.a);
  if (isConstant(layout.b))
    set(Register::B, layout.b);
}

void Scheduler::rename(ValueId from, ValueId to) {
  machine.replace(from, to);
  if (ledger.isInMemory(from))
    ledger.cells[ledger[to].cell = ledger[from].cell] = to;
}
