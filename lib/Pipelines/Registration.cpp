//===- Registration.cpp - Registration of dialects and passes -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Dialect/Skeleton/SkeletonOps.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Dialect/Toolkit/ToolkitOps.h"
#include "espalier/Passes/Decompose/Passes.h"
#include "espalier/Passes/Entry/Passes.h"
#include "espalier/Passes/F18A/Passes.h"
#include "espalier/Passes/Fit/Passes.h"
#include "espalier/Passes/Legalize/Passes.h"
#include "espalier/Passes/Math/Passes.h"
#include "espalier/Passes/Native/Passes.h"
#include "espalier/Passes/Parallelize/Passes.h"
#include "espalier/Passes/PartialEvaluation/Passes.h"
#include "espalier/Passes/Partition/Passes.h"
#include "espalier/Passes/Place/Passes.h"
#include "espalier/Passes/Processes/Passes.h"
#include "espalier/Passes/Prove/Passes.h"
#include "espalier/Passes/Regions/Passes.h"
#include "espalier/Passes/Route/Passes.h"
#include "espalier/Passes/Select/Passes.h"
#include "espalier/Passes/Separate/Passes.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "espalier/Passes/Superoptimize/Passes.h"
#include "espalier/Passes/Vectorize/Passes.h"
#include "espalier/Passes/Widen/Passes.h"
#include "espalier/Pipelines/Native.h"
#include "espalier/Pipelines/Pipelines.h"
#include "espalier/Pipelines/Toolkit.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"

using namespace mlir;
using namespace espalier;

void espalier::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);

  registry.insert<dataflow::DataflowDialect>();
  registry.insert<f18a::F18ADialect>();
  registry.insert<skeleton::SkeletonDialect>();
  registry.insert<spatial::SpatialDialect>();
  registry.insert<toolkit::ToolkitDialect>();
  interpreter::registerModels(registry);
}

namespace {
/// `PipelineOptions` as they are written in a pass pipeline.
struct TextualOptions : PassPipelineOptions<TextualOptions> {
  Option<unsigned> optLevel{
      *this, "opt-level", llvm::cl::init(PipelineOptions().optLevel),
      llvm::cl::desc("0: no search; 1: quick; 2: the best code")};
  Option<std::string> objective{*this, "objective",
                                llvm::cl::init(PipelineOptions().objective),
                                llvm::cl::desc("time, size or energy")};
  Option<unsigned> maxCores{
      *this, "max-cores", llvm::cl::init(0),
      llvm::cl::desc("The most cores to use, relays included; 0 offers all")};
  Option<uint64_t> seed{*this, "seed", llvm::cl::init(PipelineOptions().seed),
                        llvm::cl::desc("Equal seeds give equal code")};
  Option<bool> keepComputation{
      *this, "keep-computation", llvm::cl::init(false),
      llvm::cl::desc(
          "Treat initial data as unknown and all variables as live")};
  Option<bool> strictPartitions{
      *this, "strict-partitions", llvm::cl::init(false),
      llvm::cl::desc("Fail rather than split an annotated partition")};
  Option<bool> prove{*this, "prove", llvm::cl::init(false),
                     llvm::cl::desc("Prove the GA144's final code with Z3")};
  Option<bool> serial{
      *this, "serial", llvm::cl::init(false),
      llvm::cl::desc("Read and write through the GA144's serial driver")};
  Option<std::string> cacheDirectory{*this, "cache-dir",
                                     llvm::cl::desc("Where rewrites are kept")};

  PipelineOptions get() const {
    PipelineOptions options;
    options.optLevel = optLevel;
    options.objective = objective;
    options.maxCores = maxCores;
    options.seed = seed;
    options.keepComputation = keepComputation;
    options.strictPartitions = strictPartitions;
    options.prove = prove;
    options.serial = serial;
    options.cacheDirectory = cacheDirectory;
    return options;
  }
};
} // namespace

void espalier::registerPasses() {
  // In the order of the pipeline.
  registerDecomposePasses();
  registerEntryPasses();
  registerSkeletonPasses();
  registerPartialEvaluationPasses();
  registerWidenPasses();
  registerLegalizePasses();
  registerRegionsPasses();
  registerPartitionPasses();
  registerPlacePasses();
  registerRoutePasses();
  registerFitPasses();
  registerParallelizePasses();
  registerSeparatePasses();
  registerProcessesPasses();
  f18a::registerF18APasses();
  registerSuperoptimizePasses();
  registerProvePasses();
  registerMathPasses();
  registerNativePasses();
  registerVectorizePasses();
  registerNativePipeline();
  registerSelectPasses();
  registerToolkitPipeline();

  PassPipelineRegistration<TextualOptions>(
      "espalier-to-network",
      "Maps a program with a @main to the fabric of its module",
      [](OpPassManager &pm, const TextualOptions &options) {
        buildNetworkPipeline(pm, options.get());
      });
  PassPipelineRegistration<TextualOptions>(
      "espalier-to-ga144", "Compiles a program with a @main to F18A code",
      [](OpPassManager &pm, const TextualOptions &options) {
        buildGA144Pipeline(pm, options.get());
      });
}
