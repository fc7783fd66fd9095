//===- Chlorophyll.h - The Chlorophyll front end ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_IMPORT_CHLOROPHYLL_H
#define ESPALIER_IMPORT_CHLOROPHYLL_H

#include "espalier/Import/Limits.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace espalier {

/// Translates the Chlorophyll program in the main buffer of `sources` to a
/// module with a `@main : () -> ()`, loading the dialects that it needs.
/// Reports to the context's diagnostic handler, and returns null after an
/// error. The language is described in docs/chlorophyll.md.
mlir::OwningOpRef<mlir::ModuleOp>
importChlorophyll(llvm::SourceMgr &sources, mlir::MLIRContext *context,
                  const ImportLimits &limits = {});

/// Prints that program with the place that each variable and operator has in
/// `compiled`, and with the pins. `compiled` is the `spatial.network` that the
/// imported module has become, with its locations.
void annotateChlorophyll(llvm::SourceMgr &sources, mlir::ModuleOp compiled,
                         llvm::raw_ostream &os);

} // namespace espalier

#endif // ESPALIER_IMPORT_CHLOROPHYLL_H
