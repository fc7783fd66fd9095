//===- NetworkModels.cpp - Cores and rendezvous channels ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A core runs until it has to wait. The partner that arrives second moves the
// value and queues the core again, so the order of a run is always the same.
//
//===----------------------------------------------------------------------===//

#include "Models.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"

#include <deque>

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;
using namespace espalier::spatial;

namespace {
using ReadyQueue = std::deque<Process *>;

/// The end of a channel that waits for the other, if any.
struct Rendezvous {
  Process *waiter = nullptr;
  Slot slot{};
};

struct Core {
  CoreOp op;
  const Routine *routine;
};
} // namespace

static void emitTransfer(Translator &translator, SymbolRefAttr name,
                         Value value, bool sends) {
  Operation *channel = SymbolTable::lookupSymbolIn(
      value.getParentRegion()->getParentOfType<NetworkOp>(), name);
  translator.emit(
      [sends, slot = translator.getSlot(value),
       &ready = translator.getState<ReadyQueue>(channel->getParentOp()),
       &other = translator.getState<Rendezvous>(channel)](Process &process) {
        if (!other.waiter) {
          other = {&process, slot};
          return process.suspend();
        }
        if (sends)
          (*other.waiter)[other.slot] = process[slot];
        else
          process[slot] = (*other.waiter)[other.slot];
        ready.push_back(std::exchange(other.waiter, nullptr));
      });
}

static void explainWait(InFlightDiagnostic &diag, NetworkOp network,
                        CoreOp core, const Process &process) {
  if (process.getState() == Process::State::Finished) {
    diag.attachNote(core.getLoc()) << "@" << core.getName() << " has finished";
    return;
  }
  Operation *op = process.getCurrentOp();
  auto send = dyn_cast<SendOp>(op);
  auto channel = SymbolTable::lookupNearestSymbolFrom<ChannelOp>(
      network,
      send ? send.getChannelAttr() : cast<ReceiveOp>(op).getChannelAttr());
  diag.attachNote(op->getLoc())
      << "@" << core.getName() << " waits for @"
      << (send ? channel.getTo() : channel.getFrom())
      << (send ? " to receive" : " to send") << " on @" << channel.getName();
}

/// Decides whether a network in which no core can go on has ended normally.
static void judgeEnd(Process &host, NetworkOp network, ArrayRef<Core> cores,
                     std::deque<Process> &processes) {
  CoreOp done = network.getDoneCore();
  Process *starved = nullptr;
  bool allFinished = true;
  for (auto [core, process] : llvm::zip_equal(cores, processes)) {
    bool finished = process.getState() == Process::State::Finished;
    if (finished && core.op == done)
      return;
    allFinished &= finished;
    if (process.getState() == Process::State::Starved)
      starved = &process;
  }
  if (allFinished || (starved && !done))
    return;
  if (starved) {
    starved->reportStarvation();
    return host.abandon();
  }
  InFlightDiagnostic diag = host.fail() << "deadlock: no core can go on";
  for (auto [core, process] : llvm::zip_equal(cores, processes))
    explainWait(diag, network, core.op, process);
}

static void runNetwork(Process &host, NetworkOp network, ArrayRef<Core> cores,
                       ReadyQueue &ready) {
  std::deque<Process> processes;
  for (const Core &core : cores)
    ready.push_back(&processes.emplace_back(host.getMachine(), *core.routine));
  for (; !ready.empty(); ready.pop_front())
    if (ready.front()->run() == Process::State::Failed)
      return host.abandon();
  judgeEnd(host, network, cores, processes);
}

static void translateNetwork(NetworkOp op, Translator &translator) {
  if (!isa<ModuleOp>(op->getParentOp())) {
    translator.reject() << "a network must stand directly in the module";
    return;
  }
  SmallVector<Core> cores;
  for (CoreOp core : op.getRegion().getOps<CoreOp>())
    cores.push_back({core, &translator.getRoutine(core.getRegion())});
  translator.emit([op, cores, &ready = translator.getState<ReadyQueue>(op)](
                      Process &host) { runNetwork(host, op, cores, ready); });
}

static void defineNetwork(MLIRContext *context, SpatialDialect *) {
  define<NetworkOp, translateNetwork>(context);
  define<SendOp>(context, [](SendOp op, Translator &translator) {
    emitTransfer(translator, op.getChannelAttr(), op.getOperand(0),
                 /*sends=*/true);
  });
  define<ReceiveOp>(context, [](ReceiveOp op, Translator &translator) {
    emitTransfer(translator, op.getChannelAttr(), op.getResult(0),
                 /*sends=*/false);
  });
}

void interpreter::registerNetworkModels(DialectRegistry &registry) {
  registry.addExtension(defineNetwork);
}
