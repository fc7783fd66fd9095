//===- NetworkModels.cpp - Runs a network of cores ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A core runs until it has to wait. The partner that ends the wait queues it
// again, so the order of a run is always the same. A channel buffers no more
// than it must, which shows any deadlock that a back end could meet by
// buffering less.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Models.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <deque>

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;
using namespace espalier::spatial;

namespace {
struct Core;
using ReadyQueue = std::deque<Core *>;

struct Core {
  /// Suspends the core until `condition` holds. Once it does, only the core
  /// itself can make it false.
  void await(std::function<bool()> condition) {
    if (condition())
      return;
    awaited = std::move(condition);
    process->suspend();
  }

  void wake() {
    if (!awaited || !awaited())
      return;
    awaited = nullptr;
    ready->push_back(this);
  }

  CoreOp op;
  const Routine *routine = nullptr;
  ReadyQueue *ready = nullptr;
  std::optional<Process> process;
  std::function<bool()> awaited;
};

/// The values of a message, or nothing for an end marker.
using Message = std::optional<SmallVector<Datum, 1>>;

struct Channel {
  Core *sender = nullptr, *receiver = nullptr;
  size_t capacity = 0;
  std::deque<Message> messages;
  bool isReceiving = false;
};

/// A channel that a select waits for.
struct Choice {
  bool isReady() const {
    return sends ? channel->messages.size() <
                       channel->capacity + channel->isReceiving
                 : !channel->messages.empty();
  }

  Channel *channel;
  bool sends;
  unsigned position;
};
} // namespace

static ChannelOp findChannel(Operation *user, FlatSymbolRefAttr name,
                             Translator &translator) {
  auto &symbols = translator.getState<SymbolTableCollection>(
      user->getParentOfType<ModuleOp>());
  return ChannelOp::lookUp(user, name, symbols);
}

static Channel &getChannel(Operation *user, FlatSymbolRefAttr name,
                           Translator &translator) {
  return translator.getState<Channel>(findChannel(user, name, translator));
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// Gives `value` an array of its own, if it is one.
static bool detach(Process &process, Datum &value) {
  if (!value.array)
    return true;
  if (!requireLive(process, *value.array))
    return false;
  std::shared_ptr<const Array> copy =
      process.allocate(value.array->sizes, Scalar{APInt()});
  if (!copy)
    return false;
  auto next = copy->buffer->elements.begin();
  value.array->forEach([&](Scalar &element) {
    *next++ = element;
    return true;
  });
  value.array = copy;
  return true;
}

static void emitSend(Channel &channel, std::optional<Slots> slots,
                     Translator &translator) {
  translator.emit([&channel, slots = std::move(slots)](Process &process) {
    Message message;
    if (slots) {
      message.emplace();
      for (Slot slot : *slots)
        if (!detach(process, message->emplace_back(process[slot])))
          return;
    }
    channel.messages.push_back(std::move(message));
    channel.receiver->wake();
    channel.sender->await(
        [&] { return channel.messages.size() <= channel.capacity; });
  });
}

static void emitReceive(Channel &channel, ValueRange values, Value more,
                        Translator &translator) {
  translator.emit([&channel](Process &) {
    channel.isReceiving = true;
    channel.sender->wake();
    channel.receiver->await([&] { return !channel.messages.empty(); });
  });
  // What the values are at a marker, where any use of them is an error.
  const Poison *cause = translator.addPoison("the stream had ended");
  auto absent = llvm::map_to_vector<1>(values.getTypes(), [&](Type type) {
    Datum datum;
    auto array = dyn_cast<MemRefType>(type);
    datum.set(APInt::getZero(getWidth(getElementTypeOrSelf(type))), cause);
    if (array) {
      SmallVector<int64_t, 2> zeros(array.getRank());
      auto freed = std::make_shared<Buffer>(Buffer{{}, /*freed=*/true});
      datum.array = std::make_shared<Array>(Array{freed, 0, zeros, zeros});
    }
    return datum;
  });
  translator.emit([&channel, absent, slots = translator.getSlots(values),
                   flag = more ? std::optional(translator.getSlot(more))
                               : std::nullopt](Process &process) {
    Message message = std::move(channel.messages.front());
    channel.messages.pop_front();
    channel.isReceiving = false;
    channel.sender->wake();
    if (flag)
      process[*flag].set(APInt(1, message.has_value()));
    else if (!message)
      process.fail() << "the stream has ended, so there is nothing to receive";
    for (auto [slot, value] :
         llvm::zip_equal(slots, message ? *message : absent))
      process[slot] = value;
  });
}

static void translateSelect(SelectOp op, Translator &translator) {
  // The choice that was made longest ago comes first.
  auto &choices = translator.getState<SmallVector<Choice>>(op);
  for (auto name : op.getChannels().getAsRange<FlatSymbolRefAttr>())
    choices.push_back({&getChannel(op, name, translator),
                       findChannel(op, name, translator).isSentBy(op),
                       unsigned(choices.size())});
  Slots guards = translator.getSlots(op.getGuards());
  auto findReady = [&choices, guards](Process &process) {
    return llvm::find_if(choices, [&](const Choice &choice) {
      return choice.isReady() &&
             (guards.empty() || process[guards[choice.position]].bits.isOne());
    });
  };
  Core &core = translator.getState<Core>(op->getParentOfType<CoreOp>());
  translator.emit([&core, &choices, guards, findReady](Process &process) {
    if (llvm::all_of(guards, [&](Slot guard) {
          return process.require(process[guard], "a guard");
        }))
      core.await([&] { return findReady(process) != choices.end(); });
  });
  translator.emit(
      [&choices, findReady, result = translator.getSlot(op)](Process &process) {
        Choice *ready = findReady(process);
        process[result].set(
            APInt(IndexType::kInternalStorageBitWidth, ready->position));
        std::rotate(ready, ready + 1, choices.end());
      });
}

//===----------------------------------------------------------------------===//
// The network
//===----------------------------------------------------------------------===//

static void explainWait(InFlightDiagnostic &diag, Core &core) {
  if (core.process->getState() == Process::State::Finished) {
    diag.attachNote(core.op.getLoc())
        << "@" << core.op.getName() << " has finished";
    return;
  }
  Operation *op = core.process->getCurrentOp();
  SymbolTableCollection symbols;
  op->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
    diag.attachNote(op->getLoc())
        << describeWait(op, ChannelOp::lookUp(op, name, symbols));
  });
}

