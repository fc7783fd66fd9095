//===- Layouts.h - How many words each integer needs ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_WIDEN_LAYOUTS_H
#define ESPALIER_PASSES_WIDEN_LAYOUTS_H

#include "espalier/Target/GA144/ISA.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "target/Host/Limbs.h"

namespace espalier::widen {

using ga144::wordBits;
/// Two bits of a word are left for a carry and a sign.
using host::limbBits;

constexpr unsigned countLimbs(unsigned bits) {
  return llvm::divideCeil(bits, limbBits);
}

/// The width of an integer or an index, or of an array's elements; else 0.
unsigned getBits(mlir::Value value);

/// How an integer is kept in words, lowest first. All but the last are limbs.
/// With fewer words than its type has limbs, the last holds all the rest of the
/// number, as far as that is used.
struct Layout {
  unsigned bits;
  mlir::ConstantIntRanges range;
  /// The low bits that some user depends on.
  unsigned usedBits;

  /// The width that holds the range, with a sign.
  unsigned getSignedBits() const {
    return std::max(range.smin().getSignificantBits(),
                    range.smax().getSignificantBits());
  }
  bool isNonNegative() const { return range.smin().isNonNegative(); }
  bool fitsWord() const { return getSignedBits() <= wordBits; }
  unsigned getNumWords() const;
  bool isShortened() const { return getNumWords() < countLimbs(bits); }
};

/// Follows ranges forward and used bits backward, through the control flow, the
/// arrays and the subroutines of a function or a core.
class Layouts {
public:
  explicit Layouts(mlir::Operation *root);

  Layout get(mlir::Value value) const;
  /// Whether the value needs another type than its own. An index is a word.
  bool isWide(mlir::Value value) const;
  /// Whether the same op on words, if its operands are words, is right.
  bool runsOnWords(mlir::Operation *op) const;
  /// Whether a loop can count in a word, and then if that must be unsigned.
  std::optional<bool> countsUnsigned(mlir::scf::ForOp loop) const;

private:
  mlir::ConstantIntRanges getRange(mlir::Value value) const;
  bool isModular(mlir::Operation *op) const;
  void reach(mlir::Value value, const mlir::ConstantIntRanges &range);
  void inferRanges(mlir::Operation *op);
  void use(mlir::Value value, unsigned bits);
  unsigned getSourceBits(mlir::Value value) const;
  void inferUses(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> ranges;
  llvm::DenseMap<mlir::Value, unsigned> usedBits;
  bool changed = false;
};

} // namespace espalier::widen

#endif // ESPALIER_PASSES_WIDEN_LAYOUTS_H
