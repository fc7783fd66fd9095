//===- TargetErrors.h - Errors as diagnostics -------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The machines' libraries know no MLIR. Their Origin is here an index into a
// table of locations.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_TARGETERRORS_H
#define ESPALIER_DIALECTS_TARGETERRORS_H

#include "espalier/Target/Host/Errors.h"

#include "mlir/IR/Location.h"

namespace espalier {

inline mlir::Location getOriginLoc(Origin origin,
                                   llvm::ArrayRef<mlir::Location> origins,
                                   mlir::Location fallback) {
  return origin < origins.size() ? origins[origin] : fallback;
}

/// Reports a ProgramError at its origins, a TextError at its position, and any
/// other error at `fallback`. If that is a file location, it names the file of
/// a TextError that has none.
mlir::LogicalResult emitTargetError(llvm::Error error,
                                    llvm::ArrayRef<mlir::Location> origins,
                                    mlir::Location fallback);

} // namespace espalier

#endif // ESPALIER_DIALECTS_TARGETERRORS_H
