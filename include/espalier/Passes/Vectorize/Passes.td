//===- Passes.td - Straight code for a processor's vector units -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_VECTORIZE_PASSES_TD
#define ESPALIER_PASSES_VECTORIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def RollLoops : Pass<"espalier-roll-loops", "::mlir::ModuleOp"> {
  let summary = "Turns long repetitions in a block into loops";
  let description = [{
    Accepts any module. Finds runs of ops that repeat with the same connections,
    as the time steps of a traced simulation do, and makes each run an
    `scf.for`. What one repeat takes from earlier ones is carried by the loop,
    and constants that differ come from tables. The same ops run, in the same
    order.
  }];
  let options = [
    Option<"leastOps", "least-ops", "unsigned", "3000",
           "Shorter runs stay as they are, since straight code is faster">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def PackVectors : Pass<"espalier-pack-vectors", "::mlir::ModuleOp"> {
  let summary = "Packs isomorphic floating-point code into vectors";
  let description = [{
    Accepts any module. Starts from square roots and divisions that do not
    depend on each other, and lets each pack grow along operands and users, and
    around the loop. So a loop's state gets the layout that its arithmetic
    wants. Neighbouring elements of `llvm.noalias` arguments are loaded and
    stored together. A block changes only if that is estimated to be faster.

    Each lane computes just what its scalar op did, so results keep their bits.
    An `scf.for` that carries several floats becomes an `scf.while`.
  }];
  let options = [
    Option<"bits", "bits", "unsigned", "128", "The width of a vector register">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def SplitBlocks : Pass<"espalier-split-blocks", "::mlir::ModuleOp"> {
  let summary = "Keeps LLVM's time linear, and large loop state in memory";
  let description = [{
    Requires functions that are on their way to the LLVM dialect. Moves the
    parts of very long blocks into functions that are not inlined, and passes
    numbers between them through a frame. An `scf.while` that carries more
    floats than there are registers keeps them in the frame too, where they are
    updated in place.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect"
  ];
}

#endif // ESPALIER_PASSES_VECTORIZE_PASSES_TD
