//===- Prover.h - Proofs that a rewrite is right --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_PROVER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_PROVER_H

#include "Window.h"

#include <memory>

namespace z3 {
class context; // NOLINT(readability-identifier-naming)
} // namespace z3

namespace espalier::superopt {

struct Proof {
  enum class Verdict { Proved, Refuted, Unknown };
  Verdict verdict;
  /// Inputs on which the two differ, unless they differ in the number or the
  /// direction of their transfers.
  Example counterexample = {};
  /// In units of one state of the scheduler.
  uint64_t work = 0;
};

/// In code for the prover, one way through a conditional branch. It has to see
/// the same T, or the same R.
inline Instruction passBranch(Opcode opcode, bool taken) {
  return {isLoopEnd(opcode) ? Opcode::Next : opcode,
          ga144::Operand::constant(taken)};
}

/// Decides equivalence at the full word width. It shares nothing with the
/// search. One thread at a time may use a prover.
class Prover {
public:
  /// Of Z3's units of work, enough for all but proofs about long products.
  static constexpr unsigned defaultLimit = 2'000'000;

  explicit Prover(unsigned resourceLimit = defaultLimit);
  ~Prover();

  /// The verdict and the counterexample do not depend on earlier proofs.
  Proof prove(const Window &window, CodeRef replacement);

  /// Whether the two are equivalent by simplification alone, which is quick and
  /// is enough if they only move values about.
  bool isPlainlyEquivalent(const Window &window, CodeRef replacement);

private:
  unsigned resourceLimit;
  /// For simplification. It is made when needed, since that takes milliseconds.
  std::unique_ptr<z3::context> context;
};

/// Looks for values for the literals of `sketch` that make it equivalent to a
/// window without labels.
std::optional<Code> findConstants(const Window &window, CodeRef sketch,
                                  uint64_t &work);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_PROVER_H
