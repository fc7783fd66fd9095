//===- Emulator.cpp - Starts, schedules and ends a run --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Chip.h"
#include "Firmware.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/JSON.h"

#include <random>

using namespace espalier;
using namespace espalier::ga144;

/// How far a node may run ahead: far enough that scheduling costs nothing, and
/// not so far that a node that never waits starves the others.
constexpr Ticks maxLead = Ticks(20'000) * ticksPerNanosecond;

static void scramble(Node &node, std::mt19937_64 &random) {
  auto draw = [&] { return Word(random() & wordMask); };
  for (Word *value : {&node.t, &node.s, &node.r, &node.a})
    *value = draw();
  for (unsigned depth = 0; depth < ringCells; ++depth) {
    node.dataRing[depth] = draw();
    node.returnRing[depth] = draw();
  }
  node.carry = draw() & 1;
  std::generate(node.ram.begin(), node.ram.end(), draw);
}

Chip::Chip(const Image &image, const RunOptions &options)
    : image(image), options(options), nodes(numNodes),
      board(options.recordsPins), stimulus(options.stimulus) {
  std::mt19937_64 random(options.randomSeed.value_or(0));
  std::mt19937_64 speeds(options.speedSeed.value_or(0));
  for (auto [index, node] : llvm::enumerate(nodes)) {
    if (options.speedSeed)
      node.lag = speeds() % (2 * getTicks(Opcode::Fetch));
    node.id = NodeId::fromIndex(index);
    for (Port port : allPorts)
      if (std::optional<NodeId> neighbor = node.id.getNeighbor(port))
        node.neighbors[unsigned(port)] = &getNode(*neighbor);
    if (options.randomSeed)
      scramble(node, random);
    node.p = getAddress(node.id.getOnChipPorts());
    node.b = ioAddress;
    schedule(Event::Kind::Resume, node, 0);
  }
  for (const NodeImage &loaded : image.nodes) {
    Node &node = getNode(loaded.id);
    node.p = loaded.p;
    node.a = loaded.a.value_or(node.a);
    node.b = loaded.b.value_or(node.b);
    if (loaded.io)
      board.setIo(node.id, node.io = *loaded.io, 0);
    for (auto [address, word] : llvm::enumerate(loaded.ram))
      node.store(address, word);
  }
  for (auto [end, ports] : {std::pair(image.host.input, &Node::hostInput),
                            std::pair(image.host.output, &Node::hostOutput)}) {
    if (!end)
      continue;
    getNode(end->node).*ports = toSet(end->port);
    // Until the serial driver is linked, the host takes its place.
    getNode(end->node).neighbors[unsigned(end->port)] = nullptr;
  }
  installRom();
  for (Node &node : nodes) {
    node.wakePin = getWakePin(node.id);
    if (!node.wakePin)
      continue;
    node.isAnalog = isAnalog(node.id);
    node.wakePorts = toSet(getWakePort(node.id)) &
                     ~(node.isAnalog ? node.hostOutput : node.hostInput);
    pinNodes.push_back(&node);
  }
  applyStimulus();
}

void Chip::installRom() {
  for (const auto &[id, words] : options.rom)
    getNode(id).rom = &words;
  if (!options.boot)
    return;
  Node &node = getNode(getBootNode(*options.boot));
  node.p = coldAddress;
  if (!node.rom) {
    bootRom = makeBootRom(*options.boot);
    node.rom = &bootRom;
  }
}

void Chip::schedule(Event::Kind kind, const Node &node, Ticks time) {
  events.push({time, kind, uint8_t(node.id.getIndex())});
}

void Chip::handle(const Event &event) {
  now = event.time;
  horizon = std::min(now + (isInOrder ? 0 : maxLead), options.timeLimit);
  Node &node = nodes[event.node];
  switch (event.kind) {
  case Event::Kind::Stimulus:
    return applyStimulus();
  case Event::Kind::Resume:
    return ready.push_back(&node);
  case Event::Kind::Transfer:
    return attemptTransfer(node);
  case Event::Kind::Poll:
    if (inputEnded && isStarved(node)) {
      events = {};
      return;
    }
    return accessDevice(node);
  }
}

void Chip::runReadyNodes() {
  while (!ready.empty() && !fault) {
    Node &node = *ready.pop_back_val();
    uint64_t before = node.instructions;
    runNode(node);
    steps += node.instructions - before;
    if (steps > options.maxSteps && !fault)
      failAtStepLimit();
  }
}

NodeState Chip::getState(NodeId id) const {
  const Node &node = nodes[id.getIndex()];
  NodeState state = {.id = node.id,
                     .next = node.getNextPosition(),
                     .time = node.time,
                     .isSuspended = node.status == Node::Status::Waiting,
                     .blocked = node.access,
                     .port = getAddress(node.ports),
                     .p = node.p,
                     .a = node.a,
                     .b = node.b,
                     .t = node.t,
                     .s = node.s,
                     .r = node.r,
                     .ram = node.ram,
                     .instructions = node.instructions};
  for (unsigned depth = 0; depth < ringCells; ++depth) {
    state.dataRing[depth] = node.dataRing[depth];
    state.returnRing[depth] = node.returnRing[depth];
  }
  return state;
}

RunResult Chip::getResult() {
  RunResult result;
  result.instructions = steps;
  for (const Node &node : nodes) {
    result.time = std::max(result.time, node.time);
    result.busyTime += node.time - node.idleTime;
  }
  result.end = events.empty() ? std::max(result.time, now) : options.timeLimit;
  result.time =
      lastOutputEnd.value_or(events.empty() ? result.time : result.end);
  result.pins = std::move(board.recording);
  result.nodes = getStates();
  return result;
}

std::vector<NodeState> Chip::getStates() const {
  std::vector<NodeState> states;
  states.reserve(image.nodes.size());
  for (const NodeImage &loaded : image.nodes)
    states.push_back(getState(loaded.id));
  if (options.boot)
    for (const Node &node : nodes)
      if (node.isDefined.any() && !image.find(node.id))
        states.push_back(getState(node.id));
  return states;
}

llvm::Expected<bool> Chip::step(uint64_t opcodes) {
  auto goesOn = [&] {
    return !events.empty() && events.top().time <= options.timeLimit && !fault;
  };
  for (uint64_t end = llvm::SaturatingAdd(steps, opcodes);
       steps < end && goesOn();) {
    Event event = events.top();
    events.pop();
    handle(event);
    runReadyNodes();
    if (!options.peripherals.empty() && !fault)
      if (llvm::Error error = pollPeripherals())
        return error;
  }
  if (fault)
    return llvm::make_error<ProgramError>(*fault);
  if (events.empty() && !isStopped)
    if (llvm::Error error = checkEnding())
      return error;
  return goesOn();
}

llvm::Expected<RunResult> ga144::emulate(const Image &image,
                                         const RunOptions &options) {
  Chip chip(image, options);
  chip.isInOrder = options.trace;
  if (llvm::Error error = chip.step(UINT64_MAX).takeError())
    return error;
  return chip.getResult();
}

Stepper::Stepper(const Image &image, const RunOptions &options)
    : chip(std::make_unique<Chip>(image, options)) {
  chip->isInOrder = true;
}
Stepper::~Stepper() = default;

llvm::Expected<bool> Stepper::step(uint64_t opcodes) {
  return chip->step(opcodes);
}

NodeState Stepper::getState(NodeId node) const { return chip->getState(node); }
std::vector<NodeState> Stepper::getStates() const { return chip->getStates(); }

static void writeState(const NodeState &node, llvm::json::OStream &json) {
  static constexpr std::array accessNames = {"fetch", "read", "write"};
  json.attribute("node", node.id.getNumber());
  json.attribute("blocked", accessNames[unsigned(node.blocked)]);
  json.attribute("port", node.port);
  // In the middle of an opcode, these depend on how the hardware overlaps work.
  if (node.blocked == Access::Fetch) {
    json.attribute("p", node.p);
    json.attribute("t", node.t);
    json.attribute("s", node.s);
    json.attribute("ds", llvm::json::Array(node.dataRing));
  }
  json.attribute("r", node.r);
  json.attribute("rs", llvm::json::Array(node.returnRing));
  json.attribute("a", node.a);
  json.attribute("b", node.b);
  json.attribute("ram", llvm::json::Array(node.ram));
  json.attribute("ops", node.instructions);
}

void ga144::writeStates(llvm::ArrayRef<NodeState> nodes,
                        llvm::raw_ostream &os) {
  llvm::json::OStream json(os);
  json.array([&] {
    for (const NodeState &node : nodes)
      json.object([&] { writeState(node, json); });
  });
  os << '\n';
}
