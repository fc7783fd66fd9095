//===- PackVectors.cpp - Packs isomorphic code into vectors ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Vectorize/Passes.h"
#include "passes/Common/WhileLoops.h"
#include "passes/Vectorize/BlockGraph.h"
#include "passes/Vectorize/Lifetimes.h"
#include "passes/Vectorize/Vectors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

namespace espalier {
#define GEN_PASS_DEF_PACKVECTORS
#include "espalier/Passes/Vectorize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::packing;

namespace {
/// Packs the blocks of a function, from the inside out.
class BlockPacker {
public:
  BlockPacker(func::FuncOp function, unsigned vectorBits)
      : function(function), vectorBits(vectorBits), freeAccesses(function) {}

  void run();

private:
  void fuseArraySteps();
  void packBlock(Block &block);
  void packWindow(ArrayRef<Operation *> window);
  void emitPack(OpBuilder &builder, const BlockGraph &graph,
                const Packing &packing, ArrayRef<NodeId> lanes);
  void emitAccess(OpBuilder &builder, const BlockGraph &graph,
                  ArrayRef<NodeId> lanes);

  func::FuncOp function;
  unsigned vectorBits;
  FreeAccesses freeAccesses;
  Vectors vectors;
  /// The arguments that the loop in hand is to carry as vectors.
  SmallVector<SmallVector<Value>> carried;
};

struct PackVectorsPass : espalier::impl::PackVectorsBase<PackVectorsPass> {
  using Base::Base;

  void runOnOperation() final {
    if (bits < 128 || bits > 2048 || !llvm::has_single_bit(bits.getValue())) {
      emitError(getOperation().getLoc())
          << "the bits of a vector must be a power of two from 128 to 2048, "
             "but are "
          << bits.getValue();
      return signalPassFailure();
    }
    for (auto function : getOperation().getOps<func::FuncOp>())
      BlockPacker(function, bits).run();
  }
};
} // namespace

void BlockPacker::emitPack(OpBuilder &builder, const BlockGraph &graph,
                           const Packing &packing, ArrayRef<NodeId> lanes) {
  Operation *packed = graph.ops[lanes.front()]->clone();
  for (OpOperand &operand : packed->getOpOperands()) {
    SmallVector<Value> scalars;
    for (NodeId lane : lanes)
      scalars.push_back(graph.ops[lane]->getOperand(operand.getOperandNumber() ^
                                                    packing.isSwapped[lane]));
    operand.set(vectors.gather(builder, scalars));
  }
  packed->getResult(0).setType(packed->getOperand(0).getType());
  // A vector may take only the liberties that all of its lanes may.
  auto flagged = cast<arith::ArithFastMathInterface>(packed);
  arith::FastMathFlags flags = arith::FastMathFlags::fast;
  SmallVector<Value> scalars;
  for (NodeId lane : lanes) {
    flags = flags & cast<arith::ArithFastMathInterface>(graph.ops[lane])
                        .getFastMathFlagsAttr()
                        .getValue();
    scalars.push_back(graph.values[lane]);
  }
  packed->setAttr(flagged.getFastMathAttrName(),
                  builder.getAttr<arith::FastMathFlagsAttr>(flags));
  vectors.scatter(builder, builder.insert(packed)->getResult(0), scalars);
  for (NodeId lane : lanes)
    graph.ops[lane]->erase();
}

void BlockPacker::emitAccess(OpBuilder &builder, const BlockGraph &graph,
                             ArrayRef<NodeId> lanes) {
  bool isStore = !graph.values[lanes.front()];
  SmallVector<Operation *> ops;
  SmallVector<Value> scalars;
  for (NodeId lane : lanes) {
    ops.push_back(graph.ops[lane]);
    scalars.push_back(isStore ? ops.back()->getOperand(0) : graph.values[lane]);
  }
  Operation *merged = freeAccesses.merge(
      builder, ops, isStore ? vectors.gather(builder, scalars) : Value());
  if (!isStore)
    vectors.scatter(builder, merged->getResult(0), scalars);
  for (Operation *op : ops)
    op->erase();
}

void BlockPacker::packWindow(ArrayRef<Operation *> window) {
  BlockGraph graph(window, vectorBits, freeAccesses);
  Packing packing = pack(graph.problem);
  if (packing.packs.empty())
    return;
  for (ArrayRef<NodeId> lanes : packing.packs)
    if (!lanes.empty() && !graph.ops[lanes.front()])
      carried.push_back(llvm::map_to_vector(
          lanes, [&](NodeId lane) { return graph.values[lane]; }));

  Operation *end = window.back()->getNextNode();
  OpBuilder builder(end);
  for (NodeId leader : llvm::cantFail(schedule(graph.problem, packing))) {
    ArrayRef<NodeId> lanes = packing.getGroup(leader);
    if (lanes.size() > 1 && graph.problem.nodes[leader].offset)
      emitAccess(builder, graph, lanes);
    else if (lanes.size() > 1)
      emitPack(builder, graph, packing, lanes);
    else if (graph.ops[leader])
      graph.ops[leader]->moveBefore(end);
  }
}

void BlockPacker::packBlock(Block &block) {
  // The search takes more than linear time.
  constexpr size_t windowLength = 4096;
  if (!block.mightHaveTerminator())
    return;
  auto ops = llvm::to_vector(llvm::make_pointer_range(block));
  for (ArrayRef<Operation *> rest = ArrayRef(ops).drop_back(); rest.size() > 1;
       rest = rest.drop_front(std::min(windowLength, rest.size())))
    packWindow(rest.take_front(windowLength));
}

/// Code that works on one whole array after another keeps them all live.
void BlockPacker::fuseArraySteps() {
  Block &block = function.front();
  auto original = llvm::to_vector(llvm::make_pointer_range(block));
  freeAccesses.shortenLifetimes();
  uint64_t before = sumLifetimes(block);
  orderByDemand(block, /*width=*/1);
  freeAccesses.shortenLifetimes();
  if (2 * sumLifetimes(block) > before)
    for (Operation *op : original)
      op->moveBefore(&block, block.end());
}

void BlockPacker::run() {
  if (!freeAccesses.empty())
    fuseArraySteps();
  function.walk([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op);
        loop && llvm::count_if(loop.getResultTypes(), isPackable) > 1)
      op = convertToWhile(loop);
    if (!isa<FunctionOpInterface, scf::WhileOp, scf::ForOp, scf::IfOp>(op))
      return;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        packBlock(block);
    if (!carried.empty())
      vectors.carry(cast<scf::WhileOp>(op), std::exchange(carried, {}));
  });
  vectors.finish();
  freeAccesses.shortenLifetimes();
}
