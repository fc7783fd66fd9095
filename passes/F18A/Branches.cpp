//===- Branches.cpp - Scheduling of branches ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;

/// Brings `tested` to the top, and returns whether it inverted the sign, which
/// it will if `shouldInvert` or if the plan says so.
bool Scheduler::emitTest(const Node &node, ValueId tested, bool shouldInvert) {
  release(tested);
  bringToMove(tested, tested, Plan::OperandShuffle);
  if (node.test != MinusIf || ledger.isLive(tested) ||
      shouldInvert == bool(plan.ask(Plan::InvertsTest, current)))
    return false;
  emit(Item::instruction(Not), machine.data.size(), machine.returns.size());
  machine.data.pop();
  machine.data.push(none);
  return true;
}

/// Gives the results of an If their homes. In memory they take over the cells
/// of values that are dead after it, so that an arm may have nothing to do.
void Scheduler::placeResults(const Node &node) {
  SmallVector<unsigned> taken;
  for (auto [index, value] : enumerate(node.results)) {
    Ledger::Entry &entry = ledger[value];
    entry.home = Home(plan.ask(Plan::HomeOf, value, numHomes));
    if (entry.home != Home::Memory)
      continue;

    auto consider = [&](unsigned cell) {
      if (entry.cell == none && cell != none && !is_contained(taken, cell) &&
          isFree(cell))
        entry.cell = cell;
    };
    release(node.captures);
    if (ValueId target = graph.variables[value].feeds; target != none)
      consider(ledger[target].cell);
    for (BlockId arm : node.blocks)
      if (ValueId source = graph.blocks[arm].yields[index];
          ledger.isInMemory(source))
        consider(ledger[source].cell);
    hold(node.captures);

    if (entry.cell == none)
      entry.cell = findCell();
    taken.push_back(entry.cell);
    reserveCells(value, 1);
  }
}

/// Emits an arm that conforms to `layout`, or makes one if that is null.
Steps Scheduler::emitArm(const Node &node, unsigned arm,
                         const Machine *layout) {
  const Block &block = graph.blocks[node.blocks[arm]];
  SaveAndRestore weighted(frequency, frequency * block.trips);
  Steps outer = std::exchange(code.steps, {});
  hold(block.uses);
  if (node.test == If && arm == 1 && !ledger.isLive(machine.data.peek())) {
    machine.data.pop();
    machine.data.push(constant(0));
  }
  emitNodes(node.blocks[arm]);

  Edges edges = makeEdges(block.yields, node.results);
  if (layout) {
    conform(*layout, edges);
  } else {
    adopt(edges);
    forgetCopies();
    // An arm without code needs no jump, so it is better left so.
    if (machine.data.size() && machine.data.peek() == none &&
        code.steps.empty() == bool(plan.ask(Plan::DropsJunk, current)))
      dropJunk();
  }
  return std::exchange(code.steps, std::move(outer));
}

/// Takes the straight code that both arms end with off them.
static Steps takeCommonTail(Steps &first, Steps &second) {
  Steps tail;
  while (!first.empty() && !second.empty() &&
         first.back().doesSame(second.back()) && !first.back().item.verbatim) {
    Step &step = tail.emplace_back(first.back());
    step.frequency += second.back().frequency;
    step.dataDepth = std::max(step.dataDepth, second.back().dataDepth);
    step.returnDepth = std::max(step.returnDepth, second.back().returnDepth);
    first.pop_back();
    second.pop_back();
  }
  std::ranges::reverse(tail);
  return tail;
}

void Scheduler::emitIf(const Node &node) {
  auto getSize = [&](unsigned arm) {
    return graph.blocks[node.blocks[arm]].nodes.size();
  };
  bool inverts =
      emitTest(node, node.operands[0], getSize(0) == 0 && getSize(1) != 0);
  placeResults(node);
  release(node.captures);
  for (ValueId *content : {&machine.a, &machine.b})
    *content = *content == unset ? none : *content;

  unsigned leader =
      (getSize(1) <= getSize(0)) ^ plan.ask(Plan::LeadingArm, current);
  Machine start = machine;
  SmallVector<ValueId> cells = ledger.cells;
  std::array<Steps, 2> arms;
  arms[leader] = emitArm(node, leader, nullptr);

  // Constants in the registers survive only if both arms happen to agree.
  Machine joined = std::exchange(machine, start), layout = joined;
  layout.a = isConstant(layout.a) ? none : layout.a;
  layout.b = none;
  SmallVector<ValueId> joinedCells = ledger.cells;
  restoreCells(cells);
  arms[!leader] = emitArm(node, !leader, &layout);
  joined.a = joined.a == machine.a ? joined.a : layout.a;
  joined.b = joined.b == machine.b ? joined.b : none;
  restoreCells(joinedCells);
  reserveCells(node.results, -1);

  Steps &skipped = arms[inverts], &taken = arms[!inverts];
  Steps tail;
  if (!skipped.empty() && !taken.empty() &&
      skipped.back().doesSame(taken.back()) &&
      !plan.ask(Plan::KeepsTails, current))
    tail = takeCommonTail(skipped, taken);
  machine = start;
  if (!skipped.empty() || !taken.empty()) {
    LabelId other = code.addLabel();
    emitBranch(node.test, other);
    append_range(code.steps, skipped);
    machine = joined;
    if (!taken.empty()) {
      SaveAndRestore weighted(frequency, frequency / 2);
      LabelId end = code.addLabel();
      emitBranch(Jump, end);
      emitLabel(std::exchange(other, end));
      append_range(code.steps, taken);
    }
    emitLabel(other);
  }
  append_range(code.steps, tail);
  machine = joined;
  onesInA = 0;
}
