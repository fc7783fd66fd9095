//===- F18AOps.td - The ops of the f18a dialect ------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_F18A_F18AOPS_TD
#define ESPALIER_DIALECT_F18A_F18AOPS_TD

include "espalier/Dialect/F18A/F18ABase.td"
include "espalier/Dialect/F18A/F18ADeviceOps.td"
include "espalier/Dialect/F18A/F18AInterfaces.td"
include "espalier/Dialect/Spatial/SpatialInterfaces.td"

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

class F18A_ContainerOp<string mnemonic, list<Trait> traits = []>
    : Op<F18A_Dialect, mnemonic, traits # [
        IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock]> {
  let regions = (region SizedRegion<1>:$bodyRegion);
  let hasRegionVerifier = 1;
}

def F18A_ChipOp : F18A_ContainerOp<"chip"> {
  let summary = "The programs of the nodes of one GA144";
  let description = [{
    Holds each node that takes part, once. `input` and `output` say where the
    host is attached. `done` names the node that jumps to `warm` when the
    program has finished; a filter that never ends has none.

    ```mlir
    f18a.chip input <701 up> output <701 up> done 701 {
      f18a.node 701 b up {
        f18a.fetch_b
        f18a.store_b
        f18a.jump warm
      }
    }
    ```
  }];
  let arguments = (ins OptionalAttr<F18A_HostPortAttr>:$input,
                       OptionalAttr<F18A_HostPortAttr>:$output,
                       OptionalAttr<F18A_NodeNumber>:$done);
  let assemblyFormat = [{
    oilist(`input` custom<HostPort>($input) |
           `output` custom<HostPort>($output) | `done` $done)
    attr-dict-with-keyword $bodyRegion
  }];
  let extraClassDeclaration = [{
    /// The three attributes together.
    ::espalier::ga144::HostInterface getHostInterface();
  }];
}

def F18A_NodeOp : F18A_ContainerOp<"node", [
    HasParent<"ChipOp">,
    DeclareOpInterfaceMethods<Spatial_CoreCodeOpInterface>]> {
  let summary = "The code and data of one node, from address 0";
  let description = [{
    `number` is row * 100 + column. The node starts at `entry`, or at 0, with
    the given A, B and io. Otherwise B is `io`, and A, the stacks and the carry
    are undefined. A body of more than 64 words is valid, so that fitting can
    measure it, but cannot be exported.
  }];
  let arguments = (ins F18A_NodeNumber:$number,
                       OptionalAttr<F18A_WordAttr>:$entry,
                       OptionalAttr<F18A_WordAttr>:$a,
                       OptionalAttr<F18A_WordAttr>:$b,
                       OptionalAttr<F18A_WordAttr>:$io);
  let assemblyFormat = [{
    $number oilist(`entry` custom<Address>($entry) | `a` custom<Address>($a) |
                   `b` custom<Address>($b) | `io` custom<Word>($io))
    attr-dict-with-keyword $bodyRegion
  }];
  let extraClassDeclaration = [{
    ::espalier::ga144::NodeId getId() {
      return *::espalier::ga144::NodeId::fromNumber(getNumber());
    }
  }];
}

//===----------------------------------------------------------------------===//
// Layout and data
//===----------------------------------------------------------------------===//

class F18A_ItemOp<string mnemonic, list<Trait> traits = []>
    : Op<F18A_Dialect, mnemonic, traits # [HasParent<"NodeOp">]> {
  let assemblyFormat = "attr-dict";
}

def F18A_LabelOp : F18A_ItemOp<"label"> {
  let summary = "Starts a word and names its address";
  let description = [{
    Names are local to the node. From an `extended` label to the next label,
    `f18a.add` takes and sets the carry. Where control would fall into a label
    of the other mode, export adds the jump that switches it, unless the label
    is `verbatim`.
  }];
  let arguments = (ins SymbolNameAttr:$label, UnitAttr:$extended,
                       UnitAttr:$verbatim);
  let assemblyFormat = [{
    $label oilist(`extended` $extended | `verbatim` $verbatim) attr-dict
  }];
}

def F18A_LiteralOp : F18A_ItemOp<"literal"> {
  let summary = "Pushes a constant: `@p`, and the word that it fetches";
  let arguments = (ins F18A_WordAttr:$value);
  let assemblyFormat = "custom<Word>($value) attr-dict";
}

def F18A_DataOp : F18A_ItemOp<"data"> {
  let summary = "Words of memory with their first contents";
  let description = [{
    Ends the instruction word before it. If `verbatim`, later instructions go
    on filling that word, as they do after a literal.
  }];
  let arguments = (ins TypedArrayAttrBase<F18A_WordAttr, "words">:$values,
                       UnitAttr:$verbatim);
  let assemblyFormat = [{
    custom<Words>($values) (`verbatim` $verbatim^)? attr-dict
  }];
}

def F18A_AlignOp : F18A_ItemOp<"align"> {
  let summary = "Fills the rest of the instruction word with nops";
}

def F18A_OrgOp : F18A_ItemOp<"org"> {
  let summary = "Skips forward to an address, filling with `call warm`";
  let arguments = (ins
      ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<64>]>:$address);
  let assemblyFormat = "$address attr-dict";
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

// The op is named after its enumerator in ga144::Opcode. A summary starts with
// the opcode's name in assembly.
class F18A_InstructionOp<string mnemonic, string text>
    : F18A_ItemOp<mnemonic, [F18A_InstructionOpInterface]> {
  let summary = text;
  let extraClassDeclaration =
      "static constexpr auto opcode = ::espalier::ga144::Opcode::" #
      !substr(NAME, !size("F18A_"), !sub(!size(NAME), !size("F18A_Op"))) # ";";
}

