//===- Estimate.cpp - What it takes to finish a plan ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Every use of a value consumes a copy from the data stack. A use that finds no
// copy costs the value's recipe the first time, and one instruction after that.
// A copy that finds no use has to be dropped if it is in the way.
//
//===----------------------------------------------------------------------===//

#include "Estimate.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

namespace {

class Estimator {
public:
  Estimator(const Plan &plan, const State &state, const CostModel &model)
      : plan(plan), state(state), model(model), move(model.get(Opcode::Dup)) {}

  std::optional<Estimate> run();

private:
  void use(ValueId value);
  void make(ValueId value);
  void useAddress(ValueId address);
  void loadAddress(ValueId address);
  void passEvent(const Plan::Event &event);
  void finishReturnStack();
  void dropSurplus();

  const Plan &plan;
  const State &state;
  const CostModel &model;
  /// The cost of any instruction that moves a value.
  Cost move;

  Estimate result;
  bool lost = false;
  std::array<uint8_t, maxValues> copies = {};
  /// The copies that products have yet to leave on the stack.
  std::array<uint8_t, maxValues> leftOver = {};
  /// The values that one instruction can copy.
  ValueSet atHand;
  /// The addresses that A or B holds, or has been paid to hold.
  ValueSet addressed;
};

} // namespace

void Estimator::use(ValueId value) {
  result.needed[value] = true;
  if (copies[value] > 0) {
    --copies[value];
  } else if (leftOver[value] > 0) {
    --leftOver[value];
  } else if (atHand[value]) {
    result.cost += move;
  } else {
    atHand[value] = true;
    make(value);
  }
}

void Estimator::make(ValueId value) {
  for (unsigned cell = 0; cell < plan.cells.size(); ++cell) {
    if (state.cells[cell] == value && !plan.values[value].literal) {
      result.cost += model.get(Opcode::Fetch);
      return useAddress(plan.cells[cell]);
    }
  }
  Recipe recipe = plan.values[value].recipe;
  switch (recipe.kind) {
  case Recipe::Kind::Given:
    lost = true;
    return;
  case Recipe::Kind::Literal:
    // `dup or` turns junk into 0.
    result.cost += plan.values[value].literal == ga144::Operand::constant(0)
                       ? 2 * move
                       : model.get(Opcode::FetchP);
    return;
  case Recipe::Kind::Computed:
    result.cost += recipe.count > 1 ? plan.findRun(recipe)->leastCost : move;
    ++result.steps;
    use(recipe.first);
    if (recipe.second != junk)
      use(recipe.second);
    return;
  case Recipe::Kind::Result:
    lost |= recipe.count < state.events;
    return;
  case Recipe::Kind::LowHalf:
    lost |= recipe.count < state.events;
    [[fallthrough]];
  case Recipe::Kind::Incremented:
    result.cost += move;
    return;
  }
}

void Estimator::useAddress(ValueId address) {
  result.needed[address] = true;
  if (!addressed[address])
    loadAddress(address);
}

/// Pays for getting `address` into A or B.
void Estimator::loadAddress(ValueId address) {
  result.needed[address] = addressed[address] = true;
  const Plan::Value &value = plan.values[address];
  if (value.recipe.kind == Recipe::Kind::Incremented ||
      (value.recipe.kind == Recipe::Kind::LowHalf &&
       value.recipe.count >= state.events))
    return;
  // An access to the cell before it gets A there for nothing.
  for (ValueId cell : plan.cells)
    if (value.literal &&
        plan.values[cell].samples.front() + 1 == value.literal->offset)
      return;
  result.cost += move;
  use(address);
}

void Estimator::passEvent(const Plan::Event &event) {
  ++result.steps;
  switch (event.kind) {
  case Plan::Event::Kind::Write:
    use(event.t);
    [[fallthrough]];
  case Plan::Event::Kind::Read:
    result.cost += model.get(Opcode::Fetch);
    return useAddress(event.a);
  case Plan::Event::Kind::Sum:
    result.cost += move;
    use(event.s);
    return use(event.t);
  case Plan::Event::Kind::Product:
    result.cost += plan.runs[event.steps].leastCost;
    useAddress(event.a);
    use(event.s);
    use(event.t);
    // A product leaves its multiplicand where it was.
    ++leftOver[event.s];
    return;
  }
}

void Estimator::finishReturnStack() {
  // From the bottom up, finds the cells that can stay where they are.
  Register stays = regA;
  for (Register reg = regA; reg-- > regR;) {
    ValueId value = plan.goal[reg];
    if (value == junk)
      continue;
    result.needed[value] = true;
    Register found = stays - 1;
    while (found >= regR && state[found] != value)
      --found;
    if (found >= regR) {
      stays = found;
    } else {
      result.cost += move;
      use(value);
    }
  }
}

void Estimator::dropSurplus() {
  unsigned surplus = 0;
  bool covers = false;
  for (Register reg = regR; reg-- > regT;) {
    if (copies[state[reg]] == 0) {
      covers = true;
      continue;
    }
    --copies[state[reg]];
    surplus += covers;
  }
  covers = false;
  for (Register reg = regR; reg-- > regT;) {
    covers |= plan.goal[reg] != junk;
    surplus -= surplus > 0 && covers && plan.goal[reg] == junk;
  }
  result.cost += surplus * move;
}

std::optional<Estimate> Estimator::run() {
  for (Register reg = regT; reg < regR; ++reg)
    ++copies[state[reg]];
  for (Register reg = regT; reg <= regA; ++reg)
    atHand[state[reg]] = true;
  addressed[state[regA]] = addressed[state[regB]] = true;

  for (Register reg : {regA, regB}) {
    result.needed[plan.goal[reg]] = true;
    if (plan.goal[reg] != junk && plan.goal[reg] != state[reg])
      loadAddress(plan.goal[reg]);
  }
  for (const Plan::Event &event : llvm::drop_begin(plan.events, state.events))
    passEvent(event);
  for (unsigned cell = 0; cell < plan.cells.size(); ++cell) {
    ValueId value = plan.goal.cells[cell];
    result.needed[value] = true;
    if (value != junk && value != state.cells[cell]) {
      result.cost += model.get(Opcode::Store);
      ++result.steps;
      useAddress(plan.cells[cell]);
      use(value);
    }
  }
  for (Register reg = regT; reg < regR; ++reg)
    if (plan.goal[reg] != junk)
      use(plan.goal[reg]);
  finishReturnStack();
  if (lost)
    return std::nullopt;
  dropSurplus();
  result.needed[junk] = false;
  return result;
}

std::optional<Estimate> superopt::estimate(const Plan &plan, const State &state,
                                           const CostModel &model) {
  return Estimator(plan, state, model).run();
}
