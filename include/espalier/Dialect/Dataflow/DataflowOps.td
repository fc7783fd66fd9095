//===- DataflowOps.td - The dataflow dialect ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_DATAFLOW_DATAFLOWOPS_TD
#define ESPALIER_DIALECT_DATAFLOW_DATAFLOWOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Dataflow_Dialect : Dialect {
  let name = "dataflow";
  let cppNamespace = "::espalier::dataflow";
  let summary = "Streams and grains of a residual program";
  let description = [{
    Arithmetic and control are upstream's. This dialect adds what a program
    needs beyond them before it is spread over a machine: its input and output,
    and groups of ops that stay together.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let hasConstantMaterializer = 1;
}

class Dataflow_Op<string mnemonic, list<Trait> traits = []>
    : Op<Dataflow_Dialect, mnemonic, traits>;

def Dataflow_Number : AnyTypeOf<[AnySignlessInteger, Index, AnyFloat]>;

def Dataflow_Stream : Resource<"::espalier::dataflow::StreamResource">;
def Dataflow_UsesStream
    : MemoryEffects<[MemRead<Dataflow_Stream>, MemWrite<Dataflow_Stream>]>;

def Dataflow_ReadOp : Dataflow_Op<"read", [Dataflow_UsesStream]> {
  let summary = "Takes the next number from the program's input";
  let description = [{
    Exhausted input is an error, except in a program that never returns, which
    it ends.

    ```mlir
    %sample = dataflow.read : i18
    ```
  }];
  let results = (outs Dataflow_Number:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Dataflow_WriteOp : Dataflow_Op<"write", [Dataflow_UsesStream]> {
  let summary = "Appends a number to the program's output";
  let description = [{
    Integers are written signed, and `i1` as 0 or 1.

    ```mlir
    dataflow.write %sample : i18
    ```
  }];
  let arguments = (ins Dataflow_Number:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Dataflow_PrintOp : Dataflow_Op<"print", [Dataflow_UsesStream]> {
  let summary = "Appends text to the program's output, after a number if any";
  let description = [{
    The number looks as it does from `dataflow.write`, but no line is ended.

    ```mlir
    dataflow.print "energy: "
    dataflow.print %energy : f64, " J"
    ```
  }];
  let arguments = (ins Optional<Dataflow_Number>:$value, StrAttr:$text);
  let assemblyFormat = "($value^ `:` type($value) `,`)? $text attr-dict";
}

def Dataflow_KeepOp
    : Dataflow_Op<"keep", [MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Makes a value or an array live without writing it out";
  let description = [{
    Does nothing when run, but whatever computes the operand is not dead. It
    lets a kernel without output be compiled and measured.

    ```mlir
    dataflow.keep %sum : i18
    ```
  }];
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}

def Dataflow_MulShiftOp : Dataflow_Op<"mul_shift", [
    Pure, Commutative, SameOperandsAndResultType,
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>]> {
  let summary = "Multiplies two fixed-point numbers";
  let description = [{
    Shifts the exact signed product right by `shift` bits, rounding down, and
    keeps as many low bits as an operand has. `arith` can say this only through
    a type twice as wide, which a word machine does not have.

    ```mlir
    %product = dataflow.mul_shift %x, %gain, 16 : i18
    ```
  }];
  let arguments = (ins AnySignlessInteger:$lhs, AnySignlessInteger:$rhs,
                       ConfinedAttr<I32Attr, [IntPositive]>:$shift);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$lhs `,` $rhs `,` $shift attr-dict `:` type($result)";
  let extraClassDeclaration = [{
    /// The op's result for two operands of one width.
    static ::llvm::APInt evaluate(const ::llvm::APInt &lhs,
                                  const ::llvm::APInt &rhs, unsigned shift);
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Dataflow_AssumeOp : Dataflow_Op<"assume", [
    NoMemoryEffect, SameOperandsAndResultType,
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>]> {
  let summary = "Promises that a signed integer lies in a range";
  let description = [{
    The result equals the operand. Its users may be compiled for the range,
    which includes both ends. Only the interpreter reports a broken promise.

    ```mlir
    %byte = dataflow.assume %x in [0, 255] : i18
    ```
  }];
  let arguments = (ins AnySignlessInteger:$value, SI64Attr:$min, SI64Attr:$max);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat =
      "$value `in` ` ` `[` $min `,` $max `]` attr-dict `:` type($result)";
  let extraClassDeclaration = [{ ::mlir::ConstantIntRanges getRange(); }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Dataflow_GrainOp
    : Dataflow_Op<"grain", [RecursiveMemoryEffects, NoRegionArguments,
                            SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Groups ops that are assigned to a processor together";
  let description = [{
    Runs its body once, which may use any value from outside, and gives the
    values that it yields. Grains make the graph that is partitioned smaller,
    and keep cheap intermediate values off the interconnect.

    ```mlir
    %sum = dataflow.grain -> i18 {
      %product = arith.muli %x, %gain : i18
      %next = arith.addi %acc, %product : i18
      dataflow.yield %next : i18
    }
    ```
  }];
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`->` type($results)^)? $region attr-dict";
}

def Dataflow_YieldOp
    : Dataflow_Op<"yield", [Pure, Terminator, HasParent<"GrainOp">]> {
  let summary = "Gives the results of a grain";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* No operands. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

#endif // ESPALIER_DIALECT_DATAFLOW_DATAFLOWOPS_TD
