//===- Prover.cpp - Proofs that a rewrite is right ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Both pieces of code run on bit-vectors. If all their addresses are constants,
// RAM is part of the state and only other accesses are events. Otherwise every
// access is an event. The two lists of events must be the same, and so the n-th
// event reads the same word in both.
//
//===----------------------------------------------------------------------===//

#include "Prover.h"

#include "passes/Common/Symbol.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <map>

using namespace espalier;
using namespace espalier::superopt;

/// What a simplification and a call of the solver count as.
constexpr unsigned simplifierWork = 2000;
constexpr unsigned solverWork = 40'000;
/// The most instructions that code may run.
constexpr unsigned maxProofSteps = 4096;

namespace {

/// The variables of one proof, and what is assumed of them.
class Variables {
public:
  explicit Variables(z3::context &context)
      : context(context), assumptions(context) {}

  z3::expr get(Input input) {
    z3::expr variable = context.constant(context.int_symbol(input),
                                         context.bv_sort(ga144::wordBits));
    return used.try_emplace(input, variable).first->second;
  }

  void assume(const z3::expr &word, Range range) {
    if (range != Range())
      assumptions.push_back(word >= range.min && word <= range.max);
  }

  Example read(const z3::model &model) const {
    Example example;
    for (const auto &[input, variable] : used)
      example.emplace_back(
          input,
          model.eval(variable, /*model_completion=*/true).get_numeral_uint());
    return example;
  }

  /// `formula` with the values of `example` for its variables.
  z3::expr bind(z3::expr formula, const Example &example) {
    z3::expr_vector variables(context);
    z3::expr_vector values(context);
    for (auto [input, word] : example) {
      variables.push_back(get(input));
      values.push_back(context.bv_val(word, ga144::wordBits));
    }
    return formula.substitute(variables, values);
  }

  z3::context &context;
  z3::expr_vector assumptions;

private:
  std::map<Input, z3::expr> used;
};

struct Transfer {
  Symbol address;
  std::optional<Symbol> written;
};

class SymbolicMachine : public ga144::Registers<Symbol> {
public:
  SymbolicMachine(Variables &variables, const Window &window, bool tracksRam);

  void run(CodeRef code);

  Symbol constant(Word word) const {
    return variables.context.bv_val(word, ga144::wordBits);
  }
  Symbol shiftLeft(const Symbol &x, unsigned n) const {
    return z3::shl(x, constant(n));
  }
  Symbol shiftRight(const Symbol &x, unsigned n) const {
    return z3::lshr(x, constant(n));
  }
  bool isExtended() const { return window.extended; }
  Symbol load(const Symbol &address);
  void store(const Symbol &address, const Symbol &value);

  Symbol getRam(Word cell) const {
    auto it = ram.find(cell);
    return it != ram.end() ? it->second
                           : Symbol(variables.get(getRamInput(cell)));
  }

  std::vector<Transfer> events;
  /// The cells that were written.
  std::map<Word, Symbol> ram;
  bool usedUnknownAddress = false;

private:
  std::optional<Word> getCell(const Symbol &address);
  bool repeats();
  void passBranch(Opcode opcode, bool taken);

  Variables &variables;
  const Window &window;
  bool tracksRam;
};

} // namespace

static std::optional<Word> getNumber(const Symbol &symbol) {
  Word number = 0;
  return symbol.simplify().is_numeral_u(number) ? std::optional(number)
                                                : std::nullopt;
}

SymbolicMachine::SymbolicMachine(Variables &variables, const Window &window,
                                 bool tracksRam)
    : Registers(variables.get(carryInput) & 1), variables(variables),
      window(window), tracksRam(tracksRam) {
  for (auto [reg, facts] : llvm::enumerate(window.known)) {
    Symbol &value = getRegister(*this, reg);
    value = variables.get(getRegisterInput(reg));
    if (facts.bits != KnownBits())
      value = (value & constant(facts.bits.getUnknown())) |
              constant(facts.bits.ones);
    variables.assume(value, facts.range);
  }
}

