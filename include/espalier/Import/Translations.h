//===- Translations.h - Importers for mlir-translate ------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_IMPORT_TRANSLATIONS_H
#define ESPALIER_IMPORT_TRANSLATIONS_H

namespace espalier {

/// Registers `--import-chlorophyll`, `--import-ga144-asm` and
/// `--disassemble-ga144`.
void registerImportTranslations();

} // namespace espalier

#endif // ESPALIER_IMPORT_TRANSLATIONS_H
