//===- Toolkit.h - Runs Toolkit code ----------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_INTERPRETER_TOOLKIT_H
#define ESPALIER_DIALECTS_INTERPRETER_TOOLKIT_H

#include "dialects/Toolkit/ToolkitProgram.h"
#include "target/Toolkit/Emulator.h"

namespace espalier::interpreter {

/// Reports why a run of `located` has failed.
mlir::LogicalResult reportFailure(const toolkit::LocatedImage &located,
                                  llvm::Error error,
                                  const host::InputStream &input);

/// Emulates `located`. Failure comes with a diagnostic.
mlir::FailureOr<toolkit::RunResult>
runToolkit(const toolkit::LocatedImage &located,
           const toolkit::RunOptions &options, host::InputStream &input,
           host::OutputStream &output);

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECTS_INTERPRETER_TOOLKIT_H
