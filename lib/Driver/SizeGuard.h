//===- SizeGuard.h - The limit on a program's operations ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_SIZEGUARD_H
#define ESPALIER_LIB_DRIVER_SIZEGUARD_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace espalier::driver {

/// Fails with a diagnostic if `module` has more than `mostOps` operations.
/// Otherwise has `pm` fail after any pass that leaves it with more.
mlir::LogicalResult guardSize(mlir::PassManager &pm, mlir::ModuleOp module,
                              uint64_t mostOps);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_SIZEGUARD_H
