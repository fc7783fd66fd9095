//===- Lanes.cpp - Scalars for vectors and complex numbers ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Lanes.h"
#include "Rewrites.h"

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::input;

static SmallVector<Type> getLaneTypes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return SmallVector<Type>(2, complex.getElementType());
  if (auto vector = dyn_cast<VectorType>(type); vector && !vector.isScalable())
    return SmallVector<Type>(vector.getNumElements(), vector.getElementType());
  if (auto array = dyn_cast<MemRefType>(type))
    return llvm::map_to_vector(
        getLaneTypes(array.getElementType()),
        [&](Type lane) -> Type { return array.clone(lane); });
  return {type};
}

static std::string getLaneName(StringRef name, size_t lane) {
  return (name + ".lane" + Twine(lane)).str();
}

/// Does `op` once for each lane. An operand of one lane serves them all, and a
/// result of one lane is the same in all.
static Lanes repeatForLanes(OpBuilder &builder, Operation *op,
                            ArrayRef<ValueRange> operands) {
  auto types = llvm::map_to_vector(op->getResultTypes(), getLaneTypes);
  size_t count = types.empty() ? 1 : types.front().size();
  if (types.empty())
    for (ValueRange lanes : operands)
      count = std::max(count, lanes.size());
  Lanes results(count * types.size());
  for (size_t lane : llvm::seq(count)) {
    Operation *copy = op->clone();
    for (auto [operand, lanes] : llvm::zip(copy->getOpOperands(), operands))
      operand.set(lanes[lane % lanes.size()]);
    for (auto [number, result] : llvm::enumerate(copy->getResults())) {
      result.setType(types[number].front());
      results[number * count + lane] = result;
    }
    if (auto global = dyn_cast<memref::GetGlobalOp>(copy))
      global.setName(getLaneName(global.getName(), lane));
    builder.insert(copy);
  }
  return results;
}

static void splitGlobal(OpBuilder &builder, memref::GlobalOp global) {
  SmallVector<Type> types = getLaneTypes(global.getType());
  auto contents =
      dyn_cast_or_null<DenseElementsAttr>(global.getInitialValueAttr());
  for (auto [lane, type] : llvm::enumerate(types)) {
    memref::GlobalOp copy = global.clone();
    copy.setSymName(getLaneName(global.getSymName(), lane));
    copy.setType(cast<MemRefType>(type));
    if (contents) {
      SmallVector<Attribute> parts;
      for (Attribute pair : contents.getValues<Attribute>())
        parts.push_back(cast<ArrayAttr>(pair)[lane]);
      copy.setInitialValueAttr(DenseElementsAttr::get(
          contents.getType().clone(getElementTypeOrSelf(type)), parts));
    }
    builder.insert(copy);
  }
}

static FailureOr<Lanes> buildLanes(ImplicitLocOpBuilder &builder, Operation *op,
                                   ArrayRef<ValueRange> operands) {
  auto getConstants = [&](auto &&attributes) {
    Lanes lanes;
    for (Attribute lane : attributes)
      lanes.push_back(
          arith::ConstantOp::create(builder, cast<TypedAttr>(lane)));
    return lanes;
  };
  if (isa<vector::VectorDialect>(op->getDialect()))
    return buildVectorLanes(builder, op, operands);
  if (DenseElementsAttr dense; matchPattern(op, m_Constant(&dense)))
    return getConstants(dense.getValues<Attribute>());
  if (auto constant = dyn_cast<complex::ConstantOp>(op))
    return getConstants(constant.getValue());
  if (isa<complex::CreateOp>(op))
    return Lanes{operands[0][0], operands[1][0]};
  if (isa<complex::ReOp, complex::ImOp>(op))
    return Lanes{operands[0][isa<complex::ImOp>(op)]};
  if (auto global = dyn_cast<memref::GlobalOp>(op)) {
    splitGlobal(builder, global);
    return Lanes();
  }
  if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op)) {
    Lanes all = repeatForLanes(builder, op, operands);
    size_t count = operands[0].size();
    Lanes lanes(ArrayRef(all).take_front(count));
    for (size_t first = count; first < all.size(); first += count)
      lanes.push_back(all[first]);
    return lanes;
  }
  if (op->getNumRegions() == 0 &&
      (op->hasTrait<OpTrait::Scalarizable>() ||
       isa<memref::MemRefDialect>(op->getDialect()) ||
       isa<ub::PoisonOp, dataflow::KeepOp>(op)))
    return repeatForLanes(builder, op, operands);
  return failure();
}

