//===- Plan.cpp - The values that a window must produce -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

void State::shuffle(Opcode opcode) {
  switch (opcode) {
  case Opcode::Drop:
    pop();
    return;
  case Opcode::Dup:
    return push(registers[regT]);
  case Opcode::Over:
    return push(registers[regS]);
  case Opcode::GetA:
    return push(registers[regA]);
  case Opcode::Pop:
    return push(pop<regR>());
  case Opcode::Push:
    return push<regR>(pop());
  case Opcode::SetA:
    registers[regA] = pop();
    return;
  case Opcode::SetB:
    // B serves only as an address, so the bits that it loses do not matter.
    registers[regB] = pop();
    return;
  case Opcode::Nop:
    return;
  default:
    llvm_unreachable("the opcode does more than move values");
  }
}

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

Samples Plan::increment(ValueId address) const {
  Samples samples = values[address].samples;
  for (Word &word : samples)
    word = ga144::incrementAddress(ga144::WordArithmetic(), word);
  return samples;
}

namespace {

class Tracer {
public:
  /// With `tracksRam`, accesses to RAM are not events.
  Tracer(TestSuite &tests, bool tracksRam)
      : tests(tests), tracksRam(tracksRam) {}

  std::optional<Plan> run(const Window &window);

  /// Whether an event may have touched a cell.
  bool mayAlias = false;

private:
  void runInstruction(Instruction instruction);
  void access(Opcode opcode);
  ValueId *getCell(ValueId address);

  TestSuite &tests;
  bool tracksRam;
  bool tooManyCells = false;
  Plan plan;
  State state;
};

} // namespace

ValueId *Tracer::getCell(ValueId address) {
  const Samples &samples = plan.values[address].samples;
  Word number = samples.front();
  if (!tracksRam)
    return nullptr;
  if (!samples.isConstant() || number >= ga144::ramWords) {
    mayAlias |= !samples.isConstant() || !(number & ga144::ioBit);
    return nullptr;
  }
  unsigned index = llvm::find(plan.cells, address) - plan.cells.begin();
  if (index == maxCells) {
    tooManyCells = true;
    return nullptr;
  }
  if (index == plan.cells.size()) {
    plan.cells.push_back(address);
    state.cells[index] = plan.start.cells[index] =
        plan.intern(tests.get(getRamInput(number)), {});
  }
  return &state.cells[index];
}

void Tracer::access(Opcode opcode) {
  ValueId address = state[getAddressRegister(opcode)];
  if (ValueId *cell = getCell(address)) {
    if (ga144::isStore(opcode))
      *cell = state.pop();
    else
      state.push(*cell);
  } else if (ga144::isStore(opcode)) {
    plan.events.push_back({true, address, state.pop()});
  } else {
    uint8_t event = plan.events.size();
    state.push(plan.intern(tests.get(getReadInput(event)),
                           {Recipe::Kind::Read, opcode, event}));
    plan.events.push_back({false, address, state[regT]});
  }
  if (opcode == Opcode::FetchPlus || opcode == Opcode::StorePlus)
    state[regA] = plan.intern(plan.increment(address),
                              {Recipe::Kind::Incremented, opcode, address});
}

void Tracer::runInstruction(Instruction instruction) {
  auto [opcode, literal] = instruction;
  if (instruction.isLiteral()) {
    Samples samples = Samples::constant(literal.offset);
    if (!literal.isConstant())
      samples = compute(Opcode::Add, samples,
                        tests.get(getLabelInput(literal.label)));
    state.push(plan.intern(samples, {Recipe::Kind::Literal}));
    plan.values[state[regT]].literal = literal;
  } else if (isAccess(opcode)) {
    access(opcode);
  } else if (isUnary(opcode) || isBinary(opcode)) {
    ValueId first = state[regT];
    ValueId second = isBinary(opcode) ? (state.pop(), state[regT]) : junk;
    state[regT] = plan.intern(compute(opcode, plan.values[second].samples,
                                      plan.values[first].samples),
                              {Recipe::Kind::Computed, opcode, first, second});
  } else {
    state.shuffle(opcode);
  }
}

std::optional<Plan> Tracer::run(const Window &window) {
  plan.values.push_back({Samples::constant(0), {}});
  for (auto [reg, known] : llvm::enumerate(window.known)) {
    Samples samples = tests.get(getRegisterInput(reg));
    for (Word &word : samples)
      word = (word & known.getUnknown()) | known.ones;
    state[reg] = plan.intern(samples, {});
  }
  plan.start = state;
  for (Instruction instruction : window.code)
    runInstruction(instruction);
  if (tooManyCells || plan.values.size() > maxValues)
    return std::nullopt;

  for (Register reg = 0; reg < numRegisters; ++reg) {
    if (window.live.registers[reg] && state[reg] == junk)
      return std::nullopt;
    plan.goal[reg] = window.live.registers[reg] ? state[reg] : junk;
  }
  for (auto [index, address] : llvm::enumerate(plan.cells))
    if (window.live.ram[plan.values[address].samples.front()])
      plan.goal.cells[index] = state.cells[index];
  plan.goal.events = plan.events.size();
  return std::move(plan);
}

std::optional<Plan> Plan::trace(const Window &window, TestSuite &tests) {
  Tracer tracer(tests, /*tracksRam=*/true);
  std::optional<Plan> plan = tracer.run(window);
  return tracer.mayAlias ? Tracer(tests, /*tracksRam=*/false).run(window)
                         : plan;
}
