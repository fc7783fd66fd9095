//===- CheckNetwork.cpp - Unmatched channels and deadlocks ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Until a core selects, or could leave a message in a buffer, every order of
// running the cores ends alike, and one run decides.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Separate/Passes.h"
#include "passes/Common/Transfers.h"
#include "passes/Separate/Rehearsal.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace espalier {
#define GEN_PASS_DEF_CHECKNETWORK
#include "espalier/Passes/Separate/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
class NetworkChecker {
public:
  explicit NetworkChecker(spatial::NetworkOp network)
      : network(network), symbols(network), talking(findTalkingOps(network)) {
    for (auto core : network.getOps<spatial::CoreOp>())
      cores.try_emplace(core, core, talking);
  }

  LogicalResult checkChannels();
  void rehearse(uint64_t maxSteps);
  LogicalResult judge(bool remarks);

private:
  using State = Rehearsal::State;

  State getState(spatial::CoreOp core) { return get(core).getState(); }
  Rehearsal &get(spatial::CoreOp core) { return cores.find(core)->second; }
  spatial::CoreOp getPartner(spatial::CoreOp waiting);
  /// `core`, the core that it waits for, and so on.
  SetVector<spatial::CoreOp> followWaits(spatial::CoreOp core);
  /// The first core of that chain that may yet go on, or null.
  spatial::CoreOp findMover(spatial::CoreOp core);
  /// Whether the core has finished, or will wait for ever.
  bool isStuck(spatial::CoreOp core) { return !findMover(core); }
  LogicalResult reportDeadlock(spatial::CoreOp core);

  spatial::NetworkOp network;
  SymbolTable symbols;
  DenseSet<Operation *> talking;
  llvm::MapVector<spatial::CoreOp, Rehearsal> cores;
};
} // namespace

LogicalResult NetworkChecker::checkChannels() {
  DenseMap<Operation *, Operation *> sends, receives;
  network.walk([&](Operation *op) {
    if (spatial::ChannelOp channel = getChannel(op, symbols))
      (channel.isSentBy(op) ? sends : receives).try_emplace(channel, op);
  });
  bool areMatched = true;
  for (auto channel : network.getOps<spatial::ChannelOp>()) {
    Operation *send = sends.lookup(channel),
              *receive = receives.lookup(channel);
    if (!send && !receive)
      emitWarning(channel.getLoc())
          << "@" << channel.getName() << " is not used";
    if (!send == !receive)
      continue;
    areMatched = false;
    InFlightDiagnostic diag = emitError(channel.getLoc());
    diag << "@" << (send ? channel.getTo() : channel.getFrom())
         << (send ? " never receives on @" : " never sends on @")
         << channel.getName();
    Operation *transfer = send ? send : receive;
    diag.attachNote(transfer->getLoc()) << describeWait(transfer, channel);
  }
  return success(areMatched);
}

spatial::CoreOp NetworkChecker::getPartner(spatial::CoreOp waiting) {
  Operation *transfer = get(waiting).getOp();
  spatial::ChannelOp channel = getChannel(transfer, symbols);
  return symbols.lookup<spatial::CoreOp>(
      channel.isSentBy(transfer) ? channel.getTo() : channel.getFrom());
}

void NetworkChecker::rehearse(uint64_t maxSteps) {
  uint64_t numSteps = 0;
  // Taking turns keeps an endless core from using up the steps of the others.
  for (bool hasMoved = true; hasMoved;) {
    hasMoved = false;
    for (auto &[core, own] : cores) {
      if (own.getState() == State::Running && numSteps < maxSteps) {
        own.step();
        ++numSteps;
        hasMoved = true;
      }
      if (own.getState() != State::Waiting ||
          !isa<spatial::SendOp, spatial::EndOp>(own.getOp()))
        continue;
      Rehearsal &other = get(getPartner(core));
      if (other.getState() == State::Waiting &&
          getChannel(other.getOp(), symbols) ==
              getChannel(own.getOp(), symbols)) {
        Rehearsal::meet(own, other);
        hasMoved = true;
      }
    }
  }
}

SetVector<spatial::CoreOp> NetworkChecker::followWaits(spatial::CoreOp core) {
  SetVector<spatial::CoreOp> chain;
  while (chain.insert(core) && getState(core) == State::Waiting)
    core = getPartner(core);
  return chain;
}

spatial::CoreOp NetworkChecker::findMover(spatial::CoreOp first) {
  for (spatial::CoreOp core : followWaits(first)) {
    if (getState(core) == State::Finished)
      break;
    if (getState(core) != State::Waiting)
      return core;
    Operation *transfer = get(core).getOp();
    spatial::ChannelOp channel = getChannel(transfer, symbols);
    if (channel.getCapacity() && channel.isSentBy(transfer))
      return core;
  }
  return {};
}

LogicalResult NetworkChecker::reportDeadlock(spatial::CoreOp first) {
  SetVector<spatial::CoreOp> chain = followWaits(first);
  InFlightDiagnostic diag =
      emitError(get(first).getOp()->getLoc(), "deadlock: ");
  for (spatial::CoreOp core : chain) {
    diag << "@" << core.getName();
    if (getState(core) == State::Finished) {
      diag << ", which has finished";
      return diag;
    }
    diag << " -> ";
    Operation *transfer = get(core).getOp();
    diag.attachNote(transfer->getLoc())
        << describeWait(transfer, getChannel(transfer, symbols));
  }
  return diag << "@" << getPartner(chain.back()).getName();
}

LogicalResult NetworkChecker::judge(bool remarks) {
  auto all = llvm::to_vector(llvm::make_first_range(cores));
  spatial::CoreOp done = network.getDoneCore();
  // Without a core marked done, all decide how the network ends.
  ArrayRef<spatial::CoreOp> deciding = done ? ArrayRef(done) : ArrayRef(all);
  const auto *open =
      llvm::find_if(deciding, [&](auto core) { return !isStuck(core); });
  if (open == deciding.end())
    for (spatial::CoreOp core : deciding)
      if (getState(core) == State::Waiting)
        return reportDeadlock(core);

  for (auto &[core, own] : cores)
    if (own.getState() == State::Waiting && isStuck(core) &&
        isa<spatial::SendOp>(own.getOp()))
      emitWarning(own.getOp()->getLoc())
          << "a value is never received: "
          << describeWait(own.getOp(), getChannel(own.getOp(), symbols));
  if (!remarks)
    return success();
  if (open == deciding.end()) {
    emitRemark(network.getLoc(), "the network is free of deadlock");
    return success();
  }
  Rehearsal &last = get(findMover(*open));
  emitRemark(last.getOp()->getLoc())
      << "no deadlock up to here, "
      << (last.getState() == State::Running ? "where max-steps ran out"
          : last.getState() == State::Waiting
              ? "where a buffer may take the message"
              : "where the transfers depend on unknown values");
  return success();
}

namespace {
struct CheckNetworkPass : espalier::impl::CheckNetworkBase<CheckNetworkPass> {
  using Base::Base;

  void runOnOperation() final {
    for (auto network : getOperation().getOps<spatial::NetworkOp>()) {
      NetworkChecker checker(network);
      if (failed(checker.checkChannels()))
        return signalPassFailure();
      checker.rehearse(maxSteps);
      if (failed(checker.judge(remarks)))
        return signalPassFailure();
    }
    markAllAnalysesPreserved();
  }
};
} // namespace
