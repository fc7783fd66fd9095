//===- Passes.td - Passes for the host processor --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_PASSES_TD
#define ESPALIER_PASSES_NATIVE_PASSES_TD

include "mlir/Pass/PassBase.td"

def DropPlacement : Pass<"espalier-drop-placement", "::mlir::ModuleOp"> {
  let summary = "Removes what says where a program's parts belong";
  let description = [{
    Removes `spatial.at`, `spatial.on`, `spatial.place`, the fabric and all
    memory spaces, and dissolves grains. The program computes the same.

    Fails on code that is partitioned, but not yet a network.
  }];
}

def LowerToHost : Pass<"espalier-lower-to-host", "::mlir::ModuleOp"> {
  let summary = "Connects a program to the host runtime, and makes it safe";
  let description = [{
    Requires a `@main` of type `() -> ()`, no placement and no `affine` ops.
    Afterwards upstream's conversions can take the module to the LLVM dialect.

    A `spatial.network` may stand in place of `@main`. Each of its cores becomes
    a function, for a thread or for an MPI rank, and its transfers become calls
    of the runtime in which channels and peers are constants. `@espalierDescribe`
    lists the cores and channels for the runtime.

    A function without a body is a C function, which gets pointers and sizes for
    arrays.

    Streams become calls of the runtime, and `math` functions calls of libm.

    Division by zero, a bad index, a bad size or step, a failed assertion and
    runaway recursion become located errors. The most negative number divided by
    -1 wraps. Memory starts as zeros, and large or repeated stack allocations
    move to the heap. Where the source has poison, the result has some ordinary
    value.

    With `lanes`, the program is for a batch: each run has its own globals. If
    its arrays allow, it runs that many instances at once, in the lanes of
    vectors, with masks where they part ways.

    With `kernel`, `@main` is instead as `espalier-export-function` leaves it,
    and `@espalierKernel` calls it on a list of pointers.

    Fails on ops and types that native code cannot have.
  }];
  let options = [
    Option<"fastMath", "fast-math", "bool", "false",
           "Let floating point be reassociated and fused; otherwise the "
           "source's own fastmath flags are dropped too">,
    Option<"mpi", "mpi", "bool", "false",
           "Run each core on an MPI rank, not on a thread">,
    ListOption<"rankMap", "rank-map", "unsigned",
               "The rank of each core; by default they count up from 0">,
    Option<"rank", "rank", "int", "-1",
           "Keep only the code of this rank; by default all ranks'">,
    Option<"lanes", "lanes", "unsigned", "0",
           "The instances of a batch to run at once, up to 16">,
    Option<"kernel", "kernel", "bool", "false",
           "Make a function, not a program">,
    Option<"interruptible", "interruptible", "bool", "false",
           "Let the runtime stop a kernel's long loops">
  ];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // ESPALIER_PASSES_NATIVE_PASSES_TD
