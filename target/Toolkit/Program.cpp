//===- Program.cpp - Toolkit code, data and I/O ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Target/Toolkit/Program.h"

using namespace llvm;
using namespace espalier::toolkit;

FormatId Program::getFormat(const Format &format) {
  FormatId id = llvm::find(formats, format) - formats.begin();
  if (id == formats.size())
    formats.push_back(format);
  return id;
}
