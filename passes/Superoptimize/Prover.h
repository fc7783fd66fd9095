//===- Prover.h - Proofs that a rewrite is right ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_PROVER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_PROVER_H

#include "Window.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>

namespace z3 {
class context;
} // namespace z3

namespace espalier::superopt {

struct Proof {
  enum class Verdict { Proved, Refuted, Unknown };
  Verdict verdict;
  /// Inputs on which the two differ, unless they differ in the number or the
  /// direction of their transfers.
  Example counterexample = {};
};

/// Decides equivalence at the full word width. It shares nothing with the
/// search. One thread at a time may use a prover.
class Prover {
public:
  /// `resourceLimit` bounds each proof, in Z3's units of work.
  explicit Prover(unsigned resourceLimit);
  ~Prover();

  Proof prove(const Window &window, llvm::ArrayRef<Instruction> replacement);

private:
  unsigned resourceLimit;
  /// Made by the first proof, because that takes milliseconds.
  std::unique_ptr<z3::context> context;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_PROVER_H
