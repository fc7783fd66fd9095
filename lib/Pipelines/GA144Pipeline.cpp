//===- GA144Pipeline.cpp - From source to F18A code -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/Decompose/Passes.h"
#include "espalier/Passes/F18A/Passes.h"
#include "espalier/Passes/Fit/Passes.h"
#include "espalier/Passes/Legalize/Passes.h"
#include "espalier/Passes/Parallelize/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Passes/Place/Passes.h"
#include "espalier/Passes/Processes/Passes.h"
#include "espalier/Passes/Prove/Passes.h"
#include "espalier/Passes/Regions/Passes.h"
#include "espalier/Passes/Route/Passes.h"
#include "espalier/Passes/Separate/Passes.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "espalier/Passes/Superoptimize/Passes.h"
#include "espalier/Passes/Widen/Passes.h"
#include "espalier/Pipelines/Input.h"
#include "espalier/Pipelines/Pipelines.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace espalier;

Stage espalier::stageOf(ModuleOp module) {
  Stage stage = Stage::Source;
  module.walk([&](Operation *op) {
    if (isa<f18a::ChipOp>(op))
      stage = std::max(stage, Stage::F18A);
    else if (isa<spatial::NetworkOp>(op))
      stage = std::max(stage, Stage::Network);
    else if (isa<spatial::ComputeOp>(op))
      stage = std::max(stage, Stage::Partitioned);
    else if (isa<dataflow::GrainOp, spatial::StorageOp>(op))
      stage = std::max(stage, Stage::Dataflow);
  });
  return stage;
}

/// Leaves a sequential program, or processes whose links pass such words.
static void addProcesses(OpPassManager &pm, unsigned wordBits) {
  buildInputPipeline(pm);
  pm.addPass(createFlattenSkeletons());
  // A third branch would leave a core no link to the rest of its process.
  pm.addPass(createExpandSkeletons({/*splitMasters=*/2}));
  pm.addPass(createOutlineProcesses({wordBits}));
}

static void addToEachProcess(OpPassManager &pm,
                             function_ref<void(OpPassManager &)> addPasses) {
  ForEachProcessOptions each;
  addPasses(each.pipeline.emplace_back(ModuleOp::getOperationName()));
  pm.addPass(createForEachProcess(each));
}

static void addEvaluation(OpPassManager &pm, const PipelineOptions &options) {
  PartialEvaluateOptions evaluation;
  evaluation.unrollBudget = ga144UnrollBudget;
  evaluation.keepComputation = options.keepComputation;
  evaluation.remarks = options.remarks;
  auto addPasses = [&](OpPassManager &target) {
    target.addPass(createPartialEvaluate(evaluation));
    target.addPass(f18a::createOrderPins());
  };
  ShareFunctionsOptions sharing;
  addPasses(sharing.evaluation.emplace_back(ModuleOp::getOperationName()));
  // On one core room buys time, and the back end inlines again where that pays.
  sharing.forSize = options.objective == "size" || options.maxCores == 1;
  pm.addPass(createShareFunctions(sharing));
  addPasses(pm);
}

static void addRegions(OpPassManager &pm, const PipelineOptions &options) {
  pm.addPass(createSplitIntegers());
  pm.addPass(
      createSplitArrays({/*annotatedOnly=*/true, options.strictPartitions}));
  pm.addPass(createLowerToWords());
  pm.addPass(createFormRegions());
}

static void addCodeGeneration(OpPassManager &pm, const PipelineOptions &options,
                              unsigned effort) {
  f18a::LowerToF18AOptions lowering;
  lowering.objective = llvm::StringSwitch<f18a::Objective>(options.objective)
                           .Case("size", f18a::Objective::Size)
                           .Case("energy", f18a::Objective::Energy)
                           .Default(f18a::Objective::Time);
  lowering.effort = effort;
  pm.addPass(f18a::createLowerToF18A(lowering));
}

static void addFinalCode(OpPassManager &pm, const PipelineOptions &options) {
  addCodeGeneration(pm, options, /*effort=*/options.optLevel + 1);
  if (options.optLevel > 0) {
    SuperoptimizeOptions search;
    search.effort = options.optLevel;
    search.objective = options.objective;
    search.capacity = std::min(options.capacity, ga144::ramWords);
    search.keepMemory = options.keepComputation;
    search.cacheDirectory = options.cacheDirectory;
    search.seed = options.seed;
    pm.addPass(createSuperoptimize(search));
  }
}

