//===- ToolkitPipeline.cpp - The way to a Toolkit -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Pipelines/Toolkit.h"

#include "espalier/Passes/Native/Passes.h"
#include "espalier/Passes/Select/Passes.h"
#include "espalier/Passes/Skeleton/Passes.h"
#include "espalier/Pipelines/Input.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using namespace espalier;

static void addToolkitPasses(OpPassManager &pm, const PipelineOptions &options,
                             unsigned processors, const std::string &machine,
                             bool stopAtDataflow) {
  buildInputPipeline(pm);
  pm.addPass(createSequentializeSkeletons());
  pm.addPass(createDropPlacement());
  pm.addPass(createFitControlStore({.processors = processors,
                                    .machine = machine,
                                    .keepComputation = options.keepComputation,
                                    .remarks = options.remarks}));
  if (stopAtDataflow)
    return;
  pm.addPass(createLowerToToolkit({.processors = processors,
                                   .machine = machine,
                                   .optLevel = options.optLevel,
                                   .seed = options.seed,
                                   .fastMath = options.fastMath,
                                   .regions = options.regions,
                                   .analysis = options.analysis,
                                   .profile = options.profile,
                                   .cacheDirectory = options.cacheDirectory}));
}

void espalier::buildToolkitPipeline(OpPassManager &pm,
                                    const PipelineOptions &options,
                                    const toolkit::Machine &machine,
                                    bool stopAtDataflow) {
  SmallVector<std::string> assignments;
  for (const auto &parameter : toolkit::Machine::getParameters())
    assignments.push_back(
        (parameter.name + "=" + Twine(machine.*parameter.field)).str());
  addToolkitPasses(pm, options, machine.processors,
                   llvm::join(assignments, ","), stopAtDataflow);
}

namespace {
struct ToolkitPipelineOptions : PassPipelineOptions<ToolkitPipelineOptions> {
  Option<unsigned> processors{*this, "processors",
                              llvm::cl::init(toolkit::Machine().processors),
                              llvm::cl::desc("The number of processors")};
  Option<std::string> machine{
      *this, "machine",
      llvm::cl::desc("Other parameters, such as buses=4,add_latency=2")};
  Option<unsigned> optLevel{
      *this, "opt-level", llvm::cl::init(PipelineOptions().optLevel),
      llvm::cl::desc("0: no search; 1: quick; 2: the best code")};
  Option<uint64_t> seed{*this, "seed", llvm::cl::init(PipelineOptions().seed),
                        llvm::cl::desc("Equal seeds give equal code")};
  Option<bool> fastMath{*this, "fast-math",
                        llvm::cl::desc("Let sums be reassociated")};
  Option<bool> regions{
      *this, "regions", llvm::cl::init(true),
      llvm::cl::desc("Give regions to processors, not single operations")};
  Option<bool> analysis{*this, "analysis",
                        llvm::cl::desc("Describe each block's schedule")};
  Option<std::string> cacheDirectory{
      *this, "cache-dir", llvm::cl::desc("Where schedules are kept")};
};
} // namespace

void espalier::registerToolkitPipeline() {
  PassPipelineRegistration<ToolkitPipelineOptions>(
      "espalier-to-toolkit", "Compiles a program with a @main to Toolkit code",
      [](OpPassManager &pm, const ToolkitPipelineOptions &given) {
        PipelineOptions options;
        options.optLevel = given.optLevel;
        options.seed = given.seed;
        options.fastMath = given.fastMath;
        options.regions = given.regions;
        options.analysis = given.analysis;
        options.cacheDirectory = given.cacheDirectory;
        addToolkitPasses(pm, options, given.processors, given.machine,
                         /*stopAtDataflow=*/false);
      });
}
