//===- SplitLoops.cpp - Cutting loops where arrays are cut ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Decompose/Pieces.h"

using namespace mlir;
using namespace espalier;

/// The passes of `loop` at which an access starts on other pieces, then the
/// number of its passes.
static SmallVector<int64_t> findCuts(scf::ForOp loop,
                                     const PiecesOfArrays &arrays) {
  Value counter = loop.getInductionVar();
  int64_t passes = getPasses(counter).value_or(0);
  std::set<int64_t> cuts = {passes};
  loop.walk([&](Operation *op) {
    if (!isa<memref::LoadOp, memref::StoreOp>(op))
      return;
    const auto *array = arrays.find(op->getOperands().end()[-2]);
    std::optional<LinearIndex> index = LinearIndex::analyze(getIndex(op));
    if (array == arrays.end() || !index || !index->factors.contains(counter))
      return;
    auto piecesAt = [&](int64_t pass) {
      return findPieces(array->second, index->fix(counter, pass));
    };
    // The index is monotonic, so each change can be found by bisection.
    for (int64_t pass = 0; pass < passes; cuts.insert(pass)) {
      auto rest = llvm::seq(pass, passes);
      pass += llvm::partition_point(rest,
                                    [&, now = piecesAt(pass)](int64_t later) {
                                      return piecesAt(later) == now;
                                    }) -
              rest.begin();
    }
  });
  return llvm::to_vector(cuts);
}

/// Builds the passes of `loop` from `first` up to `last`, and returns the
/// values that they carry on.
static SmallVector<Value> cloneRange(ImplicitLocOpBuilder &b, scf::ForOp loop,
                                     int64_t first, int64_t last,
                                     ValueRange carried) {
  auto constant = [&](int64_t number) -> Value {
    Type type = loop.getInductionVar().getType();
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, number));
  };
  auto cloneBody = [&](Value counter, ValueRange arguments) {
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), counter);
    mapping.map(loop.getRegionIterArgs(), arguments);
    for (Operation &op : loop.getBody()->without_terminator())
      b.clone(op, mapping);
    return llvm::map_to_vector(loop.getYieldedValues(), [&](Value value) {
      return mapping.lookupOrDefault(value);
    });
  };
  if (last == first + 1)
    return cloneBody(constant(first), carried);

  Value zero = constant(0), passes = constant(last - first), one = constant(1);
  auto part = scf::ForOp::create(b, zero, passes, one, carried);
  part.setUnsignedCmp(true);
  OpBuilder::InsertionGuard guard(b);
  part.getBody()->clear();
  b.setInsertionPointToStart(part.getBody());
  Value counter =
      b.createOrFold<arith::AddIOp>(part.getInductionVar(), constant(first));
  scf::YieldOp::create(b, cloneBody(counter, part.getRegionIterArgs()));
  return part.getResults();
}

/// Returns the first op that replaces `loop`, or null if it stays.
static Operation *splitLoop(scf::ForOp loop, const PiecesOfArrays &arrays,
                            int64_t &room) {
  SmallVector<int64_t> cuts = findCuts(loop, arrays);
  int64_t growth = 0;
  loop.walk([&](Operation *) { growth += cuts.size() - 1; });
  if (growth == 0 || growth > room)
    return nullptr;
  room -= growth;

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Operation *before = loop->getPrevNode();
  SmallVector<Value> carried = loop.getInitArgs();
  int64_t first = 0;
  for (int64_t last : cuts)
    carried = cloneRange(b, loop, std::exchange(first, last), last, carried);
  Operation *replacement =
      before ? before->getNextNode() : &loop->getBlock()->front();
  loop.replaceAllUsesWith(carried);
  loop.erase();
  return replacement;
}

/// Outer loops come first, since their parts leave less to cut inside.
static void splitLoopsIn(Block &block, const PiecesOfArrays &arrays,
                         int64_t &room) {
  for (Operation *op = &block.front(); op; op = op->getNextNode()) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      if (Operation *replacement = splitLoop(loop, arrays, room))
        op = replacement;
    for (Region &region : op->getRegions())
      for (Block &nested : region)
        if (!nested.empty())
          splitLoopsIn(nested, arrays, room);
  }
}

void espalier::splitLoops(func::FuncOp main, const PiecesOfArrays &arrays,
                          int64_t maxOps) {
  splitLoopsIn(main.front(), arrays, maxOps);
}
