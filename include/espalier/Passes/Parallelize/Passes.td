//===- Passes.td - Parallelism from sequential code --------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARALLELIZE_PASSES_TD
#define ESPALIER_PASSES_PARALLELIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandLoops : Pass<"espalier-expand-loops", "::mlir::ModuleOp"> {
  let summary = "Turns inner loops and their arrays into a graph of values";
  let description = [{
    Requires a fabric and a residual `@main` in words. Unrolls the counted loops
    that lie inside `kept` others. Then it turns circular buffers into delay
    lines, divides arrays so that each access has a part of its own, makes
    variables of the elements that have constant indices or that the next pass
    loads again, and orders each sum by when its terms arrive.

    With `copies`, it instead puts that many passes of the busiest loop side by
    side, if the number divides the loop's count. With `blocks`, it instead
    distributes arrays over that many partitions, and cuts the loops to match.

    Leaves the module unchanged if there is nothing to do, or too much.
  }];
  let options = [
    Option<"kept", "kept", "unsigned", "1", "The levels of loops that stay">,
    Option<"copies", "copies", "unsigned", "1", "Passes to put side by side">,
    Option<"blocks", "blocks", "unsigned", "1", "Blocks to cut arrays into">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "spatial::SpatialDialect"];
}

def Parallelize : Pass<"espalier-parallelize", "::mlir::ModuleOp"> {
  let summary = "Maps a program in many ways, and keeps the best as measured";
  let description = [{
    Requires and guarantees what `espalier-fit` does, for a back end that gives
    an `f18a.chip`. Beside the mapping of that pass it makes others: pipelines
    of more and more cores for each form that `espalier-expand-loops` gives, and
    partitions balanced by simulated time. It emulates each on made-up input,
    drops any whose output differs, and keeps the best for the `objective`.

    The mappings that are tried do not depend on `max-cores`, so a higher limit
    never selects a worse one. More cores are taken only for a clear gain.

    A program is only fitted if it has no output or has other effects, such as
    on pins. One with annotations keeps its loops and its partitions.
  }];
  let options = [
    ListOption<"backEnd", "back-end", "::mlir::OpPassManager",
               "As for espalier-fit">,
    ListOption<"fullBackEnd", "full-back-end", "::mlir::OpPassManager",
               "As for espalier-fit">,
    Option<"effort", "effort", "unsigned", "1", "2 tries many more mappings">,
    Option<"forEnergy", "for-energy", "bool", "false",
           "Minimise energy, not time">,
    Option<"tradeOff", "trade-off", "bool", "false",
           "Leave a table of the best mappings in espalier.trade_off">,
    Option<"exact", "exact", "bool", "true", "As for espalier-fit">,
    Option<"strict", "strict", "bool", "false", "As for espalier-fit">,
    Option<"plainPlacement", "plain-placement", "bool", "false",
           "As for espalier-fit">,
    Option<"maxCores", "max-cores", "unsigned", "0", "As for espalier-fit">,
    Option<"seed", "seed", "uint64_t", "1", "Equal seeds give equal results">,
    Option<"remarks", "remarks", "bool", "false", "Report each mapping">
  ];
}

#endif // ESPALIER_PASSES_PARALLELIZE_PASSES_TD
