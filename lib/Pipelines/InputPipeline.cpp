//===- InputPipeline.cpp - The start of every pipeline --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Input.h"

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Passes/Skeleton/Passes.h"

using namespace mlir;
using namespace espalier;

void espalier::buildInputPipeline(OpPassManager &pm) {
  pm.addPass(createLowerEntry());
  pm.addPass(createLowerInput());
}

void espalier::buildInterpreterPipeline(OpPassManager &pm, ModuleOp module) {
  if (stageOf(module) == Stage::Source && !interpreter::canInterpret(module)) {
    buildInputPipeline(pm);
    pm.addPass(createSequentializeSkeletons());
  }
}

void espalier::buildSkeletonPipeline(OpPassManager &pm,
                                     const PipelineOptions &options,
                                     unsigned splitMasters) {
  if (options.optLevel > 1 || options.ranks)
    pm.addPass(createFlattenSkeletons());
  if (options.ranks) {
    pm.addPass(createSizeFarms({options.ranks, options.rankSpeeds}));
    pm.addPass(createFuseStages({options.ranks, options.rankSpeeds}));
  }
  if (options.batchItems > 1)
    pm.addPass(createBatchItems({options.batchItems}));
  pm.addPass(createExpandSkeletons({splitMasters}));
}
