//===- ToolkitProgram.h - Ops and plain programs ----------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// An Origin of a Program is here an index into a table of locations.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_TOOLKIT_TOOLKITPROGRAM_H
#define ESPALIER_DIALECTS_TOOLKIT_TOOLKITPROGRAM_H

#include "dialects/TargetErrors.h"
#include "espalier/Dialect/Toolkit/ToolkitOps.h"
#include "target/Toolkit/Image.h"

namespace espalier::toolkit {

/// Builds ops. Whatever has no origin gets `loc`. Private symbols that share a
/// name are renamed.
ProgramOp importProgram(const Program &program,
                        llvm::ArrayRef<mlir::Location> origins,
                        mlir::OpBuilder &builder, mlir::Location loc);

/// Reads ops, and appends their locations to `origins`. Fails with a diagnostic
/// at a field that the machine does not have.
mlir::FailureOr<Program>
exportProgram(ProgramOp op, llvm::SmallVectorImpl<mlir::Location> &origins);

/// An image, and the source locations that it leads back to.
struct LocatedImage {
  Image image;
  llvm::SmallVector<mlir::Location> origins;
  /// Where an error that has no origin is reported.
  mlir::Location loc;
};

/// Links the programs of `module`. Failure comes with a diagnostic.
mlir::FailureOr<LocatedImage> linkModule(mlir::ModuleOp module);

} // namespace espalier::toolkit

#endif // ESPALIER_DIALECTS_TOOLKIT_TOOLKITPROGRAM_H
