//===- Check.h - Compares a target with the reference semantics -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_CHECK_H
#define ESPALIER_LIB_DRIVER_CHECK_H

#include "Target.h"

namespace espalier::driver {

/// Runs `source` in the interpreter and then its compiled form on `target`,
/// whose output goes to `os`. If the two differ, fails with an error that names
/// the first difference and the first pass that makes one. If `source` has
/// narrower integers than its language, `exact` is the program without that.
mlir::LogicalResult runChecked(Target &target, mlir::ModuleOp source,
                               mlir::ModuleOp exact, host::InputStream &input,
                               llvm::raw_ostream &os,
                               const interpreter::Limits &limits);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_CHECK_H
