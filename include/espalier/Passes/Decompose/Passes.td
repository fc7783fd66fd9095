//===- Passes.td - Cutting what no core can hold -----------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_DECOMPOSE_PASSES_TD
#define ESPALIER_PASSES_DECOMPOSE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ShareFunctions : Pass<"espalier-share-functions", "::mlir::ModuleOp"> {
  let summary = "Marks the functions that there is no room to inline";
  let description = [{
    Requires a fabric. Tries the `evaluation` pipeline, which inlines calls, on
    a clone. If the result would crowd the fabric, or give one array, stream or
    annotated partition more code than a core holds, it marks one function after
    another `no_inline`, and keeps each mark that helps. Later passes turn such
    functions into `spatial.subroutine`s.
  }];
  let options = [
    ListOption<"evaluation", "evaluation", "::mlir::OpPassManager",
               "What evaluates the module: builtin.module(...)">,
    Option<"forSize", "for-size", "bool", "false",
           "Share whatever saves words, even if there is room">
  ];
}

def SplitArrays : Pass<"espalier-split-arrays", "::mlir::ModuleOp"> {
  let summary = "Cuts arrays into pieces that each live in one core";
  let description = [{
    Requires a fabric and a residual `@main`. Cuts each array that has a
    `#spatial.distribution`, and each that would not fit in a core beside the
    code that accesses it. Such an array goes to banks if the fabric has them.

    Loops are cut wherever an index that is linear in their counters crosses
    into another piece of a distributed array. Any other access finds its piece
    at run time, through a chain of subroutines that become actors.

    Afterwards every array is a one-dimensional `spatial.storage`.
  }];
  let options = [
    Option<"annotatedOnly", "annotated-only", "bool", "false",
           "Leave the other arrays to espalier-fit, which can also copy them">,
    Option<"strict", "strict", "bool", "false",
           "Leave an array whole if it is annotated with one partition">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_DECOMPOSE_PASSES_TD
