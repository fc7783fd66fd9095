//===- Passes.td - Passes on skeletons ---------------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_PASSES_TD
#define ESPALIER_PASSES_SKELETON_PASSES_TD

include "mlir/Pass/PassBase.td"

class SkeletonPass<string name> : Pass<"espalier-" # name, "::mlir::ModuleOp"> {
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::espalier::dataflow::DataflowDialect",
    "::espalier::spatial::SpatialDialect"
  ];
}

def ExpandSkeletons : SkeletonPass<"expand-skeletons"> {
  let summary = "Turns a program with skeletons into a network of processes";
  let description = [{
    Requires `espalier-lower-entry` and `espalier-lower-input`. A module without
    skeletons stays as it is. Any other becomes one `spatial.network` without
    coordinates, which cannot deadlock however few messages its channels hold.

    The first core is `@main`, and runs the source that reads input, or else the
    first source. The others follow from left to right, a master before its
    workers.

    Fails if a stage other than one source reads input, or if skeletons are run
    by a stage or by a recursive function.
  }];
  let options = [
    Option<"splitMasters", "split-masters", "unsigned", "0",
           "If not 0, makes of each master trees of emitters and collectors "
           "with so many branches, for cores with few ports and no buffers">
  ];
}

def SequentializeSkeletons : SkeletonPass<"sequentialize-skeletons"> {
  let summary = "Turns skeletons into ordinary loops";
  let description = [{
    Gives the reference semantics: one stream runs after another, each item
    passes all stages before the next is made, and the first worker of a farm
    gets every item. Requires and refuses what `espalier-expand-skeletons` does.
  }];
}

def FlattenSkeletons : SkeletonPass<"flatten-skeletons"> {
  let summary = "Removes the nesting of skeletons that says nothing";
  let description = [{
    Afterwards a run is a pardo of pipes, no pipe holds a pipe or a pardo, and a
    farm of farms is one farm of as many workers.
  }];
}

defvar Ranks = Option<"ranks", "ranks", "unsigned", "1",
                      "The number of processes that the network may have">;
defvar Speeds = ListOption<"speeds", "speeds", "double",
                           "The relative speed of each rank; 1 if not given">;

def FuseStages : SkeletonPass<"fuse-stages"> {
  let summary = "Makes skeletons fit a number of ranks";
  let description = [{
    Fuses neighbouring stages and takes workers away, where that is expected to
    slow the streams least, until the network would have no more than `ranks`
    processes. Fails if there are more streams than that.
  }];
  let options = [Ranks, Speeds];
}

def SizeFarms : SkeletonPass<"size-farms"> {
  let summary = "Gives each farm and map the workers that its stream needs";
  let description = [{
    Starts from one worker each, and adds workers at the bottleneck while that
    helps and the network would have no more than `ranks` processes. A farm
    whose workers keep state is left alone. Stages without a `cost` are
    estimated from their ops.
  }];
  let options = [Ranks, Speeds];
}

def BatchItems : SkeletonPass<"batch-items"> {
  let summary = "Sends small items many at a time";
  let description = [{
    The source of a stream gathers `size` items into arrays, and every other
    stage loops over those. A stream is left alone if an item is empty or has an
    array, or if only the end of the input can end it.
  }];
  let options = [Option<"size", "size", "unsigned", "64", "Items in a batch">];
}

#endif // ESPALIER_PASSES_SKELETON_PASSES_TD
