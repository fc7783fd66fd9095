//===- RaiseStreams.cpp - Streams become an argument and a result ---------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Entry/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_RAISESTREAMS
#include "espalier/Passes/Entry/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
/// The reads or the writes of a program, in order.
struct Stream {
  /// Adds an op, unless it is unknown how often that runs.
  LogicalResult add(Operation *op, Type type, func::FuncOp main);
  /// Calls `access` in the place of each op, with the index of its number.
  void replace(func::FuncOp main,
               function_ref<void(ImplicitLocOpBuilder &, Operation *, Value)>
                   access) const;

  SmallVector<Operation *> ops;
  int64_t count = 0;
  /// `f64` if the types differ.
  Type type;
  bool isMixed = false;
};

struct RaiseStreamsPass : espalier::impl::RaiseStreamsBase<RaiseStreamsPass> {
  void runOnOperation() final;
};
} // namespace

LogicalResult Stream::add(Operation *op, Type number, func::FuncOp main) {
  constexpr uint64_t mostNumbers = 1 << 30;
  uint64_t runs = 1;
  for (Operation *outer = op->getParentOp(); outer != main;
       outer = outer->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(outer);
    std::optional<APInt> trips =
        loop ? loop.getStaticTripCount() : std::nullopt;
    runs *= trips ? trips->getLimitedValue(mostNumbers) : 0;
    if (!trips || runs >= mostNumbers)
      return emitError(op->getLoc(),
                       "a function takes and gives a fixed count of numbers, "
                       "but it is not known how often this runs");
  }
  ops.push_back(op);
  count += runs;
  isMixed |= type && type != number;
  type = isMixed ? Float64Type::get(op->getContext()) : number;
  return success();
}

void Stream::replace(
    func::FuncOp main,
    function_ref<void(ImplicitLocOpBuilder &, Operation *, Value)> access)
    const {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(main.getLoc(), &main.front());
  Value cursor = memref::AllocaOp::create(
      builder, MemRefType::get({}, builder.getIndexType()));
  memref::StoreOp::create(builder, arith::ConstantIndexOp::create(builder, 0),
                          cursor);
  Value one = arith::ConstantIndexOp::create(builder, 1);
  for (Operation *op : ops) {
    builder.setInsertionPoint(op);
    builder.setLoc(op->getLoc());
    Value index = memref::LoadOp::create(builder, cursor);
    access(builder, op, index);
    memref::StoreOp::create(builder, arith::AddIOp::create(builder, index, one),
                            cursor);
    op->erase();
  }
}

static void raiseReads(const Stream &reads, func::FuncOp main) {
  (void)main.insertArgument(0, MemRefType::get(reads.count, reads.type), {},
                            main.getLoc());
  reads.replace(
      main, [&](ImplicitLocOpBuilder &builder, Operation *op, Value index) {
        op->replaceAllUsesWith(
            memref::LoadOp::create(builder, main.getArgument(0), index));
      });
}

static void raiseWrites(const Stream &writes, func::FuncOp main) {
  auto start = OpBuilder::atBlockBegin(&main.front());
  Value array = memref::AllocOp::create(
      start, main.getLoc(), MemRefType::get(writes.count, writes.type));
  writes.replace(
      main, [&](ImplicitLocOpBuilder &builder, Operation *op, Value index) {
        Value number =
            convertScalarToDtype(builder, op->getLoc(), op->getOperand(0),
                                 writes.type, /*isUnsignedCast=*/false);
        memref::StoreOp::create(builder, number, array, index);
      });
  main.front().getTerminator()->setOperands(array);
  (void)main.insertResult(0, array.getType(), {});
}

void RaiseStreamsPass::runOnOperation() {
  auto main = getOperation().lookupSymbol<func::FuncOp>("main");
  if (!main || !main.getBody().hasOneBlock() ||
      main.getNumArguments() + main.getNumResults() != 0) {
    emitError(getOperation().getLoc(), "expected a function @main of one "
                                       "block, without arguments or results");
    return signalPassFailure();
  }
  Stream reads, writes;
  WalkResult walked = getOperation().walk([&](Operation *op) -> WalkResult {
    if (isa<dataflow::PrintOp>(op) && op->getNumOperands() == 0)
      op->erase();
    else if (isa<dataflow::WriteOp, dataflow::PrintOp>(op))
      return writes.add(op, op->getOperand(0).getType(), main);
    else if (auto read = dyn_cast<dataflow::ReadOp>(op))
      return failed(reads.add(op, read.getType(), main)) ? failure()
             : reads.isMixed
                 ? emitError(op->getLoc(), "a function takes one array, but "
                                           "this reads another type of number")
                 : success();
    return WalkResult::advance();
  });
  if (walked.wasInterrupted())
    return signalPassFailure();
  if (!reads.ops.empty())
    raiseReads(reads, main);
  if (!writes.ops.empty())
    raiseWrites(writes, main);
}
