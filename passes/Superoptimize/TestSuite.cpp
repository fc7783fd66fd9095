//===- TestSuite.cpp - Concrete tests for the search ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "TestSuite.h"

using namespace espalier;
using namespace espalier::superopt;

/// The tests, at the end, that start as corner cases and give way to examples.
constexpr unsigned numSpecialTests = 12;

namespace {

/// Enough of a machine for arithmetic.
struct Calculator : ga144::Registers<Word>, ga144::WordArithmetic {
  Calculator() : Registers(0) {}
  static Word load(Word) { llvm_unreachable("not arithmetic"); }
  static void store(Word, Word) { llvm_unreachable("not arithmetic"); }
  static bool isExtended() { return false; }
};

} // namespace

/// With the opcode a constant, the loop becomes a few vector instructions.
template <Opcode Operation>
static Samples computeAll(const Samples &s, const Samples &t) {
  Samples result;
  for (unsigned test = 0; test < numTests; ++test) {
    Calculator machine;
    machine.s = s[test];
    machine.t = t[test];
    ga144::execute(machine, Operation);
    result[test] = machine.t;
  }
  return result;
}

Samples superopt::compute(Opcode opcode, const Samples &s, const Samples &t) {
  switch (opcode) {
  case Opcode::ShiftLeft:
    return computeAll<Opcode::ShiftLeft>(s, t);
  case Opcode::ShiftRight:
    return computeAll<Opcode::ShiftRight>(s, t);
  case Opcode::Not:
    return computeAll<Opcode::Not>(s, t);
  case Opcode::Add:
    return computeAll<Opcode::Add>(s, t);
  case Opcode::And:
    return computeAll<Opcode::And>(s, t);
  case Opcode::Xor:
    return computeAll<Opcode::Xor>(s, t);
  default:
    llvm_unreachable("not arithmetic");
  }
}

Samples TestSuite::get(Input input) {
  constexpr std::array<Word, 5> corners = {0, 1, ga144::wordMask,
                                           ga144::signBit, ga144::signBit - 1};
  while (inputs.size() <= input) {
    Samples &samples = inputs.emplace_back();
    for (unsigned test = 0; test < numTests; ++test)
      samples[test] = test < numTests - numSpecialTests
                          ? random() & ga144::wordMask
                          : corners[random() % corners.size()];
  }
  return inputs[input];
}

void TestSuite::add(const Example &example) {
  unsigned test = numTests - 1 - numExamples++ % numSpecialTests;
  for (auto [input, word] : example) {
    get(input);
    inputs[input][test] = word;
  }
}
