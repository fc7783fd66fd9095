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

def ExportFunction : Pass<"espalier-export-function", "::mlir::ModuleOp"> {
  let summary = "Makes a @main that calls a function on C's arrays";
  let description = [{
    Takes the place of `espalier-lower-entry` where a function is wanted. The
    new `@main` has a contiguous memref for each argument and then each result
    of `function`; a number is one of rank 0. Integers have the next width that
    C has. All other symbols become private, and the attribute
    `espalier.signature` records which memrefs are read and written.

    Fails on a type that C cannot pass, and on a result of run-time size.
  }];
  let options = [
    Option<"function", "function", "std::string", [{"main"}],
           "The function to export">,
    Option<"columnMajor", "column-major", "bool", "false",
           "The first index of the caller's arrays runs fastest">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def RaiseStreams : Pass<"espalier-raise-streams", "::mlir::ModuleOp"> {
  let summary = "Turns the streams of @main into an argument and a result";
  let description = [{
    Afterwards `@main` takes an array of all numbers that it read, and returns
    one of all that it printed, as `f64` if their types differ. Text is dropped.

    Fails unless the streams are used only in `@main`, outside all control but
    loops with constant bounds, and all reads have one type.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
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
