//===- TestSuite.h - Concrete tests for the search ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_TESTSUITE_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_TESTSUITE_H

#include "Window.h"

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

  Samples operator&(Word mask) const {
    Samples samples = *this;
    for (Word &word : samples)
      word &= mask;
    return samples;
  }
  bool agrees(const Samples &other, Word mask) const {
    return ((front() ^ other.front()) & mask) == 0 &&
           (*this & mask) == (other & mask);
  }

  /// The bits that are the same in all tests.
  KnownBits getKnownBits() const;
  uint64_t hash() const;
};

/// A hash that is not one of the keys that DenseMap reserves.
uint64_t hashBytes(const void *bytes, size_t size);

/// The result of an opcode that computes T from `s` and `t`, or of one that
/// takes `t` alone, run `count` times.
Samples compute(Opcode opcode, const Samples &s, const Samples &t,
                unsigned count = 1);

/// Runs code that has only `+*` and `2/`.
void multiply(CodeRef code, const Samples &s, Samples &t, Samples &a);

constexpr std::array<Opcode, 3> unaryOpcodes = {Opcode::Not, Opcode::ShiftLeft,
                                                Opcode::ShiftRight};

/// The opcodes that combine S and T and have no other effect. They commute.
llvm::ArrayRef<Opcode> getBinaryOpcodes(bool extended);

/// The values of all inputs: random at first, then partly counterexamples.
class TestSuite {
public:
  explicit TestSuite(uint64_t seed) : seed(seed) {}

  /// Samples that agree with `facts`.
  Samples get(Input input, const Facts &facts = {}) const;

  /// Replaces one of the last few tests.
  void add(const Example &example) { examples.push_back(example); }

private:
  uint64_t seed;
  llvm::SmallVector<Example, 0> examples;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_TESTSUITE_H
