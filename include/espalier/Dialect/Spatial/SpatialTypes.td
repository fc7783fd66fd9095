//===- SpatialTypes.td - Spatial types and attributes ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_SPATIAL_SPATIALTYPES_TD
#define ESPALIER_DIALECT_SPATIAL_SPATIALTYPES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Spatial_Dialect : Dialect {
  let name = "spatial";
  let cppNamespace = "::espalier::spatial";
  let summary = "Programs spread over the cores of an array";
  let description = [{
    The dialect holds a program in three successive forms.

    1. **Annotated.** Ordinary code, in which `at`, `on` and memory spaces name
       partitions.
    2. **Partitioned.** Still one sequential program, but every value has a
       placed type, all work is in `compute` regions, and only `move` crosses
       partitions. The order of the ops is the one order of all messages.
    3. **A network** of cores that send and receive over channels.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let discardableAttrs = (ins "::espalier::spatial::FabricAttr":$fabric);
  let hasOperationAttrVerify = 1;
  let extraClassDeclaration = [{
  private:
    void registerTypesAndAttributes();
  }];
}

def Spatial_PlacedType : TypeDef<Spatial_Dialect, "Placed"> {
  let mnemonic = "placed";
  let summary = "a value that lives in one partition";
  let description = [{
    `!spatial.placed<i18, 2>` is an `i18` in partition 2. Only ops of that
    partition can use it.
  }];
  let parameters = (ins "::mlir::Type":$valueType, "unsigned":$partition);
  let builders = [TypeBuilderWithInferredContext<
    (ins "::mlir::Type":$valueType, "unsigned":$partition), [{
      return $_get(valueType.getContext(), valueType, partition);
    }]>];
  let assemblyFormat = "`<` $valueType `,` $partition `>`";
  let genVerifyDecl = 1;
}

def Spatial_SubroutineType : TypeDef<Spatial_Dialect, "Subroutine"> {
  let mnemonic = "subroutine";
  let summary = "the name by which a subroutine is called";
}

class Spatial_Attr<string name, string attrMnemonic>
    : AttrDef<Spatial_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Spatial_PartitionAttr : Spatial_Attr<"Partition", "partition"> {
  let summary = "The memory space of an array that lives in one partition";
  let description = [{ `memref<16xi18, #spatial.partition<2>>` }];
  let parameters = (ins "unsigned":$id);
  let assemblyFormat = "`<` $id `>`";
}

def Spatial_DistributionAttr : Spatial_Attr<"Distribution", "distribution"> {
  let summary = "The memory space of an array that is cut into pieces";
  let description = [{
    Piece `k` ends before element `ends[k]` and lives in `partitions[k]`, or in
    a partition to be inferred if that is -1.

    `memref<24xi18, #spatial.distribution<ends = [12, 24], partitions = [0, -1]>>`
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$ends,
                        ArrayRefParameter<"int64_t">:$partitions);
  let assemblyFormat = [{
    `<` `ends` `=` `[` $ends `]` `,` `partitions` `=` `[` $partitions `]` `>`
  }];
  let genVerifyDecl = 1;
}

def Spatial_CoordAttr : Spatial_Attr<"Coord", "coord"> {
  let summary = "The row and column of a core";
  let parameters = (ins "unsigned":$row, "unsigned":$column);
  let assemblyFormat = "`<` $row `,` $column `>`";
}

def Spatial_FabricAttr : Spatial_Attr<"Fabric", "fabric"> {
  let summary = "The array that a module is mapped to";
  let description = [{
    A mesh of cores, each linked to its four neighbours and holding `capacity`
    words of code and data. Cores on the edge can reach the host. On a `torus`
    opposite edges are linked too. A `dead` core neither computes nor relays.
    If `input` and `output` are given, only those two cores reach the host. The
    module carries the attribute as `spatial.fabric`.

    `costs` estimates sizes in words. A key is an op's name, or `default` for
    the ops that have none. `NAME.shared` is paid once by each core that uses
    the op, as for a subroutine. A fabric has banks (see `spatial.storage`) if
    `spatial.bank` says what an access to one takes.

    ```mlir
    #spatial.fabric<rows = 2, columns = 3, capacity = 64,
                    torus = true, dead = [#spatial.coord<0, 1>],
                    costs = {default = 1.0, arith.divsi.shared = 12.0}>
    ```
  }];
  let parameters = (ins "unsigned":$rows, "unsigned":$columns,
                        "unsigned":$capacity,
                        DefaultValuedParameter<"bool", "false">:$torus,
                        OptionalParameter<"::mlir::ArrayAttr">:$dead,
                        OptionalParameter<"::mlir::DictionaryAttr">:$costs,
                        OptionalParameter<"CoordAttr">:$input,
                        OptionalParameter<"CoordAttr">:$output);
  let assemblyFormat = "`<` struct(params) `>`";
  let extraClassDeclaration = [{
    /// The words that each op of this name takes.
    double getCost(::llvm::StringRef opName) const;
    /// The words that a core spends once if it has any op of this name.
    double getSharedCost(::llvm::StringRef opName) const;
    /// The words that an access to a bank takes, if the fabric has banks.
    std::optional<double> getBankCost() const;
  }];
  let genVerifyDecl = 1;
}

def Spatial_Test : I32EnumAttr<"Test", "what a branch asks of its condition", [
    I32EnumAttrCase<"NonZero", 0, "nonzero">,
    I32EnumAttrCase<"Zero", 1, "zero">,
    I32EnumAttrCase<"Negative", 2, "negative">,
    I32EnumAttrCase<"NonNegative", 3, "nonnegative">,
    I32EnumAttrCase<"Always", 4, "always">]> {
  let cppNamespace = "::espalier::spatial";
}

#endif // ESPALIER_DIALECT_SPATIAL_SPATIALTYPES_TD
