//===- ScaledProducts.cpp - Fixed-point products --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Legalize/ScaledProducts.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;

/// `wide` as a signed word, or null if it may not fit in one.
static Value getAsWord(ImplicitLocOpBuilder &b, Value wide, IntegerType word) {
  APInt constant;
  if (matchPattern(wide, m_ConstantInt(&constant))) {
    if (!constant.isSignedIntN(word.getWidth()))
      return {};
    return arith::ConstantIntOp::create(b, word, constant.getSExtValue());
  }
  Operation *extension = wide.getDefiningOp();
  if (!isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(extension))
    return {};
  Value narrow = extension->getOperand(0);
  bool isSigned = isa<arith::ExtSIOp>(extension);
  if (narrow.getType().getIntOrFloatBitWidth() >= word.getWidth())
    return isSigned && narrow.getType() == word ? narrow : Value();
  if (isSigned)
    return arith::ExtSIOp::create(b, word, narrow);
  return arith::ExtUIOp::create(b, word, narrow);
}

/// The low word of `wide` shifted right by `shift` with its sign, or null.
static Value getShiftedWord(ImplicitLocOpBuilder &b, Value wide, unsigned shift,
                            IntegerType word) {
  auto product = wide.getDefiningOp<arith::MulIOp>();
  if (!product) {
    // A product by 1 has been folded away.
    Value value = getAsWord(b, wide, word);
    if (!value)
      return {};
    return arith::ShRSIOp::create(
        b, value,
        arith::ConstantIntOp::create(b, word,
                                     std::min(shift, word.getWidth() - 1)));
  }
  Value lhs = getAsWord(b, product.getLhs(), word);
  Value rhs = getAsWord(b, product.getRhs(), word);
  if (!lhs || !rhs)
    return {};
  if (shift == 0)
    return arith::MulIOp::create(b, lhs, rhs);
  return dataflow::MulShiftOp::create(b, lhs, rhs, shift);
}

static void narrow(arith::TruncIOp truncation, IntegerType word) {
  auto wideType = dyn_cast<IntegerType>(truncation.getIn().getType());
  if (!wideType || wideType.getWidth() <= word.getWidth())
    return;
  Value wide = truncation.getIn();
  APInt amount;
  unsigned shift = 0;
  if (Operation *op = wide.getDefiningOp();
      isa_and_present<arith::ShRSIOp, arith::ShRUIOp>(op) &&
      matchPattern(op->getOperand(1), m_ConstantInt(&amount))) {
    wide = op->getOperand(0);
    shift = amount.getLimitedValue(wideType.getWidth());
  }
  // Then the kept bits are all bits of the exact product, whatever the shift's
  // kind and even if the wide product wrapped.
  unsigned kept = truncation.getType().getIntOrFloatBitWidth();
  if (kept > word.getWidth() || shift > word.getWidth() ||
      shift + kept > wideType.getWidth())
    return;

  ImplicitLocOpBuilder b(wide.getLoc(), truncation);
  Value result = getShiftedWord(b, wide, shift, word);
  if (!result)
    return;
  if (kept < word.getWidth())
    result = arith::TruncIOp::create(b, truncation.getType(), result);
  truncation.replaceAllUsesWith(result);
}

void espalier::narrowScaledProducts(Operation *root, IntegerType word) {
  root->walk([&](arith::TruncIOp truncation) { narrow(truncation, word); });
}
