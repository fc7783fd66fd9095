//===- Cost.h - What code costs ---------------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_COST_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_COST_H

#include "Window.h"

#include "espalier/Target/GA144/Packer.h"

namespace espalier::superopt {

enum class Goal { Time, Size };

/// A price that guides the search. It follows the goal, and breaks ties by the
/// other measure.
using Cost = unsigned;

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
    Cost slots = opcode == Opcode::FetchP ? 1 + ga144::numSlots : 1;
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

  Cost get(llvm::ArrayRef<Instruction> code, Cursor cursor) const {
    Cost cost = 0;
    for (Instruction instruction : code)
      cost += append(instruction.opcode, cursor);
    return cost;
  }

private:
  Goal goal;
};

/// What a whole node costs once it is packed.
struct NodeCost {
  unsigned words = 0;
  /// The time of each item and its nops, weighted by its frequency.
  double ticks = 0;
  /// The slots in use, without nops. Fewer of them save a word sooner or later.
  unsigned slots = 0;

  static NodeCost measure(const ga144::NodeProgram &node,
                          llvm::ArrayRef<double> frequencies);

  /// More words are never better, whatever the goal.
  bool isBetterThan(const NodeCost &other, Goal goal) const;
};

/// The cursor just after the item before `index`.
Cursor getCursor(const ga144::NodeProgram &node,
                 llvm::ArrayRef<ga144::Placement> placements, unsigned index);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_COST_H
