//===- Rewrites.cpp - Steps that upstream has no pass for -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace espalier;

/// Copies each tensor that `yield` passes on into the loop's own `carried`. The
/// loop then needs one buffer, in place of a new one for each iteration.
static void updateInPlace(Operation *yield, ValueRange carried) {
  ImplicitLocOpBuilder builder(yield->getLoc(), yield);
  SmallVector<std::pair<OpOperand *, Value>> updates;
  for (auto [next, old] : llvm::zip(yield->getOpOperands(), carried)) {
    auto type = dyn_cast<RankedTensorType>(old.getType());
    if (!type || !type.hasStaticShape() || next.get().getType() != type ||
        next.get() == old)
      continue;
    // The copies would overwrite tensors that trade places.
    if (llvm::is_contained(carried, next.get()))
      next.set(bufferization::AllocTensorOp::create(builder, type, ValueRange(),
                                                    next.get()));
    updates.emplace_back(&next, old);
  }
  for (auto [next, old] : updates)
    next->set(linalg::CopyOp::create(builder, next->get(), old).getResult(0));
}

/// Lifting branches to loops leaves poison for the paths that need no value.
static void replaceByEmptyTensor(IRRewriter &rewriter, Operation *poison) {
  auto type = dyn_cast<RankedTensorType>(poison->getResult(0).getType());
  if (!type)
    return;
  SmallVector<Value> sizes(
      type.getNumDynamicDims(),
      arith::ConstantIndexOp::create(rewriter, poison->getLoc(), 0));
  rewriter.replaceOpWithNewOp<bufferization::AllocTensorOp>(poison, type,
                                                            sizes);
}

LogicalResult input::prepareTensors(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    // What fails to be broken up is reported by bufferization.
    if (auto pack = dyn_cast<linalg::PackOp>(op)) {
      (void)linalg::lowerPack(rewriter, pack);
    } else if (auto unpack = dyn_cast<linalg::UnPackOp>(op)) {
      (void)linalg::lowerUnPack(rewriter, unpack);
    } else if (isa<ub::PoisonOp>(op)) {
      replaceByEmptyTensor(rewriter, op);
    } else if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op)) {
      if (auto parts = softmax.decomposeOperation(rewriter); succeeded(parts))
        rewriter.replaceOp(op, *parts);
    }
  });
  RewritePatternSet patterns(module.getContext());
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  if (failed(applyPatternsGreedily(module, std::move(patterns))))
    return failure();
  module.walk([](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      updateInPlace(loop.getBody()->getTerminator(), loop.getRegionIterArgs());
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      updateInPlace(loop.getYieldOp(), loop.getAfterArguments());
  });
  return success();
}

/// Runs the iterations in order, and reduces in that order.
static void serialize(IRRewriter &rewriter, scf::ParallelOp op) {
  auto iterate = [&](OpBuilder &body, Location, ValueRange counters,
                     ValueRange partial) {
    IRMapping mapping;
    auto cloneBody = [&](Block &block, ValueRange arguments) {
      mapping.map(block.getArguments(), arguments);
      for (Operation &step : block.without_terminator())
        body.clone(step, mapping);
      return llvm::map_to_vector(
          block.getTerminator()->getOperands(),
          [&](Value value) { return mapping.lookupOrDefault(value); });
    };
    auto terms = cloneBody(*op.getBody(), counters);
    scf::ValueVector sums;
    for (auto [reduction, sum, term] : llvm::zip_equal(
             op.getBody()->getTerminator()->getRegions(), partial, terms))
      sums.push_back(cloneBody(reduction.front(), {sum, term}).front());
    return sums;
  };
  rewriter.replaceOp(op,
                     scf::buildLoopNest(rewriter, op.getLoc(),
                                        op.getLowerBound(), op.getUpperBound(),
                                        op.getStep(), op.getInitVals(), iterate)
                         .results);
}

static void lowerIndexOp(IRRewriter &rewriter, Operation *op) {
  static constexpr std::pair<StringLiteral, StringLiteral> twins[] = {
      {"add", "addi"},
      {"sub", "subi"},
      {"mul", "muli"},
      {"divs", "divsi"},
      {"divu", "divui"},
      {"ceildivs", "ceildivsi"},
      {"ceildivu", "ceildivui"},
      {"floordivs", "floordivsi"},
      {"rems", "remsi"},
      {"remu", "remui"},
      {"maxs", "maxsi"},
      {"maxu", "maxui"},
      {"mins", "minsi"},
      {"minu", "minui"},
      {"shl", "shli"},
      {"shrs", "shrsi"},
      {"shru", "shrui"},
      {"and", "andi"},
      {"or", "ori"},
      {"xor", "xori"},
      {"casts", "index_cast"},
      {"castu", "index_castui"}};
  TypedAttr constant;
  if (matchPattern(op, m_Constant(&constant))) {
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, constant);
  } else if (isa<index::SizeOfOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(
        op, IndexType::kInternalStorageBitWidth);
  } else if (auto compare = dyn_cast<index::CmpOp>(op)) {
    rewriter.replaceOpWithNewOp<arith::CmpIOp>(
        op, *arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred())),
        compare.getLhs(), compare.getRhs());
  } else {
    const auto *twin = llvm::find_if(twins, [&](const auto &names) {
      return names.first == op->getName().stripDialect();
    });
    rewriter.replaceOp(
        op, rewriter.create(op->getLoc(),
                            rewriter.getStringAttr("arith." + twin->second),
                            op->getOperands(), op->getResultTypes()));
  }
}

static void lowerAtomicUpdate(IRRewriter &rewriter, memref::AtomicRMWOp op) {
  Location loc = op.getLoc();
  Value old =
      memref::LoadOp::create(rewriter, loc, op.getMemref(), op.getIndices());
  Value updated = op.getKind() == arith::AtomicRMWKind::assign
                      ? op.getValue()
                      : arith::getReductionOp(op.getKind(), rewriter, loc, old,
                                              op.getValue());
  memref::StoreOp::create(rewriter, loc, updated, op.getMemref(),
                          op.getIndices());
  rewriter.replaceOp(op, old);
}

void input::lowerScalarOps(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto loop = dyn_cast<scf::ParallelOp>(op))
      serialize(rewriter, loop);
    else if (auto update = dyn_cast<memref::AtomicRMWOp>(op))
      lowerAtomicUpdate(rewriter, update);
    else if (op->getDialect() && op->getDialect()->getNamespace() == "index")
      lowerIndexOp(rewriter, op);
  });
}
