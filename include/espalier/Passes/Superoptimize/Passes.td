//===- Passes.td - Superoptimization of F18A code ----------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

include "mlir/Pass/PassBase.td"

def Superoptimize : Pass<"espalier-superoptimize", "::mlir::ModuleOp"> {
  let summary = "Replaces runs of F18A instructions with cheaper ones";
  let description = [{
    Slides a window over the code of each `f18a.node` and searches for cheaper
    code with the same port traffic and the same live state. It also rolls and
    unrolls counted loops, and moves constants and variables into registers and
    onto the stack across the ends of blocks. Z3 proves every rewrite at 18
    bits, and a rewrite is kept only if the packed node is better for it. A node
    that does not fit is optimized for size until it does.

    The pass takes for granted that an address that is computed at run time does
    not point into code, that the state of a node that has gone to `warm` is of
    no further use, and that what a node reads from its port `up` lies within
    its attribute `f18a.assume_up`, if it has one; likewise for other ports. It
    leaves a node alone if the node depends on where its instructions land, runs
    code from a port or from ROM, drives pins or has a delay loop.

    Nodes are optimized in parallel, with a progress bar if standard error is a
    terminal. The result depends only on the chip and the options, and not on
    the cache. Fails only on a malformed option or `f18a.assume` attribute.
  }];
  let options = [
    Option<"effort", "effort", "unsigned", "1",
           "1 is quick; 2 uses every kind of search, for seconds a node">,
    Option<"objective", "objective", "std::string", [{"time"}],
           "time, size or energy; within one node, energy is time">,
    Option<"capacity", "capacity", "unsigned", "0",
           "The words that a node may grow to for speed; 0 lets none grow">,
    Option<"keepMemory", "keep-memory", "bool", "false",
           "Keeps stores to RAM that the node never reads again">,
    Option<"sliding", "sliding", "bool", "true",
           "Lets windows overlap; false keeps them fixed, for comparison">,
    Option<"cacheDirectory", "cache-dir", "std::string", "",
           "Where rewrites are kept between runs">,
    Option<"bounds", "bounds", "bool", "false",
           "Says of each run of arithmetic how short it could be at best">,
    Option<"seed", "seed", "uint64_t", "1",
           "Chooses the tests that guide the search">,
    Option<"remarks", "remarks", "bool", "false",
           "Says for each node what was gained, or why it was left alone">
  ];
}
