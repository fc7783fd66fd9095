//===- GA144.h - Reads GA144 assembly and images ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_GA144_H
#define ESPALIER_LIB_IMPORT_GA144_H

#include "target/GA144/Image.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace espalier {

/// Translates the ga-tools text in the main buffer of `sources` to a module
/// with one `f18a.chip`. Reports to the context's diagnostic handler, and
/// returns null after an error.
mlir::OwningOpRef<mlir::ModuleOp> importAssembly(llvm::SourceMgr &sources,
                                                 mlir::MLIRContext *context);

/// Reads the JSON image in the main buffer of `sources`. Reports to the
/// context's diagnostic handler.
mlir::FailureOr<ga144::Image> importImage(llvm::SourceMgr &sources,
                                          mlir::MLIRContext *context);

} // namespace espalier

#endif // ESPALIER_LIB_IMPORT_GA144_H
