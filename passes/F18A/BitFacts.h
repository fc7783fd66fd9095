//===- BitFacts.h - What is known of a word -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_BITFACTS_H
#define ESPALIER_PASSES_F18A_BITFACTS_H

#include "espalier/Target/GA144/ISA.h"
#include "mlir/IR/Operation.h"

#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/KnownBits.h"

namespace espalier::f18a::codegen {

std::optional<ga144::Word> getConstant(mlir::Value value);

/// What holds of a word in every run.
struct BitFacts {
  llvm::KnownBits known{ga144::wordBits};
  llvm::ConstantRange range{ga144::wordBits, /*isFullSet=*/true};

  BitFacts() = default;
  /// Lets each of the two tell the other what it knows.
  BitFacts(const llvm::KnownBits &known, const llvm::ConstantRange &range);
  static BitFacts exactly(ga144::Word word);

  /// What holds of a word of which one of the two holds, and of which both do.
  BitFacts join(const BitFacts &other) const;
  BitFacts meet(const BitFacts &other) const;

  bool isNonNegative() const { return known.isNonNegative(); }
  /// The bits that the word needs as an unsigned number.
  unsigned getWidth() const { return known.countMaxActiveBits(); }
  /// The number of top bits that are equal.
  unsigned getSignBits() const {
    return ga144::wordBits + 1 - range.getMinSignedBits();
  }
  ga144::Word getPossibleBits() const {
    return known.getMaxValue().getZExtValue();
  }
  int64_t getMin() const { return range.getSignedMin().getSExtValue(); }
  int64_t getMax() const { return range.getSignedMax().getSExtValue(); }

  friend bool operator==(const BitFacts &, const BitFacts &) = default;
};

/// The facts of the only result of `op`, from those of its two operands.
BitFacts transfer(mlir::Operation *op, const BitFacts &lhs,
                  const BitFacts &rhs);

/// Whether the signed product fits a word.
bool isProductExact(const BitFacts &lhs, const BitFacts &rhs);

/// Adds to the facts of `value` what follows if `condition` is `outcome`.
/// Returns nothing if that cannot be.
std::optional<BitFacts> narrow(const BitFacts &facts, mlir::Value value,
                               mlir::Value condition, bool outcome);
/// Likewise for the conditions of all branches that lead into `block`.
std::optional<BitFacts> narrow(const BitFacts &facts, mlir::Value value,
                               mlir::Block *block);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_BITFACTS_H
