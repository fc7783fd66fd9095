//===- Chip.h - The emulator's model of a whole chip ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Each node has its own clock and runs ahead of the others until it meets a
// port. A transfer between two nodes that each wait on that one link has the
// same outcome in any order, and happens on the spot. Only two things can
// observe the order: a multiport access and a use of io or a pin. Those become
// events, and an event is handled when no node is behind it.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_CHIP_H
#define ESPALIER_TARGET_GA144_CHIP_H

#include "Board.h"
#include "Node.h"

#include "llvm/ADT/SmallVector.h"

#include <queue>

namespace espalier::ga144 {

class Chip {
public:
  Chip(const Image &image, const RunOptions &options);
  Chip(const Chip &) = delete;
  Chip &operator=(const Chip &) = delete;

  /// As for Stepper.
  llvm::Expected<bool> step(uint64_t opcodes);
  NodeState getState(NodeId id) const;
  std::vector<NodeState> getStates() const;
  RunResult getResult();

  /// Whether opcodes run in order of time, so that nobody may run ahead.
  bool isInOrder = false;

private:
  struct Event {
    /// Events of one instant are handled in this order.
    enum class Kind : uint8_t { Stimulus, Resume, Transfer, Poll };

    Ticks time;
    Kind kind;
    uint8_t node;

    /// The three fields in one number, which compares without branches.
    uint64_t getKey() const { return time << 10 | unsigned(kind) << 8 | node; }
    bool operator>(const Event &other) const {
      return getKey() > other.getKey();
    }
  };
  using NodeList = llvm::SmallVector<Node *, allPorts.size()>;

  Node &getNode(NodeId id) { return nodes[id.getIndex()]; }

  // Emulator.cpp: setting up and scheduling.
  void schedule(Event::Kind kind, const Node &node, Ticks time);
  void handle(const Event &event);
  void runReadyNodes();
  void installRom();

  // Execution.cpp. Those that return bool tell whether the node can go on.
  void runNode(Node &node);
  bool fetchWord(Node &node);
  bool runOpcode(Node &node, Opcode opcode);
  void skipIdleTurns(Node &node) const;
  bool runMemoryOpcode(Node &node, Opcode opcode);
  void report(const Node &node, Opcode opcode, unsigned slot) const;

  // Ports.cpp: all that lies outside RAM.
  bool reachOutsideRam(Node &node, Word address, Access access);
  bool reachPorts(Node &node, PortSet ports, Access access);
  bool reachSpecialAddress(Node &node, Word address, Access access);
  bool reachRom(Node &node, Word address, Access access);
  void scheduleTransfers(Node &node);
  void attemptTransfer(Node &node);
  NodeList findPartners(const Node &node) const;
  bool isHostReady(const Node &node);
  bool hasOneWriter(Node &reader);
  void handOver(const Node &writer, Node &reader);
  void exchangeWithHost(Node &node);
  void wake(Node &node, Ticks time);
  bool hasInput();

  // Devices.cpp: io, the pins and the analog counters.
  Word readIo(const Node &node);
  void accessDevice(Node &node);
  void applyStimulus();
  llvm::Error pollPeripherals();
  void notePinChange();
  bool isPinReady(const Node &node) const;

  // Diagnosis.cpp: what went wrong, and where.
  Origin getOrigin(const Node &node) const;
  bool fail(const Node &node, const llvm::Twine &what,
            std::vector<Remark> notes = {});
  bool failAtUndefinedWord(const Node &node, Word address);
  void failAtStepLimit();
  /// Whether nothing can happen any more, because the input has ended too soon
  /// and the nodes that still run only watch io. `poller` is about to read it.
  bool isStarved(Node &poller);
  llvm::Error checkEnding();
  llvm::Error explainHang(const Node &start);
  Remark describeWait(const Node &node) const;

  const Image &image;
  const RunOptions &options;
  std::vector<Node> nodes;
  /// Those that can wait for a pin.
  llvm::SmallVector<Node *> pinNodes;
  Board board;
  /// What has not been applied yet.
  llvm::ArrayRef<PinChange> stimulus;
  /// The time of the next Stimulus event, if that is later than now.
  Ticks nextStimulus = 0;
  Ticks nextPoll = 0;
  /// Whether a peripheral has ended the run.
  bool isStopped = false;
  /// Stands in for the ROM of the boot node.
  std::array<Word, romWords> bootRom = {};
  const bool isWatched = options.trace || options.observer;

  /// The nodes that can run, apart from those with a Resume event.
  llvm::SmallVector<Node *> ready;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events;
  /// The time of the latest event.
  Ticks now = 0;
  /// No opcode starts later than this before another event has been handled.
  Ticks horizon = 0;
  uint64_t steps = 0;
  std::optional<ProgramError> fault;

  std::optional<Word> nextInput;
  bool inputEnded = false;
  uint64_t wordsRead = 0;
  /// The latest time at which a node has come to a port or has set a device.
  Ticks lastActivity = 0;
  std::optional<Ticks> lastOutputEnd;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_CHIP_H
