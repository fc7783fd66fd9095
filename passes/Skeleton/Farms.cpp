//===- Farms.cpp - The farm rule ------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A master and its workers form cycles. They cannot deadlock, because the
// master sends to a worker only when that would not wait, and takes results
// meanwhile. Trees of emitters and collectors have no cycle at all.
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "passes/Common/Transfers.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

using Predicate = LoopBuilder::Predicate;

/// An ordered master admits no item while so many await their turn.
constexpr int64_t orderWindow = 4096;

/// Sends `item` on the one of `channels` that `position` falls to.
static void sendToOne(Process &process, ArrayRef<Channel> channels,
                      Value position, ArrayRef<unsigned> ends,
                      ValueRange item) {
  process.dispatch(position, ends, [&](unsigned number) {
    process.send(channels[number], item);
    return Values();
  });
}

static SmallVector<unsigned> getUnitEnds(unsigned count) {
  return llvm::to_vector(llvm::seq_inclusive(1U, count));
}

//===----------------------------------------------------------------------===//
// One master
//===----------------------------------------------------------------------===//

namespace {
class Master {
public:
  Master(Process &process, Channel input, Channel output,
         ArrayRef<Channel> toWorkers, ArrayRef<Channel> fromWorkers)
      : p(process), input(input), output(output), toWorkers(toWorkers),
        fromWorkers(fromWorkers), workers(toWorkers.size()) {}

  void build(bool isOrdered);

private:
  struct State {
    /// Whether the input has not ended.
    Value isOpen;
    /// A worker that has room for an item, or -1.
    Value chosen;
    /// The numbers of the next item and of the next result.
    Value admitted, retired;

    Values list() const { return {isOpen, chosen, admitted, retired}; }
  };

  Value getTurn(Value number) {
    return arith::AndIOp::create(p, number, p.index(orderWindow - 1));
  }
  Value isBusy(const State &state) {
    return p.compare(Predicate::ne, state.admitted, state.retired);
  }
  Value wait(const State &state);
  Values admit(State state);
  Values retire(State state, Value worker);

  Process &p;
  Channel input, output;
  ArrayRef<Channel> toWorkers, fromWorkers;
  unsigned workers;
  /// In an ordered farm, which worker has each item that is not yet retired.
  Value holders;
};
} // namespace

/// Selects among the results, then room at the workers, and last the input.
Value Master::wait(const State &state) {
  Values guards(workers, isBusy(state));
  Value mayAdmit = state.isOpen;
  if (holders) {
    Value oldest =
        p.branch(
             guards.front(),
             [&] { return p.getElements(holders, getTurn(state.retired)); },
             [&] { return Values{p.index(-1)}; })
            .front();
    for (auto [number, guard] : llvm::enumerate(guards))
      guard = p.compare(Predicate::eq, oldest, p.index(number));
    mayAdmit =
        p.both(mayAdmit, p.compare(Predicate::ne, state.admitted,
                                   p.add(state.retired, p.index(orderWindow))));
  }
  Value zero = p.index(0);
  guards.append(
      workers, p.both(mayAdmit, p.compare(Predicate::slt, state.chosen, zero)));
  guards.push_back(
      p.both(mayAdmit, p.compare(Predicate::sge, state.chosen, zero)));

  Channels channels(fromWorkers);
  llvm::append_range(channels, toWorkers);
  channels.push_back(input);
  return p.select(channels, guards);
}

Values Master::admit(State state) {
  auto handOut = [&](ValueRange item) {
    sendToOne(p, toWorkers, state.chosen, getUnitEnds(workers), item);
    if (holders)
      p.setElements(holders, getTurn(state.admitted), state.chosen);
    return Values{p.add(state.admitted, p.index(1))};
  };
  Values results =
      p.receiveOrEnd(input, handOut, [&] { return Values{state.admitted}; });
  return State{results[0], p.index(-1), results[1], state.retired}.list();
}

Values Master::retire(State state, Value worker) {
  p.dispatch(worker, workers, [&](unsigned number) {
    p.send(output, p.receive(fromWorkers[number]));
    return Values();
  });
  state.retired = p.add(state.retired, p.index(1));
  return state.list();
}

void Master::build(bool isOrdered) {
  if (isOrdered)
    holders = p.allocate(p.index(orderWindow), p.getIndexType());
  auto unpack = [](ValueRange list) {
    return State{list[0], list[1], list[2], list[3]};
  };
  p.repeat(
      State{p.boolean(true), p.index(-1), p.index(0), p.index(0)}.list(),
      [&](ValueRange carried) {
        State state = unpack(carried);
        Value ready = wait(state);
        Values next = p.dispatch(
            ready, {workers, 2 * workers, 2 * workers + 1}, [&](unsigned kind) {
              if (kind == 0)
                return retire(state, ready);
              if (kind == 2)
                return admit(state);
              State choosing = state;
              choosing.chosen =
                  arith::SubIOp::create(p, ready, p.index(workers));
              return choosing.list();
            });
        state = unpack(next);
        return join(
            arith::OrIOp::create(p, state.isOpen, isBusy(state)).getResult(),
            next);
      });
  p.end(toWorkers);
  p.takeEnds(fromWorkers);
  p.end(output);
  if (holders)
    p.release(holders);
}

