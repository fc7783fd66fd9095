//===- WordBuilder.h - Chlorophyll's operators as arith ops -----*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_WORDBUILDER_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_WORDBUILDER_H

#include "Language.h"

#include "mlir/IR/Builders.h"

namespace espalier::chlorophyll {

/// Builds operations on words at the builder's location. None gives poison,
/// and only a division by zero is undefined.
class WordBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  /// Marks `loc` with the instance whose code is being built, if there is one.
  mlir::Location locate(mlir::Location loc) const {
    return instance ? mlir::FusedLoc::get(getContext(), {loc}, instance) : loc;
  }
  mlir::StringAttr instance;

  mlir::IntegerType getWordType() { return getIntegerType(wordBits); }
  mlir::Value createWord(int64_t value);
  mlir::Value createBool(bool value);
  mlir::Value createIndex(mlir::Value word);

  /// Builds an operator that gives one word and is not a condition.
  mlir::Value createArithmetic(Operator op, mlir::Value lhs, mlir::Value rhs,
                               unsigned fractionBits);
  /// Builds an operator that gives a pair.
  std::array<mlir::Value, 2> createPair(Operator op, mlir::Value lhs,
                                        mlir::Value rhs);
  /// Builds a comparison, computed in `partition`, and returns an `i1`.
  mlir::Value createComparison(Operator op, mlir::Value lhs, mlir::Value rhs,
                               int64_t partition);

  /// These return `value` itself if `partition` is `unplaced`.
  mlir::Value deliverTo(int64_t partition, mlir::Value value);
  mlir::Value computeIn(int64_t partition, mlir::Value value);

private:
  mlir::Value createProduct(mlir::Value lhs, mlir::Value rhs, unsigned shift);
  mlir::Value createDivision(Operator op, mlir::Value lhs, mlir::Value rhs);
  mlir::Value createShiftLeft(mlir::Value value, mlir::Value count);
  mlir::Value createShiftRight(mlir::Value value, mlir::Value count);
};

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_WORDBUILDER_H
