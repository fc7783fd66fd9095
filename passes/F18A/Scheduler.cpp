//===- Scheduler.cpp - From a graph and a plan to code --------------------===//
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

Schedule Scheduler::run() && {
  code.data = graph.data;
  code.steps.reserve(4 * graph.nodes.size());
  ledger.variables.resize(graph.variables.size());
  ledger.firstCell = graph.data.size();
  plan.questions.clear();

  for (NodeId id : graph.blocks[Graph::definitions].nodes)
    emitSubroutine(id);
  origin = graph.origin;
  if (plan.isRegular)
    set(Register::A, graph.busiestPort);
  hold(graph.blocks[Graph::entry].uses);
  emitNodes(Graph::entry);
  if (code.steps.empty() || !code.steps.back().is(Jump))
    emit(Item::branch(Jump, Operand::constant(graph.idleAddress)), 0, 0);
  appendSubroutines();
  return std::move(result);
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

void Scheduler::emit(Item item, unsigned dataDepth, unsigned returnDepth) {
  Steps &steps = code.steps;
  auto follows = [&](Opcode last, Opcode next) {
    return item.opcode == next && !steps.empty() && steps.back().is(last);
  };
  if (follows(Push, Pop) || follows(Pop, Push) || follows(Dup, Drop) ||
      follows(Over, Drop) || follows(GetA, Drop) || follows(GetA, SetA))
    return steps.pop_back();

  routine.dataPeak =
      std::max(routine.dataPeak, dataDepth + (getDataEffect(item.opcode) > 0));
  routine.returnPeak =
      std::max(routine.returnPeak, returnDepth + item.is(Push));
  if (is_contained({SetA, FetchPlus, StorePlus}, item.opcode))
    routine.exitA = none;
  if (item.is(SetB))
    routine.exitB = none;

  if (item.kind == Item::Kind::Label || ga144::isControl(item.opcode) ||
      is_contained({SetA, FetchPlus, StorePlus}, item.opcode))
    onesInA = 0;
  onesInA -= onesInA && item.is(MultiplyStep);

  item.origin = origin;
  steps.push_back({item, frequency, uint8_t(dataDepth), uint8_t(returnDepth)});
}

void Scheduler::emitLabel(LabelId label) {
  emit(Item::label(label), machine.data.size(), machine.returns.size());
}

void Scheduler::emitBranch(Opcode opcode, LabelId label) {
  emit(Item::branch(opcode, Operand::address(label)), machine.data.size(),
       machine.returns.size());
}

void Scheduler::commit(const Shuffle &shuffle) {
  if (shuffle.overflows)
    return fail({});
  for (Shuffle::Move move : shuffle.moves)
    emit(move.opcode == FetchP ? Item::literal({.offset = move.literal})
                               : Item::instruction(move.opcode),
         move.dataDepth, move.returnDepth);
  machine = shuffle.machine;
  if (shuffle.initialA)
    code.initialA = shuffle.initialA;
  if (shuffle.initialB)
    code.initialB = shuffle.initialB;
}

void Scheduler::move(std::initializer_list<Opcode> opcodes) {
  Shuffle shuffle(machine, ledger);
  shuffle.run(opcodes);
  commit(shuffle);
}

void Scheduler::set(Register target, ValueId value) {
  Shuffle shuffle(machine, ledger);
  shuffle.set(target, value);
  commit(shuffle);
}

void Scheduler::bring(const Request &request, Plan::Topic topic) {
  constexpr unsigned numPlaces = 3;
  unsigned places = plan.at(topic, current) % numPlaces;
  std::optional<Shuffle> shuffle = arrange(machine, ledger, request, places);
  if (!shuffle)
    return fail(request.wanted);
  if (places || any_of(shuffle->moves, [](Shuffle::Move move) {
        return move.opcode != FetchP;
      }))
    plan.note(topic, current, numPlaces);
  commit(*shuffle);
}

/// Brings `values`, of which `moved` needs no other copy since it lives on.
void Scheduler::bringToMove(ArrayRef<ValueId> values, ValueId moved,
                            Plan::Topic topic) {
  unsigned unused = 0;
  SaveAndRestore spare(isVariable(moved) ? ledger[moved].uses : unused, 0U);
  bring({.wanted = values}, topic);
}

void Scheduler::fail(ArrayRef<ValueId> suspects) {
  if (!std::exchange(result.succeeded, false))
    return;
  auto blame = [&](ValueId value) {
    if (result.culprit == none && isVariable(value) &&
        !is_contained({callersData, returnAddress}, value) &&
        Home(plan.at(Plan::HomeOf, value)) != Home::Memory)
      result.culprit = value;
  };
  // First a value that is out of reach, then those that have lain longest.
  for (ValueId value : suspects)
    if (machine.data.find(value) > 1)
      blame(value);
  for (ArrayRef<ValueId> values : std::initializer_list<ArrayRef<ValueId>>{
           machine.data, machine.returns, machine.a})
    for (ValueId value : values)
      if (ledger.isPrecious(value))
        blame(value);
  for_each(suspects, blame);
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

void Scheduler::hold(ArrayRef<ValueId> values) {
  for (ValueId value : values)
    if (isVariable(value))
      ++ledger[value].uses;
}

void Scheduler::release(ArrayRef<ValueId> values) {
  for (ValueId value : values)
    if (isVariable(value))
      --ledger[value].uses;
}

/// Makes sure that nothing is lost if A is.
void Scheduler::vacateA() {
  if (ledger.isPrecious(machine.a) && machine.countCopies(machine.a) == 1)
    move({GetA, Push});
}

bool Scheduler::isFree(unsigned cell) const {
  return !ledger.isLive(ledger.cells[cell]);
}

unsigned Scheduler::addCell(Word initial) {
  code.data.push_back(Item::data(Operand::constant(initial), origin));
  reservations.push_back(0);
  ledger.cells.resize(reservations.size(), none);
  return reservations.size() - 1;
}

unsigned Scheduler::findCell() {
  for (auto [cell, count] : enumerate(reservations))
    if (count == 0 && isFree(cell))
      return cell;
  return addCell(0);
}

void Scheduler::storeTop(unsigned cell) {
  Shuffle shuffle(machine, ledger);
  shuffle.accessAt(ledger.getAddress(cell), none,
                   shuffle.chooseRegister(Register::A));
  commit(shuffle);
}

/// Sends a new variable to its home.
void Scheduler::settle(ValueId value, const Node *next) {
  bool isUsedNext =
      next && next->kind <= Node::If && is_contained(next->operands, value);
  if (ledger[value].uses <= unsigned(isUsedNext) || ledger.isInMemory(value))
    return;
  Home home = Home(plan.ask(Plan::HomeOf, value, numHomes));

  // Straight into the cell where the end of the block wants it, if that is
  // free.
  ValueId target = graph.variables[value].feeds;
  unsigned cell = target == none ? none : ledger[target].cell;
  if (cell != none && !isFree(cell))
    cell = none;
  if (home == Home::Anywhere && cell != none)
    home = Home::Memory;
  ledger[value].home = home;

  Values copies(1 + isUsedNext, value);
  switch (home) {
  case Home::Anywhere:
    return;
  case Home::Stack:
    bringToMove(value, value, Plan::ResultShuffle);
    machine.a = machine.a == value ? none : machine.a;
    return;
  case Home::Return:
    bringToMove(copies, value, Plan::ResultShuffle);
    return move({Push});
  case Home::A:
    if (machine.a == value)
      return;
    vacateA();
    bringToMove(value, value, Plan::ResultShuffle);
    return move({SetA});
  case Home::Memory:
    bringToMove(copies, value, Plan::ResultShuffle);
    ledger[value].cell = cell = cell == none ? findCell() : cell;
    ledger.cells[cell] = value;
    return storeTop(cell);
  }
}

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

/// Emits a block whose uses are held, up to its yields.
void Scheduler::emitNodes(BlockId block) {
  // The steps before these need not run before them.
  onesInA = 0;
  SaveAndRestore weighted(plan.frequency, frequency);
  bool reversesYields = graph.blocks[block].yields.size() > 1 &&
                        plan.ask(Plan::ReversesYields, current);
  SmallVector<NodeId, 32> order =
      orderBlock(graph, block, reversesYields, plan);
  SaveAndRestore outerNode(current);
  SaveAndRestore outerOrigin(origin);
  for (auto [position, id] : enumerate(order)) {
    if (!result.succeeded)
      return;
    const Node &node = graph.nodes[id];
    current = id;
    origin = node.origin;
    ledger.trim(machine);
    if (node.kind == Node::Call || ledger.isLive(returnAddress))
      clearStacks();
    if (node.kind == Node::Compute)
      emitCompute(node);
    else if (node.kind == Node::Call)
      emitCall(node);
    else if (node.kind == Node::If)
      emitIf(node);
    else if (node.blocks.empty())
      emitAccess(node);
    else
      emitLoop(node);

    // Of many results, some would be out of the next node's reach.
    const Node *next =
        position + 1 < order.size() &&
                (node.kind != Node::Call || node.results.size() < 3)
            ? &graph.nodes[order[position + 1]]
            : nullptr;
    for (ValueId value : reverse(node.results))
      settle(value, next);
  }
}

void Scheduler::emitCompute(const Node &node) {
  // A node goes with its family unless the plan sets it apart.
  const Family &family = graph.families[node.family];
  auto ask = [&](Plan::Topic ofFamily, Plan::Topic ofNode, unsigned count) {
    unsigned answer = plan.ask(ofFamily, node.family, count);
    return family.numNodes > 1
               ? (answer + plan.ask(ofNode, current, count)) % count
               : answer;
  };
  const Recipe &recipe = family.recipes[ask(
      Plan::FamilyRecipe, Plan::NodeRecipe, family.recipes.size())];
  bool isCall = family.numNodes > 1 && recipe.cost.words > 2 &&
                !ask(Plan::FamilySharing, Plan::NodeSharing, 2);

  release(node.operands);
  if (recipe.clobbersA)
    vacateA();
  bring({.wanted = node.operands,
         .commutative = node.primitive.isCommutative(),
         .keepsFirst = recipe.keepsFirst,
         .clobbersA = recipe.clobbersA,
         .dataPeak = recipe.dataPeak,
         .returnPeak = recipe.returnPeak + isCall},
        Plan::OperandShuffle);

  Stack &data = machine.data;
  ValueId first = data.peek(node.operands.size() - 1);
  for (unsigned count = node.operands.size(); count; --count)
    data.pop();
  data.keepTop(ga144::dataStackDepth - recipe.dataPeak);
  if (isCall)
    emitCall(recipe);
  else
    emitRecipe(recipe, data.size(), machine.returns.size());
  if (sinceReceive)
    *sinceReceive += frequency * recipe.cost.ticks;

  if (recipe.keepsFirst)
    data.push(first);
  for (ValueId value : node.results)
    data.push(value);
  if (recipe.clobbersA)
    machine.a = none;
}

void Scheduler::emitRecipe(const Recipe &recipe, unsigned dataDepth,
                           unsigned returnDepth) {
  auto emitSteps = [&](ArrayRef<Step> steps) {
    for (Step step : steps) {
      if (!step.item.operand.isConstant())
        step.item.operand.label += code.numLabels;
      SaveAndRestore weighted(frequency, frequency * step.frequency);
      emit(step.item, dataDepth + step.dataDepth,
           returnDepth + step.returnDepth);
    }
  };
  ArrayRef<Step> steps = recipe.steps;
  if (onesInA < recipe.numOnes) {
    emitSteps(steps.take_front(2));
    onesInA = ga144::wordBits;
  }
  emitSteps(steps.drop_front(recipe.numOnes ? 2 : 0));
  code.numLabels += recipe.numLabels;
}

void Scheduler::emitAccess(const Node &node) {
  ValueId address = node.operands.back();
  ValueId loaded = node.kind == Node::Load ? node.results.front() : none;
  release(node.operands);
  if (node.advances)
    vacateA();

  bool isRegular = plan.isRegular && node.isTransfer();
  if (isRegular && loaded != none)
    machine.b = none;
  bool isInA = machine.a == address;
  bool isInB = machine.b == address && !isInA && !node.advances;
  bool isOnStack = !isInA && !isInB && (isVariable(address) || node.advances);
  bring({.wanted = ArrayRef(node.operands).drop_back(!isOnStack),
         .clobbersA = node.advances,
         .keepsA = isInA && (isVariable(address) || node.advances),
         .keepsB = isInB && isVariable(address)},
        Plan::OperandShuffle);

  Shuffle shuffle(machine, ledger);
  Register scratch = Register::A;
  if (isRegular) {
    scratch = Register::B;
  } else if (!node.advances && machine.a != address && machine.b != address) {
    scratch =
        shuffle.chooseRegister(node.isTransfer() ? Register::B : Register::A);
    if (!ledger.isPrecious(machine.a) &&
        plan.ask(Plan::AddressRegister, current))
      scratch = scratch == Register::A ? Register::B : Register::A;
  }
  if (isOnStack)
    shuffle.run({scratch == Register::A ? SetA : SetB});
  if (node.advances) {
    shuffle.access(Register::A, loaded, true);
    shuffle.machine.a = node.results.back();
  } else {
    shuffle.accessAt(address, loaded, scratch);
  }
  commit(shuffle);

  if (!node.isTransfer())
    return;
  if (node.kind == Node::Store)
    result.latency += sinceReceive.value_or(0);
  sinceReceive = node.kind == Node::Load ? std::optional(0.0) : std::nullopt;
}
