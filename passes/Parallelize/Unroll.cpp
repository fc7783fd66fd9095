//===- Unroll.cpp - Unrolling and folding word code -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Unlike the partial evaluator, this does not share equal ops. Two taps of a
// filter that have the same product are far apart in a pipeline, and it costs
// more to carry the product there than to compute it again.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/LinearIndex.h"
#include "passes/Parallelize/Forms.h"

using namespace mlir;
using namespace espalier;

static Value createCount(OpBuilder &builder, scf::ForOp loop, int64_t number) {
  return arith::ConstantOp::create(
      builder, loop.getLoc(),
      builder.getIntegerAttr(loop.getInductionVar().getType(), number));
}

/// Copies the body of `loop`, and returns what it carries on.
static SmallVector<Value> clonePass(OpBuilder &builder, scf::ForOp loop,
                                    Value counter, ValueRange carried) {
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), counter);
  mapping.map(loop.getRegionIterArgs(), carried);
  for (Operation &op : loop.getBody()->without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(loop.getYieldedValues(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

/// Builds the passes of `loop` that are `first` plus 0 up to `count`.
static SmallVector<Value> clonePasses(OpBuilder &builder, scf::ForOp loop,
                                      Value first, int64_t count,
                                      ValueRange inits) {
  SmallVector<Value> carried = inits;
  for (int64_t pass : llvm::seq(count))
    carried =
        clonePass(builder, loop,
                  builder.createOrFold<arith::AddIOp>(
                      loop.getLoc(), first, createCount(builder, loop, pass)),
                  carried);
  return carried;
}

void espalier::unrollBy(scf::ForOp loop, int64_t factor) {
  IRRewriter rewriter(loop);
  int64_t passes = *getPasses(loop.getInductionVar()) / factor;
  if (passes == 1)
    return rewriter.replaceOp(loop,
                              clonePasses(rewriter, loop, loop.getLowerBound(),
                                          factor, loop.getInitArgs()));
  auto wider = scf::ForOp::create(
      rewriter, loop.getLoc(), loop.getLowerBound(),
      createCount(rewriter, loop, passes), loop.getStep(), loop.getInitArgs(),
      [&](OpBuilder &builder, Location loc, Value counter, ValueRange carried) {
        Value first = arith::MulIOp::create(builder, loc, counter,
                                            createCount(builder, loop, factor));
        scf::YieldOp::create(
            builder, loc, clonePasses(builder, loop, first, factor, carried));
      });
  wider.setUnsignedCmp(true);
  rewriter.replaceOp(loop, wider);
}

namespace {
class Folder {
public:
  Folder(func::FuncOp main, unsigned kept) : rewriter(main), kept(kept) {
    for (auto array : main.getOps<spatial::StorageOp>())
      if (llvm::all_of(array->getUsers(), llvm::IsaPred<memref::LoadOp>))
        tables.insert(array);
  }

  /// False if it runs out of room.
  bool simplify(Block &block, unsigned depth);

private:
  void replaceByBody(Operation *op, Region &region);
  bool foldLoad(memref::LoadOp load);
  /// Whether it has put other ops in the place of `op`.
  bool replace(Operation *op, unsigned depth);

  IRRewriter rewriter;
  unsigned kept;
  DenseSet<Value> tables;
  /// Most of the ops that are copied fold away.
  int64_t room = 8 * maxExpandedOps;
};
} // namespace

void Folder::replaceByBody(Operation *op, Region &region) {
  if (!region.empty()) {
    Operation *terminator = region.front().getTerminator();
    rewriter.inlineBlockBefore(&region.front(), op);
    op->replaceAllUsesWith(terminator->getOperands());
    terminator->erase();
  }
  op->erase();
}

bool Folder::foldLoad(memref::LoadOp load) {
  APInt index;
  if (!tables.contains(load.getMemRef()) ||
      !matchPattern(load.getIndices().front(), m_ConstantInt(&index)) ||
      index.uge(load.getMemRefType().getNumElements()))
    return false;
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      load,
      getInitialElement(load.getMemRef().getDefiningOp<spatial::StorageOp>(),
                        index.getZExtValue()));
  return true;
}

bool Folder::replace(Operation *op, unsigned depth) {
  rewriter.setInsertionPoint(op);
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return foldLoad(load);
  if (isa<dataflow::GrainOp>(op)) {
    replaceByBody(op, op->getRegion(0));
    return true;
  }
  if (APInt holds; isa<scf::IfOp>(op) &&
                   matchPattern(op->getOperand(0), m_ConstantInt(&holds))) {
    replaceByBody(op, op->getRegion(holds.isZero()));
    return true;
  }
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    if (matchPattern(loop.getUpperBound(), m_Zero())) {
      rewriter.replaceOp(loop, loop.getInitArgs());
      return true;
    }
    std::optional<int64_t> passes = getPasses(loop.getInductionVar());
    if (!passes || depth < kept)
      return false;
    room -= *passes * countOps(loop);
    if (room >= 0)
      unrollBy(loop, *passes);
    return room >= 0;
  }
  SmallVector<Value> results;
  if (op->getNumRegions() != 0 || failed(rewriter.tryFold(op, results)) ||
      results.empty())
    return false;
  rewriter.replaceOp(op, results);
  return true;
}

bool Folder::simplify(Block &block, unsigned depth) {
  for (Operation *op = &block.front(); op && room >= 0;) {
    Operation *before = op->getPrevNode();
    if (replace(op, depth)) {
      op = before ? before->getNextNode() : &block.front();
      continue;
    }
    if (isa<scf::ForOp, scf::IfOp, scf::WhileOp>(op))
      for (Region &region : op->getRegions())
        for (Block &nested : region)
          simplify(nested, depth + !isa<scf::IfOp>(op));
    op = op->getNextNode();
  }
  return room >= 0;
}

bool espalier::foldAndUnroll(func::FuncOp main, unsigned kept) {
  bool hasRoom = Folder(main, kept).simplify(main.front(), 0);
  eraseDeadOps(main);
  return hasRoom;
}
