//===- Packer.h - Packs instructions into words -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The packer fills slots in item order and knows all the rules of encoding, so
// the maker of a Program needs none of them:
//
//  - It puts a nop before `+` and `+*` where some path needs one.
//  - It moves an opcode that the last slot cannot hold, and a branch whose slot
//    cannot reach the target, to the next word.
//  - It ends a loop with `unext` if the loop is one word without literals, and
//    with `next` otherwise, whichever of the two was asked for.
//  - It enters and leaves extended arithmetic with a branch in slot 0, adding a
//    jump where control would fall into a label of the other mode.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_PACKER_H
#define ESPALIER_TARGET_GA144_PACKER_H

#include "Image.h"

#include "llvm/ADT/SmallVector.h"

namespace espalier::ga144 {

/// The code of a node as words. It may be far larger than a node.
struct PackedNode {
  llvm::SmallVector<Word, ramWords> words;
  llvm::SmallVector<WordOrigins, ramWords> origins;
  /// By LabelId.
  llvm::SmallVector<Word> labelAddresses;

  Word evaluate(Operand operand) const;
};

/// The words that `node` takes, however many. Allocates nothing for code of
/// about a node's size, so searches can call it freely.
unsigned getPackedSize(const NodeProgram &node);

/// Where an item lands.
struct Placement {
  unsigned address = 0;
  /// The slot of an instruction or a literal's `@p`.
  uint8_t slot = 0;
  /// The opcode in that slot: a loop may have changed its ending.
  Opcode opcode = Opcode::Nop;
  /// The nops that run just before it, as padding or to settle the adder.
  uint8_t nopsBefore = 0;
};

/// The placement of each item of `node`, from which its time follows.
std::vector<Placement> getPlacements(const NodeProgram &node);

/// Packs a node of any size. An error is a ProgramError.
llvm::Expected<PackedNode> packNode(const NodeProgram &node);

struct PackedProgram {
  Image image;
  SourceMap sourceMap;
};

/// Packs every node. An error, as for a node that does not fit, is a
/// ProgramError.
llvm::Expected<PackedProgram> pack(const Program &program);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_PACKER_H
