//===- Chip.h - Runs a GA144 on the number streams ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_INTERPRETER_CHIP_H
#define ESPALIER_DIALECTS_INTERPRETER_CHIP_H

#include "espalier/Target/Host/Streams.h"
#include "mlir/IR/Location.h"
#include "target/GA144/Emulator.h"

namespace espalier::interpreter {

/// An image, and the source locations that its words lead back to.
struct Chip {
  ga144::Image image;
  ga144::SourceMap sourceMap;
  llvm::SmallVector<mlir::Location> origins;
  /// Where an error that has no origin is reported.
  mlir::Location loc;
  /// The width that each number of the input has to fit.
  unsigned inputWidth = ga144::wordBits;
};

/// Reports why a run of `chip` has failed, or that its input was at fault even
/// if `error` is none.
mlir::LogicalResult judgeRun(const Chip &chip, llvm::Error error,
                             const host::InputStream &input);

/// Emulates `chip`, which `options` feed from `input`. Failure comes with a
/// diagnostic.
mlir::FailureOr<ga144::RunResult> runChip(const Chip &chip,
                                          ga144::RunOptions options,
                                          const host::InputStream &input);

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECTS_INTERPRETER_CHIP_H
