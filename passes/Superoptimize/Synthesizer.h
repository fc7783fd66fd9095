//===- Synthesizer.h - The search for cheaper expressions -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SYNTHESIZER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SYNTHESIZER_H

#include "Cost.h"
#include "Plan.h"

#include "llvm/ADT/DenseMap.h"

namespace espalier::superopt {

/// Finds other ways to compute the values of a plan.
class Synthesizer {
public:
  /// An expression, operands first. A term without an opcode is a constant or a
  /// value that the plan already has.
  struct Term {
    Samples samples;
    Opcode opcode = Opcode::Nop;
    unsigned first = 0;
    unsigned second = 0;
    /// Of the whole tree.
    Cost cost = 0;
  };
  using Expression = llvm::SmallVector<Term, 0>;

  /// `tableSize` bounds the expressions that are enumerated for one value.
  explicit Synthesizer(unsigned tableSize) : tableSize(tableSize) {}

  /// Copies of `plan`, each with another expression for one value.
  llvm::SmallVector<Plan, 0> vary(const Plan &plan, const CostModel &model,
                                  uint64_t &work);

private:
  unsigned tableSize;
  /// The expressions found so far, by a hash of the one that they can replace.
  /// Overlapping windows ask the same questions.
  llvm::DenseMap<uint64_t, llvm::SmallVector<Expression, 0>> answers;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SYNTHESIZER_H
