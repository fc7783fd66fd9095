//===- NetworkOps.td - Process networks -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_NETWORKOPS_TD
#define ESPALIER_DIALECT_SPATIAL_NETWORKOPS_TD

include "espalier/Dialect/Spatial/SpatialBase.td"

def Spatial_NetworkOp : Spatial_Op<"network", [
    IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock,
    SymbolTable]> {
  let summary = "Cores that run at once and talk over channels";
  let description = [{
    The network is the whole program. It ends when no core can go on; that is a
    deadlock if a core marked `done` has not finished.

    ```mlir
    spatial.network {
      spatial.channel @link : i18 from @source to @sink
      spatial.core @source at <0, 0> {
        %x = dataflow.read : i18
        spatial.send %x to @link : i18
      }
      spatial.core @sink at <0, 1> done {
        %x = spatial.receive @link : i18
        dataflow.write %x : i18
      }
    }
    ```
  }];
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    /// The core marked `done`, or null if the program never returns.
    CoreOp getDoneCore();
  }];
  let hasRegionVerifier = 1;
}

def Spatial_ChannelOp : Spatial_Op<"channel", [
    HasParent<"NetworkOp">, Symbol,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "A one-way link between two cores";
  let description = [{
    A message is a list of values, in which arrays travel by value. A send waits
    for the receiver, unless fewer than `capacity` messages are unreceived.

    The other attributes are freedoms for a back end. It may buffer a bounded
    number of further messages of an `elastic` channel. Channels with the same
    ends and the same `link` number are used in one order by both ends, so they
    may share a physical link.

    ```mlir
    spatial.channel @tiles : i32, memref<?xf32> from @cut to @blur capacity 1
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeArrayAttr:$types,
      FlatSymbolRefAttr:$from, FlatSymbolRefAttr:$to,
      DefaultValuedOptionalAttr<ConfinedAttr<I32Attr, [IntNonNegative]>,
                                "0">:$capacity,
      UnitAttr:$elastic, OptionalAttr<I32Attr>:$link);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name,
      "::mlir::TypeRange":$types, "::llvm::StringRef":$from,
      "::llvm::StringRef":$to)>];
  let assemblyFormat = [{
    $sym_name `` custom<Message>($types) `from` $from `to` $to
    oilist(`capacity` $capacity | `elastic` $elastic | `link` $link) attr-dict
  }];
  let extraClassDeclaration = [{
    /// The channel that `name` means to an op in a core, or null.
    static ChannelOp lookUp(::mlir::Operation *user,
                            ::mlir::FlatSymbolRefAttr name,
                            ::mlir::SymbolTableCollection &symbols);
    /// Whether `op` is in the core that sends.
    bool isSentBy(::mlir::Operation *op);
    ::llvm::SmallVector<::mlir::Type> getMessage();
    void setMessage(::mlir::TypeRange types);
  }];
}

def Spatial_CoreOp : Spatial_Op<"core", [
    AutomaticAllocationScope, HasParent<"NetworkOp">, IsolatedFromAbove,
    NoRegionArguments, NoTerminator, SingleBlock, Symbol, SymbolTable]> {
  let summary = "One sequential process of a network";
  let description = [{
    Runs its body once. `done` marks the core whose end tells that the program
    has returned. Cores share nothing: the body may hold functions and globals
    of its own, though transfers stand outside those functions.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       OptionalAttr<Spatial_CoordAttr>:$coord, UnitAttr:$done);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $sym_name (`at` $coord^)? (`done` $done^)? attr-dict-with-keyword $region
  }];
  let extraClassDeclaration = [{
    /// A core runs although nothing refers to it.
    bool canDiscardOnUseEmpty() { return false; }
  }];
}

class Spatial_TransferOp<string mnemonic> : Spatial_Op<mnemonic, [
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]>;

def Spatial_SendOp : Spatial_TransferOp<"send"> {
  let summary = "Waits until a channel has taken a message";
  let arguments = (ins Variadic<AnyType>:$values, FlatSymbolRefAttr:$channel);
  let assemblyFormat = [{
    $values `to` $channel attr-dict (`:` type($values)^)?
  }];
}

def Spatial_ReceiveOp : Spatial_TransferOp<"receive"> {
  let summary = "Waits for a message";
  let description = [{
    An array in it belongs to the channel. It may be changed, and lasts until
    the next receive on that channel. An end marker is an error.
  }];
  let arguments = (ins FlatSymbolRefAttr:$channel);
  let results = (outs Variadic<AnyType>:$values);
  let assemblyFormat = "$channel attr-dict (`:` type($values)^)?";
}

def Spatial_EndOp : Spatial_TransferOp<"end"> {
  let summary = "Sends the marker that ends a stream";
  let description = [{
    The marker travels as a message does. Another stream may follow it.
  }];
  let arguments = (ins FlatSymbolRefAttr:$channel);
  let assemblyFormat = "$channel attr-dict";
}

def Spatial_ReceiveOrEndOp : Spatial_TransferOp<"receive_or_end"> {
  let summary = "Waits for a message or an end marker";
  let description = [{
    At a marker `more` is false, and the values must not be used.

    ```mlir
    %more, %number, %tile = spatial.receive_or_end @tiles : i32, memref<?xf32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$channel);
  let results = (outs I1:$more, Variadic<AnyType>:$values);
  let assemblyFormat = "$channel attr-dict (`:` type($values)^)?";
}

def Spatial_SelectOp : Spatial_TransferOp<"select"> {
  let summary = "Waits until one of several channels is ready";
  let description = [{
    Gives the position of a ready channel whose guard, if there are guards,
    holds. Ready channels take turns. Nothing is transferred.

    A channel that the core receives from is ready when a message or a marker
    waits. One that it sends to is ready when a send would not wait: there is
    room, or the receiver is waiting in a receive. So a channel on which both
    ends select needs a capacity.

    ```mlir
    %which = spatial.select [@input, @result] when (%has_room, %is_busy)
    ```
  }];
  let arguments = (ins FlatSymbolRefArrayAttr:$channels, Variadic<I1>:$guards);
  let results = (outs Index:$position);
  let assemblyFormat = "$channels (`when` ` ` `(` $guards^ `)`)? attr-dict";
  let hasVerifier = 1;
}

#endif // ESPALIER_DIALECT_SPATIAL_NETWORKOPS_TD
