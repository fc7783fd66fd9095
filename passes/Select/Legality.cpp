//===- Legality.cpp - What the selector accepts ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selector.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

static bool fitsWord(Type type) {
  return type.isIndex() ||
         isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) ||
         (type.isSignlessInteger() && getWidth(type) - 1 < 64);
}

static bool isSelectable(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref ? fitsWord(memref.getElementType()) && memref.isStrided()
                : fitsWord(type);
}

static bool isSelectable(Operation *op) {
  using namespace memref;
  if (isa<ModuleOp>(op->getParentOp()))
    return isa<func::FuncOp, GlobalOp>(op);
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    return truncation.getRoundingmode().value_or(
               arith::RoundingMode::to_nearest_even) ==
           arith::RoundingMode::to_nearest_even;
  if (isa<AllocOp, AllocaOp>(op))
    return cast<MemRefType>(op->getResult(0).getType())
        .getLayout()
        .isIdentity();
  if (isa<arith::BitcastOp>(op))
    return fitsWord(op->getResult(0).getType());
  if (isa_and_present<arith::ArithDialect>(op->getDialect()))
    return !isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op);
  return isa<
      math::SqrtOp, math::AbsFOp, math::RoundEvenOp, math::AbsIOp,
      math::CtPopOp, math::CountLeadingZerosOp, math::CountTrailingZerosOp,
      ub::PoisonOp, cf::AssertOp, func::CallOp, func::ReturnOp, scf::IfOp,
      scf::ForOp, scf::WhileOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
      scf::YieldOp, scf::ConditionOp, dataflow::ReadOp, dataflow::WriteOp,
      dataflow::PrintOp, dataflow::KeepOp, dataflow::MulShiftOp, LoadOp,
      StoreOp, GetGlobalOp, DeallocOp, DimOp, SubViewOp, CollapseShapeOp,
      ExpandShapeOp, CastOp, MemorySpaceCastOp, AssumeAlignmentOp, TransposeOp,
      ReinterpretCastOp, ExtractStridedMetadataOp,
      ExtractAlignedPointerAsIndexOp, AllocaScopeOp, AllocaScopeReturnOp>(op);
}

static LogicalResult checkConvention(func::FuncOp function) {
  constexpr unsigned argumentRegisters = 16;
  for (ArrayRef<Type> types :
       {function.getArgumentTypes(), function.getResultTypes()}) {
    bool fits = llvm::all_of(types, [](Type type) {
      auto memref = dyn_cast<MemRefType>(type);
      return !memref ||
             (memref.hasStaticShape() && memref.getLayout().isIdentity());
    });
    if (!fits || types.size() > argumentRegisters)
      return emitError(function.getLoc())
             << "@" << function.getName()
             << " is shared with assembly, so it may take and give at most "
             << argumentRegisters
             << " numbers and dense arrays of a fixed size";
  }
  return success();
}

static LogicalResult checkGlobal(memref::GlobalOp global) {
  int64_t size = global.getType().getNumElements();
  if (size > toolkit::bankWords)
    return emitError(global.getLoc())
           << "this array has " << size << " elements, but a bank holds "
           << toolkit::bankWords;
  if (isa_and_present<DenseResourceElementsAttr, SparseElementsAttr>(
          global.getInitialValueAttr()))
    return emitError(global.getLoc()) << "the Toolkit needs the array's "
                                         "contents to be written as dense<...>";
  return success();
}

static LogicalResult checkForToolkit(Operation *op) {
  if (!isSelectable(op))
    return emitError(op->getLoc())
           << "the Toolkit cannot run '" << op->getName() << "'";
  SmallVector<Type> types(op->getResultTypes());
  auto function = dyn_cast<func::FuncOp>(op);
  if (function) {
    llvm::append_range(types, function.getArgumentTypes());
    llvm::append_range(types, function.getResultTypes());
  }
  for (Type type : types)
    if (!isSelectable(type))
      return emitError(op->getLoc())
             << "the Toolkit cannot hold a value of type " << type
             << "; its numbers have at most 64 bits";
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return checkGlobal(global);
  if (function && (function.isExternal() || function.isPublic()))
    return checkConvention(function);
  return success();
}

LogicalResult select::checkSelectable(ModuleOp module) {
  return failure(module.getBodyRegion()
                     .walk<WalkOrder::PreOrder>([](Operation *op) {
                       return WalkResult(checkForToolkit(op));
                     })
                     .wasInterrupted());
}
