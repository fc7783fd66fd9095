//===- Lexer.h - Chlorophyll tokens -----------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_CHLOROPHYLL_LEXER_H
#define ESPALIER_LIB_IMPORT_CHLOROPHYLL_LEXER_H

#include "mlir/IR/Location.h"
#include "mlir/Support/LLVM.h"

#include <vector>

namespace llvm {
class MemoryBuffer;
} // namespace llvm

namespace espalier::chlorophyll {

/// A token. Keywords and punctuation are told apart by their text.
struct Token {
  enum class Kind : uint8_t {
    Identifier,
    Keyword,
    Number,
    String,
    Punctuation,
    End
  };

  Kind kind;
  /// A string has its quotes.
  llvm::StringRef text;
  mlir::Location loc;
  /// The value of a number.
  double value = 0;
  /// Whether a number is written with a point or an exponent.
  bool isReal = false;
};

/// Splits `source` into tokens, the last of which is `End`.
mlir::FailureOr<std::vector<Token>> tokenize(const llvm::MemoryBuffer &source,
                                             mlir::MLIRContext *context,
                                             uint64_t mostTokens = UINT64_MAX);

/// Returns K if `word` has the form `fixK_t`.
std::optional<unsigned> getFixedPointIntegerBits(llvm::StringRef word);

} // namespace espalier::chlorophyll

#endif // ESPALIER_LIB_IMPORT_CHLOROPHYLL_LEXER_H
