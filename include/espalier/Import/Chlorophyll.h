//===- Chlorophyll.h - The Chlorophyll front end ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_IMPORT_CHLOROPHYLL_H
#define ESPALIER_IMPORT_CHLOROPHYLL_H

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
mlir::OwningOpRef<mlir::ModuleOp> importChlorophyll(llvm::SourceMgr &sources,
                                                    mlir::MLIRContext *context);

} // namespace espalier

#endif // ESPALIER_IMPORT_CHLOROPHYLL_H
