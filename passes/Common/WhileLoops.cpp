//===- WhileLoops.cpp - One form for all loops ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Upstream has this only as a pass, which converts every loop.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/WhileLoops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

scf::WhileOp espalier::convertToWhile(scf::ForOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  SmallVector<Value> inits = loop.getInitArgs();
  inits.push_back(loop.getLowerBound());
  auto test = [&](OpBuilder &before, Location loc, ValueRange state) {
    Value goesOn =
        arith::CmpIOp::create(before, loc,
                              loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                    : arith::CmpIPredicate::slt,
                              state.back(), loop.getUpperBound());
    scf::ConditionOp::create(before, loc, goesOn, state);
  };
  auto converted = scf::WhileOp::create(builder, ValueRange(inits).getTypes(),
                                        inits, test, nullptr);
  Block *body = loop.getBody();
  Value counter = body->addArgument(inits.back().getType(), loop.getLoc());
  loop.getInductionVar().replaceAllUsesWith(counter);
  body->eraseArgument(0);
  Operation *yield = body->getTerminator();
  builder.setInsertionPoint(yield);
  Value next = arith::AddIOp::create(builder, counter, loop.getStep());
  yield->insertOperands(yield->getNumOperands(), next);
  converted.getAfter().takeBody(loop.getRegion());
  loop.replaceAllUsesWith(converted.getResults().drop_back());
  loop.erase();
  return converted;
}
