//===- EachLine.h - A batch, one instance after another -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_EACHLINE_H
#define ESPALIER_LIB_DRIVER_EACHLINE_H

#include "espalier/Target/Host/Streams.h"
#include "mlir/IR/MLIRContext.h"

namespace espalier::driver {

using RunInstance = llvm::function_ref<llvm::LogicalResult(
    host::InputStream &, host::OutputStream &)>;

/// Calls `run` for each line of `input`, and makes a line of what it prints.
/// Failure comes with a diagnostic.
llvm::LogicalResult runEachLine(host::InputStream &input,
                                host::OutputStream &output,
                                mlir::MLIRContext *context, RunInstance run);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_EACHLINE_H
