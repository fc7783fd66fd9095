//===- SkeletonOps.td - Parallel skeletons -----------------*- tablegen -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SKELETON_SKELETONOPS_TD
#define ESPALIER_DIALECT_SKELETON_SKELETONOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Skeleton_Dialect : Dialect {
  let name = "skeleton";
  let cppNamespace = "::espalier::skeleton";
  let summary = "Sequential functions, composed into a parallel program";
  let description = [{
    A tree of these ops says how a stream of *items* flows through functions. An
    item is a list of numbers and arrays, and is passed by value. The tree says
    nothing of channels or ranks, so it can be rewritten freely, and then be
    expanded to a `spatial.network` or to plain loops.

    The types of items are not written down: they follow from the functions.
  }];
}

// A stage may do anything but free or keep its caller's arrays, which is what
// buffer deallocation needs to know.
class Skeleton_Op<string mnemonic, list<Trait> traits = []>
    : Op<Skeleton_Dialect, mnemonic,
         traits # [MemoryEffects<[MemRead, MemWrite]>]>;

class Skeleton_NodeOp<string mnemonic, list<Trait> traits = []>
    : Skeleton_Op<mnemonic, traits # [
        ParentOneOf<["RunOp", "PipeOp", "PardoOp", "FarmOp", "MapOp"]>]>;

defvar Skeleton_HoldsNodes = [NoRegionArguments, NoTerminator, SingleBlock];

def Skeleton_Number : AnyTypeOf<[AnySignlessInteger, Index, AnyFloat]>;
def Skeleton_Value : AnyTypeOf<[Skeleton_Number, MemRefOf<[Skeleton_Number]>]>;
def Skeleton_Workers : ConfinedAttr<I32Attr, [IntPositive]>;
def Skeleton_Cost : OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>;

def Skeleton_RunOp : Skeleton_Op<"run", Skeleton_HoldsNodes # [
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a skeleton until all of its streams have ended";
  let description = [{
    Every stream begins at a source and ends at a sink, a stage that gives no
    item. Each process gets a private copy of the globals that its function
    uses, as they are now. Of those in `extents`, only so many leading elements
    are copied.

    ```mlir
    skeleton.run {
      skeleton.pipe {
        skeleton.seq source @count with(%n : i64) state(%zero : i64)
        skeleton.farm 2 { skeleton.seq @square }
        skeleton.seq @show
      }
    }
    ```
  }];
  let arguments = (ins OptionalAttr<FlatSymbolRefArrayAttr>:$globals,
                       Variadic<Index>:$extents);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`extents` $globals^ ` ` `(` $extents `)`)? attr-dict-with-keyword $region
  }];
  let extraClassDeclaration = [{
    /// The extent that is given for a global, or null.
    ::mlir::Value getExtent(::mlir::StringAttr global);
    void addExtent(::mlir::StringAttr global, ::mlir::Value extent);
  }];
  let hasRegionVerifier = 1;
}

def Skeleton_SeqOp : Skeleton_NodeOp<"seq", [AttrSizedOperandSegments]> {
  let summary = "One process that applies a function to each item";
  let description = [{
    The function takes the `with` operands, the state and the item. It returns
    the next state and an item. That of a `source` takes no item, and returns an
    `i1` before its item, which is false when the stream has ended.

    An array among the `with` operands is a private copy, which the function may
    change. It may also change or return the arrays of its item. An array that
    it allocates and returns is freed for it. It may use tensors for arrays.

    `cost` is the time for an item, in nanoseconds, where it should not be
    estimated.
  }];
  let arguments = (ins FlatSymbolRefAttr:$callee,
                       Variadic<Skeleton_Value>:$with,
                       Variadic<Skeleton_Number>:$state, UnitAttr:$source,
                       Skeleton_Cost:$cost);
  let assemblyFormat = [{
    (`source` $source^)? $callee (`with` `(` $with^ `:` type($with) `)`)?
    (`state` `(` $state^ `:` type($state) `)`)? (`cost` $cost^)? attr-dict
  }];
}

class Skeleton_CompositionOp<string mnemonic>
    : Skeleton_NodeOp<mnemonic, Skeleton_HoldsNodes> {
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def Skeleton_PipeOp : Skeleton_CompositionOp<"pipe"> {
  let summary = "Feeds the outputs of each skeleton to the inputs of the next";
}

def Skeleton_PardoOp : Skeleton_CompositionOp<"pardo"> {
  let summary = "Runs skeletons side by side";
  let description = [{
    Its inputs and outputs are those of its branches, in order. It neither
    splits nor joins a stream.
  }];
}

def Skeleton_FarmOp : Skeleton_NodeOp<"farm", Skeleton_HoldsNodes> {
  let summary = "Gives each item to a copy of a skeleton that has room for it";
  let description = [{
    Results leave in the order of completion, or if the farm is `ordered` in
    that of the items. Which copy gets an item is not specified, so the results
    are repeatable only if the body keeps no state.
  }];
  let arguments = (ins Skeleton_Workers:$workers, UnitAttr:$ordered);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $workers (`ordered` $ordered^)? attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
}

def Skeleton_MapOp : Skeleton_NodeOp<"map", Skeleton_HoldsNodes> {
  let summary = "Shares the elements of each item among copies of a skeleton";
  let description = [{
    An item is arrays of one length. The body gets their elements, or their
    rows, as its items. Its results, which have fixed sizes, form arrays of that
    length, in the same order.

    ```mlir
    skeleton.map 4 { skeleton.seq @sharpen_row }
    ```
  }];
  let arguments = (ins Skeleton_Workers:$workers);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$workers attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def Skeleton_ReduceOp : Skeleton_NodeOp<"reduce", [AttrSizedOperandSegments]> {
  let summary = "Folds the elements of each item, in a fixed order";
  let description = [{
    An item is one-dimensional arrays of one length. The function takes the
    `with` operands and two elements, and combines them into one.

    Each worker folds a stretch of `ceil(length / workers)` elements from the
    left. Their results are combined in pairs, and those again, until one is
    left, which is combined with `init` on its left. So an associative function
    gives the plain left fold, and any other the same result on every target.

    ```mlir
    skeleton.reduce 4 @add init(%zero : f64)
    ```
  }];
  let arguments = (ins Skeleton_Workers:$workers, FlatSymbolRefAttr:$callee,
                       Variadic<Skeleton_Value>:$with,
                       Variadic<Skeleton_Number>:$init);
  let assemblyFormat = [{
    $workers $callee (`with` `(` $with^ `:` type($with) `)`)?
    `init` `(` $init `:` type($init) `)` attr-dict
  }];
}

#endif // ESPALIER_DIALECT_SKELETON_SKELETONOPS_TD
