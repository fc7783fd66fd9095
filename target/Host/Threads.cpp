//===- Threads.cpp - A thread for each core -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A wake-up costs as much as hundreds of transfers, so fast items cross in
// crowds. A receiver that finds nothing naps until a crowd has gathered.
// It is woken sooner when its sender runs out of work, and if the sender is
// merely slow, the nap ends and the next message wakes it.
//
//===----------------------------------------------------------------------===//

#include "Batch.h"
#include "Choice.h"
#include "Core.h"
#include "Ring.h"
#include "Scheduler.h"

#include "llvm/Support/Threading.h"

#include <deque>

using namespace llvm;
using namespace espalier::host;
using namespace std::chrono_literals;

/// The work that is worth a wake-up.
static constexpr Clock::duration crowdWork = 500us;
/// How long a thread with a processor of its own looks before it sleeps.
static constexpr Clock::duration spinTime = 20us;
/// After a failure, the items that have passed it get this long to be printed.
static constexpr Clock::duration threadGrace = 500ms;

namespace {
class SharedConsole final : public Console {
public:
  explicit SharedConsole(OutputStream &output) : output(&output) {}

  void write(StringRef text) override {
    std::scoped_lock lock(mutex);
    if (output)
      output->writeText(text);
  }
  void close() {
    std::scoped_lock lock(mutex);
    output = nullptr;
  }

private:
  std::mutex mutex;
  OutputStream *output;
};

/// What the threads of a run share.
struct Team {
  Team(Describe describe, const RunSettings &settings);

  SharedConsole console;
  Surroundings surroundings;
  const Program &program = surroundings.program;
  Scheduler scheduler{unsigned(program.cores.size())};
  /// How many threads take turns on a processor.
  const int64_t crowding;
  const Clock::duration crowdTime = crowdWork * crowding;
  std::vector<std::unique_ptr<Ring>> rings;
};

/// A core, with its ends of the rings.
class Member final : public CoreHost {
public:
  Member(Team &team, unsigned number);

  void beforeCore() override { self = this; }
  void afterCore() override;
  void sendEnd(Site site, unsigned channel) override;

  Ring &makeRoom(Site site, unsigned channel);
  void send(Site site, unsigned channel, bool isEnd);
  void *receive(Site site, unsigned channel);
  unsigned select(Site site, const Choice &choice);

  static inline thread_local Member *self = nullptr;
  Core core;

private:
  Ring &getRing(Port port) { return *rings[port.getChannel()]; }
  bool isReady(Port port) {
    return port.sends() ? getRing(port).hasRoom() : getRing(port).hasMessage();
  }
  void hurryReceivers();
  void await(Site site, unsigned channel, bool sends);
  void awaitAny(Site site);
  void awaitCollection(Site site, unsigned channel);
  template <typename Predicate>
  bool spinUntil(Predicate isOver);
  void sleep(Site site);

  Team &team;
  ArrayRef<std::unique_ptr<Ring>> rings;
  std::vector<Ring *> outgoing;
  std::vector<Port> awaited;

  /// A port keeps its turn for a crowd of messages, so that a select need not
  /// look at all ports for each.
  struct Turn {
    const Port *ports = nullptr;
    unsigned position = 0;
    int64_t left = 0;
  };
  /// Whoever passes messages on alternates between two ports.
  std::array<Turn, 2> turns;
};

class ThreadJob final : public Job {
public:
  Outcome run(Describe describe, const RunSettings &settings) override;
  void abort() override { std::_Exit(1); }

private:
  /// These outlive a run that leaves cores running.
  std::optional<Team> team;
  std::deque<Member> members;
};
} // namespace

Team::Team(Describe describe, const RunSettings &settings)
    : console(settings.output), surroundings(describe, settings, console),
      crowding(divideCeil(program.cores.size(),
                          hardware_concurrency().compute_thread_count())) {
  for (const ChannelInfo &channel : program.channels) {
    rings.push_back(std::make_unique<Ring>(
        channel,
        surroundings.stressSeed ? std::nullopt : std::optional(crowdTime)));
    if (!rings.back()->isAllocated())
      surroundings.complaint =
          program.site.say("out of memory for the channel @" + channel.name);
  }
}

Member::Member(Team &team, unsigned number)
    : core(team.surroundings, *this, number), team(team), rings(team.rings) {
  for (const std::unique_ptr<Ring> &ring : rings)
    if (ring->info.from == number)
      outgoing.push_back(ring.get());
}

void Member::afterCore() {
  core.publishText();
  // A core that waited for ever has stopped running long ago.
  if (core.end == End::Waiting)
    return;
  hurryReceivers();
  team.scheduler.leave(core.number, core.end == End::Failed);
}

void Member::hurryReceivers() {
  for (Ring *ring : outgoing)
    if (ring->hurryReceiver())
      team.scheduler.wake(ring->info.to);
}

template <typename Predicate>
bool Member::spinUntil(Predicate isOver) {
  if (team.crowding > 1)
    return false;
  for (auto limit = Clock::now() + spinTime; Clock::now() < limit;)
    if (isOver())
      return true;
  return false;
}

void Member::sleep(Site site) {
  if (team.scheduler.sleep(core.number))
    return;
  core.fault = {site.say(team.program.describeWait(core.number, awaited))};
  core.stop(End::Waiting);
}

