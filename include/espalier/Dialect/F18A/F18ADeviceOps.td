//===- F18ADeviceOps.td - What only a chip can do ----------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Unlike the instructions, these ops stand in ordinary code among `arith` and
// `scf`, and are there until code is generated.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_F18A_F18ADEVICEOPS_TD
#define ESPALIER_DIALECT_F18A_F18ADEVICEOPS_TD

include "espalier/Dialect/F18A/F18ABase.td"
include "espalier/Dialect/Spatial/SpatialInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def F18A_Value : I<18>;

// The pins share the streams' resource, so all that shows outside has one order.
def F18A_Outside : Resource<"::espalier::dataflow::StreamResource">;

class F18A_BoundOp<string mnemonic> : Op<F18A_Dialect, mnemonic, [
    MemoryEffects<[MemRead<F18A_Outside>, MemWrite<F18A_Outside>]>,
    Spatial_BoundOpInterface]> {
  let extraClassDeclaration = [{
    ::espalier::ga144::NodeId getId() {
      return *::espalier::ga144::NodeId::fromNumber(getNode());
    }
    ::espalier::spatial::CoordAttr getRequiredCoord() {
      return ::espalier::spatial::CoordAttr::get(getContext(), getId().row,
                                                 getId().column);
    }
  }];
}

def F18A_SetIoOp : F18A_BoundOp<"set_io"> {
  let summary = "Writes a node's io register, which drives its pins";
  let description = [{
    ```mlir
    f18a.set_io 600, %bits
    ```
  }];
  let arguments = (ins F18A_NodeNumber:$node, F18A_Value:$bits);
  let assemblyFormat = "$node `,` $bits attr-dict";
}

def F18A_ReadIoOp : F18A_BoundOp<"read_io"> {
  let summary = "Reads a node's io register, which shows the neighbours that wait";
  let description = [{
    ```mlir
    %status = f18a.read_io 304
    ```
  }];
  let arguments = (ins F18A_NodeNumber:$node);
  let results = (outs F18A_Value:$result);
  let assemblyFormat = "$node attr-dict";
}

def F18A_ReadPinOp : F18A_BoundOp<"read_pin"> {
  let summary = "Gives a pin's bit of io, which is zero while the pin is low";
  let description = [{
    Pins 0 to 3 are GreenArrays' 17, 1, 3 and 5. Pin 0 of an analog node is the
    one that it shares.

    ```mlir
    %level = f18a.read_pin 708, 0
    ```
  }];
  let arguments = (ins F18A_NodeNumber:$node,
      ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<3>]>:$pin);
  let results = (outs F18A_Value:$result);
  let assemblyFormat = "$node `,` $pin attr-dict";
  let hasVerifier = 1;
}

def F18A_AwaitPinOp : F18A_BoundOp<"await_pin"> {
  let summary = "Sleeps until a node's pin 0 has the level that io asks for";
  let arguments = (ins F18A_NodeNumber:$node);
  let assemblyFormat = "$node attr-dict";
  let hasVerifier = 1;
}

def F18A_ReadAnalogOp : F18A_BoundOp<"read_analog"> {
  let summary = "Counts an analog node's oscillator for a microsecond";
  let description = [{
    The count falls as the voltage of the input pin rises.
  }];
  let arguments = (ins F18A_NodeNumber:$node);
  let results = (outs F18A_Value:$result);
  let assemblyFormat = "$node attr-dict";
  let hasVerifier = 1;
}

def F18A_DelayOp : F18A_BoundOp<"delay"> {
  let summary = "Runs a micro-loop of nops `count` + 1 times";
  let description = [{
    The count is unsigned.

    ```mlir
    f18a.delay 600, %count nops 2
    ```
  }];
  let arguments = (ins F18A_NodeNumber:$node, F18A_Value:$count,
      ConfinedAttr<I32Attr, [IntNonNegative, IntMaxValue<3>]>:$nops);
  let assemblyFormat = "$node `,` $count `nops` $nops attr-dict";
}

def F18A_SyncOp : F18A_BoundOp<"sync"> {
  let summary = "Passes a word through a node";
  let description = [{
    The result equals the operand, but exists only when the node has done all
    that comes before; and the node goes on only when it has the operand.

    ```mlir
    %after = f18a.sync 217, %token
    ```
  }];
  let arguments = (ins F18A_NodeNumber:$node, F18A_Value:$value);
  let results = (outs F18A_Value:$result);
  let assemblyFormat = "$node `,` $value attr-dict";
}

// Having an effect, a call joins no grain, whose size would be guessed without
// that of the word.
def F18A_InvokeOp : Op<F18A_Dialect, "invoke", [MemoryEffects<[MemRead]>]> {
  let summary = "Calls a word that is written in assembly";
  let description = [{
    `source` is ga-tools text without a `node`. The word takes the arguments
    from the stack, the last on top, and leaves the results likewise. They must
    depend on the arguments alone, since each core that calls the word has a
    copy of its own. `file` names the text in diagnostics and is what its
    includes are relative to; it defaults to the file of the op's location.

    ```mlir
    %y = f18a.invoke "triple" of ": triple dup 2* + ;" (%x) : (i18) -> i18
    ```
  }];
  let arguments = (ins StrAttr:$word, StrAttr:$source,
                       OptionalAttr<StrAttr>:$file,
                       Variadic<F18A_Value>:$arguments);
  let results = (outs Variadic<F18A_Value>:$results);
  let assemblyFormat = [{
    $word `of` $source (`in` $file^)? ` ` `(` $arguments `)` attr-dict
    `:` functional-type($arguments, $results)
  }];
  let extraClassDeclaration = [{
    /// The most arguments, and the most results.
    static constexpr unsigned maxValues = 6;
  }];
  let hasVerifier = 1;
}

#endif // ESPALIER_DIALECT_F18A_F18ADEVICEOPS_TD
