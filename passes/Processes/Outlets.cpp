//===- Outlets.cpp - Output that travels with a stream --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The inner workers of a farm are walled in by the links of the outer ones, so
// their output cannot have links of its own. But if a process always sends on
// one channel next after it has written, the numbers can go ahead of that
// message, for the receiver to write. They then wait only where the message
// would have waited, so no deadlock can come of it.
//
//===----------------------------------------------------------------------===//

#include "ProcessGraph.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace espalier;

static bool holdsTransfer(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        return isa<spatial::SendOp, spatial::EndOp, spatial::ReceiveOp,
                   spatial::ReceiveOrEndOp, spatial::SelectOp>(nested)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Adds the first transfer on each path from `op` to `firsts`, given that
/// `known` is true. A loop or the end of the process counts as one. Tells
/// whether a path leaves the block without any.
static bool findFirstTransfers(Operation *op, Value known,
                               SmallVectorImpl<Operation *> &firsts) {
  for (; op; op = op->getNextNode()) {
    if (!holdsTransfer(op) && !isa<func::ReturnOp>(op))
      continue;
    auto branch = dyn_cast<scf::IfOp>(op);
    if (!branch) {
      firsts.push_back(op);
      return false;
    }
    bool goesOn =
        findFirstTransfers(&branch.thenBlock()->front(), known, firsts);
    if (branch.getCondition() != known)
      goesOn |= !branch.elseBlock() ||
                findFirstTransfers(&branch.elseBlock()->front(), known, firsts);
    if (!goesOn)
      return false;
  }
  return true;
}

static void findNextTransfers(Operation *op,
                              SmallVectorImpl<Operation *> &nexts) {
  // Output never comes ahead of a marker.
  auto orEnd = dyn_cast<spatial::ReceiveOrEndOp>(op);
  Value known = orEnd ? orEnd.getMore() : Value();
  while (findFirstTransfers(op->getNextNode(), known, nexts)) {
    op = op->getParentOp();
    if (!isa<scf::IfOp>(op) && holdsTransfer(op))
      return nexts.push_back(op);
  }
}

/// The ops of `@main` in which `process` writes, or gets output to pass on.
static SmallVector<Operation *> findOutput(const MeshProcess &process,
                                           ProcessGraph &graph) {
  SmallVector<Operation *> ops =
      process.find<dataflow::WriteOp, dataflow::PrintOp>();
  auto isInFunction = [&](Operation *op) {
    return !process.main->isAncestor(op);
  };
  if (llvm::any_of(ops, isInFunction))
    ops.append(process.find<CallOpInterface>());
  llvm::erase_if(ops, isInFunction);
  for (MeshChannel &channel : graph.channels.values())
    if (channel.to == &process && channel.carriesOutput())
      ops.append(channel.receives);
  return ops;
}

/// The channel on which a message follows each of `ops`, or null.
static MeshChannel *findOutlet(ArrayRef<Operation *> ops, ProcessGraph &graph) {
  SmallVector<Operation *> nexts;
  for (Operation *op : ops)
    findNextTransfers(op, nexts);
  for (MeshChannel &channel : graph.channels.values())
    if (!channel.isAsked && !nexts.empty() &&
        llvm::all_of(nexts, [&](Operation *next) {
          return isa<spatial::SendOp>(next) &&
                 llvm::is_contained(channel.sends, next);
        }))
      return &channel;
  return nullptr;
}

/// Whether the receiver of `channel` is a better place for its sender's output.
static bool helps(const MeshChannel &channel, ProcessGraph &graph) {
  MeshProcess &receiver = *channel.to;
  SmallVector<Operation *> output = findOutput(receiver, graph);
  bool writes = !output.empty();
  output.append(channel.receives);
  MeshChannel *onward = findOutlet(output, graph);
  if (!receiver.outlet)
    return writes || onward ||
           llvm::any_of(graph.channels.values(), [&](MeshChannel &other) {
             return other.to == &receiver && other.from != channel.from;
           });
  MeshProcess *last = &receiver;
  while (last->outlet)
    last = last->outlet->to;
  return onward == receiver.outlet && last != channel.from;
}

SetVector<MeshProcess *> espalier::chooseOutlets(ProcessGraph &graph) {
  auto isWriter = [&](MeshProcess *process) {
    return !process->outlet && !findOutput(*process, graph).empty();
  };
  auto tryOutlet = [&](MeshProcess *writer) {
    // One that waits for signals needs a link to the mergers anyway.
    if (llvm::any_of(graph.channels.values(), [&](MeshChannel &channel) {
          return channel.to == writer && channel.maySignal();
        }))
      return false;
    MeshChannel *outlet = findOutlet(findOutput(*writer, graph), graph);
    if (outlet && helps(*outlet, graph))
      writer->outlet = outlet;
    return writer->outlet != nullptr;
  };
  while (true) {
    auto writers = llvm::filter_to_vector(
        llvm::make_pointer_range(graph.processes), isWriter);
    if (writers.size() < 2 || llvm::none_of(writers, tryOutlet))
      return {writers.begin(), writers.end()};
  }
}
