//===- Translations.h - Exporters for mlir-translate ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_EXPORT_TRANSLATIONS_H
#define ESPALIER_EXPORT_TRANSLATIONS_H

#include "mlir/IR/BuiltinOps.h"

namespace espalier {

/// Write the result of `espalier-to-ga144` or `espalier-to-toolkit` as the JSON
/// that `espalier run` takes. Failure comes with a diagnostic.
mlir::LogicalResult exportGA144Image(mlir::ModuleOp module,
                                     llvm::raw_ostream &os);
mlir::LogicalResult exportToolkitImage(mlir::ModuleOp module,
                                       llvm::raw_ostream &os);

/// Registers the `--export-*` options of `espalier-translate`.
void registerExportTranslations();

} // namespace espalier

#endif // ESPALIER_EXPORT_TRANSLATIONS_H
