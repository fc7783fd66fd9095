//===- UnrollInPart.cpp - Several iterations at once ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "CountedLoops.h"

#include "espalier/Passes/Select/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace espalier {
#define GEN_PASS_DEF_UNROLLINPART
#include "espalier/Passes/Select/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

/// The operations of `body`, if it becomes a single block.
static std::optional<unsigned> getStraightCost(Block &body,
                                               unsigned processors) {
  unsigned cost = 1;
  for (Operation &op : body) {
    unsigned limit = getGuardLimit(processors), inner = 0;
    if (isa<func::CallOp, memref::AllocOp, memref::AllocaOp, memref::CopyOp>(
            op) ||
        (op.getNumRegions() != 0 && !isa<scf::IfOp>(op)))
      return std::nullopt;
    for (Region &arm : op.getRegions()) {
      std::optional<unsigned> guarded = getGuardedCost(arm, limit - inner);
      if (!guarded)
        return std::nullopt;
      inner += *guarded;
    }
    cost += estimateOperations(&op) + inner;
  }
  return cost;
}

/// The longest chain of operations by which an iteration waits for the last.
static unsigned getRecurrence(scf::ForOp loop) {
  DenseMap<Value, unsigned> depths;
  for (Value carried : loop.getRegionIterArgs())
    depths[carried] = 0;
  unsigned longest = 0;
  loop.getBody()->walk([&](Operation *op) {
    SmallVector<Value> inputs(op->getOperands());
    for (Region &arm : op->getRegions())
      for (Block &block : arm)
        llvm::append_range(inputs, block.getTerminator()->getOperands());
    for (Value input : inputs) {
      if (!depths.contains(input))
        continue;
      unsigned depth = depths[input] + std::min(estimateOperations(op), 6U);
      for (Value result : op->getResults())
        depths[result] = std::max(depths[result], depth);
      if (op == loop.getBody()->getTerminator())
        longest = std::max(longest, depth);
    }
  });
  return longest;
}

static unsigned chooseFactor(scf::ForOp loop, unsigned processors) {
  std::optional<unsigned> cost = getStraightCost(*loop.getBody(), processors);
  if (!cost)
    return 1;
  // Enough work to outweigh filling and draining the pipelines, unless a chain
  // from one iteration to the next leaves them empty anyway.
  constexpr unsigned operationsEach = 160, longChain = 16, maxFactor = 32;
  unsigned factor = std::min(operationsEach * processors / *cost,
                             std::min(8 * processors, maxFactor));
  unsigned chain = getRecurrence(loop);
  if (chain > 0)
    factor =
        std::min(factor, std::max(longChain / chain, 2 * *cost / chain - 2));
  return llvm::bit_floor(
      std::min<uint64_t>(factor, getStaticTrips(loop).value_or(maxFactor)));
}

/// Puts a loop before `loop` that takes its iterations `factor` at a time.
static void peelGroups(scf::ForOp loop, unsigned factor, APInt step,
                       const LateStores &late) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  auto steps = [&](unsigned count) -> Value {
    return arith::ConstantOp::create(
        builder,
        builder.getIntegerAttr(loop.getStep().getType(), step * count));
  };
  Value lower = loop.getLowerBound(), stride = steps(factor);
  Value upper =
      loop.getUnsignedCmp()
          ? builder.createOrFold<arith::MaxUIOp>(loop.getUpperBound(), lower)
          : builder.createOrFold<arith::MaxSIOp>(loop.getUpperBound(), lower);
  Value rest = builder.createOrFold<arith::RemUIOp>(
      builder.createOrFold<arith::SubIOp>(upper, lower), stride);
  Value middle = builder.createOrFold<arith::SubIOp>(upper, rest);
  if (late.areSafe)
    middle = arith::SelectOp::create(builder, late.areSafe, middle, lower);
  auto groups = scf::ForOp::create(
      builder, lower, middle, stride, loop.getInitArgs(),
      [](OpBuilder &, Location, Value, ValueRange) {}, loop.getUnsignedCmp());
  builder.setInsertionPointToStart(groups.getBody());
  SmallVector<Value> carried(groups.getRegionIterArgs());
  SmallVector<Operation *> delayed;
  for (unsigned copy : llvm::seq(factor)) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(),
                builder.createOrFold<arith::AddIOp>(groups.getInductionVar(),
                                                    steps(copy)));
    mapping.map(loop.getRegionIterArgs(), carried);
    for (Operation &op : loop.getBody()->without_terminator()) {
      if (late.stores.contains(&op))
        delayed.push_back(op.clone(mapping));
      else
        builder.clone(op, mapping);
    }
    for (auto [value, yielded] :
         llvm::zip_equal(carried, loop.getYieldedValues()))
      value = mapping.lookupOrDefault(yielded);
  }
  for (Operation *store : delayed)
    builder.insert(store);
  scf::YieldOp::create(builder, carried);
  loop.setLowerBound(middle);
  loop.getInitArgsMutable().assign(groups.getResults());
}

/// Leaves `loop` the iterations that fill no group.
static void peelAllGroups(scf::ForOp loop, unsigned processors) {
  APInt step;
  unsigned factor = chooseFactor(loop, processors);
  if (factor < 2 || !matchPattern(loop.getStep(), m_ConstantInt(&step)) ||
      !step.isStrictlyPositive())
    return;
  hoistAssertions(loop);
  // The arrays of a static loop seldom need a test to tell them apart.
  LateStores late =
      getStaticTrips(loop) ? LateStores() : findLateStores(loop, factor);
  // Smaller groups serve short loops, and what the large ones leave.
  for (; factor > 1; factor /= 4)
    if (llvm::Log2_32(factor) + 1 < step.countl_zero() &&
        getStaticTrips(loop).value_or(factor) >= factor)
      peelGroups(loop, factor, step, late);
}

static void skipLoop(scf::ForOp loop) {
  loop.replaceAllUsesWith(loop.getInitArgs());
  loop.erase();
}

namespace {
struct UnrollInPartPass : espalier::impl::UnrollInPartBase<UnrollInPartPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk([&](scf::ForOp loop) {
      peelAllGroups(loop, processors);
      if (getStaticTrips(loop) == 0)
        skipLoop(loop);
    });
    getOperation().walk([&](scf::WhileOp loop) {
      if (!getStraightCost(*loop.getAfterBody(), processors))
        return;
      if (scf::ForOp counted = peelSureIterations(loop)) {
        peelAllGroups(counted, processors);
        skipLoop(counted);
      }
    });
  }
};
} // namespace
