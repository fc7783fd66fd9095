//===- Passes.td - Region formation ---------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_REGIONS_PASSES_TD
#define ESPALIER_PASSES_REGIONS_PASSES_TD

include "mlir/Pass/PassBase.td"

def FormRegions : Pass<"espalier-form-regions", "::mlir::ModuleOp"> {
  let summary = "Groups each op with the producers that only it needs";
  let description = [{
    Starts from the last op of a block and absorbs pure producers whose values
    are used only inside the group, until none is left or the size limit is
    reached. Each group of several ops becomes a `dataflow.grain`. A small loop
    or branch counts as one op; a larger one has grains inside it.

    Sizes come from the module's fabric; without one every op counts as 1.
    Ops with effects and ops that are bound to a core stay outside. No grain
    spans two annotations, or takes more than a quarter of a core.
  }];
  let options = [Option<"limit", "limit", "unsigned", "7",
                        "The largest size of a grain, in words">];
  let dependentDialects = ["dataflow::DataflowDialect"];
}

#endif // ESPALIER_PASSES_REGIONS_PASSES_TD