/// Decides whether a network in which no core can go on has ended normally.
static void judgeEnd(Process &host, CoreOp done, ArrayRef<Core *> cores) {
  Process *starved = nullptr;
  bool allFinished = true;
  for (Core *core : cores) {
    bool finished = core->process->getState() == Process::State::Finished;
    if (finished && core->op == done)
      return;
    allFinished &= finished;
    if (core->process->getState() == Process::State::Starved)
      starved = &*core->process;
  }
  if (allFinished || (starved && !done))
    return;
  if (starved) {
    starved->reportStarvation();
    return host.abandon();
  }
  InFlightDiagnostic diag = host.fail() << "deadlock: no core can go on";
  for (Core *core : cores)
    explainWait(diag, *core);
}

static void translateNetwork(NetworkOp op, Translator &translator) {
  if (!isa<ModuleOp>(op->getParentOp())) {
    translator.reject() << "a network must stand directly in the module";
    return;
  }
  auto &ready = translator.getState<ReadyQueue>(op);
  SmallVector<Core *> cores;
  llvm::StringMap<Core *> named;
  for (CoreOp code : op.getOps<CoreOp>()) {
    Core &core = translator.getState<Core>(code);
    core.op = code;
    core.routine = &translator.getRoutine(code.getRegion());
    core.ready = &ready;
    cores.push_back(named[code.getSymName()] = &core);
  }
  for (ChannelOp link : op.getOps<ChannelOp>()) {
    Channel &channel = translator.getState<Channel>(link);
    channel.sender = named.lookup(link.getFrom());
    channel.receiver = named.lookup(link.getTo());
    channel.capacity = link.getCapacity();
  }
  translator.emit([done = op.getDoneCore(), cores, &ready](Process &host) {
    for (Core *core : cores) {
      core->process.emplace(host.getMachine(), *core->routine);
      ready.push_back(core);
    }
    Machine &machine = host.getMachine();
    for (; !ready.empty(); ready.pop_front()) {
      uint64_t before = machine.stepsLeft;
      if (ready.front()->process->run() == Process::State::Failed)
        return host.abandon();
      if (machine.coreSteps)
        (*machine.coreSteps)[ready.front()->op] += before - machine.stepsLeft;
    }
    judgeEnd(host, done, cores);
  });
}

static void defineNetwork(MLIRContext *context, SpatialDialect *) {
  define<NetworkOp, translateNetwork>(context);
  define<SelectOp, translateSelect>(context);
  define<SendOp>(context, [](SendOp op, Translator &translator) {
    emitSend(getChannel(op, op.getChannelAttr(), translator),
             translator.getSlots(op.getValues()), translator);
  });
  define<EndOp>(context, [](EndOp op, Translator &translator) {
    emitSend(getChannel(op, op.getChannelAttr(), translator), std::nullopt,
             translator);
  });
  define<ReceiveOp>(context, [](ReceiveOp op, Translator &translator) {
    emitReceive(getChannel(op, op.getChannelAttr(), translator), op.getValues(),
                /*more=*/{}, translator);
  });
  define<ReceiveOrEndOp>(
      context, [](ReceiveOrEndOp op, Translator &translator) {
        emitReceive(getChannel(op, op.getChannelAttr(), translator),
                    op.getValues(), op.getMore(), translator);
      });
}

void interpreter::registerNetworkModels(DialectRegistry &registry) {
  registry.addExtension(defineNetwork);
}
