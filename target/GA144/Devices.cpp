//===- Devices.cpp - io, the pins and the analog counters -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// All of these are shared with the outside or with other nodes, so each access
// is an event and happens in order of time.
//
//===----------------------------------------------------------------------===//

#include "Chip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;

/// Bounds the memory that recording an endless program takes.
static constexpr size_t maxRecordedChanges = 1 << 22;

Word Chip::readIo(const Node &node) {
  // Bits without a function read as the inverse of what was written.
  Word value = ~node.io & wordMask;
  auto show = [&](Pin pin) {
    value = board.isHigh(pin) ? value | pin.getLevelMask()
                              : value & ~pin.getLevelMask();
  };
  if (node.wakePin) {
    show(*node.wakePin);
    for (unsigned kind = 1; kind < getNumDigitalPins(node.id); ++kind)
      show({node.id, Pin::Kind(kind)});
  }
  for (Port port : allPorts) {
    bool reads = node.hostOutput & toSet(port);
    bool writes = node.hostInput & toSet(port);
    const Node *neighbor = node.getNeighbor(port);
    if (neighbor) {
      reads = neighbor->time <= now && neighbor->isWaitingOn(port, false);
      writes = neighbor->time <= now && neighbor->isWaitingOn(port, true);
    } else if (reads || writes) {
      writes = writes && hasInput();
    } else {
      continue;
    }
    Word status = (reads ? 0 : 2) | (writes ? 1 : 0);
    value = (value & ~(3 << getStatusBit(port))) | status << getStatusBit(port);
  }
  return value;
}

void Chip::accessDevice(Node &node) {
  bool writes = node.access == Access::Write;
  if (writes || node.device != ioAddress)
    lastActivity = std::max(lastActivity, now);
  if (node.device != ioAddress && writes) {
    board.stopCounter(node.id, now);
  } else if (!writes) {
    node.latch = node.device == ioAddress ? readIo(node)
                                          : board.readCounter(node.id, now);
  } else {
    board.setIo(node.id, node.io = node.t, now);
    for (Peripheral *peripheral : options.peripherals)
      peripheral->notice(node.id, node.io, now);
    applyStimulus();
  }
  wake(node, now);
}

void Chip::applyStimulus() {
  while (!stimulus.empty() && stimulus.front().time <= now)
    board.apply(stimulus.consume_front());
  auto expect = [&](const PinChange &change) {
    if (nextStimulus <= now || change.time < nextStimulus)
      schedule(Event::Kind::Stimulus, nodes.front(),
               nextStimulus = change.time);
  };
  if (!stimulus.empty())
    expect(stimulus.front());
  for (Peripheral *peripheral : options.peripherals) {
    std::deque<PinChange> &changes = peripheral->changes;
    for (; !changes.empty() && changes.front().time <= now; changes.pop_front())
      board.apply(changes.front());
    if (!changes.empty())
      expect(changes.front());
  }
  notePinChange();
}

llvm::Error Chip::pollPeripherals() {
  constexpr Ticks interval = Ticks(10'000) * ticksPerNanosecond;
  bool isAtRest = events.empty();
  if (!isAtRest && now < nextPoll)
    return llvm::Error::success();
  if (isAtRest)
    for (const Node &node : nodes)
      now = std::max(now, node.time);
  nextPoll = now + interval;
  for (Peripheral *peripheral : options.peripherals) {
    llvm::Expected<bool> goesOn = peripheral->poll(now, isAtRest);
    if (!goesOn)
      return goesOn.takeError();
    isStopped |= !*goesOn;
  }
  applyStimulus();
  if (isStopped)
    events = {};
  return llvm::Error::success();
}

void Chip::notePinChange() {
  for (Node *node : pinNodes)
    if (node->time <= now && isPinReady(*node))
      schedule(Event::Kind::Transfer, *node, now);
  if (board.recording.size() > maxRecordedChanges)
    fault.emplace(noOrigin,
                  llvm::formatv("the pins have changed more than {0} times; "
                                "end the run sooner with --max-time",
                                maxRecordedChanges));
}

bool Chip::isPinReady(const Node &node) const {
  return node.status == Node::Status::Waiting && node.awaitsPin() &&
         board.isHigh(*node.wakePin) == !(node.io & wakeOnLowBit);
}
