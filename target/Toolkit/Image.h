//===- Image.h - Linked Toolkit programs ------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_IMAGE_H
#define ESPALIER_TARGET_TOOLKIT_IMAGE_H

#include "espalier/Target/Toolkit/Program.h"

namespace espalier::toolkit {

/// A program that `link` has checked. Every constant is a number, every block
/// has an address, and the only symbols left are the public labels.
struct Image : Program {};

/// Lays out the code of `parts` in order, finds room for their data, and
/// resolves their symbols. Fails with a ProgramError if anything is malformed
/// or does not fit. Timing is for the emulator to judge.
llvm::Expected<Image> link(llvm::ArrayRef<Program> parts);

/// Reads the JSON form, which docs/toolkit.md defines.
llvm::Expected<Image> readImage(llvm::StringRef json);

void writeImage(const Image &image, llvm::raw_ostream &os);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_IMAGE_H
