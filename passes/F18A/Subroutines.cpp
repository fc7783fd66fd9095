//===- Subroutines.cpp - Scheduling subroutines and calls -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A subroutine is scheduled before its callers, which then know how deep it
// takes the stacks and what it does to A and B. Arguments and results are on
// the data stack. Like a loop, it may ask for constants in the registers, and
// keeps them.
//
//===----------------------------------------------------------------------===//

#include "Scheduler.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::f18a::codegen;
using enum ga144::Opcode;
using ga144::dataStackDepth;

/// Junk that lies on a caller's cells never falls off the bottom of a stack.
void Scheduler::clearStacks() {
  while (result.succeeded && machine.data.size() > dataStackDepth / 2 &&
         !ledger.isPrecious(machine.data.peek()))
    move({Drop});
  while (result.succeeded && machine.returns.size() &&
         !ledger.isPrecious(machine.returns.peek()))
    move({Pop, Drop});
}

/// The arguments are off the model of the stack already.
void Scheduler::emitCall(Operand target, unsigned dataPeak,
                         unsigned returnPeak) {
  unsigned depth = machine.data.size();
  routine.dataPeak = std::max(routine.dataPeak, depth + dataPeak);
  routine.returnPeak =
      std::max(routine.returnPeak, machine.returns.size() + returnPeak);
  unsigned numArguments = graph.nodes[current].operands.size();
  // Later stages cannot look into a linked word, so its call stands for it.
  emit(Item::branch(Call, target), depth + numArguments,
       machine.returns.size() + (target.isConstant() ? returnPeak : 0));
}

void Scheduler::emitCall(const Recipe &recipe) {
  SharedRecipe *callee = find_if(sharedRecipes, [&](const SharedRecipe &other) {
    return other.recipe == &recipe;
  });
  if (callee == sharedRecipes.end())
    callee = &sharedRecipes.emplace_back(
        SharedRecipe{&recipe, code.addLabel(), origin});
  if (recipe.clobbersA)
    routine.exitA = none;
  emitCall(Operand::address(callee->label), recipe.dataPeak,
           recipe.returnPeak + 1);
}

void Scheduler::emitCall(const Node &node) {
  bool isLinked = node.callee == none;
  Routine linked = {.exitA = none,
                    .exitB = none,
                    .dataPeak = node.linked.dataPeak,
                    .returnPeak = node.linked.returnPeak};
  const Routine &callee = isLinked ? linked : routines[node.callee];
  bool clobbersA = callee.entryA != none || callee.exitA != unset;
  release(node.operands);
  if (clobbersA)
    vacateA();
  // A constant passes over the arguments on its way to a register.
  unsigned numArguments = node.operands.size();
  bring({.wanted = node.operands,
         .clobbersA = clobbersA,
         .dataPeak = std::max(callee.dataPeak, numArguments + 2),
         .returnPeak = callee.returnPeak},
        Plan::OperandShuffle);
  if (callee.entryA != none)
    set(Register::A, callee.entryA);
  if (callee.entryB != none)
    set(Register::B, callee.entryB);

  while (numArguments--)
    machine.data.pop();
  machine.data.keepTop(dataStackDepth - callee.dataPeak);
  emitCall(isLinked ? Operand::constant(node.linked.address)
                    : Operand::address(callee.label),
           callee.dataPeak, callee.returnPeak);
  for (ValueId value : node.results)
    machine.data.push(value);
  if (callee.exitA != unset) {
    machine.a = callee.exitA;
    routine.exitA = none;
  }
  if (callee.exitB != unset) {
    machine.b = callee.exitB;
    routine.exitB = none;
  }
  if (node.writes & portResource)
    sinceReceive.reset();
}

void Scheduler::emitSubroutine(NodeId id) {
  if (!result.succeeded)
    return;
  const Node &node = graph.nodes[id];
  const Block &body = graph.blocks[node.blocks[0]];
  current = id;
  origin = node.origin;
  SaveAndRestore runsAgain(isInLoop, true);
  SaveAndRestore noFloor(ledger[callersData]), noLink(ledger[returnAddress]);
  SaveAndRestore noA(ledger.loopA), noB(ledger.loopB);
  SaveAndRestore initialA(code.initialA), initialB(code.initialB);
  SaveAndRestore fresh(machine);

  bool keepsStack = !plan.ask(Plan::LeavesJunk, id);
  ledger[callersData] = {.uses = 1, .home = Home::Stack};
  ledger[returnAddress] = {.uses = 1, .home = Home::Return};
  if (keepsStack)
    machine.data.push(callersData);
  machine.returns.push(returnAddress);
  // The registers are still unset, so this takes no code.
  presetRegisters(node);
  Machine atExit = machine;
  routine = {
      .label = code.addLabel(), .entryA = machine.a, .entryB = machine.b};

  for (ValueId argument : body.arguments)
    machine.data.push(argument);
  emitLabel(routine.label);
  hold(body.uses);
  for (ValueId argument : reverse(body.arguments))
    settle(argument, nullptr);
  emitNodes(node.blocks[0]);
  for (ValueId value : body.yields)
    atExit.data.push(value);
  conform(atExit, {});
  release(body.yields);
  emit(Item::instruction(Return), atExit.data.size(), 1);

  for (auto [exit, content] : {std::pair(&routine.exitA, machine.a),
                               std::pair(&routine.exitB, machine.b)})
    if (*exit != unset && isConstant(content))
      *exit = content;
  routine.steps = std::exchange(code.steps, {});
  if (keepsStack) {
    // Callers leave room for the peak and no more.
    for (Step &step : routine.steps)
      step.dataDepth += dataStackDepth - routine.dataPeak;
    --routine.dataPeak;
  } else {
    routine.dataPeak = dataStackDepth;
  }
  routines[id] = std::move(routine);

  // Its cells must not hold anything of its callers.
  for (int &count : reservations)
    count = 1;
  restoreCells({});
  sinceReceive.reset();
}

/// Callers come first, so a subroutine's frequency is known when it is reached.
void Scheduler::appendSubroutines() {
  if (routines.empty() && sharedRecipes.empty())
    return;
  std::vector<float> frequencies(code.numLabels);
  auto countCalls = [&](ArrayRef<Step> steps) {
    for (const Step &step : steps)
      if (step.is(Call) && step.hasLabelTarget())
        frequencies[step.item.operand.label] += step.frequency;
  };
  countCalls(code.steps);
  for (Routine &callee : make_second_range(reverse(routines))) {
    for (Step &step : callee.steps)
      step.frequency =
          std::min(step.frequency * frequencies[callee.label], maxFrequency);
    countCalls(callee.steps);
    append_range(code.steps, callee.steps);
  }

  for (const SharedRecipe &shared : sharedRecipes) {
    origin = shared.origin;
    frequency = frequencies[shared.label];
    emitLabel(shared.label);
    emitRecipe(*shared.recipe, dataStackDepth - shared.recipe->dataPeak, 1);
    emit(Item::instruction(Return), dataStackDepth, 1);
  }
}
