//===- WordBuilder.h - Word arithmetic with ranges ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_LEGALIZE_WORDBUILDER_H
#define ESPALIER_PASSES_LEGALIZE_WORDBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace espalier {

/// A truth value in the form that a word machine branches on.
struct WordCondition {
  mlir::Value word;
  /// How the word compares with zero: `eq`, `ne`, `slt` or `sge`.
  mlir::arith::CmpIPredicate test;

  WordCondition operator!() const {
    return {word, mlir::arith::invertPredicate(test)};
  }
};

/// Builds arithmetic on words. It tracks the range of each, and leaves out the
/// masks, extensions and overflow checks that the ranges make needless.
class WordBuilder : public mlir::ImplicitLocOpBuilder {
public:
  WordBuilder(mlir::Location loc, mlir::IntegerType word)
      : ImplicitLocOpBuilder(loc, loc.getContext()), word(word) {}

  mlir::IntegerType getWordType() const { return word; }
  unsigned getWordBits() const { return word.getWidth(); }

  mlir::Value constant(int64_t value);

  /// Builds or folds an op that has one result.
  template <typename OpT, typename... Args>
  mlir::Value make(Args &&...args) {
    return inferRange(createOrFold<OpT>(std::forward<Args>(args)...));
  }

  mlir::ConstantIntRanges getRange(mlir::Value value) const;
  void setRange(mlir::Value value, const mlir::ConstantIntRanges &range);
  bool isNonNegative(mlir::Value value) const;

  /// The low `bits` of `value`, extended to a whole word.
  mlir::Value zeroExtend(mlir::Value value, unsigned bits);
  mlir::Value signExtend(mlir::Value value, unsigned bits);

  /// Compares the low `bits` of two words.
  WordCondition compare(mlir::arith::CmpIPredicate predicate, mlir::Value lhs,
                        mlir::Value rhs, unsigned bits);
  /// The outcome of `condition`, if the range of its word settles it.
  std::optional<bool> decide(WordCondition condition) const;
  /// The `i1` for a branch.
  mlir::Value test(WordCondition condition);
  mlir::Value select(WordCondition condition, mlir::Value ifTrue,
                     mlir::Value ifFalse);

private:
  mlir::Value inferRange(mlir::Value value);
  bool fitsSigned(mlir::Value value, unsigned bits) const;
  WordCondition lessThan(mlir::Value lhs, mlir::Value rhs, unsigned bits,
                         bool isSigned);
  /// A word that is negative exactly when one whole word is below another.
  mlir::Value signOfLessThan(mlir::Value lhs, mlir::Value rhs, bool isSigned);

  mlir::IntegerType word;
  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> ranges;
};

} // namespace espalier

#endif // ESPALIER_PASSES_LEGALIZE_WORDBUILDER_H