std::optional<Word> SymbolicMachine::getCell(const Symbol &address) {
  if (!tracksRam)
    return std::nullopt;
  std::optional<Word> number = getNumber(address);
  usedUnknownAddress |= !number;
  if (!number || (*number & (ga144::ioBit | ga144::romBit)))
    return std::nullopt;
  return *number % ga144::ramWords;
}

Symbol SymbolicMachine::load(const Symbol &address) {
  if (std::optional<Word> cell = getCell(address))
    return getRam(*cell);
  events.push_back({address, std::nullopt});
  return variables.get(getReadInput(events.size() - 1));
}

void SymbolicMachine::store(const Symbol &address, const Symbol &value) {
  if (std::optional<Word> cell = getCell(address))
    ram.insert_or_assign(*cell, value);
  else
    events.push_back({address, value});
}

/// Runs the end of a loop.
bool SymbolicMachine::repeats() {
  std::optional<Word> count = getNumber(r);
  if (!count)
    throw z3::exception("the count of a loop is not known");
  if (*count == 0)
    popReturn();
  else
    r = constant(*count - 1);
  return *count != 0;
}

/// What a branch looks at is written to an address that nothing else has.
void SymbolicMachine::passBranch(Opcode opcode, bool taken) {
  events.push_back({constant(ga144::wordMask), opcode == Opcode::Next ? r : t});
  if (opcode == Opcode::Next && taken)
    r = r - 1;
  else if (opcode == Opcode::Next)
    popReturn();
}

void SymbolicMachine::run(CodeRef code) {
  for (unsigned index = 0, steps = 0; index < code.size(); ++index, ++steps) {
    if (steps == maxProofSteps)
      throw z3::exception("the code runs too long");
    auto [opcode, literal] = code[index];
    if (opcode == Opcode::MicroNext)
      index -= repeats() ? literal.offset + 1 : 0;
    else if (ga144::isControl(opcode))
      passBranch(opcode, literal.offset);
    else if (opcode != Opcode::FetchP)
      ga144::execute(*this, opcode);
    else if (literal.isConstant())
      push(constant(literal.offset));
    else
      push(variables.get(getLabelInput(literal.label)) +
           constant(literal.offset));
  }
}

/// The condition under which the two runs can be told apart.
static z3::expr differ(SymbolicMachine &x, SymbolicMachine &y,
                       const LiveSet &live) {
  z3::context &context = x.t.ctx();
  if (x.events.size() != y.events.size())
    return context.bool_val(true);
  z3::expr_vector differences(context);
  auto compare = [&](const Symbol &first, const Symbol &second,
                     Word bits = ga144::wordMask) {
    if (bits != 0 && !z3::eq(first, second))
      differences.push_back((first & x.constant(bits)) !=
                            (second & x.constant(bits)));
  };
  for (auto [first, second] : llvm::zip_equal(x.events, y.events)) {
    if (first.written.has_value() != second.written.has_value())
      return context.bool_val(true);
    compare(first.address, second.address);
    if (first.written)
      compare(*first.written, *second.written);
  }
  compare(x.carry, y.carry);
  for (Register reg = 0; reg < numRegisters; ++reg)
    compare(getRegister(x, reg), getRegister(y, reg), live.bits[reg]);
  for (Word cell = 0; cell < ga144::ramWords; ++cell)
    if (live.ram[cell] && (x.ram.contains(cell) || y.ram.contains(cell)))
      compare(x.getRam(cell), y.getRam(cell));
  return z3::mk_or(differences);
}

static z3::expr differ(Variables &variables, const Window &window,
                       CodeRef replacement, bool tracksRam = true) {
  SymbolicMachine before(variables, window, tracksRam);
  SymbolicMachine after = before;
  before.run(window.code);
  after.run(replacement);
  if (before.usedUnknownAddress || after.usedUnknownAddress)
    return differ(variables, window, replacement, /*tracksRam=*/false);
  for (auto [index, event] : llvm::enumerate(before.events))
    if (std::optional<Word> address = getNumber(event.address))
      variables.assume(variables.get(getReadInput(index)),
                       window.ports.lookup(*address));
  return differ(before, after, window.live);
}

