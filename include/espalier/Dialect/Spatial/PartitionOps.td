//===- PartitionOps.td - Annotated and partitioned code -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_PARTITIONOPS_TD
#define ESPALIER_DIALECT_SPATIAL_PARTITIONOPS_TD

include "espalier/Dialect/Spatial/SpatialBase.td"

//===----------------------------------------------------------------------===//
// Annotations
//===----------------------------------------------------------------------===//

// Annotations are ops because canonicalization drops attributes.
class Spatial_AnnotationOp<string mnemonic> : Spatial_Op<mnemonic, [
    Pure, SameOperandsAndResultType,
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>]> {
  let arguments = (ins Spatial_PartitionNumber:$partition, AnyType:$value);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$partition `,` $value attr-dict `:` type($result)";
  let extraClassDefinition = [{
    void $cppClass::inferResultRanges(
        ::llvm::ArrayRef<::mlir::ConstantIntRanges> ranges,
        ::mlir::SetIntRangeFn setResultRange) {
      setResultRange(getResult(), ranges.front());
    }
  }];
}

def Spatial_AtOp : Spatial_AnnotationOp<"at"> {
  let summary = "Asks for a value to be delivered to a partition";
  let description = [{
    The result equals the operand, which may be computed anywhere. Users of the
    result get it from the partition.

    ```mlir
    %x1 = spatial.at 1, %x : i18
    ```
  }];
}

def Spatial_OnOp : Spatial_AnnotationOp<"on"> {
  let summary = "Asks for a value to be computed in a partition";
  let description = [{
    The result equals the operand, and the op that defines the operand runs in
    the partition. Where that cannot be, it means the same as `spatial.at`.

    ```mlir
    %product = arith.muli %x, %y : i18
    %placed = spatial.on 1, %product : i18
    ```
  }];
}

def Spatial_PlaceOp
    : Spatial_Op<"place", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Puts a partition on a core";
  let description = [{
    Written by the user it pins the partition; placement adds one for each of
    the others.

    ```mlir
    spatial.place 3 at <7, 5>
    ```
  }];
  let arguments = (ins Spatial_PartitionNumber:$partition,
                       Spatial_CoordAttr:$coord);
  let assemblyFormat = "$partition `at` $coord attr-dict";
}

def Spatial_ConfineOp
    : Spatial_Op<"confine", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Keeps a partition within a set of cores";
  let description = [{
    If the partition is too large for a core, its parts stay there too. One
    that is `divisible` is expected to be, and is split without a warning.

    ```mlir
    spatial.confine 3 to [#spatial.coord<3, 0>, #spatial.coord<3, 1>] divisible
    ```
  }];
  let arguments = (ins Spatial_PartitionNumber:$partition,
      TypedArrayAttrBase<Spatial_CoordAttr, "coordinates">:$coords,
      UnitAttr:$divisible);
  let assemblyFormat =
      "$partition `to` $coords (`divisible` $divisible^)? attr-dict";
}

def Spatial_NoRelayOp
    : Spatial_Op<"no_relay", [HasParent<"::mlir::ModuleOp">]> {
  let summary = "Keeps other partitions' messages out of a partition's core";
  let description = [{
    ```mlir
    spatial.no_relay 3
    ```
  }];
  let arguments = (ins Spatial_PartitionNumber:$partition);
  let assemblyFormat = "$partition attr-dict";
}

//===----------------------------------------------------------------------===//
// Partitioned code
//===----------------------------------------------------------------------===//

def Spatial_StorageOp : Spatial_Op<"storage"> {
  let summary = "An array in the memory of one core";
  let description = [{
    The array is allocated and given its contents, if any, when the program is
    loaded, so the op stands outside all loops and branches. In partitioned code
    its memory space names its partition.

    A `bank` lies in a neighbour of the core that accesses it. That neighbour
    has no code, so the array may fill it. Placement gives it its coordinates.

    ```mlir
    %taps = spatial.storage dense<[3, 5]> : tensor<2xi18> -> memref<2xi18>
    %line = spatial.storage bank at <1, 2> -> memref<64xi18>
    ```
  }];
  let arguments = (ins OptionalAttr<ElementsAttr>:$contents, UnitAttr:$bank,
                       OptionalAttr<Spatial_CoordAttr>:$coord);
  let results = (outs Res<AnyStaticShapeMemRef, "", [MemAlloc]>:$result);
  let builders = [OpBuilder<
    (ins "::mlir::MemRefType":$type, "::mlir::ElementsAttr":$contents), [{
      build($_builder, $_state, type, contents, /*bank=*/false, /*coord=*/{});
    }]>];
  let assemblyFormat = [{
    (`bank` $bank^)? (`at` $coord^)? ($contents^)? attr-dict `->` type($result)
  }];
  let hasVerifier = 1;
}

