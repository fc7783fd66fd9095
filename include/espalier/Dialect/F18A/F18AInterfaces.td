//===- F18AInterfaces.td - F18A op interfaces --------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_F18A_F18AINTERFACES_TD
#define ESPALIER_DIALECT_F18A_F18AINTERFACES_TD

include "mlir/IR/OpBase.td"

def F18A_InstructionOpInterface : OpInterface<"InstructionOpInterface"> {
  let cppNamespace = "::espalier::f18a";
  let description = [{
    An op that stands for one opcode. A branch has its destination in the
    attribute `target`.
  }];
  let methods = [
    InterfaceMethod<"The opcode.", "::espalier::ga144::Opcode", "getOpcode",
                    (ins), [{ return ConcreteOp::opcode; }]>
  ];
}

#endif // ESPALIER_DIALECT_F18A_F18AINTERFACES_TD
