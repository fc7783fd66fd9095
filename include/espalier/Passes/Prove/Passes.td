//===- Passes.td - Translation validation ---------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PROVE_PASSES_TD
#define ESPALIER_PASSES_PROVE_PASSES_TD

include "mlir/Pass/PassBase.td"

def Prove : Pass<"espalier-prove", "::mlir::ModuleOp"> {
  let summary = "Runs a GA144 back end, and proves its code with Z3";
  let description = [{
    Requires a placed network of word code, which the back end must turn into an
    `f18a.chip`. Then it compares each core with the encoded words of its node
    and its banks: from the start or the head of a loop to the next head, both
    must pass the same words through the same ports. What the two have in common
    at a head is inferred, and proved too.

    It warns of each block that it could not prove, with the reason, and counts
    the blocks in a remark. Fails only if the back end does.
  }];
  let options = [
    ListOption<"backEnd", "back-end", "::mlir::OpPassManager",
               "What makes the code: builtin.module(...)">,
    Option<"limit", "limit", "unsigned", "2000000",
           "Z3's units of work for each question">
  ];
}

#endif // ESPALIER_PASSES_PROVE_PASSES_TD
