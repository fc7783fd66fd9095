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
  let summary = "A one-way, unbuffered link between two cores";
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttr:$type,
                       FlatSymbolRefAttr:$from, FlatSymbolRefAttr:$to);
  let assemblyFormat = "$sym_name `:` $type `from` $from `to` $to attr-dict";
}

def Spatial_CoreOp : Spatial_Op<"core", [
    HasParent<"NetworkOp">, IsolatedFromAbove, NoRegionArguments, NoTerminator,
    SingleBlock, Symbol]> {
  let summary = "One sequential process of a network";
  let description = [{
    Runs its body once. `done` marks the core whose end tells that the program
    has returned.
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

def Spatial_Link : Resource<"::espalier::spatial::LinkResource">;
class Spatial_TransferOp<string mnemonic> : Spatial_Op<mnemonic, [
    MemoryEffects<[MemRead<Spatial_Link>, MemWrite<Spatial_Link>]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]>;

def Spatial_SendOp : Spatial_TransferOp<"send"> {
  let summary = "Waits until the channel's other end has received a value";
  let arguments = (ins AnyType:$value, FlatSymbolRefAttr:$channel);
  let assemblyFormat = "$value `to` $channel attr-dict `:` type($value)";
}

def Spatial_ReceiveOp : Spatial_TransferOp<"receive"> {
  let summary = "Waits for a value from the channel's other end";
  let arguments = (ins FlatSymbolRefAttr:$channel);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$channel attr-dict `:` type($result)";
}

#endif // ESPALIER_DIALECT_SPATIAL_NETWORKOPS_TD
