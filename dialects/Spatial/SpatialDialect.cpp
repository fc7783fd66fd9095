//===- SpatialDialect.cpp - The spatial dialect ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "PortOps.h"
#include "dialects/Versioning.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

using namespace mlir;
using namespace espalier::spatial;

#include "espalier/Dialect/Spatial/SpatialDialect.cpp.inc"
#include "espalier/Dialect/Spatial/SpatialInterfaces.cpp.inc"

static ParseResult parseMessage(OpAsmParser &parser, ArrayAttr &message) {
  SmallVector<Type> types;
  if (parser.parseOptionalColonTypeList(types))
    return failure();
  message = parser.getBuilder().getTypeArrayAttr(types);
  return success();
}

static void printMessage(OpAsmPrinter &printer, Operation *,
                         ArrayAttr message) {
  if (message.empty())
    return;
  printer << " : ";
  llvm::interleaveComma(message, printer);
}

#define GET_OP_CLASSES
#include "espalier/Dialect/Spatial/SpatialOps.cpp.inc"

namespace {
struct SpatialInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return isa<AtOp, OnOp>(op);
  }
};

/// A constant hoisted out of a compute region would have no partition.
struct SpatialFolder : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;
  bool shouldMaterializeInto(Region *region) const final {
    return isa<ComputeOp, SubroutineOp>(region->getParentOp());
  }
};
} // namespace

void SpatialDialect::initialize() {
  registerTypesAndAttributes();
  addOperations<
#define GET_OP_LIST
#include "espalier/Dialect/Spatial/SpatialOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "espalier/Dialect/Spatial/PortOps.cpp.inc"
      >();
  addInterfaces<SpatialFolder, SpatialInliner, VersionedBytecode<1>>();
}

LogicalResult SpatialDialect::verifyOperationAttribute(Operation *op,
                                                       NamedAttribute attr) {
  if (attr.getName() != FabricAttrHelper::getNameStr())
    return op->emitError() << "unknown attribute " << attr.getName();
  if (!isa<ModuleOp>(op) || !isa<FabricAttr>(attr.getValue()))
    return op->emitError() << attr.getName()
                           << " must be a #spatial.fabric on a module";
  return success();
}
