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
    are written to the output. An array goes element by element, row-major,
    after its dynamic dimensions; a complex number goes real part first.
    Afterwards `@main` has the type `() -> ()`, and nothing calls it. The
    module's globals are private, and so are its other functions unless one has
    no body. A module without functions is left alone.

    Fails if there is no `@main`, or if one of its arguments or results is
    neither a number nor a ranked array of numbers.
  }];
  let dependentDialects = [
    "::espalier::dataflow::DataflowDialect", "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::complex::ComplexDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def LowerInput : Pass<"espalier-lower-input", "::mlir::ModuleOp"> {
  let summary = "Lowers the accepted upstream dialects to scalars and memrefs";
  let description = [{
    Afterwards `tensor`, `linalg`, `bufferization`, `vector`, `complex`,
    `index`, the branches of `cf` and the parallel loops of `scf` are gone, in
    favour of `func`, `arith`, `math`, `scf` and `memref`. Upstream's lowerings
    do the work, and each runs only if the module needs it. Floating point is
    not reassociated. Ops of other dialects stay.

    Fails on an op that takes tensors, vectors or complex numbers and has no
    lowering.
  }];
}

#endif // ESPALIER_PASSES_ENTRY_PASSES_TD
