//===- Errors.cpp - Errors that know their place --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Host/Errors.h"

using namespace espalier;

char ProgramError::ID;
char TextError::ID;

void ProgramError::log(llvm::raw_ostream &os) const {
  os << error.message;
  for (const Remark &note : notes)
    os << "\nnote: " << note.message;
}

void TextError::log(llvm::raw_ostream &os) const {
  if (!position.file.empty())
    os << position.file << ':';
  if (position.line)
    os << position.line << ':' << position.column << ": ";
  os << text;
}