/// Returns when one of the awaited ports is ready.
void Member::awaitAny(Site site) {
  hurryReceivers();
  auto isOver = [&] {
    return any_of(awaited, [&](Port port) { return isReady(port); });
  };
  if (none_of(awaited,
              [&](Port port) { return getRing(port).info.isElastic; }) &&
      spinUntil(isOver))
    return;
  for (bool isPatient = true;; isPatient = false) {
    bool expectsCrowd = false;
    for (Port port : awaited)
      if (port.sends())
        getRing(port).awaitRoom();
      else
        expectsCrowd |= getRing(port).awaitMessages(isPatient);
    if (isOver())
      break;
    if (expectsCrowd)
      team.scheduler.nap(core.number, 2 * team.crowdTime);
    else
      sleep(site);
    if (isOver())
      break;
  }
  for (Port port : awaited)
    if (port.sends())
      getRing(port).stopAwaitingReceiver();
    else
      getRing(port).stopAwaitingSender();
}

[[gnu::noinline]] void Member::await(Site site, unsigned channel, bool sends) {
  awaited = {Port{Port::encode(channel, sends)}};
  awaitAny(site);
}

[[gnu::noinline]] void Member::awaitCollection(Site site, unsigned channel) {
  Ring &ring = *rings[channel];
  hurryReceivers();
  if (spinUntil([&] { return ring.isCollected(); }))
    return;
  awaited = {Port{Port::encode(channel, /*sends=*/true)}};
  for (ring.awaitCollection(); !ring.isCollected(); ring.awaitCollection())
    sleep(site);
  ring.stopAwaitingReceiver();
}

Ring &Member::makeRoom(Site site, unsigned channel) {
  core.delayIfStressed();
  Ring &ring = *rings[channel];
  if (ring.info.capacity > 0 && !ring.hasRoom())
    await(site, channel, /*sends=*/true);
  return ring;
}

void Member::send(Site site, unsigned channel, bool isEnd) {
  Ring &ring = *rings[channel];
  core.orderText(channel, isEnd);
  if (ring.publish())
    team.scheduler.wake(ring.info.to);
  if (ring.info.capacity == 0 && !ring.isCollected())
    awaitCollection(site, channel);
}

void Member::sendEnd(Site site, unsigned channel) {
  makeRoom(site, channel).reserveMarker();
  send(site, channel, /*isEnd=*/true);
}

void *Member::receive(Site site, unsigned channel) {
  core.delayIfStressed();
  Ring &ring = *rings[channel];
  if (ring.beginReceive())
    team.scheduler.wake(ring.info.from);
  if (!ring.hasMessage())
    await(site, channel, /*sends=*/false);
  return ring.finishReceive();
}

unsigned Member::select(Site site, const Choice &choice) {
  core.delayIfStressed();
  for (Turn &turn : turns) {
    if (turn.left > 0 && turn.ports == choice.ports &&
        choice.isEnabled(turn.position) && isReady(turn.ports[turn.position])) {
      --turn.left;
      return turn.position;
    }
  }
  while (true) {
    if (auto found = choice.find([&](Port port) { return isReady(port); })) {
      int64_t crowd = getRing(choice.ports[*found]).getCrowdSize();
      turns = {Turn{choice.ports, *found, crowd - 1},
               turns[0].left > 0 ? turns[0] : turns[1]};
      return *found;
    }
    choice.listEnabled(awaited);
    awaitAny(site);
  }
}

Outcome ThreadJob::run(Describe describe, const RunSettings &settings) {
  members.clear();
  team.emplace(describe, settings);
  const Program &program = team->program;
  if (std::optional<Message> complaint = team->surroundings.complaint)
    return {{*complaint}};
  if (program.lanes > 0)
    return runBatch(settings.input, settings.output,
                    std::bind_front(runLines, program, settings));
  settings.input.splitIntoLimbs(program.inputBits);

  std::deque<llvm::thread> threads;
  for (unsigned number = 0; number < program.cores.size(); ++number)
    threads.push_back(members.emplace_back(*team, number).core.start());
  if (std::optional<unsigned> failed = team->scheduler.supervise(threadGrace)) {
    team->console.close();
    for (llvm::thread &thread : threads)
      thread.detach();
    return {.fault = members[*failed].core.fault, .leavesCoresRunning = true};
  }
  for (llvm::thread &thread : threads)
    thread.join();

  std::vector<End> ends;
  ends.reserve(members.size());
  for (const Member &member : members)
    ends.push_back(member.core.end);
  Outcome outcome;
  std::vector<unsigned> culprits = program.findCulprits(ends);
  if (!culprits.empty() && ends[culprits.front()] == End::Waiting)
    outcome.fault = {program.describeDeadlock()};
  for (unsigned culprit : culprits)
    append_range(outcome.fault, members[culprit].core.fault);
  return outcome;
}

Job *espalier::host::espalierThreadsStart() { return new ThreadJob; }

void *espalierThreadsReserve(const char *file, unsigned line, unsigned column,
                             unsigned channel, int64_t bytes) {
  Site site = {file, line, column};
  Member &self = *Member::self;
  void *message = self.makeRoom(site, channel).reserve(bytes);
  if (!message)
    self.core.fail(site, "out of memory for a message of {0} bytes", bytes);
  return message;
}

void espalierThreadsSend(const char *file, unsigned line, unsigned column,
                         unsigned channel) {
  Member::self->send({file, line, column}, channel, /*isEnd=*/false);
}

void espalierThreadsEnd(const char *file, unsigned line, unsigned column,
                        unsigned channel) {
  Member::self->sendEnd({file, line, column}, channel);
}

void *espalierThreadsReceive(const char *file, unsigned line, unsigned column,
                             unsigned channel) {
  return Member::self->receive({file, line, column}, channel);
}

unsigned espalierThreadsSelect(const char *file, unsigned line, unsigned column,
                               const Port *ports, unsigned count,
                               const uint64_t *guards, uint64_t *turns) {
  return Member::self->select({file, line, column},
                              {ports, count, guards, turns});
}
