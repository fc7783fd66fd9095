//===- Assembly.h - Reads and writes ga-tools text --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_ASSEMBLY_H
#define ESPALIER_TARGET_GA144_ASSEMBLY_H

#include "Image.h"
#include "espalier/Target/Host/Errors.h"

#include "llvm/Support/SourceMgr.h"

namespace espalier::ga144 {

struct AssembledProgram {
  Program program;
  /// By Origin.
  std::vector<TextPosition> positions;
};

/// Assembles the main buffer of `sources`, to which included files are added.
/// A node may come out too large, which `pack` reports. An error is a
/// TextError. docs/ga144.md gives the syntax.
llvm::Expected<AssembledProgram> assemble(llvm::SourceMgr &sources);

/// Writes `asm` text that assembles to the same image.
void disassemble(const Image &image, llvm::raw_ostream &os);

struct ListedWord {
  std::string text;
  /// Whether control can reach it from the node's start.
  bool isCode = false;
};

/// That text for each word of a node.
std::vector<ListedWord> disassembleWords(const NodeImage &node);

/// Writes the image as blocks of arrayForth, with markers for its colours.
void writeArrayForth(const Image &image, llvm::raw_ostream &os);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_ASSEMBLY_H
