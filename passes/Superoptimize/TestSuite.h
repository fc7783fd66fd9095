//===- TestSuite.h - Concrete tests for the search --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_TESTSUITE_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_TESTSUITE_H

#include "Window.h"

#include <random>

namespace espalier::superopt {

constexpr unsigned numTests = 32;

/// What a value is in each test. The search takes values with the same samples
/// to be equal, and leaves it to the prover to find out.
struct Samples : std::array<Word, numTests> {
  static Samples constant(Word word) {
    Samples samples;
    samples.fill(word);
    return samples;
  }
  bool isConstant() const { return *this == constant(front()); }
};

/// The result of an opcode that computes T from `s` and `t`, or from `t` alone.
Samples compute(Opcode opcode, const Samples &s, const Samples &t);

constexpr std::array<Opcode, 3> unaryOpcodes = {Opcode::Not, Opcode::ShiftLeft,
                                                Opcode::ShiftRight};
/// All of these commute.
constexpr std::array<Opcode, 3> binaryOpcodes = {Opcode::Xor, Opcode::And,
                                                 Opcode::Add};

constexpr bool isUnary(Opcode opcode) {
  return opcode >= Opcode::ShiftLeft && opcode <= Opcode::Not;
}
constexpr bool isBinary(Opcode opcode) {
  return opcode >= Opcode::Add && opcode <= Opcode::Xor;
}

/// The values of all inputs: random at first, then partly counterexamples.
class TestSuite {
public:
  explicit TestSuite(uint64_t seed) : random(seed) {}

  Samples get(Input input);

  /// Replaces the oldest of the last few tests.
  void add(const Example &example);

private:
  std::mt19937_64 random;
  std::vector<Samples> inputs;
  unsigned numExamples = 0;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_TESTSUITE_H
