//===- espalier-lsp-server.cpp - For editors ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Pipelines.h"
#include "lib/Support/Help.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"

int main(int argc, char **argv) {
  espalier::hideLLVMOptions();
  mlir::DialectRegistry registry;
  espalier::registerDialects(registry);
  return mlir::failed(mlir::MlirLspServerMain(argc, argv, registry));
}
