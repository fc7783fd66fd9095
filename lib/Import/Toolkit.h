//===- Toolkit.h - Reads Toolkit assembly and images ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_IMPORT_TOOLKIT_H
#define ESPALIER_LIB_IMPORT_TOOLKIT_H

#include "dialects/Toolkit/ToolkitProgram.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace espalier {

/// Translates `.tk` text to a module with one `toolkit.program`, for `machine`
/// unless the text says otherwise. Returns null after a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp>
importToolkitAssembly(llvm::MemoryBufferRef file,
                      const toolkit::Machine &machine,
                      mlir::MLIRContext *context);

/// Reads a JSON image. Failure comes with a diagnostic.
mlir::FailureOr<toolkit::LocatedImage>
importToolkitImage(llvm::MemoryBufferRef file, mlir::MLIRContext *context);

} // namespace espalier

#endif // ESPALIER_LIB_IMPORT_TOOLKIT_H
