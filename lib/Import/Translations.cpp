//===- Translations.cpp - Importers for mlir-translate --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Import/Translations.h"

#include "GA144.h"
#include "Toolkit.h"
#include "espalier/Import/Chlorophyll.h"
#include "espalier/Import/Scheme.h"
#include "target/GA144/Assembly.h"

#include "mlir/Tools/mlir-translate/Translation.h"

using namespace mlir;
using namespace espalier;

static LogicalResult
disassembleImage(const std::shared_ptr<llvm::SourceMgr> &sources,
                 raw_ostream &os, MLIRContext *context) {
  FailureOr<ga144::Image> image = importImage(*sources, context);
  if (failed(image))
    return failure();
  ga144::disassemble(*image, os);
  return success();
}

static void registerImporter(StringRef name, StringRef description,
                             OwningOpRef<ModuleOp> (*import)(llvm::SourceMgr &,
                                                             MLIRContext *)) {
  TranslateToMLIRRegistration(
      name, description,
      [import](llvm::SourceMgr &sources, MLIRContext *context)
          -> OwningOpRef<Operation *> { return import(sources, context); });
}

void espalier::registerImportTranslations() {
  registerImporter("import-chlorophyll", "Translate Chlorophyll to MLIR",
                   [](llvm::SourceMgr &sources, MLIRContext *context) {
                     return importChlorophyll(sources, context);
                   });
  registerImporter("import-scheme", "Translate Scheme to MLIR",
                   [](llvm::SourceMgr &sources, MLIRContext *context) {
                     return importScheme(sources, context);
                   });
  registerImporter("import-ga144-asm",
                   "Translate ga-tools assembly to the f18a dialect",
                   importAssembly);
  registerImporter(
      "import-toolkit-asm", "Translate Toolkit assembly to the toolkit dialect",
      [](llvm::SourceMgr &sources, MLIRContext *context) {
        return importToolkitAssembly(
            *sources.getMemoryBuffer(sources.getMainFileID()), {}, context);
      });
  TranslateRegistration("disassemble-ga144",
                        "Translate a GA144 image to ga-tools assembly",
                        disassembleImage);
}
