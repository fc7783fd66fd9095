//===- Enumerator.h - Exhaustive search for short code --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_ENUMERATOR_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_ENUMERATOR_H

#include "Cost.h"
#include "TestSuite.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace espalier::superopt {

/// What exhaustive search may use.
struct Alphabet {
  /// The bits that words have. A narrow word is the top of a real one.
  Word width = ga144::wordMask;
  llvm::SmallVector<Word> literals;
  /// The length that a literal counts as.
  unsigned literalLength = getSlots(Opcode::FetchP);

  /// At the full width, 1 and the literals of `code`.
  static Alphabet forCode(CodeRef code);

  unsigned getLength(CodeRef code) const;
};

struct Enumeration {
  /// No shorter code passes the tests.
  unsigned lowerBound = 0;
  uint64_t work = 0;
};

/// Tries all code for a window that a Formula covers, shortest first, up to
/// `maxLength` and for about `budget`. The code computes only with constants
/// and with the values that the window's own computes with, and lets no ring go
/// round. Of code that is alike on the tests, only some is tried.
///
/// `accept` gets what passes the tests. Once it has returned true, no longer
/// code is tried.
Enumeration enumerateCode(const Window &window, const TestSuite &tests,
                          const Alphabet &alphabet, unsigned maxLength,
                          uint64_t budget,
                          llvm::function_ref<bool(CodeRef)> accept);

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_ENUMERATOR_H
