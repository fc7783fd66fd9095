//===- Layout.cpp - Gives each item its word and slot ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Items are placed greedily. Only a forward branch in slot 2 cannot be decided
// on the way: it is assumed to reach, and if it does not, it moves to the next
// word for good and the items are placed again.
//
//===----------------------------------------------------------------------===//

#include "Layout.h"

#include "llvm/ADT/STLExtras.h"

using namespace espalier::ga144;

/// A branch in this slot stays within an aligned page of eight words.
constexpr unsigned shortSlot = 2;

static bool inSamePage(unsigned x, unsigned y) {
  return (x ^ y) <= getFieldMask(shortSlot);
}

Layout::Layout(const NodeProgram &node)
    : node(node), moved(node.items.size()), changesMode(node.labels.size()) {
  findModeChanges();
  do
    placeItems();
  while (moveBranchesOutOfReach());
}

std::optional<unsigned> Layout::getAddress(LabelId label) const {
  if (labelAddresses[label] == unplaced)
    return std::nullopt;
  return labelAddresses[label];
}

void Layout::findModeChanges() {
  usesExtended =
      llvm::any_of(node.labels, [](auto &label) { return label.extended; }) ||
      llvm::any_of(node.items, [](const Item &item) {
        return isBranch(item.opcode) && (item.operand.offset & extendedBit);
      });
  if (!usesExtended)
    return;
  bool extended = false;
  for (const Item &item : node.items) {
    if (item.operand.isConstant())
      continue;
    LabelId label = item.operand.label;
    if (item.kind == Item::Kind::Label)
      extended = node.labels[label].extended;
    // An address that is taken may be branched to from anywhere.
    else if (item.kind != Item::Kind::Instruction ||
             node.labels[label].extended != extended)
      changesMode.set(label);
  }
}

void Layout::placeItems() {
  cursor = {};
  cursor.fallsThrough = node.entry == Operand::constant(0);
  positions.clear();
  shortBranches.clear();
  labelAddresses.assign(node.labels.size(), unplaced);

  for (auto [index, item] : llvm::enumerate(node.items)) {
    Position position;
    switch (item.kind) {
    case Item::Kind::Label:
      position = placeLabel(item);
      break;
    case Item::Kind::Instruction:
      if (endsMicroLoop(item))
        position = takeSlot(Opcode::MicroNext);
      else if (isBranch(item.opcode) || item.is(Opcode::MicroNext))
        position = placeBranch(item, moved[index]);
      else
        position = placeOpcode(item.opcode, item.verbatim);
      break;
    case Item::Kind::Literal:
      position = takeSlot(Opcode::FetchP);
      position.extraWord = cursor.size++;
      --cursor.owed;
      break;
    case Item::Kind::Data:
      position = placeData(item);
      break;
    case Item::Kind::Align:
    case Item::Kind::Org:
      padWord();
      position.address = cursor.size;
      if (item.kind == Item::Kind::Org)
        cursor.size = std::max(cursor.size, item.operand.offset);
      break;
    }
    position.nopsBefore = std::exchange(cursor.nops, 0);
    positions.push_back(position);
  }
}

bool Layout::moveBranchesOutOfReach() {
  bool changed = false;
  for (unsigned index : shortBranches) {
    Operand target = node.items[index].operand;
    if (inSamePage(positions[index].p,
                   labelAddresses[target.label] + target.offset))
      continue;
    moved[index] = changed = true;
    // The move may bring later branches into reach. That is worth another pass
    // for each only if the code has a chance to fit.
    if (cursor.size <= 2 * ramWords)
      break;
  }
  return changed;
}

Layout::Position Layout::placeLabel(const Item &item) {
  LabelId label = item.operand.label;
  bool extended = node.labels[label].extended;
  Position position;
  padWord();
  if (!cursor.fallsThrough) {
    cursor.settled = true;
  } else if (extended != cursor.extended && !item.verbatim) {
    position.extraWord = cursor.size++;
    cursor.settled = false;
  }
  if (changesMode[label])
    cursor.settled = false;
  cursor.extended = extended;
  cursor.fallsThrough = true;
  position.address = labelAddresses[label] = cursor.size;
  return position;
}

Layout::Position Layout::placeData(const Item &item) {
  if (!item.verbatim)
    padWord();
  if (cursor.owed) {
    --cursor.owed;
  } else if (cursor.slot == 0) {
    // If the word does run, it may hold any opcodes.
    cursor.fallsThrough = false;
    cursor.settled = false;
  }
  Position position;
  position.address = cursor.size++;
  return position;
}

bool Layout::endsMicroLoop(const Item &item) const {
  bool isMicroNext = item.is(Opcode::MicroNext);
  if (!isMicroNext && !item.is(Opcode::Next))
    return false;
  if (item.verbatim || item.operand.isConstant())
    return isMicroNext;
  unsigned head = labelAddresses[item.operand.label];
  if (item.operand.offset != 0 ||
      node.labels[item.operand.label].extended != cursor.extended)
    return false;
  // Each pass of an `unext` loop would step P over other words.
  return cursor.slot == 0 ? head == cursor.size
                          : head == cursor.word && cursor.skipped == 0;
}

/// Whether a branch in the next slot gets to `target`, as far as is known.
bool Layout::reaches(Operand target) const {
  if (cursor.slot == 0)
    return true;
  if (cursor.slot == lastSlot)
    return false;
  if (target.isConstant()) {
    Word p = cursor.getP() % romBit | (cursor.extended ? extendedBit : 0);
    return getBranchTarget(target.offset, cursor.slot, p) == target.offset;
  }
  if (node.labels[target.label].extended != cursor.extended)
    return false;
  unsigned address = labelAddresses[target.label];
  return cursor.slot != shortSlot || address == unplaced ||
         inSamePage(cursor.getP(), address + target.offset);
}

Layout::Position Layout::placeBranch(const Item &item, bool startsWord) {
  if (startsWord || !reaches(item.operand))
    padWord();
  if (cursor.slot == shortSlot && !item.operand.isConstant() &&
      labelAddresses[item.operand.label] == unplaced)
    shortBranches.push_back(positions.size());
  return takeSlot(item.is(Opcode::MicroNext) ? Opcode::Next : item.opcode);
}

Layout::Position Layout::placeOpcode(Opcode opcode, bool verbatim) {
  if (!verbatim && !cursor.settled && needsSettledAdder(opcode, cursor.slot))
    addNop();
  if (!fitsSlot(opcode, cursor.slot))
    padWord();
  return takeSlot(opcode);
}

Layout::Position Layout::takeSlot(Opcode opcode) {
  if (cursor.slot == 0) {
    cursor.word = cursor.size++;
    cursor.skipped = cursor.owed = 0;
  }
  Position position;
  position.address = cursor.word;
  position.slot = cursor.slot;
  position.opcode = opcode;
  position.p = cursor.getP();

  cursor.slot = endsWord(opcode) ? 0 : (cursor.slot + 1) % numSlots;
  cursor.skipped += advancesP(opcode);
  cursor.owed += advancesP(opcode);
  cursor.fallsThrough = opcode != Opcode::Jump && opcode != Opcode::Return;
  // What comes back here may have run in the other mode.
  bool resumes = opcode == Opcode::Call || opcode == Opcode::Exchange;
  cursor.settled = settlesAdder(opcode) && !(resumes && usesExtended);
  return position;
}

void Layout::addNop() {
  takeSlot(Opcode::Nop);
  ++cursor.nops;
}

void Layout::padWord() {
  while (cursor.slot != 0)
    addNop();
}
