//===- LimbBuilder.h - Arithmetic on several words --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_WIDEN_LIMBBUILDER_H
#define ESPALIER_PASSES_WIDEN_LIMBBUILDER_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "passes/Legalize/WordBuilder.h"
#include "passes/Widen/Layouts.h"

#include <map>

namespace espalier::widen {

using Words = llvm::SmallVector<mlir::Value, 4>;

/// An integer as limbs, lowest first. Each is the low bits of a word whose
/// other bits are unspecified, so a limb is masked only where that matters.
struct Number {
  Words limbs;
  unsigned bits = 0;

  unsigned getTopBits() const { return (bits - 1) % limbBits + 1; }
};

class LimbBuilder : public WordBuilder {
public:
  explicit LimbBuilder(mlir::Location loc)
      : WordBuilder(loc, mlir::IntegerType::get(loc.getContext(), wordBits)) {}

  using WordBuilder::constant;
  Number constant(const llvm::APInt &value);
  /// The value of `number`, if its limbs are constants.
  static std::optional<llvm::APInt> getConstant(const Number &number);

  mlir::Value mask(mlir::Value limb) { return zeroExtend(limb, limbBits); }
  /// Records that `word`, which comes from elsewhere, is masked.
  void markMasked(mlir::Value word);
  Number resize(Number number, unsigned bits, bool isSigned);
  /// The signed number that limbs and a last whole word make.
  Number unpack(Words words);
  Words pack(const Number &number, const Layout &layout);

  Number add(const Number &lhs, const Number &rhs);
  Number subtract(const Number &lhs, const Number &rhs);
  Number negate(const Number &number);
  template <typename OpT>
  Number combine(Number lhs, const Number &rhs) {
    for (auto [limb, other] : llvm::zip_equal(lhs.limbs, rhs.limbs))
      limb = make<OpT>(limb, other);
    return lhs;
  }
  Number shiftLeft(const Number &number, unsigned amount);
  Number shiftRight(const Number &number, unsigned amount, bool isSigned);

  using WordBuilder::compare;
  WordCondition compare(mlir::arith::CmpIPredicate predicate, const Number &lhs,
                        const Number &rhs);
  WordCondition isNegative(const Number &number);
  using WordBuilder::select;
  Number select(WordCondition condition, Number ifTrue, const Number &ifFalse);

  // In LongArithmetic.cpp.
  /// The low `bits` of the exact product. The factors may have any widths.
  Number multiply(const Number &lhs, const Number &rhs, unsigned bits,
                  bool isSigned);
  /// The low `bits` of the product of two signed words.
  Number multiply(mlir::Value lhs, mlir::Value rhs, unsigned bits);
  /// The quotient or the remainder, whose width is `bits`, of any two widths.
  Number divide(const Number &lhs, const Number &rhs, unsigned bits,
                bool isSigned, bool givesRemainder);
  Number shiftLeft(const Number &number, mlir::Value amount);
  Number shiftRight(const Number &number, mlir::Value amount, bool isSigned);
  /// Inlines the subroutines of these ops that are called only once.
  void inlineUnshared();

private:
  enum class Routine { Multiply, Divide, Remainder, ShiftLeft, ShiftRight };
  using Body = llvm::function_ref<Words(Words)>;

  mlir::Value shl(mlir::Value word, unsigned amount);
  mlir::Value shr(mlir::Value word, unsigned amount);
  bool fitsIn(mlir::Value word, unsigned bits) const;
  /// The top limb as a whole word.
  mlir::Value getTop(const Number &number, bool isSigned);
  /// The masked limbs of an unsigned number, without leading zeros.
  Words getDigits(const Number &number);
  Number fromDigits(Words digits, unsigned bits);
  /// `lhs - rhs` for masked limbs. The last word has the sign.
  Words subtractDigits(llvm::ArrayRef<mlir::Value> lhs,
                       llvm::ArrayRef<mlir::Value> rhs);

  /// Calls the subroutine that `body` builds for masked limbs.
  Words call(Routine routine, const Words &lhs, const Words &rhs,
             unsigned numResults, llvm::function_ref<Words(Words, Words)> body);
  /// A loop that carries masked limbs.
  Words repeat(mlir::Value count, const Words &initial, Body body);
  /// Doubles masked limbs and adds `bit`. The last word is left unmasked.
  Words shiftIn(Words digits, mlir::Value bit);
  std::pair<mlir::Value, mlir::Value> multiplyLimbs(mlir::Value lhs,
                                                    mlir::Value rhs);
  Words multiplyByRows(const Words &lhs, const Words &rhs, unsigned numLimbs);
  Words multiplyByBits(const Words &lhs, const Words &rhs, unsigned numLimbs);
  Number multiplyUnsigned(const Number &lhs, const Number &rhs, unsigned bits);
  Words divideDigits(const Words &lhs, const Words &rhs, bool givesRemainder);
  Number divideUnsigned(const Number &lhs, const Number &rhs, unsigned bits,
                        bool givesRemainder);

  std::map<std::tuple<Routine, unsigned, unsigned, unsigned>,
           spatial::SubroutineOp>
      subroutines;
};

/// Replaces the integer ops of the math dialect, and `arith.floordivsi`, by
/// simpler ops and loops.
void expandIntegerMath(mlir::Operation *root);

} // namespace espalier::widen

#endif // ESPALIER_PASSES_WIDEN_LIMBBUILDER_H
