//===- Passes.td - Lowering to machine words ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_LEGALIZE_PASSES_TD
#define ESPALIER_PASSES_LEGALIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def UseGA144 : Pass<"espalier-use-ga144", "::mlir::ModuleOp"> {
  let summary = "Describes the GA144 to the passes that map a module";
  let description = [{
    Sets the module's `spatial.fabric` to the GA144's grid, memory and estimated
    code sizes, unless the module has a fabric already. The options offer only
    a part of the chip, from node 000 on; larger values offer all of it.

    With `serial`, node 708 is left to the serial driver, node 707 does all
    input, and node 608 all output.
  }];
  let options = [
    Option<"rows", "rows", "unsigned", "8", "The rows to use">,
    Option<"columns", "columns", "unsigned", "18", "The columns to use">,
    Option<"capacity", "capacity", "unsigned", "64", "The words of each core">,
    Option<"serial", "serial", "bool", "false",
           "Read and write through the serial driver">
  ];
  let dependentDialects = ["spatial::SpatialDialect"];
}

def LowerToWords : Pass<"espalier-lower-to-words", "::mlir::ModuleOp"> {
  let summary = "Rewrites integer code to use one word type";
  let description = [{
    Works on a residual `@main`, or on each core of a network. Afterwards
    every value is a word, except a comparison with zero (`eq`, `ne`, `slt` or
    `sge`) that feeds a branch or a select, and an index that feeds a load or a
    store. Every `scf.for` counts from 0 in steps of 1, and every array is a
    one-dimensional `spatial.storage`. `index` is as wide as a word.

    Narrow integers are masked or sign-extended only where their upper bits
    matter and their range does not settle them. A product that is widened,
    shifted and narrowed again becomes `dataflow.mul_shift`.

    Fails on floating point, other wide integers, calls and unknown ops.
  }];
  let options = [Option<"wordBits", "word-bits", "unsigned", "18",
                        "The width of a word, from 8 to 32">];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "dataflow::DataflowDialect",
                           "spatial::SpatialDialect"];
}

#endif // ESPALIER_PASSES_LEGALIZE_PASSES_TD
