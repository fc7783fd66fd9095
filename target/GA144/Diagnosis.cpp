//===- Diagnosis.cpp - Explains faults and hangs --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Chip.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::Error;
using llvm::formatv;

/// The most nodes that the explanation of a hang describes.
constexpr size_t maxNotes = 12;

/// The slot that is running, or else the last one that ran.
static unsigned getCurrentSlot(const Node &node) {
  return node.slot == numSlots ? node.branchSlot : node.slot;
}

Origin Chip::getOrigin(const Node &node) const {
  if (!isRam(node.wordAddress & addressMask))
    return node.foreignOrigin;
  if (!options.sourceMap)
    return noOrigin;
  return options.sourceMap->lookup(node.id, node.wordAddress,
                                   getCurrentSlot(node));
}

/// The node's name and, since an image has no other locations, its word.
static std::string describe(const Node &node) {
  std::string name = "node " + node.id.str();
  if (node.instructions == 0 && node.slot == numSlots)
    return name;
  Word address = node.wordAddress & addressMask;
  if (getPorts(address))
    return name + " (running a word from '" + getAddressName(address).str() +
           "')";
  if (!isRam(address))
    return name;
  return formatv("{0} (word {1}, slot {2})", name, address % ramWords,
                 getCurrentSlot(node));
}

bool Chip::fail(const Node &node, const llvm::Twine &what,
                std::vector<Remark> notes) {
  fault.emplace(getOrigin(node), describe(node) + " " + what, std::move(notes));
  return false;
}

bool Chip::failAtUndefinedWord(const Node &node, Word address) {
  return fail(node, "runs on into word " + llvm::Twine(address) +
                        ", which was neither loaded nor stored; " +
                        (node.isDefined.none()
                             ? "a node without code runs what is written to it"
                             : "'warm ;' ends a program"));
}

void Chip::failAtStepLimit() {
  const Node &busiest = *llvm::max_element(
      nodes, [](auto &x, auto &y) { return x.instructions < y.instructions; });
  fault.emplace(getOrigin(busiest),
                formatv("the program is still running at the step limit of {0} "
                        "opcodes (see --max-steps); the busiest is {1}",
                        options.maxSteps, describe(busiest)));
}

/// Whom a node waits for on `port`.
static std::string describePartner(const Node &node, Port port) {
  if (const Node *neighbor = node.getNeighbor(port))
    return "node " + neighbor->id.str();
  if (node.access != Access::Write && (node.hostInput & toSet(port)))
    return "the host, whose input has ended";
  if (node.awaitsPin())
    return "pin " + node.wakePin->str() + ", which nothing drives " +
           (node.io & wakeOnLowBit ? "low" : "high") + " (see --pins)";
  return "nothing, off the edge of the chip";
}

Remark Chip::describeWait(const Node &node) const {
  if (node.reachedWarm && node.access == Access::Fetch)
    return {getOrigin(node), describe(node) + " has finished"};
  if (node.instructions == 0 && node.access == Access::Fetch &&
      node.ports == node.id.getOnChipPorts())
    return {noOrigin, describe(node) + " is idle"};
  static constexpr std::array verbs = {"for an instruction from",
                                       "to read from", "to write to"};
  llvm::SmallVector<std::string> partners;
  for (Port port : allPorts)
    if (node.ports & toSet(port))
      partners.push_back(describePartner(node, port));
  return {getOrigin(node), formatv("{0} waits {1} '{2}': {3}", describe(node),
                                   verbs[unsigned(node.access)],
                                   getAddressName(getAddress(node.ports)),
                                   llvm::join(partners, " or "))};
}

/// The neighbour that a node waits for, if there is just one.
static const Node *getAwaited(const Node &node) {
  for (Port port : allPorts)
    if (node.ports == toSet(port))
      return node.getNeighbor(port);
  return nullptr;
}

static bool isStuck(const Node &node) { return node.access != Access::Fetch; }

Error Chip::explainHang(const Node &start) {
  // Following who waits for whom leads to the cause: a cycle or a dead end.
  llvm::SetVector<const Node *> involved;
  const Node *next = &start;
  while (next && involved.insert(next))
    next = getAwaited(*next);

  std::string message = "the program hangs: ";
  const Node *culprit = next ? next : involved.back();
  if (next) {
    message += "in a deadlock, node " + next->id.str();
    llvm::ListSeparator which(", which");
    for (const Node *node : involved.getArrayRef().drop_until(
             [&](const Node *other) { return other == next; }))
      message += (llvm::StringRef(which) + " waits for node " +
                  getAwaited(*node)->id.str())
                     .str();
  } else if (!isStuck(*culprit) && involved.size() > 1) {
    std::string idle = culprit->id.str();
    culprit = involved[involved.size() - 2];
    message += formatv("node {0} waits for node {1}, which runs no code",
                       culprit->id.str(), idle);
  } else {
    message += describeWait(*culprit).message;
  }

  for (const Node &node : nodes)
    if (isStuck(node))
      involved.insert(&node);
  std::vector<Remark> notes;
  if (involved.size() > 1)
    for (const Node *node : involved.getArrayRef().take_front(maxNotes))
      notes.push_back(describeWait(*node));
  if (involved.size() > maxNotes)
    notes.push_back({noOrigin, formatv("{0} more nodes wait as well",
                                       involved.size() - maxNotes)});
  return llvm::make_error<ProgramError>(getOrigin(*culprit), message, notes);
}

static uint64_t hashState(const Node &node) {
  llvm::hash_code hash = llvm::hash_combine(
      node.p, node.word, node.slot, node.t, node.s, node.r, node.a, node.b,
      node.carry, node.io, llvm::hash_combine_range(node.ram));
  for (unsigned depth = 0; depth < ringCells; ++depth)
    hash =
        llvm::hash_combine(hash, node.dataRing[depth], node.returnRing[depth]);
  return hash;
}

bool Chip::isStarved(Node &poller) {
  const auto &[input, output, done] = image.host;
  if (!input || !done || getNode(*done).reachedWarm || !stimulus.empty() ||
      !getNode(input->node).isWaitingOn(input->port, /*toWrite=*/false))
    return false;
  auto &polls = poller.polls;
  if (polls.since <= lastActivity)
    polls = {.since = now};
  uint64_t state = hashState(poller);
  polls.isCycle |= polls.numReads != 0 && state == polls.state;
  if (llvm::has_single_bit(++polls.numReads))
    polls.state = state;
  return polls.isCycle && llvm::all_of(nodes, [&](const Node &node) {
           return node.status == Node::Status::Waiting ||
                  (node.polls.isCycle && node.polls.since > lastActivity);
         });
}

Error Chip::checkEnding() {
  const auto &[input, output, done] = image.host;
  if (options.allowSuspended || (done && getNode(*done).reachedWarm))
    return Error::success();

  bool wantsInput = input && getNode(input->node)
                                 .isWaitingOn(input->port,
                                              /*toWrite=*/false);
  if (done && wantsInput)
    return llvm::make_error<ProgramError>(
        getOrigin(getNode(input->node)),
        formatv("too little input: the program reads on after the {0} {1} "
                "given",
                wordsRead, wordsRead == 1 ? "word" : "words"));
  if (done)
    return explainHang(getNode(*done));
  auto stuck = llvm::find_if(nodes, isStuck);
  bool outlastsStimulus =
      (!options.stimulus.empty() || !options.peripherals.empty()) &&
      llvm::any_of(pinNodes, [](Node *node) { return node->awaitsPin(); });
  if (wantsInput || outlastsStimulus || stuck == nodes.end())
    return Error::success();
  return explainHang(*stuck);
}
