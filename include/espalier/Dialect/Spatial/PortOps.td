//===- PortOps.td - Processes as programs of their own -----*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Between a network without coordinates and one on cores, each process is a
// module, which the passes for sequential programs map on its own.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_PORTOPS_TD
#define ESPALIER_DIALECT_SPATIAL_PORTOPS_TD

include "espalier/Dialect/Spatial/SpatialBase.td"

def Spatial_PortNumber : ConfinedAttr<I32Attr, [IntNonNegative]>;

def Spatial_ProcessOp : Spatial_Op<"process", [
    HasParent<"::mlir::ModuleOp">, IsolatedFromAbove, NoRegionArguments,
    NoTerminator, SingleBlock, Symbol]> {
  let summary = "A sequential program that talks to others through ports";
  let description = [{
    Holds one module. Its ports are numbered from 0, and each is an end of one
    `spatial.link`. `done` means what it does on a core.

    ```mlir
    spatial.process @sink done {
      builtin.module {
        func.func @main() {
          %x = spatial.get 0 : i18
          dataflow.write %x : i18
          return
        }
      }
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, UnitAttr:$done);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$sym_name (`done` $done^)? attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    ::mlir::ModuleOp getModule() {
      return ::llvm::cast<::mlir::ModuleOp>(getBody()->front());
    }
    /// A process runs although nothing refers to it.
    bool canDiscardOnUseEmpty() { return false; }
  }];
  let hasRegionVerifier = 1;
}

def Spatial_LinkOp : Spatial_Op<"link", [
    HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Joins a port of one process to a port of another";
  let description = [{
    Words go one way, and any number of them may be under way.

    In a `dialogue` the ends take turns, beginning with `from`. A turn is a
    word `n` and, if that is positive, `n` more. So the cores in between can
    tell which way the next word goes.

    ```mlir
    spatial.link @worker port 0 to @emitter port 1 dialogue : i18
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$from, Spatial_PortNumber:$from_port,
                       FlatSymbolRefAttr:$to, Spatial_PortNumber:$to_port,
                       UnitAttr:$dialogue, TypeAttrOf<AnySignlessInteger>:$word);
  let assemblyFormat = [{
    $from `port` $from_port `to` $to `port` $to_port (`dialogue` $dialogue^)?
    `:` $word attr-dict
  }];
}

def Spatial_PortOp : Spatial_Op<"port", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Keeps a core free for the link of a port";
  let description = [{
    Placement adds one for each port, beside the partition that uses it.

    ```mlir
    spatial.port 0 at <3, 5>
    ```
  }];
  let arguments = (ins Spatial_PortNumber:$port, Spatial_CoordAttr:$coord);
  let assemblyFormat = "$port `at` $coord attr-dict";
}

def Spatial_Links : Resource<"::espalier::spatial::LinkResource">;

// Partitioning keeps all the ops of a port together.
class Spatial_PortAccessOp<string mnemonic, list<Trait> traits = []>
    : Spatial_Op<mnemonic, traits # [
        MemoryEffects<[MemRead<Spatial_Links>, MemWrite<Spatial_Links>]>]>;

def Spatial_PutOp : Spatial_PortAccessOp<"put"> {
  let summary = "Waits until a port has taken a word";
  let arguments = (ins Spatial_PortNumber:$port, AnySignlessInteger:$word);
  let assemblyFormat = "$port `,` $word attr-dict `:` type($word)";
}

def Spatial_GetOp : Spatial_PortAccessOp<"get"> {
  let summary = "Waits for a word from a port";
  let arguments = (ins Spatial_PortNumber:$port);
  let results = (outs AnySignlessInteger:$word);
  let assemblyFormat = "$port attr-dict `:` type($word)";
}

def Spatial_PollOp : Spatial_PortAccessOp<"poll"> {
  let summary = "Waits until one of several ports has a word";
  let description = [{
    It is `spatial.select` on words: a guard holds if it is not zero.

    ```mlir
    %which = spatial.poll [0, 1] when (%a, %b : i18, i18) : i18
    ```
  }];
  let arguments = (ins ConfinedAttr<DenseI32ArrayAttr,
                           [DenseArrayNonNegative<DenseI32ArrayAttr>]>:$ports,
                       Variadic<AnySignlessInteger>:$guards);
  let results = (outs AnySignlessInteger:$position);
  let assemblyFormat = [{
    $ports (`when` ` ` `(` $guards^ `:` type($guards) `)`)? attr-dict
    `:` type($position)
  }];
  let hasVerifier = 1;
}

def Spatial_SyncOp : Spatial_PortAccessOp<"sync", [SameOperandsAndResultType]> {
  let summary = "Passes a word through the core of a port";
  let description = [{
    The result equals the operand, but exists only when that core has done all
    that comes before; and the core goes on only when it has the operand.
  }];
  let arguments = (ins Spatial_PortNumber:$port, AnySignlessInteger:$word);
  let results = (outs AnySignlessInteger:$result);
  let assemblyFormat = "$port `,` $word attr-dict `:` type($word)";
}

#endif // ESPALIER_DIALECT_SPATIAL_PORTOPS_TD