namespace {
struct SplitIntoLanes : ConversionPattern {
  SplitIntoLanes(const TypeConverter &types, MLIRContext *context)
      : ConversionPattern(types, MatchAnyOpTypeTag(), /*benefit=*/0, context) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (!op->getDialect())
      return failure();
    ImplicitLocOpBuilder builder(op->getLoc(), rewriter);
    FailureOr<Lanes> lanes = buildLanes(builder, op, operands);
    if (failed(lanes))
      return failure();
    SmallVector<SmallVector<Value>> results;
    ArrayRef<Value> rest = *lanes;
    for (Type type : op->getResultTypes()) {
      results.emplace_back(rest.take_front(getLaneTypes(type).size()));
      rest = rest.drop_front(results.back().size());
    }
    rewriter.replaceOpWithMultiple(op, std::move(results));
    return success();
  }
};
} // namespace

/// Upstream takes a masked reduction only to LLVM. Here the lanes that are
/// masked off leave the running value as it is.
static LogicalResult unmaskReduction(vector::MaskOp mask,
                                     PatternRewriter &rewriter) {
  auto op = dyn_cast_or_null<vector::ReductionOp>(mask.getMaskableOp());
  if (!op)
    return failure();
  Location loc = op.getLoc();
  Value sum = op.getAcc(), any;
  for (int64_t lane : llvm::seq(op.getSourceVectorType().getNumElements())) {
    Value next = vector::ExtractOp::create(rewriter, loc, op.getVector(), lane);
    Value taken =
        vector::ExtractOp::create(rewriter, loc, mask.getMask(), lane);
    if (!sum) {
      sum = arith::ConstantOp::create(rewriter, loc,
                                      rewriter.getZeroAttr(op.getType()));
      any = arith::ConstantIntOp::create(rewriter, loc, 0, 1);
    }
    Value combined =
        vector::makeArithReduction(rewriter, loc, op.getKind(), sum, next);
    if (any) {
      combined = arith::SelectOp::create(rewriter, loc, any, combined, next);
      any = arith::OrIOp::create(rewriter, loc, any, taken);
    }
    sum = arith::SelectOp::create(rewriter, loc, taken, combined, sum);
  }
  rewriter.replaceOp(mask, sum);
  return success();
}

/// The choices are upstream's defaults, which fix the order of sums.
static LogicalResult lowerCompoundVectorOps(ModuleOp module) {
  using namespace vector;
  RewritePatternSet patterns(module.getContext());
  populateVectorContractLoweringPatterns(patterns, VectorContractLowering::Dot);
  populateVectorMultiReductionLoweringPatterns(
      patterns, VectorMultiReductionLowering::InnerParallel);
  populateVectorScanLoweringPatterns(patterns);
  populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  patterns.add(unmaskReduction);
  return applyPatternsGreedily(module, std::move(patterns));
}

LogicalResult input::splitIntoLanes(ModuleOp module) {
  if (failed(lowerCompoundVectorOps(module)))
    return failure();
  MLIRContext *context = module.getContext();
  TypeConverter types;
  types.addConversion([](Type type, SmallVectorImpl<Type> &lanes) {
    lanes.append(getLaneTypes(type));
    return success();
  });
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      return types.isSignatureLegal(function.getFunctionType());
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      return types.isLegal(global.getType());
    return types.isLegal(op) && !isa<vector::PrintOp>(op);
  });
  RewritePatternSet patterns(context);
  patterns.add<SplitIntoLanes>(types, context);
  populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns,
                                                                 types);
  populateCallOpTypeConversionPattern(patterns, types);
  populateReturnOpTypeConversionPattern(patterns, types);
  scf::populateSCFStructuralTypeConversions(types, patterns);
  return applyPartialConversion(module, target, std::move(patterns));
}
