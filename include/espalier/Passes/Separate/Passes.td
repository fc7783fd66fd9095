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

def CheckNetwork : Pass<"espalier-check-network", "::mlir::ModuleOp"> {
  let summary = "Finds unmatched channels and deadlocks in a network";
  let description = [{
    For networks written by hand; those of `espalier-separate` cannot deadlock.
    Changes nothing. Fails on a channel that only one of its cores uses, and
    warns of one that neither does.

    Then it runs the network on unknown input, following constants through
    loops, calls and channels. It fails if that ends in a deadlock, which it
    shows as the chain of waits, and warns of a value that is sent but never
    received. A core is followed no further once its transfers depend on input
    or on an array, so silence proves nothing unless `remarks` says so.
  }];
  let options = [
    Option<"maxSteps", "max-steps", "uint64_t", "1000000",
           "The most ops to run">,
    Option<"remarks", "remarks", "bool", "false",
           "Say whether the network is free of deadlock, or why that is unknown">
  ];
}

#endif // ESPALIER_PASSES_SEPARATE_PASSES_TD