class F18A_BranchOp<string mnemonic, string text>
    : F18A_InstructionOp<mnemonic, text> {
  let arguments = (ins F18A_WordAttr:$target);
  let assemblyFormat = "custom<Address>($target) attr-dict";
}

class F18A_AdderOp<string mnemonic, string text>
    : F18A_InstructionOp<mnemonic, text> {
  let description = [{
    The adder needs S and T to be still for one opcode. Export puts a nop
    before this op where some path needs one, unless it is `verbatim`.
  }];
  let arguments = (ins UnitAttr:$verbatim);
  let assemblyFormat = "(`verbatim` $verbatim^)? attr-dict";
}

def F18A_NextOp : F18A_BranchOp<"next",
    "`next`: pops R if it is zero, else decrements it and branches"> {
  let description = [{
    A loop entered with n in R runs n + 1 times. Export makes it an `unext` if
    the loop is one word without literals, unless it is `verbatim`.
  }];
  let arguments = (ins F18A_WordAttr:$target, UnitAttr:$verbatim);
  let assemblyFormat = [{
    custom<Address>($target) (`verbatim` $verbatim^)? attr-dict
  }];
}

def F18A_MicroNextOp : F18A_InstructionOp<"unext",
    "`unext`: as `next`, but repeats the current word without a fetch"> {
  let description = [{
    With a `target`, the label of the loop, it means the same as `f18a.next`,
    and becomes one where it has to. If `verbatim`, it stays an `unext`, and the
    loop must fit one word. Without a target it repeats whatever word it is in.
  }];
  let arguments = (ins OptionalAttr<F18A_WordAttr>:$target, UnitAttr:$verbatim);
  let assemblyFormat = [{
    (custom<LoopHead>($target)^)? (`verbatim` $verbatim^)? attr-dict
  }];
}

def F18A_JumpOp : F18A_BranchOp<"jump",
    "`jump`: goes to the target">;
def F18A_CallOp : F18A_BranchOp<"call",
    "`call`: pushes P on the return stack and goes to the target">;
def F18A_IfOp : F18A_BranchOp<"if",
    "`if`: branches if T is zero; T stays">;
def F18A_MinusIfOp : F18A_BranchOp<"minus_if",
    "`-if`: branches if T is not negative; T stays">;
def F18A_ReturnOp : F18A_InstructionOp<"return",
    "`;`: pops the return stack into P">;
def F18A_ExchangeOp : F18A_InstructionOp<"exchange",
    "`ex`: swaps P and R, to resume a coroutine">;
def F18A_FetchPOp : F18A_InstructionOp<"fetch_p",
    "`@p`: pushes the word at P and increments P; see `f18a.literal`">;
def F18A_FetchPlusOp : F18A_InstructionOp<"fetch_plus",
    "`@+`: pushes the word at A and increments A">;
def F18A_FetchBOp : F18A_InstructionOp<"fetch_b",
    "`@b`: pushes the word at B">;
def F18A_FetchOp : F18A_InstructionOp<"fetch",
    "`@`: pushes the word at A">;
def F18A_StorePOp : F18A_InstructionOp<"store_p",
    "`!p`: pops T into the word at P and increments P">;
def F18A_StorePlusOp : F18A_InstructionOp<"store_plus",
    "`!+`: pops T into the word at A and increments A">;
def F18A_StoreBOp : F18A_InstructionOp<"store_b",
    "`!b`: pops T into the word at B">;
def F18A_StoreOp : F18A_InstructionOp<"store",
    "`!`: pops T into the word at A">;
def F18A_MultiplyStepOp : F18A_AdderOp<"multiply_step",
    "`+*`: adds S to T if A is odd, then shifts T:A right">;
def F18A_ShiftLeftOp : F18A_InstructionOp<"shift_left",
    "`2*`: doubles T">;
def F18A_ShiftRightOp : F18A_InstructionOp<"shift_right",
    "`2/`: shifts T right, keeping its sign">;
def F18A_NotOp : F18A_InstructionOp<"not",
    "`-`: inverts each bit of T">;
def F18A_AddOp : F18A_AdderOp<"add",
    "`+`: replaces S and T by their sum">;
def F18A_AndOp : F18A_InstructionOp<"and",
    "`and`: replaces S and T by their bitwise and">;
def F18A_XorOp : F18A_InstructionOp<"xor",
    "`or`: replaces S and T by their exclusive or">;
def F18A_DropOp : F18A_InstructionOp<"drop",
    "`drop`: pops T">;
def F18A_DupOp : F18A_InstructionOp<"dup",
    "`dup`: pushes a copy of T">;
def F18A_PopOp : F18A_InstructionOp<"pop",
    "`pop`: moves R to the data stack">;
def F18A_OverOp : F18A_InstructionOp<"over",
    "`over`: pushes a copy of S">;
def F18A_GetAOp : F18A_InstructionOp<"get_a",
    "`a`: pushes A">;
def F18A_NopOp : F18A_InstructionOp<"nop",
    "`.`: does nothing for 1.5 ns">;
def F18A_PushOp : F18A_InstructionOp<"push",
    "`push`: moves T to the return stack">;
def F18A_SetBOp : F18A_InstructionOp<"set_b",
    "`b!`: pops the low nine bits of T into B">;
def F18A_SetAOp : F18A_InstructionOp<"set_a",
    "`a!`: pops T into A">;

#endif // ESPALIER_DIALECT_F18A_F18AOPS_TD
