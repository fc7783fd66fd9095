//===- Dsp.cpp - What the ops tell Espalier -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Dsp.h"

#include "DspDialect.cpp.inc"

#define GET_OP_CLASSES
#include "DspOps.cpp.inc"

using namespace mlir;
using namespace espalier;

void dsp::DspDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "DspOps.cpp.inc"
      >();
}

/// Squares and multiplies, on numbers or on code.
template <typename T>
static T raise(T one, const T &base, const APInt &exponent,
               function_ref<T(T, T)> multiply) {
  T result = std::move(one);
  for (unsigned bit = exponent.getActiveBits(); bit-- > 0;) {
    result = multiply(result, result);
    if (exponent[bit])
      result = multiply(result, base);
  }
  return result;
}

LogicalResult dsp::PowerOp::partiallyEvaluate(pe::EvaluationContext &context) {
  std::optional<APInt> exponent =
      pe::getStaticInteger(context.lookup(getExponent()));
  if (!exponent) {
    context.residualize(*this);
    return success();
  }
  // The builder folds what is known, and shares equal products.
  pe::ResidualBuilder &builder = context.getEvaluator().getBuilder();
  auto multiply = [&](pe::PartialValue lhs, pe::PartialValue rhs) {
    return builder.emit<arith::MulIOp>(getLoc(),
                                       builder.materialize(lhs, getLoc()),
                                       builder.materialize(rhs, getLoc()));
  };
  context.bind(getResult(),
               raise<pe::PartialValue>(IntegerAttr::get(getType(), 1),
                                       context.lookup(getBase()), *exponent,
                                       multiply));
  return success();
}

void dsp::PowerOp::translate(interpreter::Translator &translator) {
  translator.emit([base = translator.getSlot(getBase()),
                   exponent = translator.getSlot(getExponent()),
                   result = translator.getSlot(getResult())](
                      interpreter::Process &process) {
    process[result].set(raise<APInt>(APInt(32, 1), process[base].bits,
                                     process[exponent].bits,
                                     std::multiplies()));
  });
}

OpFoldResult dsp::RootOp::fold(FoldAdaptor operands) {
  if (auto value = dyn_cast_if_present<IntegerAttr>(operands.getValue()))
    return IntegerAttr::get(getType(), value.getValue().sqrt());
  return {};
}

void dsp::RootOp::translate(interpreter::Translator &translator) {
  translator.emit([value = translator.getSlot(getValue()),
                   result = translator.getSlot(getResult())](
                      interpreter::Process &process) {
    process[result].set(process[value].bits.sqrt());
  });
}

spatial::CoordAttr dsp::RootOp::getRequiredCoord() {
  return spatial::CoordAttr::get(getContext(), 1, 1);
}

spatial::CoordAttr dsp::TileOp::getCoreCoord() {
  return spatial::CoordAttr::get(getContext(), getRow(), getColumn());
}

FailureOr<unsigned> dsp::TileOp::measureWords() { return getCode().size(); }
