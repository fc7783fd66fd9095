//===- Expressions.h - Enumeration of expressions -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_EXPRESSIONS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_EXPRESSIONS_H

#include "Plan.h"

namespace espalier::superopt {

/// An operation on earlier terms, a value that a plan has, or a new constant.
struct Term {
  Samples samples;
  Opcode opcode = Opcode::Nop;
  /// How often a shift repeats.
  uint8_t count = 1;
  /// The value of the plan that it is, if any.
  ValueId value = junk;
  unsigned first = 0;
  unsigned second = 0;
  /// Of the whole tree.
  Cost cost = 0;

  bool isLeaf() const { return opcode == Opcode::Nop; }
};

/// Terms, operands first.
using Expression = llvm::SmallVector<Term, 0>;

Term makeTerm(llvm::ArrayRef<Term> terms, Opcode opcode, unsigned first,
              unsigned second, const CostModel &model, unsigned count = 1);

struct ExpressionProblem {
  /// Its leaves are combined in all ways.
  Expression original = {};
  /// Further leaves, which only the last operations may use.
  Expression others = {};
  /// The bits of the result that matter.
  Word demanded;
  /// Whether adds are ruled out, since they would change the carry.
  bool extended;
  /// The most terms to enumerate.
  unsigned tableSize;
};

/// The few cheapest expressions that agree with the original on all tests and
/// cost no more.
llvm::SmallVector<Expression, 0>
findExpressions(const ExpressionProblem &problem, const CostModel &model,
                uint64_t &work);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_EXPRESSIONS_H
