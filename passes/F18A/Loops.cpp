//===- Loops.cpp - Scheduling of loops ------------------------------------===//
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

static float scale(float frequency, float trips) {
  return std::min(frequency * std::max(trips, 1.0F), maxFrequency);
}

/// Gives the arguments of a loop their homes, and returns the edges to them.
Scheduler::Edges Scheduler::placeArguments(const Node &node) {
  Edges edges;
  for (auto [source, target] :
       zip(node.operands, graph.blocks[node.blocks[0]].arguments)) {
    Ledger::Entry &entry = ledger[target];
    entry.home = Home(plan.ask(Plan::HomeOf, target, numHomes));
    if (entry.home == Home::Anywhere && graph.variables[target].prefersA)
      entry.home = Home::A;
    edges.push_back({source, target, entry.home});
    if (entry.home != Home::Memory)
      continue;

    if (ledger.isInMemory(source) && ledger[source].uses == 1) {
      entry.cell = ledger[source].cell;
    } else if (isConstant(source) && !isInLoop) {
      entry.cell = addCell(getWord(source));
      ledger.cells[entry.cell] = source;
    } else {
      entry.cell = findCell();
    }
    reserveCells(target, 1);
  }

  for (auto [index, value] :
       enumerate(ArrayRef(node.captures).take_front(Plan::maxCaptures))) {
    if (ledger.isInMemory(value))
      continue;
    auto topic = Plan::Topic(Plan::CaptureHome + index);
    if (Home home = Home(plan.ask(topic, current, numHomes - 1));
        home != Home::Anywhere) {
      hold(value);
      edges.insert(edges.begin(), {value, value, home});
    }
  }
  return edges;
}

/// Loads A and B with the constants that the loop is to keep in them.
void Scheduler::presetRegisters(const Node &node) {
  if (plan.isRegular) {
    ledger.loopA = ledger.loopB = machine.b = none;
    if (ledger.isPrecious(machine.a))
      return;
    if (node.occupiesA)
      machine.a = none;
    else
      set(Register::A, ledger.loopA = graph.busiestPort);
    return;
  }

  Values addresses(ArrayRef(node.constants).take_front(node.numAddresses));
  for (ValueId argument : graph.blocks[node.blocks[0]].arguments)
    if (ledger[argument].home == Home::Memory)
      addresses.push_back(ledger.getAddress(ledger[argument].cell));

  auto preset = [&](Register target, Plan::Topic topic, ValueId &content,
                    ValueId guess, ArrayRef<ValueId> others) {
    Values answers = {guess};
    for (ValueId value : concat<const ValueId>(
             ArrayRef(none), ArrayRef(content), others.take_front(4)))
      if ((value == none || isConstant(value)) && !is_contained(answers, value))
        answers.push_back(value);
    ValueId value = answers[plan.ask(topic, current, answers.size())];
    if (value == none)
      content = none;
    else
      set(target, value);
    return value;
  };

  // A loop that needs neither register leaves it as it is.
  auto guess = [&](ValueId content) {
    return !addresses.empty()    ? addresses.front()
           : isConstant(content) ? content
                                 : none;
  };
  ledger.loopB =
      preset(Register::B, Plan::LoopB, machine.b, guess(machine.b), addresses);
  erase(addresses, ledger.loopB);
  ledger.loopA = none;
  if (ledger.isPrecious(machine.a))
    return;
  ValueId likely =
      node.occupiesA || addresses.size() > 1 ? none : guess(machine.a);
  addresses.truncate(std::min<size_t>(addresses.size(), 2));
  append_range(addresses,
               ArrayRef(node.constants).drop_front(node.numAddresses));
  ledger.loopA = preset(Register::A, Plan::LoopA, machine.a, likely, addresses);
}

void Scheduler::emitLoop(const Node &node) {
  SaveAndRestore outerA(ledger.loopA), outerB(ledger.loopB);
  const Values &arguments = graph.blocks[node.blocks[0]].arguments;
  hold(arguments);
  bool counts = node.kind == Node::For;
  adopt(placeArguments(node), counts ? node.operands.back() : none);
  if (counts) {
    ledger[node.counter] = {.uses = 1, .home = Home::Return};
    machine.data.pop();
    machine.data.push(node.counter);
    move({Push});
  }
  ledger.trim(machine);
  presetRegisters(node);
  forgetCopies();
  dropJunk();
  release(arguments);

  {
    SaveAndRestore inLoop(isInLoop, true);
    for (BlockId block : node.blocks)
      hold(graph.blocks[block].uses);
    counts ? emitFor(node) : emitWhile(node);
  }
  release(node.captures);
  reserveCells(arguments, -1);
}

void Scheduler::emitFor(const Node &node) {
  const Block &body = graph.blocks[node.blocks[0]];
  Machine layout = machine;
  SmallVector<ValueId> cells = ledger.cells;
  LabelId head = code.addLabel(),
          test = node.testsFirst ? code.addLabel() : none;
  if (node.testsFirst)
    emitBranch(Jump, test);

  SaveAndRestore weighted(frequency, scale(frequency, body.trips));
  emitLabel(head);
  emitNodes(node.blocks[0]);
  conform(layout, makeEdges(body.yields, body.arguments));
  machine = layout;
  if (node.testsFirst)
    emitLabel(test);
  emitBranch(Next, head);

  release(machine.returns.pop());
  restoreCells(cells);
  for (auto [argument, value] : zip(body.arguments, node.results))
    rename(argument, value);
}

void Scheduler::emitWhile(const Node &node) {
  const Block &before = graph.blocks[node.blocks[0]];
  const Block &after = graph.blocks[node.blocks[1]];
  Machine layout = machine;
  LabelId head = code.addLabel();
  size_t headStart = code.steps.size();
  SaveAndRestore weighted(frequency, scale(frequency, before.trips));
  emitLabel(head);
  emitNodes(node.blocks[0]);

  bool isEndless = node.test == Jump;
  bool repeatsIfTaken = node.repeatsIfTaken;
  if (!isEndless)
    repeatsIfTaken ^= emitTest(node, before.yields.back(), !repeatsIfTaken);
  Machine atExit = machine;
  SmallVector<ValueId> cells = ledger.cells;
  release(ArrayRef(before.yields).drop_back(!isEndless));

  Steps outer = std::exchange(code.steps, {});
  emitNodes(node.blocks[1]);
  conform(layout, makeEdges(after.yields, before.arguments));
  Steps body = std::exchange(code.steps, std::move(outer));
  machine = atExit;

  if (isEndless || !repeatsIfTaken) {
    LabelId exit = isEndless ? none : code.addLabel();
    if (!isEndless)
      emitBranch(node.test, exit);
    append_range(code.steps, body);
    emitBranch(Jump, head);
    if (!isEndless)
      emitLabel(exit);
  } else if (body.empty()) {
    emitBranch(node.test, head);
  } else {
    // Tested at the bottom, and entered by a jump over the body.
    LabelId top = code.addLabel();
    emitBranch(node.test, top);
    size_t headEnd = code.steps.size();
    emitBranch(Jump, head);
    code.steps.back().frequency = weighted.get();
    emitLabel(top);
    append_range(code.steps, body);
    std::rotate(code.steps.begin() + headStart, code.steps.begin() + headEnd,
                code.steps.end());
  }

  restoreCells(cells);
  for (auto [value, outside] : zip(before.yields, node.results))
    rename(value, outside);
}
