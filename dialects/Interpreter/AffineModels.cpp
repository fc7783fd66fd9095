//===- AffineModels.cpp - The affine dialect ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Models.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;
using namespace espalier;
using namespace espalier::interpreter;

namespace {
/// Turns affine expressions into steps, given their dimensions and symbols.
class Expander {
public:
  Expander(Translator &translator, ValueRange operands, unsigned dimensions)
      : translator(translator), operands(translator.getSlots(operands)),
        dimensions(dimensions) {}

  Slots expand(ArrayRef<AffineExpr> expressions) {
    return llvm::map_to_vector<4>(
        expressions, [&](AffineExpr expression) { return expand(expression); });
  }

private:
  Slot expand(AffineExpr expression);

  Translator &translator;
  Slots operands;
  unsigned dimensions;
};
} // namespace

static APInt apply(AffineExprKind kind, const APInt &lhs, const APInt &rhs) {
  using llvm::APIntOps::RoundingSDiv;
  switch (kind) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::CeilDiv:
    return RoundingSDiv(lhs, rhs, APInt::Rounding::UP);
  case AffineExprKind::FloorDiv:
    return RoundingSDiv(lhs, rhs, APInt::Rounding::DOWN);
  default:
    return lhs - rhs * apply(AffineExprKind::FloorDiv, lhs, rhs);
  }
}

Slot Expander::expand(AffineExpr expression) {
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return operands[dimensions + symbol.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return emitConstant(translator, APInt(64, constant.getValue()));
  Slot result = translator.addSlot();
  auto binary = cast<AffineBinaryOpExpr>(expression);
  Slot lhs = expand(binary.getLHS());
  Slot rhs = expand(binary.getRHS());
  translator.emit([=, kind = binary.getKind()](Process &process) {
    const Scalar &a = process[lhs];
    const Scalar &b = process[rhs];
    bool divides = kind != AffineExprKind::Add && kind != AffineExprKind::Mul;
    if (divides && !requireDivisor(process, b))
      return;
    process[result].set(apply(kind, a.bits, b.bits),
                        a.poison ? a.poison : b.poison);
  });
  return result;
}

static Slots emitMap(Translator &translator, AffineMap map,
                     ValueRange operands) {
  return Expander(translator, operands, map.getNumDims())
      .expand(map.getResults());
}

/// Gives `result` the largest or smallest result of `map`, and returns it.
static Slot emitExtreme(Translator &translator, AffineMap map,
                        ValueRange operands, bool isLargest, Slot result) {
  translator.emit(
      [=, slots = emitMap(translator, map, operands)](Process &process) {
        const Scalar *best = &process[slots.front()];
        for (Slot slot : slots) {
          const Scalar &value = process[slot];
          if (value.poison ||
              (!best->poison && value.bits.sgt(best->bits) == isLargest))
            best = &value;
        }
        process[result].set(best->bits, best->poison);
      });
  return result;
}

static void translateFor(AffineForOp op, Translator &translator) {
  Slot counter =
      emitExtreme(translator, op.getLowerBoundMap(), op.getLowerBoundOperands(),
                  /*isLargest=*/true, translator.getSlot(op.getInductionVar()));
  Slot limit =
      emitExtreme(translator, op.getUpperBoundMap(), op.getUpperBoundOperands(),
                  /*isLargest=*/false, translator.addSlot());
  translator.emitCopy(op.getInits(), op.getRegionIterArgs());
  translator.emitLoop(
      counter, limit, emitConstant(translator, APInt(64, op.getStepAsInt())),
      /*isUnsigned=*/false,
      [&] { translator.emitRegion(op.getRegion(), op.getRegionIterArgs()); });
  translator.emitCopy(op.getRegionIterArgs(), op.getResults());
}

static void translateParallel(AffineParallelOp op, Translator &translator) {
  if (op.getNumResults() != 0) {
    translator.reject() << "the interpreter cannot run the reductions of "
                           "'affine.parallel'; apply --lower-affine first";
    return;
  }
  Slots lower, upper, steps;
  for (auto [loop, step] : llvm::enumerate(op.getSteps())) {
    lower.push_back(emitExtreme(translator, op.getLowerBoundMap(loop),
                                op.getLowerBoundsOperands(), /*isLargest=*/true,
                                translator.addSlot()));
    upper.push_back(emitExtreme(translator, op.getUpperBoundMap(loop),
                                op.getUpperBoundsOperands(),
                                /*isLargest=*/false, translator.addSlot()));
    steps.push_back(emitConstant(translator, APInt(64, step)));
  }
  emitLoopNest(translator, op.getIVs(), lower, upper, steps,
               [&] { translator.emitBody(*op.getBody()); });
}

static void translateIf(AffineIfOp op, Translator &translator) {
  IntegerSet set = op.getIntegerSet();
  Slots slots = Expander(translator, op.getOperands(), set.getNumDims())
                    .expand(set.getConstraints());
  Slot condition = translator.addSlot();
  translator.emit([=, equalities = set.getEqFlags()](Process &process) {
    bool holds = true;
    for (auto [slot, isEquality] : llvm::zip_equal(slots, equalities)) {
      const Scalar &value = process[slot];
      if (!process.require(value, "the condition"))
        return;
      holds &= isEquality ? value.bits.isZero() : value.bits.isNonNegative();
    }
    process[condition].set(APInt(1, holds));
  });
  emitIf(translator, condition, op);
}

static void defineAffine(MLIRContext *context, AffineDialect *) {
  define<AffineForOp, translateFor>(context);
  define<AffineParallelOp, translateParallel>(context);
  define<AffineIfOp, translateIf>(context);
  define<AffineApplyOp, AffineMinOp, AffineMaxOp>(
      context, [](auto op, Translator &translator) {
        emitExtreme(translator, op.getMap(), op.getOperands(),
                    std::is_same_v<decltype(op), AffineMaxOp>,
                    translator.getSlot(op));
      });
  define<AffineLoadOp>(context, [](auto op, Translator &translator) {
    emitLoad(translator, op.getMemRef(),
             emitMap(translator, op.getAffineMap(), op.getMapOperands()), op);
  });
  define<AffineStoreOp>(context, [](auto op, Translator &translator) {
    emitStore(translator, op.getMemRef(),
              emitMap(translator, op.getAffineMap(), op.getMapOperands()),
              op.getValue());
  });
}

void interpreter::registerAffineModels(DialectRegistry &registry) {
  registry.addExtension(defineAffine);
}
