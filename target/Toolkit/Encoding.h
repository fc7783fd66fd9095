//===- Encoding.h - Instructions as bits ------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_ENCODING_H
#define ESPALIER_TARGET_TOOLKIT_ENCODING_H

#include "espalier/Target/Toolkit/ISA.h"

#include "llvm/ADT/APInt.h"

namespace espalier::toolkit {

/// The width of the control store.
constexpr unsigned instructionBits = 168;

/// Packs a linked instruction. docs/toolkit.md gives the layout.
llvm::APInt encode(Instruction instruction, Control control);

/// Fails if `word` names an unknown operation, or has a stray high bit.
bool decode(const llvm::APInt &word, Instruction &instruction,
            Control &control);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_ENCODING_H
