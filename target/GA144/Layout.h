//===- Layout.h - Gives each item its word and slot -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_LAYOUT_H
#define ESPALIER_TARGET_GA144_LAYOUT_H

#include "Packer.h"

#include "llvm/ADT/SmallBitVector.h"

namespace espalier::ga144 {

/// The part of packing that decides sizes. It never fails; slots that no item
/// takes are nops.
class Layout {
public:
  struct Position : Placement {
    /// The word of a literal's value, or of the jump that leads into a label.
    std::optional<unsigned> extraWord;
    /// P while a branch runs, without the mode.
    unsigned p = 0;
  };

  explicit Layout(const NodeProgram &node);

  unsigned getSize() const { return cursor.size; }
  /// By item.
  llvm::ArrayRef<Position> getPositions() const { return positions; }
  /// Nothing if no item defines the label.
  std::optional<unsigned> getAddress(LabelId label) const;

private:
  void findModeChanges();
  void placeItems();
  bool moveBranchesOutOfReach();

  Position placeLabel(const Item &item);
  Position placeData(const Item &item);
  Position placeBranch(const Item &item, bool startsWord);
  Position placeOpcode(Opcode opcode, bool verbatim);
  bool endsMicroLoop(const Item &item) const;
  bool reaches(Operand target) const;
  Position takeSlot(Opcode opcode);
  void addNop();
  void padWord();

  /// The state of one pass over the items.
  struct Cursor {
    /// The words so far.
    unsigned size = 0;
    /// The word being filled, and its next slot; slot 0 if there is none.
    unsigned word = 0;
    unsigned slot = 0;
    /// The words that `@p` and `!p` in that word step over.
    unsigned skipped = 0;
    /// How many of those are still to come as data.
    unsigned owed = 0;
    /// The nops since the last item.
    unsigned nops = 0;
    bool extended = false;
    /// Whether control can get here from the item before.
    bool fallsThrough = false;
    /// Whether an add may come next on every path.
    bool settled = true;

    unsigned getP() const { return word + 1 + skipped; }
  };

  static constexpr unsigned unplaced = ~0U;

  const NodeProgram &node;
  Cursor cursor;
  llvm::SmallVector<Position, 4 * ramWords> positions;
  llvm::SmallVector<unsigned, ramWords> labelAddresses;
  /// The forward branches of this pass that count on reaching from slot 2.
  llvm::SmallVector<unsigned, ramWords> shortBranches;
  /// By item: the branches that an earlier pass found out of reach.
  llvm::SmallVector<bool, 4 * ramWords> moved;
  /// The labels that may be reached just as the mode changes.
  llvm::SmallBitVector changesMode;
  bool usesExtended = false;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_LAYOUT_H
