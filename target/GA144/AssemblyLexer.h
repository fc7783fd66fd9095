//===- AssemblyLexer.h - Splits assembly text into tokens -------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_ASSEMBLYLEXER_H
#define ESPALIER_TARGET_GA144_ASSEMBLYLEXER_H

#include "Program.h"

#include "llvm/Support/SourceMgr.h"

namespace espalier::ga144 {

struct Token {
  /// In lower case.
  std::string text;
  Origin origin = noOrigin;
  bool startsLine = false;

  /// A ProgramError at this token.
  llvm::Error fail(const llvm::Twine &message) const {
    return llvm::make_error<ProgramError>(origin, message);
  }
};

/// A `\` comment that starts with this token is read as a directive. The host
/// port is written so, which keeps the text acceptable to ga-tools.
constexpr llvm::StringLiteral pragmaMarker = "espalier:";

/// The tokens of the main buffer, without comments and with includes expanded.
/// Origins, also that of an error, are indices into `positions`.
llvm::Expected<std::vector<Token>>
tokenize(llvm::SourceMgr &sources, std::vector<TextPosition> &positions);

/// Turns a ProgramError into a TextError at the position of its origin.
llvm::Error locateInText(llvm::Error error,
                         llvm::ArrayRef<TextPosition> positions);

/// Reads a decimal, `0x` or `0b` number with an optional sign. One that is too
/// large for the result saturates.
std::optional<int64_t> parseNumber(llvm::StringRef text);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_ASSEMBLYLEXER_H
