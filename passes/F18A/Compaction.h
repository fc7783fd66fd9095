//===- Compaction.h - Making finished code smaller --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_COMPACTION_H
#define ESPALIER_PASSES_F18A_COMPACTION_H

#include "Code.h"

namespace espalier::f18a::codegen {

/// The step of each label.
std::vector<unsigned> findLabels(const Code &code);

/// Sends branches that lead to a jump straight on, ends a subroutine that ends
/// in a call with a jump, and removes what can then not be reached.
Code shortenJumps(Code code);

/// Replaces the jump at `index` by a copy of the few steps that it leads to, up
/// to their branch. Returns nothing if there is no such jump.
std::optional<Code> copyTail(const Code &code, unsigned index);

/// Turns one repeated run of steps, which may hold whole loops and branches,
/// into a loop or a subroutine: that which saves most words. Returns false if
/// none saves any. The jumps of `code` must not have been shortened.
bool foldRepetition(Code &code);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_COMPACTION_H
