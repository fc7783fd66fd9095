//===- Source.h - Reads the files of a command ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_SOURCE_H
#define ESPALIER_LIB_DRIVER_SOURCE_H

#include "Options.h"
#include "llvm/Support/SourceMgr.h"

namespace espalier::driver {

/// Adds the file at `path` to `sources`, so that diagnostics can quote it.
/// Returns its contents. The limit is as for `host::readFile`.
mlir::FailureOr<llvm::StringRef> addFile(llvm::StringRef path,
                                         llvm::SourceMgr &sources,
                                         uint64_t mostBytes = uint64_t(1) << 30,
                                         llvm::StringRef option = {});

/// Translates the main file of `sources`, which is not an image. Returns null
/// after a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> importSource(const Options &options,
                                               llvm::SourceMgr &sources,
                                               mlir::MLIRContext &context);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_SOURCE_H
