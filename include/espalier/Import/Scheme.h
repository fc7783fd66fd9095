//===- Scheme.h - The Scheme front end --------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_IMPORT_SCHEME_H
#define ESPALIER_IMPORT_SCHEME_H

#include "espalier/Import/Limits.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace espalier {

/// What a Scheme function takes: a number, or nested lists or vectors of reals.
struct SchemeArgument {
  enum Kind : uint8_t { Real, Integer, List, Vector };

  Kind kind;
  llvm::SmallVector<unsigned> shape = {};
};

/// What the Scheme importer needs to know about the target.
struct SchemeOptions {
  /// The bits of a run-time integer, and of a word of the heap.
  unsigned integerWidth = 64;
  /// Whether the target can stop with an error. If not, integers wrap around
  /// and indices are not checked.
  bool checks = true;
  /// The residual ops that an unrolled loop may take.
  int64_t unrollBudget = 16384;
  /// The words for data whose size or structure is known only at run time.
  int64_t heapWords = 1 << 21;
  /// Say what stayed residual, and why.
  bool remarks = false;
  /// If not empty, the program ends by reading `arguments`, calling this
  /// function, and printing all numbers in its result.
  llvm::StringRef function = {};
  llvm::ArrayRef<SchemeArgument> arguments = {};
  ImportLimits limits = {};
};

/// Runs the Scheme program in the main buffer of `sources` as far as it does
/// not depend on its input, and gives the rest as a module with a
/// `@main : () -> ()`. Included files are added to `sources`. Reports to the
/// context's diagnostic handler, and returns null after an error. The language
/// is described in docs/scheme.md.
mlir::OwningOpRef<mlir::ModuleOp>
importScheme(llvm::SourceMgr &sources, mlir::MLIRContext *context,
             const SchemeOptions &options = {});

} // namespace espalier

#endif // ESPALIER_IMPORT_SCHEME_H
