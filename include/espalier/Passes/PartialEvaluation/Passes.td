//===- Passes.td - Partial evaluation -------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_PASSES_TD
#define ESPALIER_PASSES_PARTIALEVALUATION_PASSES_TD

include "mlir/Pass/PassBase.td"

def PartialEvaluate : Pass<"espalier-partial-evaluate", "::mlir::ModuleOp"> {
  let summary = "Runs what is static, and leaves the rest";
  let description = [{
    Accepts any module. Folds ops, inlines calls, decides branches and unrolls
    loops wherever the values involved are known; `affine` is lowered first. Ops
    that it does not know stay, in order, and so do calls of public functions in
    which such ops have effects, regions, or vectors or tensors as results.
    Functions of several blocks are left as they are.

    Arrays that only have static indices become SSA values. Others stay in
    memory, and what is static in them before their first use becomes the
    initial data of a global. Private globals are treated so if `@main` is the
    only public function. Dead code, arrays and private symbols are removed.

    A loop is unrolled if that takes at most `unroll-budget` ops, or no more
    than keeping it; setting an array element to a run-time value counts as an
    op. One loop or recursion may use half of the work that is left.

    Fails on a static index that is out of bounds where every run gets to it.
  }];
  let options = [
    Option<"unrollBudget", "unroll-budget", "unsigned", "4096",
           "Residual ops that an unrolled loop may take">,
    Option<"workBudget", "work-budget", "unsigned", "10000000",
           "Static steps after which loops and recursion stay residual">,
    Option<"keepComputation", "keep-computation", "bool", "false",
           "Treat the initial data of globals as unknown, and the final "
           "values of globals and of the variables of @main as live">,
    Option<"remarks", "remarks", "bool", "false",
           "Say what stayed residual, and why">
  ];
}

def SpecializeProcesses
    : Pass<"espalier-specialize-processes", "::mlir::ModuleOp"> {
  let summary = "Partially evaluates each process of a network";
  let description = [{
    Treats every core that has no coordinates as `espalier-partial-evaluate`
    treats a whole program. Its transfers stay, in order.
  }];
  let options = [
    Option<"unrollBudget", "unroll-budget", "unsigned", "4096",
           "Residual ops that an unrolled loop may take">,
    Option<"remarks", "remarks", "bool", "false",
           "Say what stayed residual, and why">
  ];
}

#endif // ESPALIER_PASSES_PARTIALEVALUATION_PASSES_TD
