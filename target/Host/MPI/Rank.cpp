//===- Rank.cpp - A rank for each core ------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "BackOff.h"
#include "Census.h"
#include "Mailboxes.h"
#include "RankBatch.h"
#include "RankStreams.h"
#include "target/Host/Choice.h"

#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;
using namespace espalier::host;
using namespace espalier::host::mpi;

/// After a failure, the other ranks get this long to print the items that have
/// passed it and to end in good order.
static constexpr std::chrono::seconds rankGrace(1);
/// Anything but the awaited requests is looked after once in so many polls.
static constexpr unsigned pollsPerChore = 16;

namespace {
/// This process's part in one run.
class Rank final : public CoreHost {
public:
  Rank(int rank, Describe describe, const RunSettings &settings)
      : rank(rank), streams(rank, settings.output),
        surroundings(describe, settings, streams) {}

  Outcome run(int numRanks);

  void beforeCore() override { self = this; }
  void sendEnd(Site, unsigned channel) override;

  Outbox &makeRoom(unsigned channel);
  void send(unsigned channel, int peer, bool isEnd);
  void *receive(unsigned channel, int peer);
  unsigned select(const Choice &choice);

  static inline Rank *self = nullptr;
  std::optional<Core> core;

private:
  void openChannels();
  void closeChannels();
  Outcome judge() const;
  bool settle();

  bool isReady(Port port) const;
  bool isAnyReady() const {
    return any_of(awaited, [&](Port port) { return isReady(port); });
  }
  MPI_Request &getRequest(Port port);
  void await(unsigned channel, bool sends);
  void awaitAny();
  void pollAwaited();
  bool takeCensus(End end);
  bool movesBulk() const;

  const int rank;
  RankStreams streams;
  Surroundings surroundings;
  const Program &program = surroundings.program;
  Census census{program};

  std::vector<MPI_Comm> lanes;
  /// By channel. Those of other ranks are null.
  std::vector<std::unique_ptr<Outbox>> outboxes;
  std::vector<std::unique_ptr<Inbox>> inboxes;

  std::vector<Port> awaited;
  /// The arguments of MPI_Testsome.
  std::vector<MPI_Request> requests;
  std::vector<int> completed;
  std::vector<MPI_Status> statuses;
};

class MpiJob final : public Job {
public:
  MpiJob();
  ~MpiJob() override;

  unsigned getRank() const override { return rank; }
  Outcome run(Describe describe, const RunSettings &settings) override;
  void abort() override;

private:
  int rank = 0;
  int numRanks = 0;
  std::optional<Rank> share;
};
} // namespace

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

bool Rank::isReady(Port port) const {
  if (!port.sends())
    return inboxes[port.getChannel()]->hasMessage();
  return outboxes[port.getChannel()]->hasRoom();
}

MPI_Request &Rank::getRequest(Port port) {
  return port.sends() ? outboxes[port.getChannel()]->getRequest()
                      : inboxes[port.getChannel()]->getRequest();
}

void Rank::pollAwaited() {
  requests.clear();
  for (Port port : awaited)
    requests.push_back(getRequest(port));
  int count = 0;
  MPI_Testsome(int(requests.size()), requests.data(), &count, completed.data(),
               statuses.data());
  for (int i = 0; i < count; ++i) {
    Port port = awaited[completed[i]];
    getRequest(port) = MPI_REQUEST_NULL;
    if (port.sends())
      outboxes[port.getChannel()]->retireBatch();
    else
      inboxes[port.getChannel()]->complete(statuses[i]);
  }
}

/// Returns when one of the awaited ports is ready, which none is yet.
void Rank::awaitAny() {
  std::optional<Clock::time_point> start;
  for (unsigned polls = 1;; ++polls) {
    pollAwaited();
    if (isAnyReady())
      return;
    if (polls % pollsPerChore != 0)
      continue;
    streams.serve();
    Clock::time_point now = Clock::now();
    start = start.value_or(now);
    if (now - *start < longWait)
      continue;
    if (takeCensus(End::Waiting))
      core->stop(End::Waiting);
    if (isAnyReady())
      return;
    if (!movesBulk())
      backOff(now - *start);
  }
}

