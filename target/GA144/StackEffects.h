//===- StackEffects.h - What a word does to the stacks ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_STACKEFFECTS_H
#define ESPALIER_TARGET_GA144_STACKEFFECTS_H

#include "Program.h"

namespace espalier::ga144 {

/// Depths count from those at the word's entry.
struct StackEffect {
  /// Whether all paths agree on the depth of the data stack. If not, only
  /// `returnPeak` is known.
  bool isExact = true;
  int growth = 0;
  /// The depth below which no cell is popped or changed.
  int lowest = 0;
  int dataPeak = 0;
  int returnPeak = 0;
  /// Of the word's label.
  Origin origin = noOrigin;
};

/// The item that defines each label.
std::vector<size_t> findLabelItems(const NodeProgram &code);

/// Fails with a ProgramError unless every path either returns to the caller or
/// loops.
llvm::Expected<StackEffect> findStackEffect(const NodeProgram &code,
                                            LabelId word);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_STACKEFFECTS_H
