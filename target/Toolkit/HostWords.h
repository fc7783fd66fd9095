//===- HostWords.h - The host's side of input and output --------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_HOSTWORDS_H
#define ESPALIER_TARGET_TOOLKIT_HOSTWORDS_H

#include "espalier/Target/Toolkit/Program.h"

namespace espalier::toolkit {

/// Reads the next number. If there is none, `input` says why.
std::optional<uint64_t> readWord(const Format &format,
                                 host::InputStream &input);

/// Prints the format's text, and `word` unless the format is only text.
void writeWord(const Format &format, uint64_t word, host::OutputStream &output);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_HOSTWORDS_H
