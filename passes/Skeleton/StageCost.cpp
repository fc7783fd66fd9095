//===- StageCost.cpp - Guesses the time of a stage ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "StageCost.h"

#include "Footprint.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

namespace {
class CostEstimator {
public:
  explicit CostEstimator(const SymbolTable &symbols) : symbols(symbols) {}
  double estimate(func::FuncOp function);
  double estimate(Region &region);

private:
  double estimate(Operation *op);

  const SymbolTable &symbols;
  DenseMap<Operation *, double> known;
};
} // namespace

double CostEstimator::estimate(func::FuncOp function) {
  // Nothing is known of a C function, nor yet of one that is being estimated.
  constexpr double unknownCost = 10000;
  auto [entry, isNew] = known.try_emplace(function, unknownCost);
  if (!isNew || function.isExternal())
    return entry->second;
  double cost = estimate(function.getBody());
  return known[function] = cost;
}

double CostEstimator::estimate(Region &region) {
  double sum = 0;
  for (Operation &op : region.getOps())
    sum += estimate(&op);
  return sum;
}

double CostEstimator::estimate(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return estimate(symbols.lookup<func::FuncOp>(call.getCallee()));
  if (usesHost(op))
    return 100;
  if (op->getName().getDialectNamespace() == "math" ||
      isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
          arith::RemUIOp>(op))
    return 10;
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() || isa<func::FuncOp>(op))
    return 0;

  double inside = 0;
  for (Region &region : op->getRegions())
    inside += estimate(region);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    std::optional<APInt> count = loop.getStaticTripCount();
    return inside * (count ? count->roundToDouble() : assumedCount);
  }
  return 1 + (isa<scf::IfOp>(op) ? inside / 2 : inside);
}

/// Far above any real time, and far enough below overflow.
constexpr double maxCost = 1e15;

double skeleton::getCoreCost(spatial::CoreOp core) {
  return std::min(CostEstimator(SymbolTable(core)).estimate(core.getRegion()),
                  maxCost);
}

double skeleton::getCallCost(Operation *stage, const SymbolTable &symbols) {
  if (auto seq = dyn_cast<SeqOp>(stage); seq && seq.getCost())
    return std::min(double(*seq.getCost()), maxCost);
  return std::min(CostEstimator(symbols).estimate(getCallee(stage, symbols)),
                  maxCost);
}
