//===- ExpandMath.cpp - Replaces math ops by library code -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Library.h"
#include "espalier/Passes/Math/Passes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace espalier {
#define GEN_PASS_DEF_EXPANDMATH
#include "espalier/Passes/Math/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// A function this small takes no more room than a call to it.
constexpr unsigned callSize = 12;

static bool needsExpansion(Operation *op) {
  return isa_and_nonnull<math::MathDialect>(op->getDialect()) &&
         !isa<math::SqrtOp, math::AbsFOp, math::RoundEvenOp, math::AbsIOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp,
              math::CtPopOp>(op);
}

static unsigned countLoopsAround(Operation *op) {
  unsigned depth = 0;
  while ((op = op->getParentOfType<LoopLikeOpInterface>()))
    ++depth;
  return depth;
}

/// Returns the ops that need the library, the deepest in loops first.
static FailureOr<SmallVector<Operation *>> collectMath(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](math::SincosOp op) {
    rewriter.setInsertionPoint(op);
    Value sine = math::SinOp::create(rewriter, op.getLoc(), op.getOperand());
    Value cosine = math::CosOp::create(rewriter, op.getLoc(), op.getOperand());
    rewriter.replaceOp(op, {sine, cosine});
  });
  SmallVector<Operation *> ops;
  WalkResult walk = module.walk([&](Operation *op) {
    FailureOr<Operation *> left =
        needsExpansion(op) ? simplifyMath(op) : nullptr;
    if (failed(left))
      return WalkResult::interrupt();
    if (*left)
      ops.push_back(*left);
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  llvm::stable_sort(ops, [](Operation *a, Operation *b) {
    return countLoopsAround(a) > countLoopsAround(b);
  });
  return ops;
}

namespace {
struct ExpandMath : espalier::impl::ExpandMathBase<ExpandMath> {
  using Base::Base;

  void runOnOperation() override;
};
} // namespace

void ExpandMath::runOnOperation() {
  FailureOr<SmallVector<Operation *>> ops = collectMath(getOperation());
  if (failed(ops))
    return signalPassFailure();
  if (ops->empty())
    return;

  MathLibrary library(getOperation());
  llvm::SetVector<Block *> blocksWithAngles;
  // Ops that take an angle are expanded last, in groups.
  auto emit = [&](Operation *op, OpBuilder &builder,
                  ValueRange operands) -> SmallVector<Value> {
    if (!takesAngle(op))
      return library.emitInline(builder, op->getLoc(),
                                op->getName().stripDialect(), operands);
    blocksWithAngles.insert(builder.getBlock());
    Operation *copy = builder.clone(*op);
    copy->setOperands(operands);
    return copy->getResults();
  };

  unsigned budget = inlineBudget;
  for (Operation *op : *ops) {
    StringRef name = op->getName().stripDialect();
    if (!library.has(name)) {
      op->emitOpError("is not in the math library");
      return signalPassFailure();
    }
    unsigned size =
        library.getSize(name) +
        (takesAngle(op) ? library.getSize("reduce_near") + callSize : 0);
    OpBuilder builder(op);
    if (size <= std::max(budget, callSize)) {
      budget -= std::min(size, budget);
      op->replaceAllUsesWith(emit(op, builder, op->getOperands()));
    } else {
      op->replaceAllUsesWith(library.emitCall(builder, op->getLoc(), name,
                                              op->getOperands(),
                                              std::bind_front(emit, op)));
    }
    op->erase();
  }
  for (Block *block : blocksWithAngles)
    expandAngles(*block, library);
}
