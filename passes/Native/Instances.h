//===- Instances.h - Code that runs more than once in a process -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_INSTANCES_H
#define ESPALIER_PASSES_NATIVE_INSTANCES_H

#include "RuntimeCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier::native {

/// Turns the globals that can change into arrays of `main`, which it passes to
/// the functions that need them. So each call starts afresh, on any thread.
void privatizeGlobals(mlir::ModuleOp module, mlir::func::FuncOp main);

/// Lets long loops and recursion stop when the runtime's flag is set.
void pollStopFlag(mlir::ModuleOp module, RuntimeCalls &calls);

/// Adds host::kernelSymbol, which calls `main` on raw arrays.
void addKernelEntry(mlir::func::FuncOp main);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_INSTANCES_H
