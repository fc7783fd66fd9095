//===- Passes.td - Elementary functions as code ------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_MATH_PASSES_TD
#define ESPALIER_PASSES_MATH_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandMath : Pass<"espalier-expand-math", "::mlir::ModuleOp"> {
  let summary = "Replaces math ops by arithmetic that is within 2 ulp of them";
  let description = [{
    Afterwards the only `math` ops left are `sqrt`, `absf`, `roundeven`, `absi`
    and those that count bits. Narrow types are computed in 64 bits. Fails on
    vectors and on wider types.

    Code is inlined, the deepest loops first, until the budget is spent; the
    other ops become calls. It has no branch, except that the `sin`, `cos` and
    `tan` ops of a block that do not depend on each other share one test for
    angles beyond 2^20, and that a whole power known only at run time is a loop.
    Whether code is inlined never changes a result.
  }];
  let options = [Option<"inlineBudget", "inline-budget", "unsigned", "6000",
                        "The number of ops that inlining may add">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

#endif // ESPALIER_PASSES_MATH_PASSES_TD