/// Whether some values of the variables make `formula` hold.
static Proof refute(const z3::expr &formula, const Variables &variables,
                    unsigned resourceLimit) {
  z3::context &context = variables.context;
  z3::solver solver =
      (z3::tactic(context, "simplify") & z3::tactic(context, "bit-blast") &
       z3::tactic(context, "sat"))
          .mk_solver();
  solver.set("rlimit", resourceLimit);
  solver.add(formula);
  z3::check_result result = solver.check();
  if (result == z3::sat)
    return {Proof::Verdict::Refuted, variables.read(solver.get_model()),
            solverWork};
  if (result == z3::unsat)
    return {Proof::Verdict::Proved, {}, solverWork};
  return {Proof::Verdict::Unknown, {}, resourceLimit};
}

Prover::Prover(unsigned resourceLimit) : resourceLimit(resourceLimit) {}

Prover::~Prover() = default;

bool Prover::isPlainlyEquivalent(const Window &window,
                                 CodeRef replacement) try {
  if (!context)
    context = std::make_unique<z3::context>();
  Variables variables(*context);
  return differ(variables, window, replacement).simplify().is_false();
} catch (const z3::exception &) {
  return false;
}

Proof Prover::prove(const Window &window, CodeRef replacement) try {
  if (isPlainlyEquivalent(window, replacement))
    return {Proof::Verdict::Proved, {}, simplifierWork};
  // The solver's choices depend on all that its context has seen.
  z3::context fresh;
  Variables variables(fresh);
  z3::expr difference = differ(variables, window, replacement);
  return refute(difference && z3::mk_and(variables.assumptions), variables,
                resourceLimit);
} catch (const z3::exception &) {
  return {Proof::Verdict::Unknown, {}, solverWork};
}

/// The constants are guessed from the inputs on which earlier guesses failed.
std::optional<Code> superopt::findConstants(const Window &window,
                                            CodeRef sketch,
                                            uint64_t &work) try {
  constexpr unsigned maxGuesses = 12;
  constexpr unsigned resourceLimit = Prover::defaultLimit / 8;
  // A label stands for any number, and so for a constant yet to be found.
  Code code(sketch);
  Example guess;
  for (auto [index, instruction] : llvm::enumerate(code)) {
    if (instruction.isLiteral()) {
      instruction.literal = ga144::Operand::address(index);
      guess.emplace_back(getLabelInput(index), 0);
    }
  }
  auto isConstant = [&](std::pair<Input, Word> entry) {
    return llvm::is_contained(llvm::make_first_range(guess), entry.first);
  };

  z3::context context;
  Variables variables(context);
  z3::expr difference = differ(variables, window, code);
  z3::expr isWrong = difference && z3::mk_and(variables.assumptions);
  z3::expr_vector demands(context);
  for (unsigned round = 0; round < maxGuesses; ++round) {
    Proof check =
        refute(variables.bind(isWrong, guess), variables, resourceLimit);
    work += check.work;
    if (check.verdict == Proof::Verdict::Proved) {
      const auto *value = guess.begin();
      for (Instruction &instruction : code)
        if (instruction.isLiteral())
          instruction = Instruction::number((value++)->second);
      return code;
    }
    if (check.verdict == Proof::Verdict::Unknown)
      break;
    llvm::erase_if(check.counterexample, isConstant);
    demands.push_back(!variables.bind(isWrong, check.counterexample));
    Proof next = refute(z3::mk_and(demands), variables, resourceLimit);
    if (next.verdict != Proof::Verdict::Refuted)
      break;
    guess = llvm::filter_to_vector(next.counterexample, isConstant);
  }
  return std::nullopt;
} catch (const z3::exception &) {
  return std::nullopt;
}
