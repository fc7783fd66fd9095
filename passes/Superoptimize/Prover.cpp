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

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <z3++.h>

using namespace espalier;
using namespace espalier::superopt;

namespace {

/// The variables of one proof.
class Variables {
public:
  explicit Variables(z3::context &context) : context(context) {}

  z3::expr get(Input input) {
    z3::expr variable = context.constant(context.int_symbol(input),
                                         context.bv_sort(ga144::wordBits));
    return used.try_emplace(input, variable).first->second;
  }

  Example read(const z3::model &model) const {
    Example example;
    for (const auto &[input, variable] : used)
      if (z3::expr value = model.eval(variable); value.is_numeral())
        example.emplace_back(input, value.get_numeral_uint());
    return example;
  }

  z3::context &context;

private:
  std::map<Input, z3::expr> used;
};

/// A bit-vector that is only ever copied: the move assignment of z3::expr leaks
/// the term that it overwrites.
struct Term : z3::expr {
  Term(const z3::expr &term) : z3::expr(term) {}
  Term(const Term &) = default;
  Term &operator=(const Term &) = default;
};

struct Event {
  Term address;
  std::optional<Term> written;
};

class SymbolicMachine : public ga144::Registers<Term> {
public:
  SymbolicMachine(Variables &variables, const KnownRegisters &known,
                  bool tracksRam)
      : Registers(variables.context.bv_val(0, ga144::wordBits)),
        variables(variables), tracksRam(tracksRam) {
    for (auto [reg, bits] : llvm::enumerate(known))
      getRegister(*this, reg) =
          (variables.get(getRegisterInput(reg)) & constant(bits.getUnknown())) |
          constant(bits.ones);
  }

  void run(llvm::ArrayRef<Instruction> code) {
    for (auto [opcode, literal] : code) {
      if (opcode != Opcode::FetchP)
        ga144::execute(*this, opcode);
      else if (literal.isConstant())
        push(constant(literal.offset));
      else
        push(variables.get(getLabelInput(literal.label)) +
             constant(literal.offset));
    }
  }

  Term constant(Word word) const {
    return variables.context.bv_val(word, ga144::wordBits);
  }
  Term shiftLeft(const Term &x, unsigned n) const {
    return z3::shl(x, constant(n));
  }
  Term shiftRight(const Term &x, unsigned n) const {
    return z3::lshr(x, constant(n));
  }
  static bool isExtended() { return false; }

  Term load(const Term &address) {
    if (std::optional<Word> cell = getCell(address))
      return getRam(*cell);
    events.push_back({address, std::nullopt});
    return variables.get(getReadInput(events.size() - 1));
  }
  void store(const Term &address, const Term &value) {
    if (std::optional<Word> cell = getCell(address))
      ram.insert_or_assign(*cell, value);
    else
      events.push_back({address, value});
  }
  Term getRam(Word cell) const {
    auto it = ram.find(cell);
    return it != ram.end() ? it->second
                           : Term(variables.get(getRamInput(cell)));
  }

  std::vector<Event> events;
  /// The cells that were written.
  std::map<Word, Term> ram;
  bool usedUnknownAddress = false;

private:
  std::optional<Word> getCell(const Term &address) {
    Word number = 0;
    if (!tracksRam)
      return std::nullopt;
    if (!address.simplify().is_numeral_u(number)) {
      usedUnknownAddress = true;
      return std::nullopt;
    }
    if (number & (ga144::ioBit | ga144::romBit))
      return std::nullopt;
    return number % ga144::ramWords;
  }

  Variables &variables;
  bool tracksRam;
};

} // namespace

/// The condition under which the two runs can be told apart.
static z3::expr differ(SymbolicMachine &x, SymbolicMachine &y,
                       const LiveSet &live) {
  z3::context &context = x.t.ctx();
  if (x.events.size() != y.events.size())
    return context.bool_val(true);
  z3::expr_vector differences(context);
  for (auto [first, second] : llvm::zip_equal(x.events, y.events)) {
    if (first.written.has_value() != second.written.has_value())
      return context.bool_val(true);
    differences.push_back(first.address != second.address);
    if (first.written)
      differences.push_back(*first.written != *second.written);
  }
  for (Register reg = 0; reg < numRegisters; ++reg)
    if (live.registers[reg])
      differences.push_back(getRegister(x, reg) != getRegister(y, reg));
  for (Word cell = 0; cell < ga144::ramWords; ++cell)
    if (live.ram[cell] && (x.ram.contains(cell) || y.ram.contains(cell)))
      differences.push_back(x.getRam(cell) != y.getRam(cell));
  return z3::mk_or(differences);
}

static z3::expr differ(Variables &variables, const Window &window,
                       llvm::ArrayRef<Instruction> replacement,
                       bool tracksRam) {
  SymbolicMachine before(variables, window.known, tracksRam);
  SymbolicMachine after = before;
  before.run(window.code);
  after.run(replacement);
  if (before.usedUnknownAddress || after.usedUnknownAddress)
    return differ(variables, window, replacement, /*tracksRam=*/false);
  return differ(before, after, window.live);
}

Prover::Prover(unsigned resourceLimit) : resourceLimit(resourceLimit) {}

Prover::~Prover() = default;

Proof Prover::prove(const Window &window,
                    llvm::ArrayRef<Instruction> replacement) try {
  if (!context)
    context = std::make_unique<z3::context>();
  Variables variables(*context);
  z3::expr difference =
      differ(variables, window, replacement, /*tracksRam=*/true).simplify();
  // Most rewrites only move values about, and need no solver.
  if (difference.is_false())
    return {Proof::Verdict::Proved};

  z3::solver solver =
      (z3::tactic(*context, "bit-blast") & z3::tactic(*context, "sat"))
          .mk_solver();
  solver.set("rlimit", resourceLimit);
  solver.add(difference);
  z3::check_result result = solver.check();
  if (result == z3::sat)
    return {Proof::Verdict::Refuted, variables.read(solver.get_model())};
  return {result == z3::unsat ? Proof::Verdict::Proved
                              : Proof::Verdict::Unknown};
} catch (const z3::exception &) {
  return {Proof::Verdict::Unknown};
}
