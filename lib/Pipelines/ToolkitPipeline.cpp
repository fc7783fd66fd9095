//===- ToolkitPipeline.cpp - The way to a Toolkit -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Toolkit.h"

#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"

using namespace mlir;
using namespace espalier;

void espalier::buildToolkitPipeline(OpPassManager &pm,
                                    const PipelineOptions &options,
                                    const toolkit::Machine &machine,
                                    bool stopAtDataflow) {
  pm.addPass(createLowerEntry());
  pm.addPass(createPartialEvaluate());
}
