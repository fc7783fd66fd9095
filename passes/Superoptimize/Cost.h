//===- Cost.h - What code costs -------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_COST_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_COST_H

#include "Window.h"

#include "target/GA144/Packer.h"

namespace espalier::superopt {

enum class Goal : uint8_t { Time, Size };

/// A price that guides the search. It follows the goal, and breaks ties by the
/// other measure.
using Cost = unsigned;

/// The slots that an opcode takes, with the word of its literal.
constexpr unsigned getSlots(Opcode opcode) {
  return opcode == Opcode::FetchP ? 1 + ga144::numSlots : 1;
}

/// The slots of code, without the nops that packing adds.
unsigned getSlots(CodeRef code);

/// Prices the instructions of a window.
class CostModel {
public:
  explicit CostModel(Goal goal) : goal(goal) {}

  /// Without nops. A nop is a little cheaper than any other opcode, so that
  /// shorter code wins even if it needs as much padding as it saves.
  Cost get(Opcode opcode) const {
    Cost ticks = ga144::getTicks(opcode);
    Cost nop = ga144::getTicks(Opcode::Nop);
    if (opcode == Opcode::Nop)
      return nop;
    Cost slots = getSlots(opcode);
    return goal == Goal::Time ? ticks + slots : slots * nop + ticks / nop;
  }

  /// With the nops that it needs at `cursor`, which moves past it.
  Cost append(Opcode opcode, Cursor &cursor) const {
    Cost cost = get(opcode);
    while (!ga144::fitsSlot(opcode, cursor.slot) ||
           (ga144::needsSettledAdder(opcode, cursor.slot) && !cursor.settled))
      cost += append(Opcode::Nop, cursor);
    cursor = {uint8_t((cursor.slot + 1) % ga144::numSlots),
              ga144::settlesAdder(opcode)};
    return cost;
  }
  Cost append(CodeRef code, Cursor &cursor) const;

  /// The least that `code` costs, wherever it starts.
  Cost getLeast(CodeRef code) const;

  /// The nops after a window that ends at `cursor`.
  Cost finish(const Window &window, Cursor cursor) const {
    return window.nopsAfter[cursor.slot] * get(Opcode::Nop);
  }

  /// What `code` costs in the place of the window's own.
  Cost get(const Window &window, CodeRef code) const {
    Cursor cursor = window.start;
    Cost cost = append(code, cursor);
    return cost + finish(window, cursor);
  }

  /// Window::nopsAfter for a window that `items` follow.
  std::array<uint8_t, ga144::numSlots>
  getNopsAfter(llvm::ArrayRef<ga144::Item> items) const;

private:
  Cost pad(Cursor &cursor) const;
  Cost appendBlock(llvm::ArrayRef<ga144::Item> items, Cursor cursor) const;

  Goal goal;
};

/// What a whole node costs once it is packed.
struct NodeCost {
  unsigned words = 0;
  /// The time of each item and its nops, weighted by its frequency.
  double ticks = 0;
  /// The slots in use, without nops. Fewer of them save a word sooner or later.
  unsigned slots = 0;

  /// For time, a node may grow up to `room` words if the gain is worth them.
  bool isBetterThan(const NodeCost &other, Goal goal, unsigned room) const;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_COST_H
