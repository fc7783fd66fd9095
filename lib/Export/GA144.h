//===- GA144.h - Encodes f18a code as an image ------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_EXPORT_GA144_H
#define ESPALIER_LIB_EXPORT_GA144_H

#include "target/GA144/Packer.h"

#include "mlir/IR/BuiltinOps.h"

namespace espalier {

/// An image, and the way back from its words to the source.
struct ExportedImage : ga144::PackedProgram {
  /// By Origin, as `emitTargetError` takes them.
  llvm::SmallVector<mlir::Location> origins;
};

/// Packs the one `f18a.chip` of `module`. Fails with a diagnostic if there is
/// not exactly one, or if a node cannot be encoded or does not fit. Links the
/// serial driver, for input of `inputWidth` bits, if the host ports face it.
mlir::FailureOr<ExportedImage>
exportImage(mlir::ModuleOp module, unsigned inputWidth = ga144::wordBits);

} // namespace espalier

#endif // ESPALIER_LIB_EXPORT_GA144_H
