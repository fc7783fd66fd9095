//===- Passes.td - Code generation for the F18A ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_F18A_PASSES_TD
#define ESPALIER_PASSES_F18A_PASSES_TD

include "mlir/Pass/PassBase.td"

def OrderPins : Pass<"espalier-order-pins", "::mlir::ModuleOp"> {
  let summary = "Keeps pins, delays and streams in program order across nodes";
  let description = [{
    Cores wait for each other only where a word passes between them. This pass
    adds `f18a.sync` wherever the next op that shows outside the chip may be on
    another node than the last, so that it waits for that one. It leaves a
    program without bound ops as it is, and adds nothing to one whose bound ops
    are on one node and that uses no streams.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def LowerToF18A : Pass<"espalier-lower-to-f18a", "::mlir::ModuleOp"> {
  let summary = "Generates stack code for each core of a network";
  let description = [{
    Requires one `spatial.network` whose cores are placed and hold word code,
    and whose channels join neighbours. Replaces it by an `f18a.chip`. The code
    uses no ROM but `warm`, where a finished core goes, and runs from any state
    of the stacks. Arrays and spilled values lie at address 0, before the code.

    Subroutines become calls, with arguments and results on the data stack. A
    bank must be placed beside its core, and becomes a node that holds only data
    and executes from the port to that core.

    Each core is scheduled many times, with different orders, homes for its
    values and instruction sequences, and the packed results are compared. Code
    that fits a core beats code that does not, but a core that is too large is
    no error: its size tells a caller how to partition again. The size of a core
    can depend on its neighbours, since what is known of a word's bits is
    followed through channels. An instance of the pass remembers the code of
    each core that it has seen, which saves time and changes no result.

    Fails, leaving the IR unchanged, on an op that is not word code or that has
    no port to use.
  }];
  let dependentDialects = ["::espalier::f18a::F18ADialect"];
  let options = [
    Option<"objective", "objective", "::espalier::f18a::Objective",
           "::espalier::f18a::Objective::Time", "What to minimise", [{
      ::llvm::cl::values(
          clEnumValN(::espalier::f18a::Objective::Time, "time", "Running time"),
          clEnumValN(::espalier::f18a::Objective::Size, "size", "Words"),
          clEnumValN(::espalier::f18a::Objective::Energy, "energy", "Busy time"))
    }]>,
    Option<"effort", "effort", "unsigned", "1",
           "0 searches only if a core does not fit; 1 to 4 search ever longer. "
           "A core that fits at 1 fits at any, for any objective">,
  ];
}

#endif // ESPALIER_PASSES_F18A_PASSES_TD
