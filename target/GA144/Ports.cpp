//===- Ports.cpp - Ports, the host, io and ROM ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Chip.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::formatv;

static void waitUntil(Node &node, Ticks time) {
  node.idleTime += time - node.time;
  node.time = time;
}

void Chip::wake(Node &node, Ticks time) {
  waitUntil(node, time);
  node.status = Node::Status::Running;
  node.isServed = true;
  ready.push_back(&node);
}

bool Chip::reachOutsideRam(Node &node, Word address, Access access) {
  if (std::exchange(node.isServed, false))
    return true;
  if (PortSet ports = getPorts(address))
    return reachPorts(node, ports, access);
  return reachSpecialAddress(node, address, access);
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

void Chip::handOver(const Node &writer, Node &reader) {
  reader.latch = writer.t;
  if (LLVM_UNLIKELY(options.observer))
    options.observer->transferred(writer.id, reader.id,
                                  *writer.id.getPortTo(reader.id), writer.t);
  if (reader.access == Access::Fetch)
    reader.foreignOrigin = getOrigin(writer);
}

bool Chip::reachPorts(Node &node, PortSet ports, Access access) {
  lastActivity = std::max(lastActivity, node.time);
  node.access = access;
  node.ports = ports;
  bool writes = access == Access::Write;

  // With one port at both ends, no third node can come between.
  if (llvm::has_single_bit(ports)) {
    auto port = Port(llvm::countr_zero(ports));
    Node *partner = node.getNeighbor(port);
    if (!partner && isHostReady(node)) {
      exchangeWithHost(node);
      return true;
    }
    if (partner ? !partner->isWaitingOn(port, !writes) : !node.awaitsPin()) {
      node.status = Node::Status::Waiting;
      return false;
    }
    if (partner && partner->ports == ports) {
      handOver(writes ? node : *partner, writes ? *partner : node);
      waitUntil(node, std::max(node.time, partner->time));
      wake(*partner, node.time);
      return true;
    }
  }
  node.status = Node::Status::Waiting;
  scheduleTransfers(node);
  return false;
}

/// Makes an event for each transfer that a node can have with those that
/// already wait. Those that come later do the same in their turn.
void Chip::scheduleTransfers(Node &node) {
  if (isHostReady(node) || node.awaitsPin())
    schedule(Event::Kind::Transfer, node, node.time);
  for (Port port : allPorts) {
    Node *partner = node.getNeighbor(port);
    if (partner && (node.ports & toSet(port)) &&
        partner->isWaitingOn(port, node.access != Access::Write))
      schedule(Event::Kind::Transfer, node, std::max(node.time, partner->time));
  }
}

/// The neighbours that have arrived by now to do the opposite of `node`.
Chip::NodeList Chip::findPartners(const Node &node) const {
  NodeList partners;
  for (Port port : allPorts) {
    Node *partner = node.getNeighbor(port);
    if (partner && (node.ports & toSet(port)) && partner->time <= now &&
        partner->isWaitingOn(port, node.access != Access::Write))
      partners.push_back(partner);
  }
  return partners;
}

bool Chip::hasOneWriter(Node &reader) {
  NodeList writers = findPartners(reader);
  bool hostWrites = isHostReady(reader);
  if (writers.size() + hostWrites <= 1)
    return true;
  std::vector<Remark> notes;
  for (Node *writer : writers)
    notes.push_back(describeWait(*writer));
  if (hostWrites)
    notes.push_back({getOrigin(reader), "the host has input for it"});
  return fail(reader,
              "reads '" + getAddressName(getAddress(reader.ports)) +
                  "' while several of those ports are being written, so the "
                  "word is undefined",
              std::move(notes));
}

void Chip::attemptTransfer(Node &node) {
  // An earlier transfer may have overtaken the event.
  if (node.status != Node::Status::Waiting || node.time > now)
    return;
  NodeList partners = findPartners(node);
  bool writes = node.access == Access::Write;
  if (!writes && !hasOneWriter(node))
    return;
  if (!writes && !partners.empty())
    return attemptTransfer(*partners.front());

  // Every reader that is ready gets the word.
  for (Node *reader : partners) {
    if (!hasOneWriter(*reader))
      return;
    handOver(node, *reader);
    wake(*reader, now);
  }
  bool withHost = isHostReady(node);
  if (withHost || !partners.empty())
    wake(node, now);
  if (withHost)
    exchangeWithHost(node);
  if (!isPinReady(node))
    return;
  if (node.isAnalog)
    board.stopCounter(node.id, now);
  wake(node, now);
}

//===----------------------------------------------------------------------===//
// The host
//===----------------------------------------------------------------------===//

bool Chip::hasInput() {
  if (!nextInput && !inputEnded) {
    nextInput = options.read ? options.read() : std::nullopt;
    inputEnded = !nextInput;
  }
  return !inputEnded;
}

bool Chip::isHostReady(const Node &node) {
  if (node.access == Access::Write)
    return node.ports & node.hostOutput;
  return (node.ports & node.hostInput) && hasInput();
}

void Chip::exchangeWithHost(Node &node) {
  if (node.access != Access::Write) {
    node.latch = *std::exchange(nextInput, std::nullopt) & wordMask;
    ++wordsRead;
    if (options.observer)
      options.observer->transferred(std::nullopt, node.id,
                                    image.host.input->port, node.latch);
    return;
  }
  if (options.observer)
    options.observer->transferred(node.id, std::nullopt,
                                  image.host.output->port, node.t);
  if (options.write)
    options.write(node.t);
  lastOutputEnd = node.time + getTicks(Opcode::Store);
}

//===----------------------------------------------------------------------===//
// Devices and ROM
//===----------------------------------------------------------------------===//

bool Chip::reachSpecialAddress(Node &node, Word address, Access access) {
  if (address == ioAddress && access == Access::Write && !node.wakePin) {
    node.io = node.t;
    return true;
  }
  if (address == ioAddress ||
      (node.isAnalog && address == getCounterAddress(node.id))) {
    node.device = address;
    node.access = access;
    node.status = Node::Status::Polling;
    schedule(Event::Kind::Poll, node, node.time);
    return false;
  }
  static constexpr std::array verbs = {"executes from", "reads", "writes to"};
  const char *verb = verbs[unsigned(access)];
  if (address & ioBit)
    return fail(node, formatv("{0} {1:x3}, an I/O address that is neither a "
                              "port nor io",
                              verb, address));
  if (access != Access::Write && reachRom(node, address, access))
    return true;
  return fail(node, formatv("{0} {1:x3}, which is in ROM{2}", verb, address,
                            access == Access::Write
                                ? ""
                                : "; of the ROM only the jump at 'warm' is "
                                  "present (see --rom)"));
}

/// Tells whether the word is there.
bool Chip::reachRom(Node &node, Word address, Access access) {
  auto isEntry = [&](Word entry) {
    return access == Access::Fetch && address % romWords == entry % romWords;
  };
  bool isPresent = node.rom;
  if (node.rom == &bootRom)
    isPresent =
        !isEntry(warmAddress) &&
        ((node.wordAddress & (ioBit | romBit)) == romBit ||
         isEntry(coldAddress) || isEntry(getFrameReader(*options.boot)));
  constexpr Word jump =
      encodeSlots({Opcode::Jump, Opcode::Nop, Opcode::Nop, Opcode::Nop});
  if (isPresent)
    node.latch = (*node.rom)[address % romWords];
  else if (isEntry(warmAddress))
    node.latch = setField(jump, 0, getAddress(node.id.getOnChipPorts()));
  else
    return false;
  if (access == Access::Fetch)
    node.foreignOrigin = getOrigin(node);
  node.reachedWarm |= isEntry(warmAddress);
  return true;
}
