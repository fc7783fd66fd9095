//===- InputPipeline.cpp - The start of every pipeline --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Input.h"

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Pipelines/Pipelines.h"

using namespace mlir;
using namespace espalier;

void espalier::buildInputPipeline(OpPassManager &pm) {
  pm.addPass(createLowerEntry());
  pm.addPass(createLowerInput());
}

void espalier::buildInterpreterPipeline(OpPassManager &pm, ModuleOp module) {
  if (stageOf(module) == Stage::Source && !interpreter::canInterpret(module))
    buildInputPipeline(pm);
}
