//===- Cost.cpp - What code costs -----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "FlowGraph.h"

using namespace espalier;
using namespace espalier::superopt;
using ga144::Item;

NodeCost NodeCost::measure(const ga144::NodeProgram &node,
                           llvm::ArrayRef<double> frequencies) {
  NodeCost cost;
  cost.words = ga144::getPackedSize(node);
  std::vector<ga144::Placement> placements = ga144::getPlacements(node);
  double previous = 0;
  for (auto [item, placement, frequency] :
       llvm::zip_equal(node.items, placements, frequencies)) {
    // The padding before a label runs only when control falls into the label.
    cost.ticks += (isCode(item) ? frequency : previous) * placement.nopsBefore *
                  ga144::getTicks(Opcode::Nop);
    if (!isCode(item))
      continue;
    cost.ticks += frequency * ga144::getTicks(placement.opcode);
    cost.slots += item.kind == Item::Kind::Literal ? 1 + ga144::numSlots : 1;
    previous = frequency;
  }
  return cost;
}

bool NodeCost::isBetterThan(const NodeCost &other, Goal goal) const {
  if (goal == Goal::Size)
    return std::tie(words, slots, ticks) <
           std::tie(other.words, other.slots, other.ticks);
  return words <= other.words &&
         std::tie(ticks, words, slots) <
             std::tie(other.ticks, other.words, other.slots);
}

Cursor superopt::getCursor(const ga144::NodeProgram &node,
                           llvm::ArrayRef<ga144::Placement> placements,
                           unsigned index) {
  if (index == 0 || !isCode(node.items[index - 1]))
    return {};
  ga144::Placement previous = placements[index - 1];
  unsigned slot = ga144::endsWord(previous.opcode) ? 0 : previous.slot + 1;
  return {uint8_t(slot % ga144::numSlots),
          ga144::settlesAdder(previous.opcode)};
}
