//===- F18ABase.td - The f18a dialect and its attributes ---*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_F18A_F18ABASE_TD
#define ESPALIER_DIALECT_F18A_F18ABASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def F18A_Dialect : Dialect {
  let name = "f18a";
  let cppNamespace = "::espalier::f18a";
  let summary = "Code for the F18A nodes of a GA144, one op per instruction";
  let description = [{
    The last form before an image. A node's body is a flat list of labels,
    instructions and data, in memory order. It is not packed: which slot an
    instruction takes, the nop before an add and the reach of a branch are all
    settled on export, so a pass may insert and delete ops freely.

    There are no SSA values and no blocks. Good F18A code leaves junk on
    circular stacks, falls from one routine into the next and executes from
    ports, and hand-written code must be representable too. For the same reason
    labels are not symbols: an unused one still aligns a word. Every op has
    unknown effects, so generic passes leave a node as it is.

    A few more ops let ordinary code drive pins, wait and call assembly.
  }];
  let dependentDialects = ["::espalier::spatial::SpatialDialect"];
  let useDefaultAttributePrinterParser = 1;
}

def F18A_WordAttr : AttrDef<F18A_Dialect, "Word"> {
  let mnemonic = "word";
  let summary = "A constant, or a label's address plus a constant";
  let description = [{
    Written as an 18-bit number, signed or unsigned; as the name of a fixed
    address, such as `right`, `io`, `warm` or `"r-l-"`; or as `@label`,
    optionally followed by `+ offset`.
  }];
  let parameters = (ins OptionalParameter<"::mlir::StringAttr">:$label,
                        "uint32_t":$offset);
  let hasCustomAssemblyFormat = 1;
}

def F18A_HostPortAttr : AttrDef<F18A_Dialect, "HostPort"> {
  let mnemonic = "host_port";
  let summary = "The off-chip port of an edge node, as in `<701 up>`";
  let description = [{
    With a width, as in `<701 up 32>`, numbers cross as limbs of 16 bits.
  }];
  let parameters = (ins "unsigned":$node, "::espalier::ga144::Port":$port,
                        "unsigned":$bits);
  let hasCustomAssemblyFormat = 1;
}

def F18A_NodeNumber : ConfinedAttr<I32Attr, [AttrConstraint<
    CPred<"::espalier::ga144::NodeId::fromNumber("
          "::llvm::cast<::mlir::IntegerAttr>($_self).getInt()).has_value()">,
    "that is a node: row (0-7) * 100 + column (0-17)">]>;

#endif // ESPALIER_DIALECT_F18A_F18ABASE_TD
