//===- Chip.h - Runs a GA144 on the number streams ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_CHIP_H
#define ESPALIER_DIALECT_INTERPRETER_CHIP_H

#include "espalier/Target/GA144/Emulator.h"
#include "espalier/Target/Host/Streams.h"
#include "mlir/IR/Location.h"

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

/// Lets `options` put the streams on the host port of `image`.
void connectHost(const ga144::Image &image, unsigned inputWidth,
                 ga144::RunOptions &options, host::InputStream &input,
                 host::OutputStream &output);

/// Emulates `chip` with the streams on its host port. Failure comes with a
/// diagnostic.
mlir::FailureOr<ga144::RunResult> runChip(const Chip &chip,
                                          ga144::RunOptions options,
                                          host::InputStream &input,
                                          host::OutputStream &output);

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECT_INTERPRETER_CHIP_H
