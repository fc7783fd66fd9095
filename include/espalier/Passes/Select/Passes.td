//===- Passes.td - From residual code to a Toolkit ---------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_PASSES_TD
#define ESPALIER_PASSES_SELECT_PASSES_TD

include "mlir/Pass/PassBase.td"

def ProcessorsOption : Option<"processors", "processors", "unsigned", "8",
                              "The number of processors">;
def MachineOption
    : Option<"machine", "machine", "std::string", "",
             "Other parameters of the machine, such as buses=4,add_latency=2">;

def UnrollInPart : Pass<"espalier-unroll-in-part", "::mlir::ModuleOp"> {
  let summary = "Puts several iterations of a loop into one block";
  let description = [{
    Repeats the body of each counted loop that needs no branch inside, as often
    as gives every processor work. Iterations that mostly wait for each other are
    repeated less. The original loop runs the iterations that are left over.

    An `scf.while` that only tests a counter is counted too. Assertions that
    bound the counter move before the loop, if it has no input or output.
  }];
  let options = [ProcessorsOption];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def FuseLoops : Pass<"espalier-fuse-loops", "::mlir::ModuleOp"> {
  let summary = "Runs independent loops side by side";
  let description = [{
    Joins short `scf.while` loops that have no effects, do not depend on each
    other and consist of the same ops, such as one iteration to convergence for
    each of several bodies. The joint loop runs until all have ended. Their trips
    can then share the processors, and results stay the same.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def OutlineRepeats : Pass<"espalier-outline", "::mlir::ModuleOp"> {
  let summary = "Turns repeated subgraphs into subroutines";
  let description = [{
    Finds runs of ops that are isomorphic: the same ops, connected in the same
    way, whatever they take from outside. The runs that save most become calls
    of one function, until the module has at most `max-operations` or nothing
    repeats. Streams and allocations stay where they are.
  }];
  let options = [
    Option<"maxOperations", "max-operations", "unsigned", "0",
           "The estimated machine operations at which to stop">
  ];
}

def FitControlStore : Pass<"espalier-fit-control-store", "::mlir::ModuleOp"> {
  let summary = "Evaluates and unrolls as far as a Toolkit has room";
  let description = [{
    Requires a `@main` of type `() -> ()`. Runs `espalier-partial-evaluate`,
    `espalier-fuse-loops`, `espalier-expand-math` and `espalier-unroll-in-part`,
    with less and less unrolling until the code fits the control store, and then
    `espalier-outline` if it still does not. Code whose size is in doubt is
    scheduled to measure it.

    The result is residual code, the smallest that was found if none fits.
  }];
  let options = [
    ProcessorsOption, MachineOption,
    Option<"keepComputation", "keep-computation", "bool", "false",
           "Treat initial data as unknown and all variables as live">,
    Option<"remarks", "remarks", "bool", "false",
           "Say what stayed residual, and why">
  ];
}

def LowerToToolkit : Pass<"espalier-lower-to-toolkit", "::mlir::ModuleOp"> {
  let summary = "Selects and schedules the instructions of a Toolkit";
  let description = [{
    Requires residual code without placement, on which `espalier-expand-math` has
    run. Replaces it by one `toolkit.program`, which a checker has compared with
    the selected operations.

    Division by zero, a bad index, size or step, a failed assertion and a full
    stack or heap halt the program with a located error.

    Fails on ops and types that the machine cannot have, and on code or data that
    does not fit it.
  }];
  let options = [
    ProcessorsOption, MachineOption,
    Option<"optLevel", "opt-level", "unsigned", "1",
           "0: no search; 1: quick; 2: the best code">,
    Option<"seed", "seed", "uint64_t", "1", "Equal seeds give equal code">,
    Option<"fastMath", "fast-math", "bool", "false",
           "Let floating-point sums be reassociated">,
    Option<"regions", "regions", "bool", "true",
           "Give regions to processors, in place of single operations">,
    Option<"analysis", "analysis", "bool", "false",
           "Describe each block's parallelism and schedule on standard error">,
    Option<"profile", "profile", "bool", "false",
           "Leave the same figures in the module, as 'espalier.profile'">,
    Option<"cacheDirectory", "cache-dir", "std::string", "",
           "Where schedules are kept between runs">
  ];
  let dependentDialects = [
    "::espalier::toolkit::ToolkitDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::scf::SCFDialect"
  ];
}

#endif // ESPALIER_PASSES_SELECT_PASSES_TD
