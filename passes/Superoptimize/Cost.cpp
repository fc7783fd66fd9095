//===- Cost.cpp - What code costs -----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Cost.h"
#include "FlowGraph.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier;
using namespace espalier::superopt;

/// The share of a node's time that one more word has to save.
constexpr double priceOfWord = 0.002;

unsigned superopt::getSlots(CodeRef code) {
  unsigned slots = 0;
  for (Instruction instruction : code)
    slots += getSlots(instruction.opcode);
  return slots;
}

Cost CostModel::pad(Cursor &cursor) const {
  Cost cost = 0;
  while (cursor.slot != 0)
    cost += append(Opcode::Nop, cursor);
  return cost;
}

Cost CostModel::append(CodeRef code, Cursor &cursor) const {
  Cost cost = 0;
  for (Piece piece : splitIntoPieces(code)) {
    CodeRef rest = piece.code;
    if (piece.isLoop()) {
      for (Instruction instruction : rest.take_front(2))
        cost += append(instruction.opcode, cursor);
      cost += pad(cursor);
      rest = rest.drop_front(2);
    }
    for (Instruction instruction : rest)
      cost += append(instruction.opcode, cursor) *
              (goal == Goal::Time ? piece.getPasses() : 1);
  }
  return cost;
}

Cost CostModel::getLeast(CodeRef code) const {
  Cost least = ~0U;
  for (uint8_t slot = 0; slot < ga144::numSlots; ++slot) {
    Cursor cursor = {slot, true};
    least = std::min(least, append(code, cursor));
  }
  return least;
}

/// The cost of `items` as far as the first that starts a word in any case.
Cost CostModel::appendBlock(llvm::ArrayRef<ga144::Item> items,
                            Cursor cursor) const {
  Cost cost = 0;
  for (const ga144::Item &item : items) {
    if (!isCode(item))
      break;
    cost += append(item.opcode, cursor);
    // The slots after a branch take room, but no time.
    if (ga144::isControl(item.opcode))
      return cost + (goal == Goal::Size ? pad(cursor) : 0);
  }
  return cost + pad(cursor);
}

std::array<uint8_t, ga144::numSlots>
CostModel::getNopsAfter(llvm::ArrayRef<ga144::Item> items) const {
  std::array<Cost, ga144::numSlots> costs;
  for (auto [slot, cost] : llvm::enumerate(costs))
    cost = appendBlock(items, {uint8_t(slot)});
  std::array<uint8_t, ga144::numSlots> nops;
  for (auto [count, cost] : llvm::zip_equal(nops, costs))
    count = (cost - *llvm::min_element(costs)) / get(Opcode::Nop);
  return nops;
}

bool NodeCost::isBetterThan(const NodeCost &other, Goal goal,
                            unsigned room) const {
  if (goal == Goal::Size)
    return std::tie(words, slots, ticks) <
           std::tie(other.words, other.slots, other.ticks);
  if (words > other.words)
    return words <= room &&
           ticks < other.ticks * (1 - priceOfWord * (words - other.words));
  return std::tie(ticks, words, slots) <
         std::tie(other.ticks, other.words, other.slots);
}
