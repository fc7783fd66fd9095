//===- Actors.cpp - Partitions that follow no control ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Actors.h"

using namespace mlir;
using namespace espalier;

MutableOperandRange espalier::getCopies(Operation *control) {
  if (auto loop = dyn_cast<spatial::ForOp>(control))
    return loop.getCountsMutable();
  if (auto loop = dyn_cast<spatial::WhileOp>(control))
    return loop.getConditionOp().getConditionsMutable();
  if (auto branch = dyn_cast<spatial::IfOp>(control))
    return branch.getConditionsMutable();
  return {control, 0, 0};
}

static bool hasCopy(Operation *control, unsigned partition) {
  return llvm::any_of(OperandRange(getCopies(control)), [&](Value copy) {
    return spatial::getPartition(copy.getType()) == partition;
  });
}

/// Whether the first thing that `partition` does in `block` is to receive;
/// nothing if it does nothing that could be observed.
static std::optional<bool> receivesFirst(Block &block, unsigned partition) {
  for (Operation &op : block) {
    std::optional<bool> receives;
    if (auto move = dyn_cast<spatial::MoveOp>(op)) {
      if (move.getFrom() == partition || move.getTo() == partition)
        receives = move.getTo() == partition;
    } else if (auto compute = dyn_cast<spatial::ComputeOp>(op)) {
      if (compute.getPartition() == partition && !isMemoryEffectFree(compute))
        receives = false;
    } else if (auto call = dyn_cast<spatial::CallOp>(op)) {
      receives = receivesFirst(*call.getSubroutine().getBody(), partition);
    } else if (auto loop = dyn_cast<spatial::ForOp>(op);
               loop && loop.getStaticCount().value_or(0) > 0) {
      receives = receivesFirst(*loop.getBody(), partition);
    } else if (auto loop = dyn_cast<spatial::WhileOp>(op)) {
      receives = receivesFirst(loop.getBefore().front(), partition);
      if (!receives && getCopies(loop).empty())
        receives = receivesFirst(loop.getAfter().front(), partition);
    }
    if (receives || hasCopy(&op, partition))
      return receives.value_or(false);
  }
  return std::nullopt;
}

bool espalier::beginsWithReceive(Block &block, unsigned partition) {
  return receivesFirst(block, partition).value_or(false);
}

void espalier::addActor(Block &block, unsigned partition) {
  auto builder = OpBuilder::atBlockBegin(&block);
  spatial::ActorOp::create(builder, block.getParentOp()->getLoc(), partition);
}

static LogicalResult checkActor(spatial::ActorOp actor, func::FuncOp main,
                                spatial::Participants &participants) {
  unsigned partition = actor.getPartition();
  auto isOutside = [&](Operation &op) {
    return !isa<spatial::StorageOp, spatial::SubroutineOp>(op) &&
           participants.get(&op).contains(partition);
  };
  auto countsPasses = [&](spatial::IterationOp counter) {
    return counter.getType().getPartition() == partition;
  };
  Block &block = *actor->getBlock();
  if (llvm::any_of(main.front(), isOutside) ||
      llvm::any_of(block.getOps<spatial::IterationOp>(), countsPasses))
    return emitError(actor.getLoc())
           << "partition " << partition << " cannot be an actor here: it has "
           << "work or values outside this block";
  if (!beginsWithReceive(block, partition))
    return emitError(actor.getLoc())
           << "partition " << partition << " cannot be an actor here: its work "
           << "does not begin with a receive";
  return success();
}

LogicalResult espalier::checkActorsAndWires(func::FuncOp main) {
  spatial::Participants participants;
  std::set<unsigned> actors, working = participants.get(main);
  WalkResult result = main.walk([&](spatial::ActorOp actor) -> WalkResult {
    working.insert(actor.getPartition());
    if (actors.insert(actor.getPartition()).second)
      return checkActor(actor, main, participants);
    return emitError(actor.getLoc())
           << "partition " << actor.getPartition() << " is an actor twice";
  });
  if (result.wasInterrupted())
    return failure();

  DenseMap<unsigned, std::tuple<unsigned, unsigned, Type>> jobs;
  result = main.walk([&](spatial::MoveOp move) -> WalkResult {
    SmallVector<unsigned> path = move.getPath();
    for (size_t index = 1; index + 1 < path.size(); ++index) {
      std::tuple job(path[index - 1], path[index + 1],
                     move.getType().getValueType());
      if (working.contains(path[index]) ||
          jobs.try_emplace(path[index], job).first->second != job)
        return emitError(move.getLoc())
               << "partition " << path[index] << " cannot be a wire: it has "
               << "other work, or passes other values another way";
    }
    return success();
  });
  return failure(result.wasInterrupted());
}