void Rank::await(unsigned channel, bool sends) {
  awaited = {Port{Port::encode(channel, sends)}};
  awaitAny();
}

Outbox &Rank::makeRoom(unsigned channel) {
  core->delayIfStressed();
  Outbox &outbox = *outboxes[channel];
  if (!outbox.hasRoom())
    await(channel, /*sends=*/true);
  return outbox;
}

void Rank::send(unsigned channel, int peer, bool isEnd) {
  Outbox &outbox = *outboxes[channel];
  core->orderText(channel, isEnd);
  isEnd ? outbox.sendEnd(peer) : outbox.send(peer);
  if (outbox.info.capacity == 0)
    await(channel, /*sends=*/true);
}

void Rank::sendEnd(Site, unsigned channel) {
  espalierMpiEnd(channel,
                 int(program.cores[program.channels[channel].to].rank));
}

void *Rank::receive(unsigned channel, int peer) {
  core->delayIfStressed();
  Inbox &inbox = *inboxes[channel];
  inbox.listen(peer);
  if (!inbox.hasMessage())
    inbox.poll();
  if (!inbox.hasMessage())
    await(channel, /*sends=*/false);
  return inbox.take();
}

/// Ports that are known to be ready go first. That is fair, because each is
/// used up before long, and then all are tested.
unsigned Rank::select(const Choice &choice) {
  core->delayIfStressed();
  while (true) {
    if (auto found = choice.find([&](Port port) { return isReady(port); }))
      return *found;
    choice.listEnabled(awaited);
    for (Port port : awaited)
      if (Inbox *inbox = port.sends() ? nullptr : &*inboxes[port.getChannel()])
        inbox->listen(inbox->sender);
    if (completed.size() < awaited.size()) {
      completed.resize(awaited.size());
      statuses.resize(awaited.size());
    }
    awaitAny();
  }
}

//===----------------------------------------------------------------------===//
// The start and the end
//===----------------------------------------------------------------------===//

void Rank::openChannels() {
  std::map<std::pair<unsigned, unsigned>, size_t> numLanes;
  for (const ChannelInfo &info : program.channels) {
    size_t lane = numLanes[{info.from, info.to}]++;
    if (lane == lanes.size())
      MPI_Comm_dup(MPI_COMM_WORLD, &lanes.emplace_back());
    outboxes.emplace_back();
    inboxes.emplace_back();
    if (core && info.from == core->number)
      outboxes.back() = std::make_unique<Outbox>(
          info, lanes[lane], surroundings.stressSeed.has_value());
    if (core && info.to == core->number)
      inboxes.back() = std::make_unique<Inbox>(info, lanes[lane],
                                               program.cores[info.from].rank);
  }
  completed.resize(1);
  statuses.resize(1);
}

/// MPI may be finalized only when every message has been received.
void Rank::closeChannels() {
  for (auto [channel, inbox] : enumerate(inboxes))
    if (inbox)
      inbox->finish(census.getChannel(channel).numSent);
  for (std::unique_ptr<Outbox> &outbox : outboxes)
    if (outbox)
      outbox->finish();
  for (MPI_Comm &lane : lanes)
    MPI_Comm_free(&lane);
}

/// A large message moves only while both ends call MPI.
bool Rank::movesBulk() const {
  auto moves = [](const auto &box) { return box && box->movesBulk(); };
  return any_of(outboxes, moves) || any_of(inboxes, moves);
}

/// Returns whether no rank can go on.
bool Rank::takeCensus(End end) {
  // The census counts on a posted receive being completed, awaited or not.
  for (std::unique_ptr<Inbox> &inbox : inboxes)
    if (inbox && inbox->isListening())
      inbox->poll();
  if (isAnyReady())
    return false;
  if (census.isAsking()) {
    std::vector<Census::Channel> channels(program.channels.size());
    for (auto [channel, outbox, inbox] : zip(channels, outboxes, inboxes)) {
      channel.numSent = outbox ? outbox->getNumSent() : 0;
      channel.numPosted = inbox ? inbox->getNumPosted() : 0;
    }
    for (Port port : awaited) {
      unsigned number = port.getChannel();
      if (port.sends())
        channels[number].numNeeded = outboxes[number]->getNumNeeded();
      else
        channels[number].isAwaited = 1;
    }
    census.answer(channels, core ? std::optional(core->number) : std::nullopt,
                  end);
  }
  return census.poll();
}

