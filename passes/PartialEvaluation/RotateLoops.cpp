//===- RotateLoops.cpp - Loops that test, then work -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A loop made from recursion is first one region, whose branch either prepares
// the next iteration or computes the result.
//
//===----------------------------------------------------------------------===//

#include "CleanUp.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace espalier;

static bool isNegation(Value value, Value of) {
  if (auto flip = value.getDefiningOp<arith::XOrIOp>())
    return flip.getLhs() == of && matchPattern(flip.getRhs(), m_One());
  auto first = value.getDefiningOp<arith::CmpIOp>();
  auto second = of.getDefiningOp<arith::CmpIOp>();
  return first && second && first->getOperands() == second->getOperands() &&
         first.getPredicate() == arith::invertPredicate(second.getPredicate());
}

/// Moves the ops of `arm` before `position`. There, `received` stands for
/// `forwarded`, and takes over from `replaced`, which stood for `given`.
static void moveArm(Block &arm, Operation *position, ValueRange forwarded,
                    ValueRange received, ValueRange given,
                    ValueRange replaced) {
  IRMapping mapping;
  mapping.map(forwarded, received);
  arm.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(mapping.lookupOrDefault(operand.get()));
  });
  mapping.map(arm.getParentOp()->getResults(), arm.back().getOperands());
  for (auto [old, value] : llvm::zip(replaced, given))
    Value(old).replaceAllUsesWith(mapping.lookupOrDefault(value));
  position->getBlock()->getOperations().splice(position->getIterator(),
                                               arm.getOperations(), arm.begin(),
                                               arm.back().getIterator());
}

static void rotate(scf::WhileOp loop) {
  scf::ConditionOp test = loop.getConditionOp();
  Value goesOn = test.getCondition();
  Operation *last = test->getPrevNode();
  if (last && last == goesOn.getDefiningOp() && !isa<scf::IfOp>(last) &&
      isMemoryEffectFree(last))
    last = last->getPrevNode();
  auto branch = dyn_cast_if_present<scf::IfOp>(last);
  if (!branch || !branch.elseBlock())
    return;
  bool thenGoesOn = goesOn == branch.getCondition();
  if (!thenGoesOn && !isNegation(goesOn, branch.getCondition()))
    return;

  SmallVector<Value> given(test.getArgs());
  SetVector<Value> forwarded;
  forwarded.insert_range(given);
  getUsedValuesDefinedAbove(branch->getRegions(), forwarded);
  forwarded.remove_if([&](Value value) {
    return value.getParentBlock() != loop.getBeforeBody() ||
           value.getDefiningOp() == branch;
  });
  ValueRange values = forwarded.getArrayRef();

  OpBuilder builder(loop);
  auto rotated = scf::WhileOp::create(builder, loop.getLoc(), values.getTypes(),
                                      loop.getInits());
  rotated->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  rotated.getBefore().takeBody(loop.getBefore());
  rotated.getAfter().takeBody(loop.getAfter());
  Block *body = rotated.getAfterBody();
  for (Value value : values)
    body->addArgument(value.getType(), value.getLoc());
  moveArm(thenGoesOn ? *branch.thenBlock() : *branch.elseBlock(),
          &body->front(), values, body->getArguments().drop_front(given.size()),
          given, body->getArguments().take_front(given.size()));
  body->eraseArguments(0, given.size());
  moveArm(thenGoesOn ? *branch.elseBlock() : *branch.thenBlock(), loop, values,
          rotated.getResults(), given, loop.getResults());
  test.getArgsMutable().assign(values);
  branch.erase();
  loop.erase();
}

void pe::rotateLoops(func::FuncOp function) { function.walk(rotate); }
