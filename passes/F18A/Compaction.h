//===- Compaction.h - Making finished code smaller --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_COMPACTION_H
#define ESPALIER_PASSES_F18A_COMPACTION_H

#include "Code.h"

namespace espalier::f18a::codegen {

/// Sends branches that lead to a jump straight on, ends a subroutine that ends
/// in a call with a jump, and removes what can then not be reached.
void shortenJumps(Code &code);

/// Turns one repeated run of instructions into a loop or a subroutine: that
/// which saves most words. Returns false if none saves any.
bool foldRepetition(Code &code);

} // namespace espalier::f18a::codegen

#endif // ESPALIER_PASSES_F18A_COMPACTION_H
