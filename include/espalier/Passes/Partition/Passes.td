//===- Passes.td - Partition inference ------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTITION_PASSES_TD
#define ESPALIER_PASSES_PARTITION_PASSES_TD

include "mlir/Pass/PassBase.td"

def InferPartitions : Pass<"espalier-infer-partitions", "::mlir::ModuleOp"> {
  let summary = "Gives every value a partition, with the least communication";
  let description = [{
    Requires a fabric and a residual `@main`. Completes whatever annotations it
    has, so that each partition's estimated size is within a core's capacity and
    the expected number of messages is least. A heuristic finds an answer; if
    the problem is small, Z3 then improves it until it is optimal or the budget
    is spent.

    Afterwards all values have placed types, all work is in `spatial.compute`
    regions, and `spatial.move` joins them. Constants and cheap functions of
    loop counters are computed wherever they are needed. Each partition that can
    be an actor is one.

    Fails, leaving the IR unpartitioned, if the estimates do not fit.
    `espalier-fit` decides by real sizes instead.
  }];
  let options = [
    Option<"exact", "exact", "bool", "true", "Solve small problems with Z3">,
    Option<"maxCores", "max-cores", "unsigned", "0",
           "The most partitions; 0 offers every core">,
    Option<"seed", "seed", "uint64_t", "1", "Equal seeds give equal results">,
    Option<"remarks", "remarks", "bool", "false",
           "Report the cost and how the search ended">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect",
                           "spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_PARTITION_PASSES_TD
