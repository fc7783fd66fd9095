//===- Passes.td - Routing ------------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ROUTE_PASSES_TD
#define ESPALIER_PASSES_ROUTE_PASSES_TD

include "mlir/Pass/PassBase.td"

def Route : Pass<"espalier-route", "::mlir::ModuleOp"> {
  let summary = "Replaces distant moves by chains of moves between neighbours";
  let description = [{
    Requires a fabric and a placed `@main`. A value for several partitions
    travels along one tree. Any core may relay; an unused one becomes a new
    partition. A relay takes part in the loops and branches around its message,
    and so is sent their conditions too, unless it is an actor or a wire. Banks
    and partitions under `spatial.no_relay` relay nothing.

    Relaying takes code space, so routes negotiate for it: cores that overflow
    grow dearer and all routes are tried again. The hops stay where the move
    was in the program's one order, which is why relays cannot deadlock.
  }];
  let dependentDialects = ["spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_ROUTE_PASSES_TD
