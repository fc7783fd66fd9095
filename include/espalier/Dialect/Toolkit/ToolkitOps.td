//===- ToolkitOps.td - Toolkit ops -------------------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_TOOLKIT_TOOLKITOPS_TD
#define ESPALIER_DIALECT_TOOLKIT_TOOLKITOPS_TD

include "espalier/Dialect/Toolkit/ToolkitBase.td"
include "mlir/IR/OpAsmInterface.td"

class Toolkit_Op<string mnemonic, list<Trait> traits = []>
    : Op<Toolkit_Dialect, mnemonic, traits>;

def Toolkit_ProgramOp : Toolkit_Op<"program", [
    NoRegionArguments, NoTerminator, SingleBlock,
    HasParent<"::mlir::ModuleOp">]> {
  let summary = "Code and data for all processors of one machine";
  let description = [{
    `machine` gives the parameters that differ from the default model. The
    programs of a module are linked in order, and the first cycle of the first
    starts the run. With `ends_with_input`, a `get` that finds no more input
    ends it normally.

    ```mlir
    toolkit.program {processors = 1} {
      toolkit.cycle {
        toolkit.control p0 halt()
      }
    }
    ```
  }];
  let arguments = (ins DictionaryAttr:$machine, UnitAttr:$ends_with_input);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = [{
    $machine (`ends_with_input` $ends_with_input^)? attr-dict-with-keyword
    $bodyRegion
  }];
  let hasRegionVerifier = 1;
}

class Toolkit_PartOp<string mnemonic, list<Trait> traits = []>
    : Toolkit_Op<mnemonic, traits # [HasParent<"ProgramOp">]>;

def Toolkit_DataOp : Toolkit_PartOp<"data"> {
  let summary = "Claims words of a bank, and preloads the first of them";
  let description = [{
    Without an address, the linker finds room. Words that are not given start
    undefined.

    ```mlir
    toolkit.data p0.l @table size 4 at 0 = [1, 2]
    ```
  }];
  let arguments = (ins Toolkit_BankAttr:$bank,
                       OptionalAttr<SymbolNameAttr>:$symbol,
                       I32Attr:$size, OptionalAttr<I32Attr>:$address,
                       OptionalAttr<DenseI64ArrayAttr>:$words);
  let assemblyFormat = [{
    `` $bank ($symbol^)? `size` $size (`at` $address^)? (`=` $words^)? attr-dict
  }];
}

class Toolkit_HostOp<string mnemonic> : Toolkit_PartOp<mnemonic> {
  let arguments = (ins Toolkit_HostWordAttr:$word);
  let assemblyFormat = "$word attr-dict";
}

def Toolkit_InputOp : Toolkit_HostOp<"input"> {
  let summary = "Has the host put the next number in a word before the run";
  let description = [{
    ```mlir
    toolkit.input <<f64> at p0.l[@table + 2]>
    ```
  }];
}

def Toolkit_OutputOp : Toolkit_HostOp<"output"> {
  let summary = "Has the host print a word, or text, after a successful run";
  let description = [{
    ```mlir
    toolkit.output <<"sum: " i32 "\n"> at p0.l[3]>
    ```
  }];
}

def Toolkit_CycleOp
    : Toolkit_PartOp<"cycle", [NoRegionArguments, NoTerminator, SingleBlock]> {
  let summary = "The fields that issue together, at one address";
  let description = [{
    Each processor has room for one arithmetic operation, and on each side for
    one transfer and one address operation. All share one sequencer operation.
    The order of the ops does not matter. A label that starts with `.` is
    private to its program.

    ```mlir
    toolkit.cycle [@loop] {
      toolkit.arithmetic p0 fadd(r0, r0, r1)
      toolkit.transfer p0.l load(r1, a0, @table)
      toolkit.address p0.l add(a0, a0, 1)
      toolkit.control p0 branch_if(@loop)
    }
    ```
  }];
  let arguments = (ins OptionalAttr<FlatSymbolRefArrayAttr>:$labels);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "($labels^)? attr-dict-with-keyword $bodyRegion";
}

def Toolkit_Operands : TypedArrayAttrBase<Toolkit_OperandAttr, "operands">;

class Toolkit_FieldOp<string mnemonic, dag where, dag extra = (ins)>
    : Toolkit_Op<mnemonic, [HasParent<"CycleOp">]> {
  let arguments =
      !con(where, (ins StrAttr:$mnemonic, Toolkit_Operands:$args), extra);
}

def Toolkit_ArithmeticOp
    : Toolkit_FieldOp<"arithmetic", (ins I32Attr:$processor)> {
  let summary = "Starts the adder or the multiplier; the result comes first";
  let assemblyFormat = [{
    custom<Processor>($processor) custom<Call>($mnemonic, $args) attr-dict
  }];
}

def Toolkit_TransferOp
    : Toolkit_FieldOp<"transfer", (ins Toolkit_BankAttr:$bank),
                      (ins OptionalAttr<Toolkit_FormatAttr>:$format)> {
  let summary = "Moves a word to or from a register, through one side's port";
  let description = [{
    The other end is the bank, a bus, an address register or a host queue.

    ```mlir
    toolkit.transfer p0.r put(r0) as <f64 "\n">
    ```
  }];
  let assemblyFormat = [{
    `` $bank custom<Call>($mnemonic, $args) (`as` $format^)? attr-dict
  }];
}

def Toolkit_AddressOp
    : Toolkit_FieldOp<"address", (ins Toolkit_BankAttr:$bank)> {
  let summary = "Sets, adds or subtracts in one side's address registers";
  let assemblyFormat = "`` $bank custom<Call>($mnemonic, $args) attr-dict";
}

def Toolkit_ControlOp : Toolkit_FieldOp<"control", (ins I32Attr:$processor),
    (ins OptionalAttr<StrAttr>:$message,
         OptionalAttr<TypedArrayAttrBase<Toolkit_HostWordAttr,
                                         "host words">>:$details)> {
  let summary = "Jumps, branches, calls, returns or halts on all processors";
  let description = [{
    A branch tests the flag of `processor`. A `halt` with a message is a
    run-time error at the op's location; `details` are printed after the text.

    ```mlir
    toolkit.control p0 halt() error "no root"
    ```
  }];
  let assemblyFormat = [{
    custom<Processor>($processor) custom<Call>($mnemonic, $args)
    (`error` $message^)? (`details` $details^)? attr-dict
  }];
}

#endif // ESPALIER_DIALECT_TOOLKIT_TOOLKITOPS_TD
