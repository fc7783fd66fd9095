//===- Pipelines.h - Registration and whole pipelines ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PIPELINES_PIPELINES_H
#define ESPALIER_PIPELINES_PIPELINES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

#include <cstdint>

namespace espalier {

/// Adds Espalier's dialects, the upstream dialects that it accepts, and the
/// interface models that it gives their ops.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers every `espalier-*` pass and pipeline.
void registerPasses();

/// The forms that a module goes through on its way to a GA144.
enum class Stage : uint8_t {
  Source,
  /// Partially evaluated, in words, and grouped into grains.
  Dataflow,
  /// Partitioned, and perhaps placed and routed.
  Partitioned,
  /// A network of cores.
  Network,
  /// Instructions for each node.
  F18A,
};

/// The stage from which a pipeline has to take `module`.
Stage stageOf(mlir::ModuleOp module);

struct PipelineOptions {
  /// 0 searches for nothing, 1 is quick, and 2 gives the best code.
  unsigned optLevel = 1;
  /// "time", "size" or "energy".
  std::string objective = "time";
  /// The most cores to use, relays included; 0 offers the whole machine.
  unsigned maxCores = 0;
  /// Offers only a part of a GA144, and only so many words of each core.
  unsigned rows = 8, columns = 18, capacity = 64;
  /// GA144: reads and writes through the serial driver, not the host port.
  bool serial = false;
  /// GA144: proves the final code, and warns of the blocks that stay unknown.
  bool prove = false;
  /// Lets Z3 partition small programs, unless `optLevel` is 0.
  bool exactPartitions = true;
  /// Fails rather than splits an annotated partition that is too large.
  bool strictPartitions = false;
  /// Places partitions as if all messages mattered alike.
  bool plainPlacement = false;
  /// Leaves a table of the best mappings in the module; see `tradeOffAttrName`.
  bool tradeOff = false;
  uint64_t seed = 1;
  bool keepComputation = false;
  /// Lets floating point be reassociated and fused.
  bool fastMath = false;
  /// Toolkit: gives regions to processors, in place of single operations.
  bool regions = true;
  /// Toolkit: describes each block's schedule on standard error.
  bool analysis = false;
  /// Toolkit: leaves the same in the module; see `profileAttrName`.
  bool profile = false;
  /// Skeletons: if not 0, sizes farms and fuses stages for so many processes.
  unsigned ranks = 0;
  /// The relative speed of each of those.
  llvm::SmallVector<double> rankSpeeds;
  /// Skeletons: sends so many small items at a time.
  unsigned batchItems = 1;
  /// The program is to run once for each line of input, so it is sequential.
  bool batch = false;
  /// Where the results of searches are kept between runs, if not empty.
  std::string cacheDirectory;
  /// Say what stayed residual, and why.
  bool remarks = false;
};

/// Adds the passes that map a program to the fabric of its module, by estimated
/// sizes, and leave a `spatial.network`.
void buildNetworkPipeline(mlir::OpPassManager &pm,
                          const PipelineOptions &options);

/// A core holds so little that a loop is unrolled only if that costs nearly
/// nothing.
constexpr unsigned ga144UnrollBudget = 8;

/// Adds the passes that take a module from stage `from` to stage `to`.
void buildGA144Pipeline(mlir::OpPassManager &pm, const PipelineOptions &options,
                        Stage from = Stage::Source, Stage to = Stage::F18A);

} // namespace espalier

#endif // ESPALIER_PIPELINES_PIPELINES_H
