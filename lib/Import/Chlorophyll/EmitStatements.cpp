//===- EmitStatements.cpp - Emitting control flow -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Structured control flow has no early exit. What follows a branch with one arm
// that returns moves into the other arm. Any other early return clears a flag,
// which guards all that could run after it.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace espalier::chlorophyll {

/// Beyond this the flag is used, which nests no deeper than the source does.
static constexpr unsigned maxTailDepth = 32;

Emitter::Words Emitter::createIf(Value condition, function_ref<Words()> thenArm,
                                 function_ref<Words()> elseArm) {
  auto buildArm = [&](function_ref<Words()> arm) {
    return [this, arm](OpBuilder &inside, Location loc) {
      OpBuilder::InsertionGuard guard(builder);
      builder.restoreInsertionPoint(inside.saveInsertionPoint());
      scf::YieldOp::create(builder, loc, arm());
    };
  };
  auto branch = scf::IfOp::create(builder, condition, buildArm(thenArm),
                                  buildArm(elseArm));
  if (branch.getNumResults() == 0 &&
      llvm::hasSingleElement(*branch.elseBlock()))
    branch.elseBlock()->erase();
  return Words(branch.result_begin(), branch.result_end());
}

Value Emitter::emitIsRunning() {
  Value flag = memref::LoadOp::create(builder, runningFlag);
  return builder.createComparison(Operator::NotEqual, flag,
                                  builder.createWord(0), unplaced);
}

void Emitter::emitStatements(ArrayRef<Stmt> statements, bool mayHaveReturned) {
  while (!statements.empty()) {
    OpBuilder::InsertionGuard guard(builder);
    if (mayHaveReturned) {
      LocationGuard at(builder, statements.front().loc);
      builder.setInsertionPointToStart(
          scf::IfOp::create(builder, emitIsRunning()).thenBlock());
    }
    statements = emitUntilReturn(statements);
    mayHaveReturned = true;
  }
}

/// Whether one arm always returns and the other never does.
static bool hasOneLiveArm(const Stmt &branch) {
  auto endsWhereOtherGoesOn = [](Exits arm, Exits other) {
    return !arm.fallsThrough && !other.returns;
  };
  return endsWhereOtherGoesOn(branch.body.exits, branch.otherwise.exits) ||
         endsWhereOtherGoesOn(branch.otherwise.exits, branch.body.exits);
}

ArrayRef<Stmt> Emitter::emitUntilReturn(ArrayRef<Stmt> statements) {
  while (!statements.empty()) {
    const Stmt &statement = statements.consume_front();
    LocationGuard at(builder, statement.loc);
    if (statement.kind == Stmt::Kind::If && statement.exits.returns &&
        hasOneLiveArm(statement) && tailDepth < maxTailDepth) {
      llvm::SaveAndRestore deeper(tailDepth, tailDepth + 1);
      emitIf(statement, statements);
      return {};
    }
    emitStatement(statement);
    if (statement.exits.returns)
      break;
  }
  return statements;
}

void Emitter::emitStatement(const Stmt &statement) {
  switch (statement.kind) {
  case Stmt::Kind::Declare:
    // What is never set is initial data, which --keep-computation cannot fold.
    if (!statement.value && !statement.variable->isAssigned)
      return emitGlobal(*statement.variable);
    declareLocal(*statement.variable);
    if (statement.value)
      store(getAddresses(*statement.variable), emitExpr(*statement.value));
    else
      initialise(*statement.variable);
    return;
  case Stmt::Kind::Evaluate:
    emitExpr(*statement.value);
    return;
  case Stmt::Kind::If:
    return emitIf(statement, /*rest=*/{});
  case Stmt::Kind::While:
    return emitWhile(statement);
  case Stmt::Kind::For:
    return emitFor(statement);
  case Stmt::Kind::Map:
    return emitMap(statement);
  case Stmt::Kind::Assume:
    return emitAssumption(statement);
  case Stmt::Kind::Return:
    return emitReturn(statement);
  }
}

void Emitter::emitIf(const Stmt &branch, ArrayRef<Stmt> rest) {
  auto emitArm = [&](const Body &arm) {
    emitStatements(arm.statements);
    if (arm.exits.fallsThrough)
      emitStatements(rest);
    return Words();
  };
  createIf(
      emitCondition(*branch.value), [&] { return emitArm(branch.body); },
      [&] { return emitArm(branch.otherwise); });
}

void Emitter::emitWhile(const Stmt &loop) {
  auto op = scf::WhileOp::create(builder, TypeRange(), ValueRange());
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&op.getBefore());
  auto test = [&] { return Words{emitCondition(*loop.value)}; };
  auto stop = [&] { return Words{builder.createBool(false)}; };
  Words condition =
      loop.exits.returns ? createIf(emitIsRunning(), test, stop) : test();
  scf::ConditionOp::create(builder, condition.front(), ValueRange());
  builder.createBlock(&op.getAfter());
  emitStatements(loop.body.statements);
  scf::YieldOp::create(builder);
}

void Emitter::emitReturn(const Stmt &exit) {
  if (exit.value)
    store(getAddresses(*function->result), emitExpr(*exit.value));
  if (runningFlag)
    memref::StoreOp::create(builder, builder.createWord(0), runningFlag);
}

void Emitter::emitAssumption(const Stmt &promise) {
  const Expr &subject = *promise.value;
  Value narrowed = dataflow::AssumeOp::create(
      builder, emitExpr(subject).front(), promise.promised.begin,
      promise.promised.end - 1);
  // A global that nothing assigns to is constant, and a counter has no storage.
  if (subject.kind == Expr::Kind::Load &&
      (subject.variable->kind == Variable::Kind::Local ||
       subject.variable->isAssigned))
    store(emitAddresses(subject), {narrowed});
}

} // namespace espalier::chlorophyll
