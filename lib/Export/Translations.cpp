//===- Translations.cpp - Exporters for mlir-translate --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Export/Translations.h"

#include "GA144.h"
#include "dialects/Toolkit/ToolkitProgram.h"
#include "espalier/Export/Graphviz.h"
#include "espalier/Pipelines/Pipelines.h"
#include "target/GA144/Assembly.h"
#include "target/Toolkit/Assembly.h"

#include "mlir/Tools/mlir-translate/Translation.h"

using namespace mlir;
using namespace espalier;

template <void (*Write)(const ga144::Image &, raw_ostream &)>
static LogicalResult writeChip(ModuleOp module, raw_ostream &os) {
  FailureOr<ExportedImage> exported = exportImage(module);
  if (succeeded(exported))
    Write(exported->image, os);
  return exported;
}

template <void (*Write)(const toolkit::Image &, raw_ostream &)>
static LogicalResult writeToolkit(ModuleOp module, raw_ostream &os) {
  FailureOr<toolkit::LocatedImage> linked = toolkit::linkModule(module);
  if (succeeded(linked))
    Write(linked->image, os);
  return linked;
}

LogicalResult espalier::exportGA144Image(ModuleOp module, raw_ostream &os) {
  return writeChip<ga144::writeImage>(module, os);
}

LogicalResult espalier::exportToolkitImage(ModuleOp module, raw_ostream &os) {
  return writeToolkit<toolkit::writeImage>(module, os);
}

void espalier::registerExportTranslations() {
  auto add = [](StringRef name, StringRef description, auto write) {
    TranslateFromMLIRRegistration(name, description, write, registerDialects);
  };
  add("export-dot", "Draw a network of processes for Graphviz", exportGraphviz);
  add("export-toolkit-image", "Translate the toolkit dialect to an image",
      exportToolkitImage);
  add("export-toolkit-asm", "Translate the toolkit dialect to assembly",
      writeToolkit<toolkit::disassemble>);
  add("export-ga144-image", "Translate the f18a dialect to a GA144 image",
      exportGA144Image);
  add("export-ga144-asm", "Translate the f18a dialect to ga-tools assembly",
      writeChip<ga144::disassemble>);
}
