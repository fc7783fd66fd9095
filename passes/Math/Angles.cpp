//===- Angles.cpp - Expands sin, cos and tan in groups --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A huge angle needs a slow reduction, and so a branch. All processors take a
// branch together, and one for each op would run the ops one after another. So
// an op waits, with all that depends on it, until something cannot wait, and
// the ops that have gathered by then share one branch.
//
//===----------------------------------------------------------------------===//

#include "Library.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace espalier;

/// How many ops a group may look past. It keeps a long chain linear in time.
constexpr unsigned angleWindow = 4096;

/// A reduced angle is a count of quarter turns and a pair of doubles.
constexpr unsigned reducedParts = 3;

bool espalier::takesAngle(Operation *op) {
  return isa<math::SinOp, math::CosOp, math::TanOp>(op);
}

static SmallVector<Value> reduceAngles(OpBuilder &builder, Location loc,
                                       ArrayRef<Value> angles,
                                       MathLibrary &library) {
  SmallVector<Value> near, tests;
  for (Value angle : angles) {
    llvm::append_range(near,
                       library.emitInline(builder, loc, "reduce_near", angle));
    llvm::append_range(tests,
                       library.emitInline(builder, loc, "is_far", angle));
  }
  for (size_t i = 0; i + 1 < tests.size(); i += 2)
    tests.push_back(arith::OrIOp::create(builder, loc, tests[i], tests[i + 1]));

  auto emitReduction = [&](OpBuilder &inside, ValueRange angle) {
    return library.emitInline(inside, loc, "reduce", angle);
  };
  auto branch = scf::IfOp::create(
      builder, loc, tests.back(),
      [&](OpBuilder &inside, Location) {
        SmallVector<Value> far;
        for (Value angle : angles)
          llvm::append_range(far, library.emitCall(inside, loc, "reduce", angle,
                                                   emitReduction));
        scf::YieldOp::create(inside, loc, far);
      },
      [&](OpBuilder &inside, Location) {
        scf::YieldOp::create(inside, loc, near);
      });
  return branch.getResults();
}

static void expandGroup(OpBuilder &builder, ArrayRef<Operation *> group,
                        MathLibrary &library) {
  llvm::SetVector<Value> angles;
  for (Operation *op : group)
    angles.insert(op->getOperand(0));
  SmallVector<Value> reduced = reduceAngles(builder, group.front()->getLoc(),
                                            angles.getArrayRef(), library);
  for (Operation *op : group) {
    SmallVector<Value> arguments = op->getOperands();
    size_t index = llvm::find(angles, arguments.front()) - angles.begin();
    llvm::append_range(
        arguments, ArrayRef(reduced).slice(index * reducedParts, reducedParts));
    op->replaceAllUsesWith(library.emitInline(
        builder, op->getLoc(), op->getName().stripDialect(), arguments));
  }
  for (Operation *op : group)
    op->erase();
}

/// Expands the group that starts at `first`, and returns where to look for the
/// next.
static Block::iterator gatherGroup(Operation *first, MathLibrary &library) {
  Block *block = first->getBlock();
  SmallVector<Operation *> group, dependents;
  SmallPtrSet<Operation *, 16> mustWait;
  Block::iterator end(first);
  for (unsigned seen = 0; seen < angleWindow && end != block->end() &&
                          !end->hasTrait<OpTrait::IsTerminator>();
       ++seen, ++end) {
    Operation *op = &*end;
    bool waits = mustWait.contains(op);
    if (waits && (op->getNumRegions() != 0 || !isPure(op)))
      break;
    if (!waits && !takesAngle(op))
      continue;
    (waits ? dependents : group).push_back(op);
    for (Operation *user : op->getUsers())
      mustWait.insert(block->findAncestorOpInBlock(*user));
  }
  OpBuilder builder(block, end);
  expandGroup(builder, group, library);
  for (Operation *op : dependents)
    op->moveBefore(block, end);
  return dependents.empty() ? end : Block::iterator(dependents.front());
}

void espalier::expandAngles(Block &block, MathLibrary &library) {
  for (Block::iterator next = block.begin(); next != block.end();)
    next = takesAngle(&*next) ? gatherGroup(&*next, library) : std::next(next);
}
