//===- CostModel.h - Estimates of size and frequency ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_COSTMODEL_H
#define ESPALIER_PASSES_COMMON_COSTMODEL_H

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "passes/Common/Size.h"

namespace espalier {

/// A test that a branch can make by itself, on an integer.
struct BranchCondition {
  spatial::Test test;
  mlir::Value subject;
};

/// Sees through a comparison with zero in an `i1`.
BranchCondition analyzeCondition(mlir::Value condition);

/// Whether `op` is a load or a store whose array is a bank.
bool accessesBank(mlir::Operation *op);

/// Estimates how much of a core's memory ops take, from a fabric's costs.
class CostModel {
public:
  /// Without a fabric, every op takes one word.
  explicit CostModel(spatial::FabricAttr fabric) : fabric(fabric) {}

  Size getCapacity() const { return fabric.getCapacity() * wordSize; }
  bool hasBanks() const { return fabric.getBankCost().has_value(); }

  /// The size of any op of this name.
  Size getSize(llvm::StringRef opName) const;
  /// The size of `op` with its constant operands, without its regions.
  Size getOwnSize(mlir::Operation *op) const;
  /// The size of `op` with all that it holds.
  Size getTotalSize(mlir::Operation *op) const;
  /// What a core pays once for all of its ops with this name.
  Size getSharedSize(mlir::OperationName name) const;
  /// The size of one end of a message.
  Size getTransferSize() const;

  /// Whether each partition that needs the result of `op` computes it anew,
  /// because that is cheaper than a message.
  bool isRecomputed(mlir::Operation *op) const;

private:
  /// Whether `value` depends on loop counters alone, through ops that take no
  /// more than `budget`, which is reduced by their size.
  bool isCounterExpression(mlir::Value value, Size &budget) const;

  spatial::FabricAttr fabric;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_COSTMODEL_H
