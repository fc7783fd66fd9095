//===- LinkBuilder.cpp - Code that moves words over links -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A number that is wider than a word crosses as limbs, lowest first. They are
// those that espalier-split-integers computes with, so the shifts cost nothing.
//
//===----------------------------------------------------------------------===//

#include "LinkBuilder.h"
#include "dialects/Spatial/PortOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "target/Host/Limbs.h"

using namespace mlir;
using namespace espalier;

Value LinkBuilder::constant(int64_t value) {
  return arith::ConstantIntOp::create(*this, word, value);
}

Value LinkBuilder::test(arith::CmpIPredicate predicate, Value value) {
  return arith::CmpIOp::create(*this, predicate, value, constant(0));
}

Value LinkBuilder::toIndex(Value value) {
  return createOrFold<arith::IndexCastOp>(getIndexType(), value);
}

LinkBuilder::Values LinkBuilder::branch(Value condition,
                                        function_ref<Values()> buildThen,
                                        function_ref<Values()> buildElse) {
  // The arms tell the types.
  std::array<Region, 2> arms;
  Values results;
  for (auto [arm, build] : llvm::zip(arms, std::array{buildThen, buildElse})) {
    InsertionGuard guard(*this);
    setInsertionPointToEnd(&arm.emplaceBlock());
    results = build();
    scf::YieldOp::create(*this, results);
  }
  auto op = scf::IfOp::create(*this, ValueRange(results).getTypes(), condition,
                              /*addThenBlock=*/false, /*addElseBlock=*/false);
  op.getThenRegion().takeBody(arms[0]);
  op.getElseRegion().takeBody(arms[1]);
  return op.getResults();
}

void LinkBuilder::when(Value condition, function_ref<void()> buildThen) {
  auto op = scf::IfOp::create(*this, condition, /*withElseRegion=*/false);
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  buildThen();
}

LinkBuilder::Values
LinkBuilder::repeat(ValueRange first,
                    function_ref<Values(ValueRange)> buildBody) {
  auto loop =
      scf::WhileOp::create(*this, first.getTypes(), first,
                           /*beforeBuilder=*/nullptr, /*afterBuilder=*/nullptr);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBeforeBody());
  Values next = buildBody(loop.getBeforeArguments());
  scf::ConditionOp::create(*this, next.front(), ValueRange(next).drop_front());
  setInsertionPointToStart(loop.getAfterBody());
  scf::YieldOp::create(*this, ValueRange(loop.getAfterArguments()));
  return loop.getResults();
}

void LinkBuilder::put(unsigned port, Value value) {
  spatial::PutOp::create(*this, port, value);
}

Value LinkBuilder::get(unsigned port) {
  return spatial::GetOp::create(*this, word, port);
}

unsigned LinkBuilder::getBits(Type number) const {
  return number.isIndex() ? word.getWidth() : number.getIntOrFloatBitWidth();
}

int64_t LinkBuilder::countWords(Type type) const {
  if (auto array = dyn_cast<MemRefType>(type))
    return array.getNumElements() * countWords(array.getElementType());
  unsigned bits = getBits(type);
  return bits <= word.getWidth() ? 1 : llvm::divideCeil(bits, host::limbBits);
}

void LinkBuilder::forEachElement(Value array,
                                 function_ref<void(ValueRange)> buildBody) {
  InsertionGuard guard(*this);
  Values indices;
  for (int64_t extent : cast<MemRefType>(array.getType()).getShape()) {
    Value first = arith::ConstantIndexOp::create(*this, 0);
    Value end = arith::ConstantIndexOp::create(*this, extent);
    auto loop = scf::ForOp::create(*this, first, end,
                                   arith::ConstantIndexOp::create(*this, 1));
    setInsertionPointToStart(loop.getBody());
    indices.push_back(loop.getInductionVar());
  }
  buildBody(indices);
}

void LinkBuilder::putValue(unsigned port, Value value) {
  Type type = value.getType();
  if (isa<MemRefType>(type))
    return forEachElement(value, [&](ValueRange indices) {
      putValue(port, memref::LoadOp::create(*this, value, indices));
    });
  if (isa<FloatType>(type))
    value =
        arith::BitcastOp::create(*this, getIntegerType(getBits(type)), value);
  if (countWords(type) == 1)
    return put(port,
               convertScalarToDtype(*this, getLoc(), value, word,
                                    /*isUnsignedCast=*/type.isInteger(1)));
  for (int64_t limb : llvm::seq(countWords(type))) {
    Value shifted = createOrFold<arith::ShRUIOp>(
        value, arith::ConstantIntOp::create(*this, value.getType(),
                                            limb * host::limbBits));
    Value low =
        arith::TruncIOp::create(*this, getIntegerType(host::limbBits), shifted);
    put(port, createOrFold<arith::ExtUIOp>(word, low));
  }
}

Value LinkBuilder::getNumber(unsigned port, Type type) {
  if (type.isIndex())
    return toIndex(get(port));
  Type bits = getIntegerType(getBits(type));
  Value value;
  for (int64_t limb : llvm::seq(countWords(type))) {
    Value part = get(port);
    if (countWords(type) > 1)
      part =
          createOrFold<arith::TruncIOp>(getIntegerType(host::limbBits), part);
    part = createOrFold<arith::ShLIOp>(
        convertScalarToDtype(*this, getLoc(), part, bits,
                             /*isUnsignedCast=*/true),
        arith::ConstantIntOp::create(*this, bits, limb * host::limbBits));
    value = value ? arith::OrIOp::create(*this, value, part) : part;
  }
  return type == bits ? value : arith::BitcastOp::create(*this, type, value);
}

void LinkBuilder::copyWords(unsigned from, unsigned to, int64_t count) {
  auto loop =
      scf::ForOp::create(*this, constant(0), constant(count), constant(1));
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  put(to, get(from));
}

void LinkBuilder::getArray(unsigned port, Value array) {
  forEachElement(array, [&](ValueRange indices) {
    Value element = getNumber(port, getElementTypeOrSelf(array));
    memref::StoreOp::create(*this, element, array, indices);
  });
}
