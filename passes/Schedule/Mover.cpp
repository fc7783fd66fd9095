//===- Mover.cpp - The moves of the annealer ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Mover.h"

namespace espalier::schedule {

OpId Mover::pickUrgent(const Draft &draft) {
  auto getLength = [&](OpId op) {
    return draft.placement.start[op] + timeline.getRemaining(op);
  };
  OpId best = random.pick(llvm::ArrayRef(draft.order));
  for (unsigned tries = random.below(4); tries--;)
    if (OpId op = random.pick(llvm::ArrayRef(draft.order));
        getLength(op) > getLength(best))
      best = op;
  return best;
}

OpId Mover::pickNeighbour(OpId op) {
  llvm::ArrayRef<Flow::Edge> inputs = flow.getInputs(op);
  llvm::ArrayRef<Flow::Edge> users = flow.getUsers(op);
  if (inputs.empty() && users.empty())
    return op;
  unsigned choice = random.below(inputs.size() + users.size());
  return choice < inputs.size() ? inputs[choice].op
                                : users[choice - inputs.size()].op;
}

int Mover::moveCluster(Placement &placement, OpId seed, unsigned to,
                       int limit) {
  unsigned from = placement.processor[seed];
  llvm::SmallVector<OpId, 64> moved;
  int work = 0;
  auto move = [&](OpId op) {
    const Flow::Team &team = flow.teams[flow.teamOf[op]];
    if (team.pin || placement.processor[op] != from)
      return;
    for (OpId member : team.ops) {
      placement.processor[member] = to;
      work += flow.steps[member].work;
      moved.push_back(member);
    }
  };
  auto isLeftBehind = [&](const Flow::Edge &user) {
    return placement.processor[user.op] == from &&
           flow.teamOf[user.op] != flow.teamOf[seed];
  };

  move(seed);
  for (size_t done = 0; done < moved.size();) {
    OpId op = moved[done++];
    // Producers that would have no user left, and the users of a value that is
    // not on a bus yet: leaving either behind would cost a word.
    for (const Flow::Edge &input : flow.getInputs(op))
      if (flow.steps[input.op].isLeaf
              ? llvm::none_of(flow.getUsers(input.op), isLeftBehind)
              : work < limit && placement.sent[input.op] < 0)
        move(input.op);
    if (placement.sent[op] < 0)
      for (const Flow::Edge &user : flow.getUsers(op))
        if (work < limit)
          move(user.op);
  }
  return work;
}

void Mover::delay(Placement &placement, OpId op, int start) {
  // The times have to keep the order of dependence.
  for (const Flow::Edge &input : flow.getInputs(op))
    start = std::max(start, placement.start[input.op] + 1);
  for (const Flow::Edge &user : flow.getUsers(op))
    start = std::min(start, placement.start[user.op] - 1);
  placement.start[op] = std::max(start, 0);
}

void Mover::perturb(Draft &draft) {
  Placement &placement = draft.placement;
  OpId seed = pickUrgent(draft);
  unsigned from = placement.processor[seed], to = from;
  if (processors > 1 && random.below(8)) {
    // Preferably across an edge that is cut.
    for (unsigned tries = random.below(4) ? 6 : 0; tries-- && to == from;) {
      seed = pickUrgent(draft);
      from = placement.processor[seed];
      to = placement.processor[pickNeighbour(seed)];
    }
    if (to == from)
      to = random.below(processors);
  }
  if (to == from) {
    for (unsigned count = 1 + draft.order.size() / 32; count--;) {
      OpId op = pickUrgent(draft);
      delay(placement, op, placement.start[op] + random.below(32) - 8);
    }
    return;
  }

  int work = moveCluster(placement, seed, to, 1 << random.below(6));
  if (random.fraction() < 0.5)
    return;
  // As much comes back, from about the same time.
  OpId partner = noOp;
  auto getDistance = [&](OpId op) {
    return std::abs(placement.start[op] - placement.start[seed]);
  };
  for (unsigned tries = 4 * processors; tries--;)
    if (OpId op = random.pick(llvm::ArrayRef(draft.order));
        placement.processor[op] == to &&
        (partner == noOp || getDistance(op) < getDistance(partner)))
      partner = op;
  if (partner != noOp)
    moveCluster(placement, partner, from, work);
}

} // namespace espalier::schedule
