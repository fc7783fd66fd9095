//===- Interfaces.td - How an op is run -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_INTERFACES_TD
#define ESPALIER_DIALECT_INTERPRETER_INTERFACES_TD

include "mlir/IR/OpBase.td"

def InterpretableOpInterface : OpInterface<"InterpretableOpInterface"> {
  let cppNamespace = "::espalier::interpreter";
  let description = [{
    An op that the interpreter can run. Each op is translated once into steps,
    which then run with no further look at the IR.
  }];
  let methods = [
    InterfaceMethod<"Emits the steps that have this op's effect.",
      "void", "translate",
      (ins "::espalier::interpreter::Translator &":$translator)>
  ];
}

#endif // ESPALIER_DIALECT_INTERPRETER_INTERFACES_TD
