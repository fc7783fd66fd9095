//===- Passes.td - Process networks on a mesh --------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROCESSES_PASSES_TD
#define ESPALIER_PASSES_PROCESSES_PASSES_TD

include "mlir/Pass/PassBase.td"

def OutlineProcesses : Pass<"espalier-outline-processes", "::mlir::ModuleOp"> {
  let summary = "Makes a program of each process of a network";
  let description = [{
    Requires a fabric. Replaces a `spatial.network` that has no coordinates by a
    `spatial.process` for each core, and `spatial.link`s. Does nothing to any
    other module.

    Messages and end markers become words. Where a sender selects, the receiver
    asks for each message. If several processes write, their numbers are led to
    one, in an order that agrees with that of the messages.

    Fails on an array of run-time size in a message, a channel with a capacity,
    a select among more than three channels, or two processes that read.
  }];
  let options = [Option<"wordBits", "word-bits", "unsigned", "18",
                        "The width of a word on a link, from 16 to 64">];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect",
                           "dataflow::DataflowDialect"];
}

def ForEachProcess : Pass<"espalier-for-each-process", "::mlir::ModuleOp"> {
  let summary = "Runs a pipeline on the module of each process";
  let description = [{
    Equal processes, such as the workers of a farm, share one run. A module
    without processes is itself the only one.
  }];
  let options = [ListOption<"pipeline", "pipeline", "::mlir::OpPassManager",
                            "What to run: builtin.module(...)">];
}

def JoinProcesses : Pass<"espalier-join-processes", "::mlir::ModuleOp"> {
  let summary = "Lays mapped processes side by side, and wires their links";
  let description = [{
    Requires a fabric, and in each `spatial.process` a placed network. Shifts,
    turns and mirrors those networks so that they share no core, and gives each
    link a path of cores that serve nothing else. Leaves one `spatial.network`.
    Does nothing to a module without processes.

    Fails if a bounded search finds no such layout. There is none if links would
    have to cross.
  }];
  let options = [
    Option<"maxCores", "max-cores", "unsigned", "0",
           "The most cores, wires included; 0 offers every core">,
    Option<"seed", "seed", "uint64_t", "1", "Equal seeds give equal results">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::scf::SCFDialect"];
}

def PollSelects : Pass<"espalier-poll-selects", "::mlir::ModuleOp"> {
  let summary = "Turns each select on a GA144 into a loop that reads io";
  let description = [{
    Requires that the channels of each `spatial.select` join neighbours. The
    loop looks at one channel after another, and starts where it last stopped.
  }];
  let dependentDialects = ["::espalier::f18a::F18ADialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}

#endif // ESPALIER_PASSES_PROCESSES_PASSES_TD