static FitOptions getFitOptions(const PipelineOptions &options) {
  FitOptions fit;
  fit.exact = options.optLevel > 0 && options.exactPartitions;
  fit.thorough = options.optLevel > 1;
  fit.strict = options.strictPartitions;
  fit.weighted = options.objective != "size";
  fit.plainPlacement = options.plainPlacement;
  fit.maxCores = options.maxCores;
  fit.seed = options.seed;
  return fit;
}

static void addFitting(OpPassManager &pm, const PipelineOptions &options) {
  FitOptions fit = getFitOptions(options);
  OpPassManager &backEnd =
      fit.backEnd.emplace_back(ModuleOp::getOperationName());
  backEnd.addPass(createSeparate());
  backEnd.addPass(createPollSelects());
  backEnd.addPass(createLowerToWords());
  addCodeGeneration(backEnd, options, /*effort=*/1);
  if (options.optLevel > 1) {
    OpPassManager &full =
        fit.fullBackEnd.emplace_back(ModuleOp::getOperationName());
    full.addPass(createSeparate());
    full.addPass(createLowerToWords());
    addFinalCode(full, options);
  }
  if (!options.tradeOff &&
      (options.optLevel == 0 || options.objective == "size")) {
    pm.addPass(createFit(fit));
    return;
  }
  pm.addPass(createParallelize({.backEnd = fit.backEnd,
                                .fullBackEnd = fit.fullBackEnd,
                                .effort = std::max(options.optLevel, 1U),
                                .forEnergy = options.objective == "energy",
                                .tradeOff = options.tradeOff,
                                .exact = fit.exact,
                                .strict = fit.strict,
                                .plainPlacement = fit.plainPlacement,
                                .maxCores = fit.maxCores,
                                .seed = fit.seed,
                                .remarks = options.remarks}));
}

void espalier::buildNetworkPipeline(OpPassManager &pm,
                                    const PipelineOptions &options) {
  addProcesses(pm, /*wordBits=*/64);
  addToEachProcess(pm, [&](OpPassManager &each) {
    addEvaluation(each, options);
    each.addPass(
        createSplitArrays({/*annotatedOnly=*/true, options.strictPartitions}));
    each.addPass(createFormRegions());
    each.addPass(createFit(getFitOptions(options)));
    each.addPass(createSeparate());
  });
  pm.addPass(createJoinProcesses({options.maxCores, options.seed}));
}

/// Takes one sequential program as far as a network.
static void addMapping(OpPassManager &pm, const PipelineOptions &options,
                       Stage from, Stage to) {
  auto passes = [&](Stage stage) { return from < stage && stage <= to; };
  if (passes(Stage::Dataflow))
    addEvaluation(pm, options);
  // Going through these again is harmless, and completes a partial result.
  if (from <= Stage::Dataflow)
    addRegions(pm, options);
  if (passes(Stage::Partitioned)) {
    addFitting(pm, options);
  } else if (from == Stage::Partitioned) {
    pm.addPass(createPlace({options.seed}));
    pm.addPass(createRoute());
  }
  if (passes(Stage::Network))
    pm.addPass(createSeparate());
}

void espalier::buildGA144Pipeline(OpPassManager &pm,
                                  const PipelineOptions &options, Stage from,
                                  Stage to) {
  auto passes = [&](Stage stage) { return from < stage && stage <= to; };
  if (from < Stage::Network) {
    pm.addPass(createUseGA144(
        {options.rows, options.columns, options.capacity, options.serial}));
    if (from == Stage::Source)
      addProcesses(pm, ga144::wordBits);
    addToEachProcess(
        pm, [&](OpPassManager &each) { addMapping(each, options, from, to); });
  }
  if (to >= Stage::Network)
    pm.addPass(createJoinProcesses({options.maxCores, options.seed}));
  if (!passes(Stage::F18A))
    return;
  pm.addPass(createPollSelects());
  if (from == Stage::Network)
    pm.addPass(createSplitIntegers());
  pm.addPass(createLowerToWords());
  if (!options.prove)
    return addFinalCode(pm, options);
  ProveOptions proof;
  addFinalCode(proof.backEnd.emplace_back(ModuleOp::getOperationName()),
               options);
  pm.addPass(createProve(proof));
}