/// Serves the other ranks until none can go on. After a failure of its own, the
/// rank gives up on them before long, and returns false.
bool Rank::settle() {
  End end = core ? core->end : End::Finished;
  awaited.clear();
  for (Clock::time_point start = Clock::now(); !takeCensus(end);) {
    streams.serve();
    Clock::duration waited = Clock::now() - start;
    if (end == End::Failed && waited > rankGrace)
      return false;
    if (!movesBulk())
      backOff(waited);
  }
  return true;
}

Outcome Rank::judge() const {
  std::vector<End> ends = census.getEnds();
  std::vector<unsigned> culprits = program.findCulprits(ends);
  if (culprits.empty() || !core || culprits.front() != core->number)
    return {};
  if (core->end != End::Waiting)
    return {core->fault};
  Outcome outcome = {{program.describeDeadlock()}};
  for (unsigned culprit : culprits)
    outcome.fault.push_back(program.cores[culprit].site.say(
        program.describeWait(culprit, census.getAwaitedPorts(culprit))));
  return outcome;
}

Outcome Rank::run(int numRanks) {
  if (surroundings.complaint)
    return {.fault = {*surroundings.complaint}, .leavesCoresRunning = true};
  if (program.lanes > 0)
    return runBatchOnRanks(program, surroundings.settings, rank, numRanks);
  streams.connect(program, surroundings.settings);
  int numNeeded = 1;
  for (auto [number, info] : enumerate(program.cores)) {
    numNeeded = std::max(numNeeded, int(info.rank) + 1);
    if (int(info.rank) == rank)
      core.emplace(surroundings, *this, number);
  }
  if (numRanks < numNeeded) {
    surroundings.settings.input.skipRest();
    if (rank != 0)
      return {};
    return {
        {{.file = "",
          .text = formatv("the program needs {0} ranks, but the job has {1}",
                          numNeeded, numRanks)}}};
  }

  openChannels();
  if (core) {
    // With a second thread, MPI would take locks for every message.
    core->runHere();
    streams.append(core->getHeldText());
  }
  if (!settle())
    return {.fault = core->fault, .leavesCoresRunning = true};
  streams.finish();
  closeChannels();

  Outcome outcome = judge();
  if (!program.findCulprits(census.getEnds()).empty())
    surroundings.settings.input.skipRest();
  if (size_t used = program.cores.size(); rank == 0 && used < size_t(numRanks))
    outcome.warnings = {
        {.file = "",
         .text = formatv("the program uses only {0} of the job's {1} ranks",
                         used, numRanks)}};
  return outcome;
}

MpiJob::MpiJob() {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &numRanks);
}

MpiJob::~MpiJob() {
  // A rank that could not compile its code must not wait for those that run
  // theirs. The launcher ends them when it exits.
  if (share)
    MPI_Finalize();
}

Outcome MpiJob::run(Describe describe, const RunSettings &settings) {
  return share.emplace(rank, describe, settings).run(numRanks);
}

void MpiJob::abort() {
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

Job *espalier::host::espalierMpiStart() { return new MpiJob; }

void *espalierMpiReserve(unsigned channel, int64_t bytes) {
  if (bytes > Outbox::largestMessage)
    Rank::self->core->fail({"", 0, 0}, "MPI cannot send {0} bytes at once",
                           bytes);
  return Rank::self->makeRoom(channel).reserve(bytes);
}

void espalierMpiSend(unsigned channel, int peer) {
  Rank::self->send(channel, peer, /*isEnd=*/false);
}

void espalierMpiEnd(unsigned channel, int peer) {
  Rank::self->makeRoom(channel);
  Rank::self->send(channel, peer, /*isEnd=*/true);
}

void *espalierMpiReceive(unsigned channel, int peer) {
  return Rank::self->receive(channel, peer);
}

unsigned espalierMpiSelect(const Port *ports, unsigned count,
                           const uint64_t *guards, uint64_t *turns) {
  return Rank::self->select({ports, count, guards, turns});
}
