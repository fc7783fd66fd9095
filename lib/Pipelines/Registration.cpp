//===- Registration.cpp - Registration of dialects and passes -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Passes/Native/Passes.h"
#include "espalier/Passes/F18A/Passes.h"
#include "espalier/Passes/Superoptimize/Passes.h"
#include "espalier/Pipelines/Native.h"
#include "espalier/Pipelines/Pipelines.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"

using namespace mlir;

void espalier::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);

  registry.insert<dataflow::DataflowDialect>();
  registry.insert<f18a::F18ADialect>();
  registry.insert<spatial::SpatialDialect>();
  interpreter::registerModels(registry);
}

void espalier::registerPasses() {
  // In the order of the pipeline.
  registerEntryPasses();
  registerPartialEvaluationPasses();
  f18a::registerF18APasses();
  registerSuperoptimizePasses();
  registerNativePasses();
  registerNativePipeline();
}
