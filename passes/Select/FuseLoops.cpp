//===- FuseLoops.cpp - Independent loops side by side ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Select/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace espalier {
#define GEN_PASS_DEF_FUSELOOPS
#include "espalier/Passes/Select/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// The names of the loop's ops, if it is short and any of them may run in vain.
static std::optional<SmallVector<OperationName>>
getLoopShape(scf::WhileOp loop) {
  // A longer body keeps the processors busy by itself.
  constexpr unsigned maxOps = 200;
  SmallVector<OperationName> names;
  for (Block *body : {loop.getBeforeBody(), loop.getAfterBody()})
    for (Operation &op : body->without_terminator()) {
      if (!isPure(&op) || names.size() == maxOps)
        return std::nullopt;
      names.push_back(op.getName());
    }
  return names;
}

/// Copies `body`, and returns the operands of its terminator.
static SmallVector<Value> inlineLoopPart(OpBuilder &builder, Block *body,
                                         ValueRange arguments) {
  IRMapping mapping;
  mapping.map(body->getArguments(), arguments);
  for (Operation &op : body->without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      body->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// A loop that has finished keeps the state with which it did, so it repeats
/// its last trip, and its results, until the others have finished too.
static scf::WhileOp fuseSideBySide(MutableArrayRef<scf::WhileOp> loops) {
  SmallVector<Value> inits;
  SmallVector<Type> types;
  for (scf::WhileOp loop : loops) {
    llvm::append_range(inits, loop.getInits());
    llvm::append_range(types, loop.getResultTypes());
  }
  size_t numResults = types.size();
  llvm::append_range(types, ValueRange(inits).getTypes());

  auto buildTrip = [&](OpBuilder &builder, Location loc, ValueRange states) {
    SmallVector<Value> results, next;
    Value any;
    for (scf::WhileOp loop : loops) {
      ValueRange state = states.slice(next.size(), loop.getInits().size());
      SmallVector<Value> tested =
          inlineLoopPart(builder, loop.getBeforeBody(), state);
      Value goesOn = tested.front();
      llvm::append_range(results, llvm::drop_begin(tested));
      for (auto [changed, kept] :
           llvm::zip_equal(inlineLoopPart(builder, loop.getAfterBody(),
                                          ArrayRef(tested).drop_front()),
                           state))
        next.push_back(arith::SelectOp::create(builder, loop.getLoc(), goesOn,
                                               changed, kept));
      any = any ? arith::OrIOp::create(builder, loc, any, goesOn) : goesOn;
    }
    llvm::append_range(results, next);
    scf::ConditionOp::create(builder, loc, any, results);
  };
  OpBuilder builder(loops.back());
  auto fused = scf::WhileOp::create(
      builder, loops.front().getLoc(), types, inits, buildTrip,
      [&](OpBuilder &builder, Location loc, ValueRange values) {
        scf::YieldOp::create(builder, loc, values.drop_front(numResults));
      });

  ValueRange results = fused.getResults();
  for (scf::WhileOp loop : loops) {
    loop.replaceAllUsesWith(results.take_front(loop.getNumResults()));
    results = results.drop_front(loop.getNumResults());
    loop.erase();
  }
  return fused;
}

/// Fuses `first` with the like loops after it. Returns the loop that is left.
static Operation *fuseFrom(scf::WhileOp first) {
  constexpr unsigned maxLoops = 16;
  auto shape = getLoopShape(first);
  if (!shape)
    return first;
  auto isState = [](Type type) { return type.isIntOrIndexOrFloat(); };
  SmallVector<scf::WhileOp> loops = {first};
  // What needs a result of the loops, and so has to follow all of them.
  llvm::SmallSetVector<Operation *, 16> dependents;
  dependents.insert(first);
  for (Operation *op = first->getNextNode(); op && loops.size() < maxLoops;
       op = op->getNextNode()) {
    bool depends = false;
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        depends |= dependents.contains(operand.getDefiningOp());
    });
    auto loop = dyn_cast<scf::WhileOp>(op);
    if (loop && !depends && getLoopShape(loop) == shape)
      loops.push_back(loop);
    else if (!isPure(op))
      break;
    else if (!depends)
      continue;
    dependents.insert(op);
  }
  if (loops.size() == 1 || !llvm::all_of(loops, [&](scf::WhileOp loop) {
        return llvm::all_of(loop.getOperandTypes(), isState);
      }))
    return first;

  Operation *last = loops.back();
  for (Operation *op : llvm::reverse(dependents))
    if (!isa<scf::WhileOp>(op) && op->isBeforeInBlock(last))
      op->moveAfter(last);
  return fuseSideBySide(loops);
}

namespace {
struct FuseLoopsPass : espalier::impl::FuseLoopsBase<FuseLoopsPass> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) {
      for (Operation *op = block->empty() ? nullptr : &block->front(); op;
           op = op->getNextNode())
        if (auto loop = dyn_cast<scf::WhileOp>(op))
          op = fuseFrom(loop);
    });
  }
};
} // namespace
