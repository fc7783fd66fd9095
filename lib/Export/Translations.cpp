//===- Translations.cpp - Exporters for mlir-translate --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Export/Translations.h"

#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Toolkit/ToolkitProgram.h"
#include "espalier/Export/GA144.h"
#include "espalier/Export/Graphviz.h"
#include "espalier/Pipelines/Pipelines.h"
#include "espalier/Target/GA144/Assembly.h"
#include "espalier/Target/Toolkit/Assembly.h"

#include "mlir/Tools/mlir-translate/Translation.h"

using namespace mlir;
using namespace espalier;

static void registerImageWriter(StringRef name, StringRef description,
                                void (*write)(const ga144::Image &,
                                              raw_ostream &)) {
  TranslateFromMLIRRegistration(
      name, description,
      [write](ModuleOp module, raw_ostream &os) {
        FailureOr<ExportedImage> exported = exportImage(module);
        if (failed(exported))
          return failure();
        write(exported->image, os);
        return success();
      },
      [](DialectRegistry &registry) {
        registry.insert<f18a::F18ADialect, spatial::SpatialDialect>();
      });
}

static void registerToolkitWriter(StringRef name, StringRef description,
                                  void (*write)(const toolkit::Image &,
                                                raw_ostream &)) {
  TranslateFromMLIRRegistration(
      name, description,
      [write](ModuleOp module, raw_ostream &os) -> LogicalResult {
        FailureOr<toolkit::LocatedImage> linked = toolkit::linkModule(module);
        if (succeeded(linked))
          write(linked->image, os);
        return linked;
      },
      [](DialectRegistry &registry) {
        registry.insert<toolkit::ToolkitDialect>();
      });
}

void espalier::registerExportTranslations() {
  TranslateFromMLIRRegistration("export-dot",
                                "Draw a network of processes for Graphviz",
                                exportGraphviz, registerDialects);
  registerToolkitWriter("export-toolkit-image",
                        "Translate the toolkit dialect to an image",
                        toolkit::writeImage);
  registerToolkitWriter("export-toolkit-asm",
                        "Translate the toolkit dialect to assembly",
                        toolkit::disassemble);
  registerImageWriter("export-ga144-image",
                      "Translate the f18a dialect to a GA144 image",
                      ga144::writeImage);
  registerImageWriter("export-ga144-asm",
                      "Translate the f18a dialect to ga-tools assembly",
                      ga144::disassemble);
}
