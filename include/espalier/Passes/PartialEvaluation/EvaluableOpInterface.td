//===- EvaluableOpInterface.td - Ops that can be run in part --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_EVALUABLEOPINTERFACE_TD
#define ESPALIER_PASSES_PARTIALEVALUATION_EVALUABLEOPINTERFACE_TD

include "mlir/IR/OpBase.td"

def EvaluableOpInterface : OpInterface<"EvaluableOpInterface"> {
  let cppNamespace = "::espalier::pe";
  let description = [{
    Tells `espalier-partial-evaluate` how to run an op of which only some
    operands are known. An op without effects or regions needs only a folder;
    any other op without this interface stays in the residual program.
  }];
  let methods = [
    InterfaceMethod<[{
      Does what is static, emits the rest, and binds the op's results. It may
      be called many times for one op, which it must not change. A failure of
      the context or the evaluator must be passed on; any other follows an
      error.
    }], "::mlir::LogicalResult", "partiallyEvaluate",
    (ins "::espalier::pe::EvaluationContext &":$context)>
  ];
}

#endif // ESPALIER_PASSES_PARTIALEVALUATION_EVALUABLEOPINTERFACE_TD
