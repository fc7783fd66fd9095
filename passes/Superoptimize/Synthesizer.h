//===- Synthesizer.h - The search for other expressions -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_SYNTHESIZER_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_SYNTHESIZER_H

#include "Plan.h"

namespace espalier::superopt {

/// Finds other ways to compute the values of a plan. Another expression has to
/// agree with a value only in the bits that matter.
class Synthesizer {
public:
  /// `tableSize` bounds the expressions that are enumerated for one value.
  Synthesizer(const Plan &plan, const Window &window, const CostModel &model,
              unsigned tableSize);

  /// The values that could be made in another way.
  llvm::SmallVector<ValueId> getRoots() const;

  /// Copies of the plan with another expression for `root`, which costs no
  /// more than the one that it has.
  llvm::SmallVector<Plan, 0> vary(ValueId root, uint64_t &work) const;

private:
  void use(ValueId value, Word bits = ga144::wordMask);
  void useEvents();
  ValueSet getCone(ValueId root) const;
  ValueSet getLater(ValueId root) const;

  const Plan &plan;
  const Window &window;
  const CostModel &model;
  unsigned tableSize;
  std::array<uint8_t, maxValues> uses = {};
  std::array<Word, maxValues> demanded = {};
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_SYNTHESIZER_H
