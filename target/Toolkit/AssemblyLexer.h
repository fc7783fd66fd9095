//===- AssemblyLexer.h - Splits .tk text into tokens ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_ASSEMBLYLEXER_H
#define ESPALIER_TARGET_TOOLKIT_ASSEMBLYLEXER_H

#include "espalier/Target/Host/Errors.h"

namespace espalier::toolkit {

struct Token {
  enum class Kind : uint8_t {
    /// Letters, digits, `_`, `.` and `$`, not led by a digit.
    Word,
    Number,
    String,
    /// `@"any text"`, a symbol that is not a word.
    Name,
    /// Any other character.
    Mark,
    /// Ends a statement. A line goes on after a `,`, and before a `|`.
    Newline,
    End,
  };

  Kind kind;
  /// Without quotes and escapes.
  std::string text;
  unsigned line, column;
};

/// The last two tokens are Newline and End. An error is a TextError.
llvm::Expected<std::vector<Token>> tokenize(llvm::StringRef text,
                                            llvm::StringRef file);

/// Whether `text` is one Word.
bool isWord(llvm::StringRef text);

/// Writes `text` as a String.
void printString(llvm::StringRef text, llvm::raw_ostream &os);

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_ASSEMBLYLEXER_H
