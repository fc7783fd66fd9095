//===- Silence.h - Dropping the diagnostics of a trial --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_SILENCE_H
#define ESPALIER_PASSES_COMMON_SILENCE_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/Threading.h"

namespace espalier {

/// While it lives, drops the diagnostics of this thread.
struct ScopedSilence : mlir::ScopedDiagnosticHandler {
  explicit ScopedSilence(mlir::MLIRContext *context)
      : ScopedDiagnosticHandler(
            context, [thread = llvm::get_threadid()](mlir::Diagnostic &) {
              return mlir::success(llvm::get_threadid() == thread);
            }) {}
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_SILENCE_H
