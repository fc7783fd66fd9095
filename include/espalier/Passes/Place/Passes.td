//===- Passes.td - Placement ----------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PLACE_PASSES_TD
#define ESPALIER_PASSES_PLACE_PASSES_TD

include "mlir/Pass/PassBase.td"

def Place : Pass<"espalier-place", "::mlir::ModuleOp"> {
  let summary = "Puts partitions on cores so that heavy traffic travels least";
  let description = [{
    Requires a fabric and a partitioned `@main`. Minimises the sum over moves of
    frequency times distance, by annealing, so the result may not be optimal.
    Afterwards every partition has a `spatial.place` on a core of its own, those
    that read or write are on the edge, and pinned and confined ones are where
    they must be. Each bank is next to its partition. Fails, leaving the IR
    unchanged, if there are too few cores or pins conflict.
  }];
  let options = [Option<"seed", "seed", "uint64_t", "1",
                        "Equal seeds give equal placements">];
  let dependentDialects = ["spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_PLACE_PASSES_TD
