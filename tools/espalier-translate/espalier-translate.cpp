//===- espalier-translate.cpp - Espalier's mlir-translate -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Export/Translations.h"
#include "espalier/Import/Translations.h"
#include "lib/Support/Help.h"

#include "mlir/Support/LLVM.h"
#include "mlir/Tools/mlir-translate/MlirTranslateMain.h"

int main(int argc, char **argv) {
  espalier::hideLLVMOptions();
  espalier::registerImportTranslations();
  espalier::registerExportTranslations();
  return mlir::failed(
      mlir::mlirTranslateMain(argc, argv, "Espalier translator\n"));
}
