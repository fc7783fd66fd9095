//===- Code.h - Instructions with their profile -----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_CODE_H
#define ESPALIER_PASSES_F18A_CODE_H

#include "target/GA144/Program.h"

namespace espalier::f18a::codegen {

using ga144::Item;
using ga144::LabelId;
using ga144::Opcode;
using ga144::Operand;
using ga144::Word;

/// Marks a literal as the number of one of a core's ports rather than a word.
/// Code gets its addresses last, so it serves wherever the core is placed.
constexpr Word portTag = ga144::wordMask + 1;

/// An item, and what the generator knows about the moment before it runs.
struct Step {
  Item item;
  /// How often it is expected to run.
  float frequency = 1;
  /// The cells of each stack that must be preserved. In a subroutine, those of
  /// the return stack count from its return address.
  uint8_t dataDepth = 0;
  uint8_t returnDepth = 0;

  bool is(Opcode opcode) const {
    return item.kind == Item::Kind::Instruction && item.opcode == opcode;
  }
  bool isLabel() const { return item.kind == Item::Kind::Label; }
  bool doesSame(const Step &other) const {
    return item.kind == other.item.kind && item.opcode == other.item.opcode &&
           item.operand == other.item.operand;
  }
  bool hasLabelTarget() const {
    return !isLabel() && !item.operand.isConstant();
  }
};

/// Keeps frequencies finite however deep loops and calls nest.
constexpr float maxFrequency = 1e15F;

using Steps = std::vector<Step>;

/// The program of one core: data from address 0, then the steps.
struct Code {
  std::vector<Item> data;
  Steps steps;
  unsigned numLabels = 0;
  std::optional<Word> initialA;
  std::optional<Word> initialB;

  LabelId addLabel() { return numLabels++; }

  /// Puts the addresses of the ports in place of their numbers.
  void bindPorts(llvm::ArrayRef<Word> addresses);

  /// Overwrites the items, labels and registers of `node`. Its labels have no
  /// names yet.
  void writeTo(ga144::NodeProgram &node) const;
};

/// What code costs once it is packed.
struct Cost {
  unsigned words = 0;
  double ticks = 0;
};

/// Packs `code` to price it. `scratch` only saves allocations.
Cost measure(const Code &code, ga144::NodeProgram &scratch);

/// The cells by which `opcode` grows a stack. A loop's end counts as its exit.
int getDataEffect(Opcode opcode);
int getReturnEffect(Opcode opcode);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_CODE_H
