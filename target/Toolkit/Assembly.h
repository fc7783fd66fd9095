//===- Assembly.h - Reads and writes .tk text -------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_ASSEMBLY_H
#define ESPALIER_TARGET_TOOLKIT_ASSEMBLY_H

#include "Image.h"

namespace espalier::toolkit {

/// Assembles `text`, for `machine` unless the text says otherwise. Origins
/// index `positions`, to which places in `file` are appended. An error is a
/// TextError or a ProgramError. docs/toolkit.md gives the syntax.
llvm::Expected<Program> assemble(llvm::StringRef text, llvm::StringRef file,
                                 const Machine &machine,
                                 std::vector<TextPosition> &positions);

/// Writes text that assembles to the same image.
void disassemble(const Image &image, llvm::raw_ostream &os);

/// Writes the fields at one address, on one line.
void disassemble(const Image &image, unsigned address, llvm::raw_ostream &os);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_ASSEMBLY_H
