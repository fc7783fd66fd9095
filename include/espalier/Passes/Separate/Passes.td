//===- Passes.td - Code separation ----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SEPARATE_PASSES_TD
#define ESPALIER_PASSES_SEPARATE_PASSES_TD

include "mlir/Pass/PassBase.td"

def Separate : Pass<"espalier-separate", "::mlir::ModuleOp"> {
  let summary = "Projects a partitioned program onto each of its cores";
  let description = [{
    Requires a partitioned `@main`, and replaces it and its `spatial.place` ops
    by a `spatial.network`. Each core gets its own work, a send or a receive for
    each of its moves, and a copy of the loops and branches that it takes part
    in. All cores keep the program's order, so the network cannot deadlock.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect",
                           "spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_SEPARATE_PASSES_TD
