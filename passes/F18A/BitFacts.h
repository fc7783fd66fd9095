//===- BitFacts.h - What is known of each word ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_BITFACTS_H
#define ESPALIER_PASSES_F18A_BITFACTS_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Target/GA144/ISA.h"

#include "llvm/Support/KnownBits.h"

namespace espalier::f18a::codegen {

/// What holds of a word in every run.
struct BitFacts {
  llvm::KnownBits known{ga144::wordBits};
  /// The number of top bits that are equal.
  unsigned signBits = 1;

  BitFacts() = default;
  BitFacts(const llvm::KnownBits &known, unsigned signBits = 1);
  static BitFacts exactly(ga144::Word word);

  bool isNonNegative() const { return known.isNonNegative(); }
  /// The bits that the word needs as an unsigned number.
  unsigned getWidth() const { return known.countMaxActiveBits(); }

  friend bool operator==(const BitFacts &, const BitFacts &) = default;
};

/// A word that is missing is unknown.
using BitFactMap = llvm::DenseMap<mlir::Value, BitFacts>;

/// Follows words through the loops, arrays and channels of a network of word
/// code.
BitFactMap findBitFacts(spatial::NetworkOp network);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_BITFACTS_H
