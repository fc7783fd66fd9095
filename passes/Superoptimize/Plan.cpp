//===- Plan.cpp - The values that a window must produce -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

ValueId Plan::find(const Samples &samples) const {
  for (unsigned id = junk + 1; id < values.size(); ++id)
    if (values[id].samples.front() == samples.front() &&
        values[id].samples == samples)
      return id;
  return junk;
}

ValueId Plan::intern(const Samples &samples, Recipe recipe) {
  if (ValueId id = find(samples))
    return id;
  values.push_back({samples, recipe});
  if (samples.isConstant()) {
    values.back().literal = ga144::Operand::constant(samples.front());
    if (recipe.kind != Recipe::Kind::Computed || samples.front() == 0)
      values.back().recipe = {Recipe::Kind::Literal};
  }
  return values.size() - 1;
}

ValueId Plan::compute(Recipe recipe) {
  return intern(superopt::compute(recipe.opcode, values[recipe.second].samples,
                                  values[recipe.first].samples, recipe.count),
                recipe);
}

Plan::Event Plan::addEvent(Event event) {
  if (event.kind == Event::Kind::Product) {
    Samples high = values[event.t].samples;
    Samples low = values[event.a].samples;
    multiply(runs[event.steps].code, values[event.s].samples, high, low);
    uint8_t number = events.size();
    event.result =
        intern(high, {.kind = Recipe::Kind::Result, .count = number});
    event.low = intern(low, {.kind = Recipe::Kind::LowHalf, .count = number});
  }
  return events.emplace_back(event);
}

Samples Plan::increment(ValueId address) const {
  Samples samples = values[address].samples;
  for (Word &word : samples)
    word = ga144::incrementAddress(ga144::WordArithmetic(), word);
  return samples;
}

unsigned Plan::addRun(CodeRef code, const CostModel &model) {
  Code flat = unroll(code);
  runs.push_back(
      {Code(code),
       contains(flat, Opcode::MultiplyStep) ? Opcode::Nop : flat.front().opcode,
       unsigned(flat.size()), model.getLeast(code)});
  return runs.size() - 1;
}

const Plan::Run *Plan::findRun(Recipe recipe) const {
  for (const Run &run : runs)
    if (run.shift == recipe.opcode && run.count == recipe.count)
      return &run;
  return nullptr;
}

namespace {

class Rebuilder {
public:
  Rebuilder(const Plan &old, ValueId original, ValueId replacement)
      : old(old), original(original), replacement(replacement),
        copies(old.values.size(), junk) {}

  std::optional<Plan> run();

private:
  ValueId keep(ValueId id);
  ValueId make(ValueId id);
  ValueId get(ValueId id);
  void copyStart();
  void copyEvent(Plan::Event event);

  const Plan &old;
  ValueId original;
  ValueId replacement;
  Plan plan;
  llvm::SmallVector<ValueId, maxValues> copies;
  bool failed = false;
};

} // namespace

/// Copies a value that does not depend on others.
ValueId Rebuilder::keep(ValueId id) {
  const Plan::Value &value = old.values[id];
  copies[id] = plan.intern(value.samples, value.recipe);
  if (value.literal)
    plan.values[copies[id]].literal = value.literal;
  return copies[id];
}

ValueId Rebuilder::make(ValueId id) {
  Recipe recipe = old.values[id].recipe;
  switch (recipe.kind) {
  case Recipe::Kind::Given:
  case Recipe::Kind::Literal:
    failed |= id == junk;
    return keep(id);
  case Recipe::Kind::Computed:
    // The operand that was in S is likely to be the older one.
    if (isBinary(recipe.opcode))
      recipe.second = get(recipe.second);
    recipe.first = get(recipe.first);
    return plan.compute(recipe);
  case Recipe::Kind::Incremented:
    recipe.first = get(recipe.first);
    return plan.intern(plan.increment(recipe.first), recipe);
  default:
    // Its event is yet to come.
    failed = true;
    return junk;
  }
}

ValueId Rebuilder::get(ValueId id) {
  if (id == original)
    id = replacement;
  if (copies[id] == junk)
    copies[id] = make(id);
  return copies[id];
}

/// Values that nothing uses are kept only where a variation may want them.
void Rebuilder::copyStart() {
  for (Register reg : {regT, regS, regR, regA, regB})
    if (old.start[reg] != junk)
      keep(old.start[reg]);
  for (auto [index, address] : llvm::enumerate(old.cells)) {
    plan.cells.push_back(get(address));
    plan.start.cells[index] = keep(old.start.cells[index]);
  }
}

void Rebuilder::copyEvent(Plan::Event event) {
  using Kind = Plan::Event::Kind;
  if (!event.isAccess())
    event.s = get(event.s);
  if (event.kind != Kind::Read)
    event.t = get(event.t);
  if (event.kind != Kind::Sum)
    event.a = get(event.a);
  ValueId result = event.result;
  ValueId low = event.low;
  if (event.kind == Kind::Read || event.kind == Kind::Sum)
    event.result = keep(result);
  event = plan.addEvent(event);
  // A half may happen to equal a value that has a recipe of its own.
  for (auto [from, to] : {std::pair(result, event.result), {low, event.low}})
    if (from != junk && copies[from] == junk)
      copies[from] = to;
}

std::optional<Plan> Rebuilder::run() {
  plan.values.push_back(old.values[junk]);
  plan.runs = old.runs;
  copyStart();
  for (const Plan::Event &event : old.events)
    copyEvent(event);
  plan.goal = old.goal;
  for (ValueId &value :
       llvm::concat<ValueId>(plan.goal.registers, plan.goal.cells))
    if (value != junk)
      value = get(value);
  for (Register reg = 0; reg < numRegisters; ++reg)
    if (old.start[reg] != junk)
      plan.start[reg] = plan.find(old.values[old.start[reg]].samples);
  if (failed || plan.values.size() > maxValues)
    return std::nullopt;
  return std::move(plan);
}

std::optional<Plan> Plan::rebuild(ValueId original, ValueId replacement) const {
  return Rebuilder(*this, original, replacement).run();
}