Channel Expander::expandWithMaster(const Farm &farm, Channel input) {
  Process &master = network.spawn("master", farm.op->getLoc(), input);
  Channels toWorkers, fromWorkers;
  for (unsigned number = 0; number < farm.workers; ++number) {
    toWorkers.push_back(network.open(master, input.getMessage()));
    toWorkers.back().setCapacity(1);
    fromWorkers.push_back(
        expand(getWorker(farm.op), toWorkers.back(), farm.isOrdered));
    network.connect(fromWorkers.back(), master);
    // A result that is early waits here, while its worker goes on.
    if (farm.isOrdered)
      fromWorkers.back().setCapacity(1);
  }
  Channel output = network.open(master, fromWorkers.front().getMessage());
  Master(master, input, output, toWorkers, fromWorkers).build(farm.isOrdered);
  return output;
}

//===----------------------------------------------------------------------===//
// Emitters and collectors
//===----------------------------------------------------------------------===//

static Value getNextTurn(LoopBuilder &b, Value turn, unsigned turns) {
  // Without a range, an index would take a small machine several words.
  Value next = arith::IndexCastOp::create(
      b, b.getIndexType(),
      dataflow::AssumeOp::create(
          b,
          arith::IndexCastOp::create(b, b.getI64Type(),
                                     b.add(turn, b.index(1))),
          1, turns));
  return arith::SelectOp::create(
      b, b.compare(Predicate::eq, next, b.index(turns)), b.index(0), next);
}

/// Without buffers, a worker that is early waits for its turn anyway, so an
/// ordered farm loses nothing by going round. `ends` divides a round among the
/// branches.
static void buildRounds(Process &emitter, Process &collector, Channel input,
                        Channel output, ArrayRef<Channel> items,
                        ArrayRef<Channel> results, ArrayRef<unsigned> ends) {
  emitter.forEach(input, emitter.index(0),
                  [&](ValueRange item, ValueRange turn) {
                    sendToOne(emitter, items, turn[0], ends, item);
                    return Values{getNextTurn(emitter, turn[0], ends.back())};
                  });
  // After the first marker, the other branches have only theirs left.
  auto takeFrom = [&](unsigned branch) {
    return collector.receiveOrEnd(
        results[branch],
        [&](ValueRange item) {
          collector.send(output, item);
          return Values();
        },
        [&] {
          collector.takeEnds(results.take_front(branch));
          collector.takeEnds(results.drop_front(branch + 1));
          return Values();
        });
  };
  collector.repeat(collector.index(0), [&](ValueRange turn) {
    Value more = collector.dispatch(turn[0], ends, takeFrom).front();
    return Values{more, getNextTurn(collector, turn[0], ends.back())};
  });
}

static void buildOnDemand(Process &emitter, Process &collector, Channel input,
                          Channel output, ArrayRef<Channel> items,
                          ArrayRef<Channel> results) {
  SmallVector<unsigned> ends = getUnitEnds(items.size());
  emitter.forEach(input, [&](ValueRange item) {
    sendToOne(emitter, items, emitter.select(items), ends, item);
  });
  auto forward = [&](ValueRange item) {
    collector.send(output, item);
    return Values();
  };
  auto takeFrom = [&](unsigned branch) {
    return collector.receiveOrEnd(results[branch], forward,
                                  [] { return Values(); });
  };
  // Each pass goes up to the next marker, from whichever branch.
  collector.count(collector.index(0), collector.index(results.size()), {},
                  [&](Value, ValueRange) {
                    return collector.repeat({}, [&](ValueRange) {
                      return collector.dispatch(collector.select(results), ends,
                                                takeFrom);
                    });
                  });
}

/// All branches but the last are single workers. That makes a ladder, which
/// unlike a balanced tree lies flat on a grid.
Channel Expander::expandWithTrees(const Farm &farm, Channel input) {
  if (farm.workers == 1)
    return expand(getWorker(farm.op), input, farm.isOrdered);
  Process &emitter = network.spawn("emitter", farm.op->getLoc(), input);
  unsigned branches = std::min(farm.workers, fanOut);
  Channels items, results;
  SmallVector<unsigned> ends;
  for (unsigned branch = 0; branch < branches; ++branch) {
    unsigned share = branch + 1 == branches ? farm.workers - branch : 1;
    ends.push_back(branch + share);
    items.push_back(network.open(emitter, input.getMessage()));
    results.push_back(
        expandWithTrees({farm.op, share, farm.isOrdered}, items.back()));
  }
  Process &collector =
      network.spawn("collector", farm.op->getLoc(), results.front());
  for (Channel channel : results)
    network.connect(channel, collector);
  Channel output = network.open(collector, results.front().getMessage());

  if (farm.isOrdered)
    buildRounds(emitter, collector, input, output, items, results, ends);
  else
    buildOnDemand(emitter, collector, input, output, items, results);
  emitter.end(items);
  collector.end(output);
  for (Process *process : {&emitter, &collector})
    process->core->setAttr(forwardsAttrName, process->getUnitAttr());
  return output;
}

Channel Expander::expandFarm(const Farm &farm, Channel input) {
  return fanOut ? expandWithTrees(farm, input) : expandWithMaster(farm, input);
}
