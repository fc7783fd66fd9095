//===- Signature.h - How C sees a compiled function -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ENTRY_SIGNATURE_H
#define ESPALIER_PASSES_ENTRY_SIGNATURE_H

#include "mlir/IR/BuiltinOps.h"

namespace espalier {

/// What `espalier-export-function` records in its module.
struct Signature {
  struct Parameter {
    /// Numbers count as arrays of rank 0.
    mlir::MemRefType type;
    bool isRead = false, isWritten = false;

    bool isByValue() const { return type.getRank() == 0 && !isWritten; }
  };

  /// The module must have one.
  static Signature get(mlir::ModuleOp module);
  void attachTo(mlir::ModuleOp module) const;

  std::string name;
  bool isColumnMajor = false;
  /// Arguments, then results. Shapes are in the source's order.
  llvm::SmallVector<Parameter> parameters = {};
};

} // namespace espalier

#endif // ESPALIER_PASSES_ENTRY_SIGNATURE_H
