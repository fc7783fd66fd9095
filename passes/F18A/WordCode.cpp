//===- WordCode.cpp - The code that can be translated ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selection.h"

#include "espalier/Dialect/F18A/F18AOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;

/// A core is translated even if it is too large, but only so far.
static constexpr int64_t maxArrayWords = 1 << 17;
/// Translation recurses into regions, on the small stack of a worker thread.
static constexpr unsigned maxNesting = 200;

static InFlightDiagnostic reject(Operation *op) {
  return op->emitOpError("cannot be translated to F18A code: ");
}

static LogicalResult checkWords(Operation *op, TypeRange types) {
  for (Type type : types)
    if (!type.isSignlessInteger(ga144::wordBits))
      return reject(op) << "it works on " << type << ", but a word is 'i18'";
  return success();
}

/// Checks that all results, and all operands from `first` on, are words.
static LogicalResult checkSignature(Operation *op, unsigned first = 0) {
  return failure(
      failed(checkWords(op, op->getOperands().drop_front(first).getTypes())) ||
      failed(checkWords(op, op->getResultTypes())));
}

static LogicalResult checkComparison(arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  if (!llvm::is_contained({eq, ne, slt, sge}, op.getPredicate()) ||
      !matchPattern(op.getRhs(), m_Zero()))
    return reject(op) << "only eq, ne, slt and sge against zero can be tested";
  return checkWords(op, op->getOperandTypes());
}

static LogicalResult checkLoop(scf::ForOp op) {
  if (!matchPattern(op.getLowerBound(), m_Zero()) ||
      !matchPattern(op.getStep(), m_One()))
    return reject(op) << "a loop must count from 0 in steps of 1";
  APInt bound;
  if (!op.getUnsignedCmp() &&
      !(matchPattern(op.getUpperBound(), m_ConstantInt(&bound)) &&
        bound.isNonNegative()))
    return reject(op) << "the bound of a loop must be unsigned";
  return checkSignature(op);
}

static LogicalResult checkStorage(spatial::StorageOp op) {
  MemRefType type = op.getType();
  if (type.getRank() != 1 || !type.getLayout().isIdentity())
    return reject(op) << "an array must have one dimension and no layout";
  if (type.getNumElements() > maxArrayWords)
    return reject(op) << "it holds " << type.getNumElements()
                      << " words, but a core has " << ga144::ramWords;
  if (op.getContents() && !op.getContents()->tryGetValues<APInt>())
    return reject(op) << "its contents must be dense integers";
  return checkWords(op, type.getElementType());
}

static LogicalResult checkOp(Operation *op) {
  // Only the ops checked here make conditions, indices and arrays, so their
  // users need not check them again.
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case(checkComparison)
      .Case(checkLoop)
      .Case(checkStorage)
      .Case([](spatial::SubroutineOp op) {
        return checkWords(op, op.getBody()->getArgumentTypes());
      })
      .Case([](arith::ConstantOp op) {
        Type type = op.getType();
        return type.isIndex() || type.isInteger(1) ? success()
                                                   : checkSignature(op);
      })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp>(
          [](Operation *op) { return checkWords(op, op->getOperandTypes()); })
      .Case<memref::LoadOp, memref::StoreOp>(
          [](Operation *) { return success(); })
      .Case([](dataflow::KeepOp op) {
        return isa<MemRefType>(op.getValue().getType()) ? success()
                                                        : checkSignature(op);
      })
      .Case<arith::SelectOp, scf::IfOp, scf::ConditionOp, spatial::CallOp>(
          [](Operation *op) { return checkSignature(op, 1); })
      .Case<arith::AddIOp, arith::SubIOp, arith::AndIOp, arith::OrIOp,
            arith::XOrIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp,
            arith::MulIOp, arith::MulSIExtendedOp, arith::MulUIExtendedOp,
            arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
            dataflow::AssumeOp, f18a::InvokeOp, spatial::BoundOpInterface,
            dataflow::MulShiftOp, dataflow::ReadOp, dataflow::WriteOp,
            spatial::SendOp, spatial::ReceiveOp, spatial::YieldOp, scf::WhileOp,
            scf::YieldOp>([](Operation *op) { return checkSignature(op); })
      .Default(
          [](Operation *op) { return reject(op) << "it is not word code"; });
}

static LogicalResult checkRegions(Operation *parent, unsigned depth) {
  if (depth > maxNesting && parent->getNumRegions())
    return reject(parent) << "it is nested more than " << maxNesting << " deep";
  for (Region &region : parent->getRegions())
    for (Operation &op : region.getOps())
      if (failed(checkOp(&op)) || failed(checkRegions(&op, depth + 1)))
        return failure();
  return success();
}

LogicalResult f18a::codegen::checkWordCode(spatial::CoreOp core) {
  return checkRegions(core, 0);
}
