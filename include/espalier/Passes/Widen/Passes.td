//===- Passes.td - Integers wider than a word -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_WIDEN_PASSES_TD
#define ESPALIER_PASSES_WIDEN_PASSES_TD

include "mlir/Pass/PassBase.td"

def SplitIntegers : Pass<"espalier-split-integers", "::mlir::ModuleOp"> {
  let summary = "Splits integers that are wider than a word into several";
  let description = [{
    Works on a residual `@main`, or on each core of a network. Afterwards no
    integer is wider than 18 bits, each `index` can be computed in 18 bits, and
    the integer ops of `math` are loops of `arith` ops.

    A wide integer becomes limbs of 16 bits, and an array one array for each
    limb. A value takes fewer words if its range allows, or if only its low bits
    are used. Long multiplications, divisions and shifts by a variable become
    subroutines where there are several of a kind.

    If a wide number crosses the input or the output, all numbers of that stream
    cross as limbs, lowest first. The module's `dataflow.input_bits` or
    `dataflow.output_bits` then says how wide they are.

    Fails on an unknown op that takes or gives a wide integer.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "dataflow::DataflowDialect",
                           "spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_WIDEN_PASSES_TD
