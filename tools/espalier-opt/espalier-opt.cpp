//===- espalier-opt.cpp - mlir-opt with Espalier built in -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Pipelines.h"
#include "lib/Support/Help.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  espalier::hideLLVMOptions();
  mlir::DialectRegistry registry;
  espalier::registerDialects(registry);
  // MLIR's passes would bury ours, so only --help-hidden lists them.
  if (argc != 2 ||
      !llvm::is_contained<llvm::StringRef>({"--help", "-help", "-h"}, argv[1]))
    mlir::registerAllPasses();
  espalier::registerPasses();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Espalier optimizer\n", registry));
}
