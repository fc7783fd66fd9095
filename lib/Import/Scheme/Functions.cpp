//===- Functions.cpp - Procedures that stay -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A function is built where it is first called, and uses the residual values
// around it freely. They become parameters when the module is finished.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::scheme;

StringAttr Machine::nameFunction(StringRef procedure) {
  return StringAttr::get(context, procedure + "." + Twine(++functionCount));
}

func::FuncOp Machine::appendFunction(const Lambda *lambda, StringAttr name,
                                     std::unique_ptr<Block> body,
                                     TypeRange results) {
  auto op = builder.append<func::FuncOp>(
      lambda && !lambda->isStandard() ? Location(lambda->loc) : here,
      name.getValue(),
      FunctionType::get(context, body->getArgumentTypes(), results));
  op.setPrivate();
  op.getBody().push_back(body.release());
  return op;
}

Val Machine::callFunction(Function &function, Arguments state) {
  widen(function.entry, state);
  // The callee is not evaluated here, so it is taken to do anything.
  ++effects;
  ++referenceStores;
  if (isUnwinding())
    return nullptr;
  // After a widening the round is repeated, and the operands do not matter.
  SmallVector<Value> operands;
  if (!function.entry.widened)
    operands = materialize(function.entry, state);
  auto call = builder.append<func::CallOp>(getLoc(), function.name,
                                           getTypes(function.exit), operands);
  if (function.exit.values.empty())
    return nullptr;
  return assemble(function.exit, PartialValues(call.getResults())).front();
}

Val Machine::buildFunction(Activation &activation, StringRef reason) {
  const Vals initial = activation.state;
  pe::Evaluator::Checkpoint start = evaluator.getCheckpoint();
  Merge blank{arena.now(), start.store, /*isCyclic=*/true};
  Function function{nameFunction(activation.lambda->type.name), blank, blank};
  Merge &entry = function.entry, &exit = function.exit;
  // The calls of a subroutine are to come out alike, whatever their numbers.
  if (lessons.subroutines.contains(activation.lambda))
    entry.generalizesNumbers = true;
  activation.function = &function;
  activation.isTailCall = false;

  for (unsigned round = 0; startRound(entry, round) && startRound(exit, round);
       ++round, evaluator.rollback(start)) {
    do
      widen(entry, initial);
    while (std::exchange(entry.widened, false) && !isUnwinding());
    exit.widened = false;
    if (isUnwinding())
      break;
    auto body = std::make_unique<Block>();
    for (Type type : getTypes(entry))
      body->addArgument(type, getLoc());
    int64_t transfersBefore = transfers;
    (void)evaluator.runBlock(*body, /*guarded=*/true, start.store, [&] {
      llvm::SaveAndRestore inFunction(blockStart, entry.start);
      activation.state = assemble(entry, PartialValues(body->getArguments()));
      Val result = runLoop(activation);
      if (result && !isUnwinding())
        widen(exit, result);
      if (entry.widened || exit.widened || isUnwinding())
        return failure();
      builder.append<func::ReturnOp>(getLoc(), exit.values.empty()
                                                   ? SmallVector<Value>()
                                                   : materialize(exit, result));
      return success();
    });
    store.rollback(start.store);
    if (entry.widened || exit.widened || isUnwinding())
      continue;
    if (exit.values.empty() && transfers == transfersBefore &&
        evaluator.surelyRuns())
      return fail("the recursion of '" + activation.lambda->type.name +
                  "' never ends");

    func::FuncOp op = appendFunction(activation.lambda, function.name,
                                     std::move(body), getTypes(exit));
    op.setNoInline(true);
    builder.explain(op, "procedure stays: " + reason);
    return callFunction(function, initial);
  }
  return nullptr;
}
