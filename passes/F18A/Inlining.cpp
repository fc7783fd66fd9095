//===- Inlining.cpp - Subroutines that are not worth a call ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selection.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "passes/Common/Inlining.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;

/// Inlining a deep tree of calls takes exponential room.
static constexpr unsigned maxInlinedOps = 20000;

/// Callers before their callees.
static SmallVector<spatial::SubroutineOp> getSubroutines(spatial::CoreOp core) {
  auto subroutines = llvm::to_vector(core.getOps<spatial::SubroutineOp>());
  std::ranges::reverse(subroutines);
  return subroutines;
}

/// `depths` must hold the callers of `subroutine`.
static unsigned getCallDepth(spatial::SubroutineOp subroutine,
                             const DenseMap<Operation *, unsigned> &depths) {
  unsigned depth = 0;
  for (Operation *call : subroutine->getUsers())
    depth = std::max(
        depth,
        1 + depths.lookup(call->getParentOfType<spatial::SubroutineOp>()));
  return depth;
}

DenseMap<Operation *, unsigned> codegen::findCallDepths(spatial::CoreOp core) {
  DenseMap<Operation *, unsigned> depths;
  for (spatial::SubroutineOp subroutine : getSubroutines(core)) {
    unsigned depth = getCallDepth(subroutine, depths);
    depths[subroutine] = depth;
  }
  return depths;
}

LogicalResult codegen::inlineSubroutines(spatial::CoreOp core) {
  // Callees first, since that may empty their callers.
  for (auto subroutine :
       llvm::make_early_inc_range(core.getOps<spatial::SubroutineOp>()))
    if (llvm::all_of(subroutine.getBody()->without_terminator(),
                     llvm::IsaPred<arith::ConstantOp>))
      inlineCalls(subroutine);

  DenseMap<Operation *, unsigned> depths;
  size_t numCopied = 0;
  for (spatial::SubroutineOp subroutine : getSubroutines(core)) {
    unsigned depth = getCallDepth(subroutine, depths);
    size_t numCalls = subroutine.getResult().getNumUses();
    if (numCalls > 1 && depth <= maxCallDepth) {
      depths[subroutine] = depth;
      continue;
    }
    if (numCalls > 1)
      subroutine.walk([&](Operation *) { numCopied += numCalls; });
    if (numCopied > maxInlinedOps)
      return subroutine.emitOpError("is called more than ")
             << maxCallDepth << " calls deep, and too often to be inlined";
    inlineCalls(subroutine);
  }
  return success();
}
