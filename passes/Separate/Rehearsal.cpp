//===- Rehearsal.cpp - Runs a core on unknown input -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Separate/Rehearsal.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace espalier;

static bool isTransfer(Operation *op) {
  return isa<spatial::SendOp, spatial::EndOp, spatial::ReceiveOp,
             spatial::ReceiveOrEndOp>(op);
}

DenseSet<Operation *> espalier::findTalkingOps(spatial::NetworkOp network) {
  DenseSet<Operation *> talking;
  network.walk([&](Operation *op) {
    if (isTransfer(op) || isa<spatial::SelectOp>(op) ||
        dataflow::isEndlessLoop(op))
      talking.insert(op);
    if (auto call = dyn_cast<spatial::CallOp>(op);
        call && talking.contains(call.getSubroutine()))
      talking.insert(op);
    if (talking.contains(op))
      talking.insert(op->getParentOp());
  });
  return talking;
}

Rehearsal::Rehearsal(spatial::CoreOp core, const DenseSet<Operation *> &talking)
    : talking(&talking) {
  goTo(core.getBody()->empty() ? nullptr : &core.getBody()->front());
}

void Rehearsal::goTo(Operation *op) {
  next = op;
  state = !op              ? State::Finished
          : isTransfer(op) ? State::Waiting
                           : State::Running;
}

void Rehearsal::assign(ValueRange targets, ValueRange sources) {
  auto values = llvm::map_to_vector(
      sources, [&](Value source) { return constants.lookup(source); });
  values.resize(targets.size());
  for (auto [target, value] : llvm::zip_equal(targets, values))
    constants[target] = value;
}

void Rehearsal::enter(Block *block, ValueRange arguments, ValueRange sources) {
  assign(arguments, sources);
  goTo(&block->front());
}

/// Without `results`, those of `op` are unknown.
void Rehearsal::leave(Operation *op, ValueRange results) {
  assign(op->getResults(), results);
  goTo(op->getNextNode());
}

void Rehearsal::evaluate(Operation *op) {
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value value) { return constants.lookup(value); });
  leave(op, {});
  if (op->getNumRegions() || llvm::is_contained(operands, Attribute()))
    return;
  // A folder may change its op.
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<OpFoldResult> folded;
  if (failed(copy.get()->fold(operands, folded)))
    return;
  for (auto [result, value] : llvm::zip(op->getResults(), folded)) {
    auto same = dyn_cast<Value>(value);
    Attribute constant = same ? constants.lookup(same) : cast<Attribute>(value);
    constants[result] = constant;
  }
}

void Rehearsal::branch(Value condition, function_ref<void(bool)> take) {
  if (auto known =
          dyn_cast_if_present<IntegerAttr>(constants.lookup(condition)))
    take(!known.getValue().isZero());
  else
    state = State::Undecided;
}

void Rehearsal::turn(Operation *op, ValueRange carried, bool isFirst) {
  auto loop = cast<scf::ForOp>(op);
  auto get = [&](Value value) {
    return dyn_cast_if_present<IntegerAttr>(constants.lookup(value));
  };
  Value index = loop.getInductionVar();
  IntegerAttr last = get(isFirst ? loop.getLowerBound() : index);
  IntegerAttr end = get(loop.getUpperBound()), step = get(loop.getStep());
  if (!last || !end || !step) {
    state = State::Undecided;
    return;
  }
  bool isUnsigned = loop.getUnsignedCmp();
  APInt count = last.getValue();
  if (!isFirst)
    count = isUnsigned ? count.uadd_sat(step.getValue())
                       : count.sadd_sat(step.getValue());
  if (isUnsigned ? count.uge(end.getValue()) : count.sge(end.getValue()))
    return leave(loop, carried);
  enter(loop.getBody(), loop.getRegionIterArgs(), carried);
  constants[index] = IntegerAttr::get(index.getType(), count);
}

void Rehearsal::step() {
  Operation *op = next;
  bool isLeaf = !talking->contains(op) || isa<spatial::SubroutineOp>(op);
  if (isLeaf && !op->hasTrait<OpTrait::IsTerminator>())
    return evaluate(op);

  TypeSwitch<Operation *>(op)
      .Case([&](scf::IfOp op) {
        branch(op.getCondition(), [&](bool holds) {
          Block *arm = holds ? op.thenBlock() : op.elseBlock();
          arm ? enter(arm, {}, {}) : leave(op, {});
        });
      })
      .Case(
          [&](scf::ForOp op) { turn(op, op.getInitArgs(), /*isFirst=*/true); })
      .Case([&](scf::WhileOp op) {
        enter(op.getBeforeBody(), op.getBeforeArguments(), op.getInits());
      })
      .Case([&](scf::ConditionOp op) {
        auto loop = cast<scf::WhileOp>(op->getParentOp());
        branch(op.getCondition(), [&](bool holds) {
          holds ? enter(loop.getAfterBody(), loop.getAfterArguments(),
                        op.getArgs())
                : leave(loop, op.getArgs());
        });
      })
      .Case([&](scf::YieldOp op) {
        Operation *parent = op->getParentOp();
        if (auto loop = dyn_cast<scf::WhileOp>(parent))
          enter(loop.getBeforeBody(), loop.getBeforeArguments(),
                op.getOperands());
        else if (isa<scf::ForOp>(parent))
          turn(parent, op.getOperands(), /*isFirst=*/false);
        else
          leave(parent, op.getOperands());
      })
      .Case([&](spatial::CallOp op) {
        calls.push_back(op);
        Block *body = op.getSubroutine().getBody();
        enter(body, body->getArguments(), op.getArguments());
      })
      .Case([&](spatial::YieldOp op) {
        leave(calls.pop_back_val(), op.getValues());
      })
      .Default([&](Operation *) { state = State::Undecided; });
}

void Rehearsal::meet(Rehearsal &sender, Rehearsal &receiver) {
  Operation *send = sender.next, *receive = receiver.next;
  sender.leave(send, {});
  receiver.leave(receive, {});
  ValueRange received = receive->getResults();
  if (auto either = dyn_cast<spatial::ReceiveOrEndOp>(receive)) {
    receiver.constants[either.getMore()] =
        BoolAttr::get(send->getContext(), isa<spatial::SendOp>(send));
    received = either.getValues();
  }
  for (auto [value, sent] : llvm::zip(received, send->getOperands()))
    receiver.constants[value] = sender.constants.lookup(sent);
}
