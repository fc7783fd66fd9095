//===- Passes.td - Fitting by measurement ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_FIT_PASSES_TD
#define ESPALIER_PASSES_FIT_PASSES_TD

include "mlir/Pass/PassBase.td"

def Fit : Pass<"espalier-fit", "::mlir::ModuleOp"> {
  let summary = "Partitions, places and routes until every core really fits";
  let description = [{
    Requires a fabric and a residual `@main`. Maps a clone of the module, runs
    the back end on it, and reads each core's size through
    `CoreCodeOpInterface`. Where a core is too full, it corrects the estimates
    by what it measured and maps again. Routing chooses among placements that
    leave more and more cores free between the partitions.

    Without a back end, the fabric's estimates stand for the sizes.

    Arrays too large for a core are cut as by `espalier-split-arrays`.
    An array that overfills a core with its accesses moves to a bank, or is
    given a copy for some of them. A partition that its annotations overfill is
    split, with a warning.

    If a small mapping misses by a few words, the `full-back-end` is tried on it,
    so that the space which an optimizer frees saves cores.

    Afterwards the module is partitioned, placed and routed, and the full back
    end, or without one the other, gives cores that fit. Otherwise it fails with
    the core, its size and the source lines that fill it.
  }];
  let options = [
    ListOption<"backEnd", "back-end", "::mlir::OpPassManager",
               "What turns routed code into each core's: builtin.module(...)">,
    ListOption<"fullBackEnd", "full-back-end", "::mlir::OpPassManager",
               "A slower back end with smaller code, for near misses">,
    Option<"exact", "exact", "bool", "true", "Solve small problems with Z3">,
    Option<"thorough", "thorough", "bool", "false", "Place many times over">,
    Option<"weighted", "weighted", "bool", "true",
           "Count messages by how often they are sent, not by their code">,
    Option<"plainPlacement", "plain-placement", "bool", "false",
           "Place as if all messages mattered alike, for comparison">,
    Option<"timed", "timed", "unsigned", "0",
           "From 1: partition, place and order messages by simulated time">,
    Option<"strict", "strict", "bool", "false",
           "Fail rather than split an annotated partition">,
    Option<"maxCores", "max-cores", "unsigned", "0",
           "The most cores, relays included; 0 offers every core">,
    Option<"seed", "seed", "uint64_t", "1", "Equal seeds give equal results">,
    Option<"remarks", "remarks", "bool", "false", "Report each attempt">
  ];
}

#endif // ESPALIER_PASSES_FIT_PASSES_TD
