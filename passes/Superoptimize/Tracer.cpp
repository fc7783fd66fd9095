//===- Tracer.cpp - Turns a window into a plan ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

/// Keeps the numbers of values and events within a byte.
constexpr unsigned maxTracedValues = 200;

namespace {

class Tracer {
public:
  /// With `tracksRam`, accesses to RAM are not events.
  Tracer(const Window &window, const TestSuite &tests, const CostModel &model,
         bool tracksRam)
      : window(window), tests(tests), model(model), tracksRam(tracksRam) {}

  std::optional<Plan> run();

  /// Whether an event may have touched a cell.
  bool mayAlias = false;

private:
  using Kind = Plan::Event::Kind;

  ValueId *getCell(ValueId address);
  ValueId makeResult(Range range = {});
  void access(Opcode opcode);
  void runInstruction(Instruction instruction);
  void runTogether(CodeRef code);
  unsigned countTogether(llvm::ArrayRef<Piece> pieces) const;
  bool setGoal();

  const Window &window;
  const TestSuite &tests;
  const CostModel &model;
  bool tracksRam;
  bool isTooLarge = false;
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
    isTooLarge = true;
    return nullptr;
  }
  if (index == plan.cells.size()) {
    plan.cells.push_back(address);
    state.cells[index] = plan.start.cells[index] =
        plan.intern(tests.get(getRamInput(number)), {});
  }
  return &state.cells[index];
}

/// The unknown word that the next event gives.
ValueId Tracer::makeResult(Range range) {
  uint8_t event = plan.events.size();
  return plan.intern(tests.get(getReadInput(event), Facts::combine({}, range)),
                     {.kind = Recipe::Kind::Result, .count = event});
}

void Tracer::access(Opcode opcode) {
  ValueId address = state[getAddressRegister(opcode)];
  if (ValueId *cell = getCell(address)) {
    if (ga144::isStore(opcode))
      *cell = state.pop();
    else
      state.push(*cell);
  } else if (ga144::isStore(opcode)) {
    plan.addEvent({.kind = Kind::Write, .t = state.pop(), .a = address});
  } else {
    const Samples &samples = plan.values[address].samples;
    state.push(makeResult(
        samples.isConstant() ? window.ports.lookup(samples.front()) : Range()));
    plan.addEvent({.kind = Kind::Read, .a = address, .result = state[regT]});
  }
  if (advancesA(opcode))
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
  } else if (opcode == Opcode::MultiplyStep) {
    runTogether(instruction);
  } else if (opcode == Opcode::Add && window.extended) {
    ValueId t = state.pop();
    state[regT] =
        plan.addEvent({Kind::Sum, state[regT], t, junk, makeResult()}).result;
  } else if (isArithmetic(opcode)) {
    ValueId first = state[regT];
    ValueId second = isBinary(opcode) ? (state.pop(), state[regT]) : junk;
    state[regT] = plan.compute({Recipe::Kind::Computed, opcode, first, second});
  } else {
    state.shuffle(opcode);
  }
}

void Tracer::runTogether(CodeRef code) {
  uint8_t index = plan.addRun(code, model);
  const Plan::Run &run = plan.runs[index];
  if (contains(code, Opcode::MicroNext))
    state.passCount();
  if (isShift(run.shift)) {
    isTooLarge |= run.count > maxTracedValues;
    state[regT] = plan.compute({Recipe::Kind::Computed, run.shift, state[regT],
                                junk, uint8_t(run.count)});
    return;
  }
  Plan::Event product = plan.addEvent({.kind = Kind::Product,
                                       .s = state[regS],
                                       .t = state[regT],
                                       .a = state[regA],
                                       .steps = index});
  state[regT] = product.result;
  state[regA] = product.low;
}

static bool hasOnly(Piece piece, std::initializer_list<Opcode> opcodes) {
  return llvm::all_of(piece.getBody(), [&](Instruction instruction) {
    return instruction.opcode == Opcode::Nop ||
           llvm::is_contained(opcodes, instruction.opcode);
  });
}

/// How many of `pieces` make one run; 0 if the first is not part of any.
unsigned Tracer::countTogether(llvm::ArrayRef<Piece> pieces) const {
  auto multiplies = [](Piece piece) {
    return contains(piece.code, Opcode::MultiplyStep);
  };
  if (multiplies(pieces.front())) {
    pieces = pieces.take_while([](Piece piece) {
      return hasOnly(piece, {Opcode::MultiplyStep, Opcode::ShiftRight});
    });
    return pieces.rend() - llvm::find_if(llvm::reverse(pieces), multiplies);
  }
  for (Opcode shift : {Opcode::ShiftLeft, Opcode::ShiftRight}) {
    auto run =
        pieces.take_while([&](Piece piece) { return hasOnly(piece, {shift}); });
    if (!run.empty() && contains(run.front().code, shift) &&
        (run.front().isLoop() ||
         (run.size() > 2 && window.code.size() > maxLooseLength)))
      return run.size();
  }
  return 0;
}

bool Tracer::setGoal() {
  for (Register reg = 0; reg < numRegisters; ++reg) {
    if (window.live.bits[reg] && state[reg] == junk)
      return false;
    plan.goal[reg] = window.live.bits[reg] ? state[reg] : junk;
  }
  for (auto [index, address] : llvm::enumerate(plan.cells))
    if (window.live.ram[plan.values[address].samples.front()])
      plan.goal.cells[index] = state.cells[index];
  plan.goal.events = plan.events.size();
  return true;
}

std::optional<Plan> Tracer::run() {
  plan.values.push_back({Samples::constant(0), {}});
  for (auto [reg, known] : llvm::enumerate(window.known))
    state[reg] = plan.intern(tests.get(getRegisterInput(reg), known), {});
  plan.start = state;

  llvm::SmallVector<Piece, 16> pieces = splitIntoPieces(window.code);
  for (llvm::ArrayRef<Piece> rest = pieces; !rest.empty();) {
    unsigned together = countTogether(rest);
    if (together > 0)
      runTogether({rest.front().code.begin(), rest[together - 1].code.end()});
    for (Instruction instruction : together ? Code() : unroll(rest[0].code)) {
      runInstruction(instruction);
      if (plan.values.size() + plan.events.size() > maxTracedValues)
        return std::nullopt;
    }
    rest = rest.drop_front(std::max(together, 1U));
  }
  return !isTooLarge && setGoal() ? plan.rebuild() : std::nullopt;
}

std::optional<Plan> Plan::trace(const Window &window, const TestSuite &tests,
                                const CostModel &model) {
  Tracer tracer(window, tests, model, /*tracksRam=*/true);
  std::optional<Plan> plan = tracer.run();
  if (!tracer.mayAlias)
    return plan;
  return Tracer(window, tests, model, /*tracksRam=*/false).run();
}
