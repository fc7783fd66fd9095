//===- Graphviz.h - A drawing of a network --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_EXPORT_GRAPHVIZ_H
#define ESPALIER_EXPORT_GRAPHVIZ_H

#include "mlir/IR/BuiltinOps.h"

namespace espalier {

/// Writes the `spatial.network` of `module` in Graphviz's language, with the
/// cores numbered in order. Fails, with an error, if there is none.
mlir::LogicalResult exportGraphviz(mlir::ModuleOp module,
                                   llvm::raw_ostream &os);

} // namespace espalier

#endif // ESPALIER_EXPORT_GRAPHVIZ_H