def Spatial_SubroutineOp
    : Spatial_Op<"subroutine", [NoMemoryEffect, SingleBlock]> {
  let summary = "Code that is stored once and run by `spatial.call`";
  let description = [{
    Unlike a function it sees the arrays around it. It stands directly in a
    function or a core, and may use only arrays, constants and other subroutines
    from outside. It cannot name itself, so there is no recursion.

    In partitioned code the body spans partitions as a loop's does, and each of
    them calls its own part.

    ```mlir
    %twice = spatial.subroutine {
    ^bb0(%x: i18):
      %y = arith.addi %x, %x : i18
      spatial.yield %y : i18
    }
    ```
  }];
  let results = (outs Spatial_SubroutineType:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "attr-dict-with-keyword $region";
  let extraClassDeclaration = [{
    /// The values that the body gives.
    ::mlir::OperandRange getYielded() { return getBody()->back().getOperands(); }
  }];
  let hasRegionVerifier = 1;
}

def Spatial_CallOp : Spatial_Op<"call"> {
  let summary = "Runs a subroutine";
  let description = [{
    ```mlir
    %y = spatial.call %twice(%x) : (i18) -> i18
    ```
  }];
  let arguments = (ins Spatial_SubroutineType:$callee,
                       Variadic<AnyType>:$arguments);
  let results = (outs Variadic<AnyType>:$results);
  let builders = [OpBuilder<
    (ins "SubroutineOp":$callee, "::mlir::ValueRange":$arguments)>];
  let assemblyFormat = [{
    $callee `(` $arguments `)` attr-dict
    `:` functional-type($arguments, $results)
  }];
  let extraClassDeclaration = [{ SubroutineOp getSubroutine(); }];
  let hasVerifier = 1;
}

def Spatial_ComputeOp
    : Spatial_Op<"compute", [RecursiveMemoryEffects,
                             SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Runs ordinary ops in one partition";
  let description = [{
    The inputs and results all live in the partition, and the body sees them as
    plain values. From outside it may use only the partition's own memory.

    ```mlir
    %sum = spatial.compute on 1 (%x) : (!spatial.placed<i18, 1>)
        -> !spatial.placed<i18, 1> {
    ^bb0(%a: i18):
      %twice = arith.addi %a, %a : i18
      spatial.yield %twice : i18
    }
    ```
  }];
  let arguments = (ins Spatial_PartitionNumber:$partition,
                       Variadic<Spatial_PlacedType>:$inputs);
  let results = (outs Variadic<Spatial_PlacedType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `on` $partition ` ` `(` $inputs `)` attr-dict
    `:` functional-type($inputs, $results) $region
  }];
  let hasRegionVerifier = 1;
}

def Spatial_MoveOp : Spatial_Op<"move", [Pure]> {
  let summary = "Copies a value to another partition";
  let description = [{
    This is the only communication. After routing, the two partitions are
    neighbours, or are joined by the `wires` that the move goes `through`. A
    wire is a partition that does nothing but pass values from one neighbour to
    one other, so it needs to know nothing of the program.

    ```mlir
    %y = spatial.move %x : <i18, 2> to <i18, 1>
    %z = spatial.move %y through [7, 8] : <i18, 1> to <i18, 3>
    ```
  }];
  let arguments = (ins Spatial_PlacedType:$value,
      DefaultValuedOptionalAttr<ConfinedAttr<DenseI32ArrayAttr,
          [DenseArrayNonNegative<DenseI32ArrayAttr>]>, "{}">:$wires);
  let results = (outs Spatial_PlacedType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$value, "unsigned":$to,
                                 CArg<"::llvm::ArrayRef<int32_t>", "{}">:$wires)>];
  let assemblyFormat = [{
    $value (`through` $wires^)? attr-dict `:` type($value) `to` type($result)
  }];
  let extraClassDeclaration = [{
    unsigned getFrom() { return getValue().getType().getPartition(); }
    unsigned getTo() { return getType().getPartition(); }
    /// The source, the wires and the destination.
    ::llvm::SmallVector<unsigned> getPath();
  }];
  let hasVerifier = 1;
}

def Spatial_ActorOp : Spatial_Op<"actor", [
    ParentOneOf<["ForOp", "IfOp", "SubroutineOp", "WhileOp"]>]> {
  let summary = "Frees a partition from the control around a block";
  let description = [{
    The partition has no work outside the block of this op, and its work there
    begins with a receive. So its core can repeat that work for ever, and needs
    no copy of the loops, branches and calls that lead to the block.

    ```mlir
    spatial.if nonzero (%c : !spatial.placed<i18, 0>) {
      spatial.actor 1
      %y = spatial.move %x : <i18, 0> to <i18, 1>
    } else {
    }
    ```
  }];
  let arguments = (ins Spatial_PartitionNumber:$partition);
  let assemblyFormat = "$partition attr-dict";
}

