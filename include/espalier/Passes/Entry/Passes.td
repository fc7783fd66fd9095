//===- Passes.td - The program's entry point ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_ENTRY_PASSES_TD
#define ESPALIER_PASSES_ENTRY_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerEntry : Pass<"espalier-lower-entry", "::mlir::ModuleOp"> {
  let summary = "Turns the arguments and results of @main into streams";
  let description = [{
    The arguments of `@main` are read from the input in order, and its results
    are written to the output; a memref goes element by element, row-major.
    Afterwards `@main` has the type `() -> ()`, and the module's other functions
    and globals are private. A module without functions is left alone.

    Fails if there is no `@main`, or if one of its arguments or results is
    neither a number nor a memref of numbers with a static shape.
  }];
  let dependentDialects = [
    "::espalier::dataflow::DataflowDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
}

#endif // ESPALIER_PASSES_ENTRY_PASSES_TD
