//===- Translations.h - Exporters for mlir-translate ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_EXPORT_TRANSLATIONS_H
#define ESPALIER_EXPORT_TRANSLATIONS_H

namespace espalier {

/// Registers `--export-ga144-image` and `--export-ga144-asm`.
void registerExportTranslations();

} // namespace espalier

#endif // ESPALIER_EXPORT_TRANSLATIONS_H
