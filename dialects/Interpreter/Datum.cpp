//===- Datum.cpp - Run-time values ----------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Interpreter/Datum.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::interpreter;

static bool forEachFrom(const Array &array, unsigned dimension, int64_t offset,
                        function_ref<bool(Scalar &)> visit) {
  if (dimension == array.sizes.size())
    return visit(array.buffer->elements[offset]);
  for (int64_t index = 0; index < array.sizes[dimension]; ++index)
    if (!forEachFrom(array, dimension + 1,
                     offset + index * array.strides[dimension], visit))
      return false;
  return true;
}

bool Array::forEach(function_ref<bool(Scalar &)> visit) const {
  return llvm::is_contained(sizes, 0) || forEachFrom(*this, 0, offset, visit);
}

unsigned interpreter::getWidth(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

APInt interpreter::getBits(Attribute scalar) {
  if (auto number = dyn_cast<FloatAttr>(scalar))
    return number.getValue().bitcastToAPInt();
  return cast<IntegerAttr>(scalar).getValue();
}
