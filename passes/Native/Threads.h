//===- Threads.h - A thread for each core of a network ----------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_THREADS_H
#define ESPALIER_PASSES_NATIVE_THREADS_H

#include "RuntimeCalls.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier::native {

class Threads {
public:
  /// Replaces the module's network, if it has one, by functions, globals and an
  /// empty `@main`. The module is not valid until `connect` has run.
  static mlir::FailureOr<Threads> outline(mlir::ModuleOp module);

  /// Makes `@main` start the cores, and their transfers call the runtime.
  void connect(RuntimeCalls &calls);

private:
  struct Transfer {
    mlir::Operation *op;
    unsigned channel;
    std::string description;
  };

  mlir::LogicalResult findTransfers(spatial::NetworkOp network);

  mlir::func::FuncOp main;
  llvm::SmallVector<mlir::func::FuncOp> cores;
  int done = -1;
  std::vector<Transfer> transfers;
};

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_THREADS_H
