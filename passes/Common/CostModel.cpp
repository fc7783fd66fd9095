//===- CostModel.cpp - Estimates of size and frequency --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/CostModel.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace espalier;

static std::optional<spatial::Test> getZeroTest(Operation *op) {
  auto compare = dyn_cast_if_present<arith::CmpIOp>(op);
  if (!compare || !matchPattern(compare.getRhs(), m_Zero()))
    return std::nullopt;
  switch (compare.getPredicate()) {
  case arith::CmpIPredicate::ne:
    return spatial::Test::NonZero;
  case arith::CmpIPredicate::eq:
    return spatial::Test::Zero;
  case arith::CmpIPredicate::slt:
    return spatial::Test::Negative;
  case arith::CmpIPredicate::sge:
    return spatial::Test::NonNegative;
  default:
    return std::nullopt;
  }
}

BranchCondition espalier::analyzeCondition(Value condition) {
  Operation *producer = condition.getDefiningOp();
  if (std::optional<spatial::Test> test = getZeroTest(producer))
    return {*test, producer->getOperand(0)};
  return {spatial::Test::NonZero, condition};
}

bool espalier::accessesBank(Operation *op) {
  return isa<memref::LoadOp, memref::StoreOp>(op) &&
         llvm::any_of(op->getOperands(), [](Value operand) {
           auto array = operand.getDefiningOp<spatial::StorageOp>();
           return array && array.getBank();
         });
}

Size CostModel::getSize(StringRef opName) const {
  return fabric ? toSize(fabric.getCost(opName)) : wordSize;
}

Size CostModel::getOwnSize(Operation *op) const {
  if (auto storage = dyn_cast<spatial::StorageOp>(op))
    return storage.getBank()
               ? 0
               : std::min<int64_t>(storage.getType().getNumElements(),
                                   INT32_MAX) *
                     wordSize;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() || getZeroTest(op) ||
      isa<dataflow::GrainOp, spatial::AtOp, spatial::OnOp, spatial::ComputeOp,
          spatial::ActorOp>(op))
    return 0;
  Size size = getSize(op->getName().getStringRef());
  // The arguments of a call are made by other cores than most that follow it.
  if (!fabric || op->getNumRegions() != 0 || isa<spatial::CallOp>(op))
    return size;
  if (accessesBank(op))
    size = toSize(fabric.getBankCost().value_or(0));
  for (Value operand : op->getOperands())
    if (matchPattern(operand, m_Constant()))
      size += getSize(arith::ConstantOp::getOperationName());
  return size;
}

Size CostModel::getTotalSize(Operation *op) const {
  Size size = 0;
  op->walk([&](Operation *nested) { size += getOwnSize(nested); });
  return size;
}

Size CostModel::getSharedSize(OperationName name) const {
  return fabric ? toSize(fabric.getSharedCost(name.getStringRef())) : 0;
}

Size CostModel::getTransferSize() const {
  return (getSize(spatial::SendOp::getOperationName()) +
          getSize(spatial::ReceiveOp::getOperationName())) /
         2;
}

bool CostModel::isCounterExpression(Value value, Size &budget) const {
  if (scf::getForInductionVarOwner(value) || matchPattern(value, m_Constant()))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || !isa<arith::ArithDialect>(op->getDialect()) || !isPure(op))
    return false;
  // Even a free op counts, so that the walk is bounded.
  budget -= std::max<Size>(getOwnSize(op), 1);
  return budget >= 0 && llvm::all_of(op->getOperands(), [&](Value operand) {
           return isCounterExpression(operand, budget);
         });
}

bool CostModel::isRecomputed(Operation *op) const {
  if (op->hasTrait<OpTrait::ConstantLike>() || getZeroTest(op))
    return true;
  // A cast to an index is part of the access that follows it.
  if (isa<arith::IndexCastOp>(op) && op->getResult(0).getType().isIndex())
    return true;
  Size budget = 2 * getTransferSize();
  return op->getNumResults() == 1 &&
         isCounterExpression(op->getResult(0), budget);
}
