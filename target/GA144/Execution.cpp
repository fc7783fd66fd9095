//===- Execution.cpp - Fetches words and runs their slots -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An opcode that suspends has changed nothing yet. Whoever completes its access
// marks the node as served, and the opcode is then simply started again.
//
//===----------------------------------------------------------------------===//

#include "Chip.h"

#include "llvm/Support/Format.h"

using namespace espalier::ga144;

static void stepP(Node &node) {
  node.p = incrementAddress(WordArithmetic(), node.p);
}

/// Counts a pass of a loop, and tells whether there is another.
static bool countDown(Node &node) {
  if (node.r == 0) {
    node.popReturn();
    return false;
  }
  --node.r;
  return true;
}

/// The value of P after an opcode that ends its word.
LLVM_ATTRIBUTE_ALWAYS_INLINE static Word runBranch(Node &node, Opcode opcode) {
  Word target = getBranchTarget(node.word, node.slot, node.p);
  switch (opcode) {
  case Opcode::Return:
    return node.popReturn() & programCounterMask;
  case Opcode::Exchange:
    return std::exchange(node.r, node.p) & programCounterMask;
  case Opcode::Call:
    node.pushReturn(node.p);
    return target;
  case Opcode::Next:
    return countDown(node) ? target : node.p;
  case Opcode::If:
    return node.t == 0 ? target : node.p;
  case Opcode::MinusIf:
    return node.t & signBit ? node.p : target;
  default:
    return target;
  }
}

LLVM_ATTRIBUTE_ALWAYS_INLINE bool Chip::fetchWord(Node &node) {
  Word address = node.p & addressMask;
  if (!isRam(address) && !reachOutsideRam(node, address, Access::Fetch))
    return false;
  if (LLVM_UNLIKELY(isRam(address) && !node.isDefined[address % ramWords]))
    return failAtUndefinedWord(node, address % ramWords);
  node.word = node.load(address);
  node.wordAddress = node.p;
  node.slot = 0;
  node.branchSlot = lastSlot;
  stepP(node);
  return true;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE bool Chip::runMemoryOpcode(Node &node,
                                                        Opcode opcode) {
  bool usesB = opcode == Opcode::FetchB || opcode == Opcode::StoreB;
  Word address = advancesP(opcode) ? node.p : usesB ? node.b : node.a;
  address &= addressMask;
  if (!isRam(address) &&
      !reachOutsideRam(node, address,
                       isStore(opcode) ? Access::Write : Access::Read))
    return false;
  if (!advancesP(opcode)) {
    execute(node, opcode);
    return true;
  }
  if (opcode == Opcode::FetchP)
    node.push(node.load(address));
  else
    node.store(address, node.pop());
  stepP(node);
  return true;
}

/// Does all at once the turns of a micro-loop that holds only nops.
void Chip::skipIdleTurns(Node &node) const {
  if (isInOrder)
    return;
  Ticks turn = node.getDuration(Opcode::MicroNext) +
               node.slot * node.getDuration(Opcode::Nop);
  uint64_t turns =
      std::min<uint64_t>(node.r, (options.timeLimit - node.time) / turn);
  node.r -= turns;
  node.time += turns * turn;
  node.instructions += turns * (node.slot + 1);
}

static bool followsOnlyNops(const Node &node) {
  constexpr Word nops =
      encodeSlots({Opcode::Nop, Opcode::Nop, Opcode::Nop, Opcode::Nop});
  return (node.word ^ nops) >> (wordBits - 5 * node.slot) == 0;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE bool Chip::runOpcode(Node &node, Opcode opcode) {
  if (opcode == Opcode::MicroNext) {
    if (LLVM_UNLIKELY(followsOnlyNops(node)))
      skipIdleTurns(node);
    node.slot = countDown(node) ? 0 : node.slot + 1;
    node.settled = true;
    return true;
  }
  if (isControl(opcode)) {
    Word next = runBranch(node, opcode);
    node.settled = !((next ^ node.p) & extendedBit);
    node.p = next;
    node.branchSlot = std::exchange(node.slot, numSlots);
    return true;
  }
  if (isFetch(opcode) || isStore(opcode)) {
    if (!runMemoryOpcode(node, opcode))
      return false;
  } else if (!node.settled && needsSettledAdder(opcode, node.slot)) {
    return fail(node, "runs '" + getName(opcode) +
                          "' right after S, T or the arithmetic mode changed; "
                          "without a '.' before it, a real chip may get the "
                          "sum wrong");
  } else {
    execute(node, opcode);
  }
  node.settled = settlesAdder(opcode);
  ++node.slot;
  return true;
}

void Chip::runNode(Node &node) {
  while (node.time <= horizon) {
    if (node.slot == numSlots && !fetchWord(node))
      return;
    unsigned slot = node.slot;
    Opcode opcode = decodeSlot(node.word, slot);
    if (!runOpcode(node, opcode))
      return;
    if (LLVM_UNLIKELY(isWatched))
      report(node, opcode, slot);
    node.time += node.getDuration(opcode);
    ++node.instructions;
  }
  schedule(Event::Kind::Resume, node, node.time);
}

void Chip::report(const Node &node, Opcode opcode, unsigned slot) const {
  Ticks end = node.time + node.getDuration(opcode);
  if (options.observer)
    options.observer->ran(node.id, opcode, {node.wordAddress, slot},
                          node.getNextPosition(), end, end - node.idleTime);
  if (!options.trace)
    return;
  *options.trace << llvm::format(
      "%10.1f  %03u  %03x.%u  %-5s  t=%05x s=%05x r=%05x a=%05x b=%03x\n",
      double(node.time) / ticksPerNanosecond, node.id.getNumber(),
      node.wordAddress, slot, getName(opcode).data(), node.t, node.s, node.r,
      node.a, node.b);
}
