//===- LoopBuilder.cpp - Control flow and arrays of items -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "LoopBuilder.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "passes/Common/Arrays.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

Value LoopBuilder::index(int64_t value) {
  return arith::ConstantIndexOp::create(*this, value);
}

Value LoopBuilder::boolean(bool value) {
  return arith::ConstantOp::create(*this, getBoolAttr(value));
}

Value LoopBuilder::add(Value lhs, Value rhs) {
  return createOrFold<arith::AddIOp>(lhs, rhs);
}

Value LoopBuilder::compare(Predicate predicate, Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}

Value LoopBuilder::both(Value lhs, Value rhs) {
  return createOrFold<arith::AndIOp>(lhs, rhs);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Values LoopBuilder::branch(Value condition, Arm whenTrue, Arm whenFalse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? whenTrue() : whenFalse();
  auto yield = [&](Arm arm) {
    return [this, arm](OpBuilder &, Location) {
      scf::YieldOp::create(*this, arm());
    };
  };
  return scf::IfOp::create(*this, condition, yield(whenTrue), yield(whenFalse))
      .getResults();
}

void LoopBuilder::when(Value condition, function_ref<void()> arm) {
  branch(
      condition,
      [&] {
        arm();
        return Values();
      },
      [] { return Values(); });
}

Values LoopBuilder::dispatch(Value position, ArrayRef<unsigned> ends,
                             function_ref<Values(unsigned)> arm) {
  if (ends.size() == 1)
    return arm(0);
  unsigned half = ends.size() / 2;
  return branch(
      compare(Predicate::slt, position, index(ends[half - 1])),
      [&] { return dispatch(position, ends.take_front(half), arm); },
      [&] {
        return dispatch(position, ends.drop_front(half),
                        [&](unsigned number) { return arm(half + number); });
      });
}

Values LoopBuilder::dispatch(Value position, unsigned count,
                             function_ref<Values(unsigned)> arm) {
  return dispatch(position, llvm::to_vector(llvm::seq_inclusive(1U, count)),
                  arm);
}

Values LoopBuilder::repeat(ValueRange carried,
                           function_ref<Values(ValueRange)> body) {
  return scf::WhileOp::create(
             *this, carried.getTypes(), carried,
             [&](OpBuilder &, Location, ValueRange arguments) {
               Values next = body(arguments);
               scf::ConditionOp::create(*this, next.front(),
                                        ArrayRef(next).drop_front());
             },
             [&](OpBuilder &, Location, ValueRange arguments) {
               scf::YieldOp::create(*this, arguments);
             })
      .getResults();
}

Values LoopBuilder::count(Value begin, Value end, ValueRange carried,
                          function_ref<Values(Value, ValueRange)> body) {
  return scf::ForOp::create(
             *this, begin, end, index(1), carried,
             [&](OpBuilder &, Location, Value position, ValueRange arguments) {
               scf::YieldOp::create(*this, body(position, arguments));
             })
      .getResults();
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

Values LoopBuilder::conform(ValueRange values, TypeRange types) {
  Values conforming(values);
  for (auto [value, type] : llvm::zip_equal(conforming, types))
    if (value.getType() != type)
      value = memref::CastOp::create(*this, type, value);
  return conforming;
}

Value LoopBuilder::getLength(Value array) {
  return createOrFold<memref::DimOp>(array, 0);
}

Value LoopBuilder::allocate(Type element, ValueRange sizes) {
  return memref::AllocOp::create(*this, getAsOpFoldResult(sizes), element);
}

Value LoopBuilder::allocate(Value length, Type element) {
  Values sizes = {length};
  if (auto row = dyn_cast<MemRefType>(element)) {
    for (int64_t size : row.getShape())
      sizes.push_back(index(size));
    element = row.getElementType();
  }
  return allocate(element, sizes);
}

Value LoopBuilder::allocateLike(Value length, Value array) {
  SmallVector<Value> sizes = getArraySizes(*this, getLoc(), array);
  sizes.front() = length;
  return allocate(getElementTypeOrSelf(array), sizes);
}

void LoopBuilder::release(ValueRange values) {
  for (Value value : values)
    if (isa<MemRefType>(value.getType()))
      memref::DeallocOp::create(*this, value);
}

void LoopBuilder::copy(Value from, Value fromBegin, Value to, Value toBegin,
                       Value length) {
  SmallVector<Value> sizes = getArraySizes(*this, getLoc(), from);
  sizes.front() = length;
  forEachIndex(*this, getLoc(), sizes, [&](OpBuilder &, ValueRange indices) {
    auto shift = [&](Value begin) {
      return join(add(begin, indices[0]), indices.drop_front());
    };
    Value element = memref::LoadOp::create(*this, from, shift(fromBegin));
    memref::StoreOp::create(*this, element, to, shift(toBegin));
  });
}

void LoopBuilder::copy(Value from, Value to) {
  forEachIndex(*this, getLoc(), getArraySizes(*this, getLoc(), from),
               [&](OpBuilder &, ValueRange indices) {
                 memref::StoreOp::create(
                     *this, memref::LoadOp::create(*this, from, indices), to,
                     indices);
               });
}

Value LoopBuilder::duplicate(Value array) {
  Value twin = allocate(getElementTypeOrSelf(array),
                        getArraySizes(*this, getLoc(), array));
  copy(array, twin);
  return conform(twin, array.getType()).front();
}

Value LoopBuilder::slice(Value array, Value begin, Value length) {
  Value stretch = allocateLike(length, array);
  copy(array, begin, stretch, index(0), length);
  return stretch;
}

Values LoopBuilder::getElements(ValueRange arrays, Value position) {
  return llvm::map_to_vector<4>(arrays, [&](Value array) -> Value {
    if (cast<MemRefType>(array.getType()).getRank() == 1)
      return memref::LoadOp::create(*this, array, position);
    SmallVector<Value> sizes = getArraySizes(*this, getLoc(), array);
    Value row =
        allocate(getElementTypeOrSelf(array), ArrayRef(sizes).drop_front());
    fillArray(
        *this, getLoc(), row, [&](OpBuilder &, ValueRange indices) -> Value {
          return memref::LoadOp::create(*this, array, join(position, indices));
        });
    return row;
  });
}

void LoopBuilder::setElements(ValueRange arrays, Value position,
                              ValueRange elements) {
  for (auto [array, element] : llvm::zip_equal(arrays, elements)) {
    if (!isa<MemRefType>(element.getType())) {
      memref::StoreOp::create(*this, element, array, position);
      continue;
    }
    forEachIndex(*this, getLoc(), getArraySizes(*this, getLoc(), element),
                 [&](OpBuilder &, ValueRange indices) {
                   memref::StoreOp::create(
                       *this, memref::LoadOp::create(*this, element, indices),
                       array, join(position, indices));
                 });
  }
}
