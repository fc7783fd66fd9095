//===- F18AWords.h - The assembly behind f18a.invoke ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_F18A_F18AWORDS_H
#define ESPALIER_DIALECTS_F18A_F18AWORDS_H

#include "espalier/Dialect/F18A/F18AOps.h"
#include "target/GA144/Library.h"

namespace espalier::f18a {

/// A word that has been assembled, has the stack effect of its call and fits a
/// node.
struct LoadedWord {
  ga144::Library library;
  /// The places in the assembly, by Origin.
  llvm::SmallVector<mlir::Location> origins;
  ga144::StackUse stackUse;
  /// The word alone, from address 0.
  ga144::LinkedWords alone;
};

/// Failure comes with a diagnostic.
mlir::FailureOr<LoadedWord> loadWord(InvokeOp op);

} // namespace espalier::f18a

#endif // ESPALIER_DIALECTS_F18A_F18AWORDS_H