def Spatial_ForOp : Spatial_Op<"for", [
    AttrSizedOperandSegments, RecursiveMemoryEffects,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "A counted loop that spans partitions";
  let description = [{
    Every partition in the body counts for itself, so a constant count costs no
    message. A run-time count is unsigned, and each of those partitions has its
    own copy of it. The body's arguments are the carried values.

    ```mlir
    %last = spatial.for 32 carry(%first : !spatial.placed<i18, 0>)
        -> !spatial.placed<i18, 0> {
    ^bb0(%x: !spatial.placed<i18, 0>):
      spatial.yield %x : !spatial.placed<i18, 0>
    }
    ```
  }];
  let arguments = (ins OptionalAttr<I64Attr>:$static_count,
                       Variadic<Spatial_PlacedType>:$counts,
                       Variadic<Spatial_PlacedType>:$inits);
  let results = (outs Variadic<Spatial_PlacedType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    ($static_count^)? (`times` `(` $counts^ `:` type($counts) `)`)?
    (`carry` `(` $inits^ `:` type($inits) `)`)? (`->` type($results)^)?
    $region attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Spatial_IterationOp
    : Spatial_Op<"iteration", [HasParent<"ForOp">,
                               MemoryEffects<[MemAlloc]>]> {
  let summary = "One partition's count of the finished passes of a loop";
  let description = [{
    The value depends on where the op stands, so it is not pure.

    ```mlir
    %i = spatial.iteration : <i18, 2>
    ```
  }];
  let results = (outs Spatial_PlacedType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Spatial_IfOp
    : Spatial_Op<"if", [NoRegionArguments, RecursiveMemoryEffects,
                        SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "A branch that spans partitions";
  let description = [{
    Every partition in either arm has its own copy of the condition, an integer
    to which it applies the test.

    ```mlir
    spatial.if negative (%c : !spatial.placed<i18, 0>) {
    } else {
    }
    ```
  }];
  let arguments = (ins Spatial_Test:$test,
                       Variadic<Spatial_PlacedType>:$conditions);
  let results = (outs Variadic<Spatial_PlacedType>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    $test ` ` `(` $conditions `:` type($conditions) `)` (`->` type($results)^)?
    $thenRegion `else` $elseRegion attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Spatial_WhileOp : Spatial_Op<"while", [SingleBlock]> {
  let summary = "A loop that spans partitions and tests a condition";
  let description = [{
    The two regions work as those of `scf.while`. The first ends in
    `spatial.condition`, the second in `spatial.yield`.

    ```mlir
    spatial.while {
      spatial.condition always
    } do {
      spatial.yield
    }
    ```
  }];
  let arguments = (ins Variadic<Spatial_PlacedType>:$inits);
  let results = (outs Variadic<Spatial_PlacedType>:$results);
  let regions = (region SizedRegion<1>:$before, SizedRegion<1>:$after);
  let assemblyFormat = [{
    (`carry` `(` $inits^ `:` type($inits) `)`)? (`->` type($results)^)?
    $before `do` $after attr-dict
  }];
  let extraClassDeclaration = [{
    ConditionOp getConditionOp();
  }];
  let hasRegionVerifier = 1;
}

def Spatial_ConditionOp : Spatial_Op<"condition", [
    AttrSizedOperandSegments, HasParent<"WhileOp">, Pure, Terminator]> {
  let summary = "Decides whether a `spatial.while` goes on";
  let description = [{
    Every partition in the loop has its own copy of the condition, unless the
    test is `always`. The carried values go to the second region if the test
    holds, and are otherwise the loop's results.
  }];
  let arguments = (ins Spatial_Test:$test,
                       Variadic<Spatial_PlacedType>:$conditions,
                       Variadic<Spatial_PlacedType>:$values);
  let assemblyFormat = [{
    $test (` ` `(` $conditions^ `:` type($conditions) `)`)?
    (`carry` `(` $values^ `:` type($values) `)`)? attr-dict
  }];
}

def Spatial_YieldOp : Spatial_Op<"yield", [
    ParentOneOf<["ComputeOp", "ForOp", "IfOp", "SubroutineOp", "WhileOp"]>,
    Pure, Terminator]> {
  let summary = "Gives the results of a region";
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ /* No operands. */ }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

#endif // ESPALIER_DIALECT_SPATIAL_PARTITIONOPS_TD
