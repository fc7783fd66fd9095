//===- dsp-opt.cpp - The compiler's tool ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Dsp.h"

#include "espalier/Pipelines/Pipelines.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<dsp::DspDialect>();
  espalier::registerDialects(registry);
  espalier::registerPasses();
  dsp::registerPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(
      argc, argv, "A compiler built on Espalier\n", registry));
}
