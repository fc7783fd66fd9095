//===- DataflowOps.cpp - The dataflow dialect -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "dialects/Versioning.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace espalier::dataflow;

#include "espalier/Dialect/Dataflow/DataflowDialect.cpp.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/Dataflow/DataflowOps.cpp.inc"

namespace {
struct DataflowInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void DataflowDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "espalier/Dialect/Dataflow/DataflowOps.cpp.inc"
      >();
  addInterfaces<DataflowInliner, VersionedBytecode<1>>();
}

Operation *DataflowDialect::materializeConstant(OpBuilder &builder,
                                                Attribute value, Type type,
                                                Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

bool espalier::dataflow::isEndlessLoop(Operation *loop) {
  auto whileOp = dyn_cast<scf::WhileOp>(loop);
  return whileOp &&
         matchPattern(whileOp.getConditionOp().getCondition(), m_One());
}

bool espalier::dataflow::neverReturns(Operation *function) {
  // The grains and functions that every run enters.
  SetVector<Operation *> entered;
  entered.insert(function);
  SymbolTableCollection symbols;
  for (size_t next = 0; next < entered.size(); ++next) {
    Region &body = entered[next]->getRegion(0);
    if (body.empty())
      continue;
    for (Operation &op : body.front()) {
      if (isEndlessLoop(&op))
        return true;
      if (isa<GrainOp>(op))
        entered.insert(&op);
      if (auto call = dyn_cast<func::CallOp>(op))
        entered.insert(call.resolveCallableInTable(&symbols));
    }
  }
  return false;
}

//===----------------------------------------------------------------------===//
// MulShiftOp
//===----------------------------------------------------------------------===//

static APInt shiftedProduct(const APInt &lhs, const APInt &rhs,
                            unsigned shift) {
  unsigned wide = 2 * lhs.getBitWidth();
  return (lhs.sext(wide) * rhs.sext(wide)).ashr(shift);
}

APInt MulShiftOp::evaluate(const APInt &lhs, const APInt &rhs, unsigned shift) {
  return shiftedProduct(lhs, rhs, shift).trunc(lhs.getBitWidth());
}

LogicalResult MulShiftOp::verify() {
  if (getShift() > getType().getWidth())
    return emitOpError() << "shifts by " << getShift() << ", but " << getType()
                         << " has only " << getType().getWidth() << " bits";
  return success();
}

OpFoldResult MulShiftOp::fold(FoldAdaptor adaptor) {
  auto lhs = dyn_cast_if_present<IntegerAttr>(adaptor.getLhs());
  auto rhs = dyn_cast_if_present<IntegerAttr>(adaptor.getRhs());
  if (rhs && rhs.getValue().isZero())
    return rhs;
  if (!lhs || !rhs)
    return {};
  return IntegerAttr::get(getType(),
                          evaluate(lhs.getValue(), rhs.getValue(), getShift()));
}

void MulShiftOp::inferResultRanges(ArrayRef<ConstantIntRanges> ranges,
                                   SetIntRangeFn setResultRange) {
  // A product is monotonic in each operand, so its extremes lie at corners.
  SmallVector<APInt> corners;
  for (const APInt &lhs : {ranges[0].smin(), ranges[0].smax()})
    for (const APInt &rhs : {ranges[1].smin(), ranges[1].smax()})
      corners.push_back(shiftedProduct(lhs, rhs, getShift()));
  auto [low, high] = std::ranges::minmax(
      corners, [](const APInt &a, const APInt &b) { return a.slt(b); });
  unsigned width = getType().getWidth();
  setResultRange(
      getResult(),
      low.isSignedIntN(width) && high.isSignedIntN(width)
          ? ConstantIntRanges::fromSigned(low.trunc(width), high.trunc(width))
          : ConstantIntRanges::maxRange(width));
}

//===----------------------------------------------------------------------===//
// AssumeOp
//===----------------------------------------------------------------------===//

LogicalResult AssumeOp::verify() {
  unsigned width = getType().getWidth();
  if (getMin() > getMax() || !llvm::isIntN(width, getMin()) ||
      !llvm::isIntN(width, getMax()))
    return emitOpError() << "needs a range of " << getType() << ", but has ["
                         << getMin() << ", " << getMax() << "]";
  return success();
}

ConstantIntRanges AssumeOp::getRange() {
  unsigned width = getType().getWidth();
  return ConstantIntRanges::fromSigned(
      APInt(width, getMin(), /*isSigned=*/true),
      APInt(width, getMax(), /*isSigned=*/true));
}

OpFoldResult AssumeOp::fold(FoldAdaptor adaptor) {
  return dyn_cast_if_present<IntegerAttr>(adaptor.getValue());
}

void AssumeOp::inferResultRanges(ArrayRef<ConstantIntRanges> ranges,
                                 SetIntRangeFn setResultRange) {
  APInt low = llvm::APIntOps::smax(ranges[0].smin(), getRange().smin());
  APInt high = llvm::APIntOps::smin(ranges[0].smax(), getRange().smax());
  setResultRange(getResult(), low.sle(high)
                                  ? ConstantIntRanges::fromSigned(low, high)
                                  : ranges[0]);
}

//===----------------------------------------------------------------------===//
// YieldOp
//===----------------------------------------------------------------------===//

LogicalResult YieldOp::verify() {
  if (getValues().getTypes() != getParentOp().getResultTypes())
    return emitOpError() << "yields (" << getValues().getTypes()
                         << "), but its grain gives ("
                         << getParentOp().getResultTypes() << ")";
  return success();
}
