//===- Passes.td - Superoptimization of F18A code ----------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

def Superoptimize : Pass<"espalier-superoptimize", "::mlir::ModuleOp"> {
  let summary = "Replaces runs of F18A instructions with cheaper ones";
  let description = [{
    Slides a window over the straight code of each `f18a.node` and searches for
    cheaper code with the same port traffic and the same live state. After a
    gain it searches again in the same place, after none it slides on, and out
    of budget it shrinks the window. Z3 proves every rewrite at 18 bits, and a
    rewrite is kept only if the packed node is better for it. No node grows. A
    node that does not fit is optimized for size until it does.

    The pass takes two things for granted: an address that is computed at run
    time does not point into code, and the state of a node that has gone to
    `warm` is of no further use. It leaves a node alone if the node depends on
    where its instructions land, runs code from a port or from ROM, or drives
    pins. It also leaves `+*` and extended arithmetic as they are.

    Nodes are optimized in parallel. The result depends only on the node and the
    options. Fails only on an unknown option value.
  }];
  let options = [
    Option<"effort", "effort", "unsigned", "1",
           "1 is quick; 2 searches longer windows, for seconds a node">,
    Option<"objective", "objective", "std::string", [{"time"}],
           "time, size or energy; within one node, energy is time">,
    Option<"seed", "seed", "uint64_t", "1",
           "Chooses the tests that guide the search">,
    Option<"remarks", "remarks", "bool", "false",
           "Says for each node what was gained, or why it was left alone">
  ];
}
