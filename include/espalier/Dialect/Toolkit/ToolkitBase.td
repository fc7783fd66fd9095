//===- ToolkitBase.td - The toolkit dialect ----------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_TOOLKIT_TOOLKITBASE_TD
#define ESPALIER_DIALECT_TOOLKIT_TOOLKITBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Toolkit_Dialect : Dialect {
  let name = "toolkit";
  let cppNamespace = "::espalier::toolkit";
  let summary = "Scheduled code for the Supercomputer Toolkit";
  let description = [{
    The last form before an image: a list of cycles, each with one op for each
    field of the processors' long instructions. Mnemonics and operands are those
    of the assembly language.

    There are no SSA values and no blocks. The machine has no interlocks, so
    which value a register holds depends on the cycle in which it is read, and
    on the path that led there. Labels are not symbols either: programs are
    linked with each other, and a label may belong to a later one. Every op has
    unknown effects, so generic passes leave a program as it is.
  }];
  let useDefaultAttributePrinterParser = 1;
}

class Toolkit_Attr<string name, string attrMnemonic>
    : AttrDef<Toolkit_Dialect, name> {
  let mnemonic = attrMnemonic;
  let hasCustomAssemblyFormat = 1;
}

def Toolkit_OperandAttr : Toolkit_Attr<"Operand", "operand"> {
  let summary = "A register, an address register or a constant";
  let description = [{ Written `r3`, `a0`, `12`, `@table` or `@table + 2`. }];
  let parameters = (ins "::espalier::toolkit::Operand::Kind":$kind,
                        "::mlir::StringAttr":$symbol, "int32_t":$offset);
}

def Toolkit_BankAttr : Toolkit_Attr<"Bank", "bank"> {
  let summary = "One side of a processor, as in `p0.l` or `p3.r`";
  let parameters = (ins "uint8_t":$processor, "::espalier::toolkit::Side":$side);
  let extraClassDeclaration = [{
    Bank getValue() const { return {getProcessor(), getSide()}; }
  }];
}

def Toolkit_FormatAttr : Toolkit_Attr<"Format", "format"> {
  let summary = "How the host reads or prints a word";
  let description = [{
    A type of number between two optional texts, as in `<"x = " f64 "\n">`, or
    text alone.
  }];
  let parameters = (ins StringRefParameter<>:$before,
                        StringRefParameter<>:$number,
                        StringRefParameter<>:$after);
}

def Toolkit_HostWordAttr : AttrDef<Toolkit_Dialect, "HostWord"> {
  let mnemonic = "host_word";
  let summary = "A format, and the word of memory that it applies to";
  let description = [{ Written `<<f64> at p0.l[@x]>`, or `<<"text">>`. }];
  let parameters = (ins "FormatAttr":$format,
                        OptionalParameter<"BankAttr">:$bank,
                        OptionalParameter<"OperandAttr">:$address);
  let assemblyFormat = [{
    `<` $format (`at` `` $bank^ `[` custom<Operand>($address) `]`)? `>`
  }];
  let genVerifyDecl = 1;
}

#endif // ESPALIER_DIALECT_TOOLKIT_TOOLKITBASE_TD
