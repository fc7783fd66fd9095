//===- SizeGuard.cpp - The limit on a program's operations ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "SizeGuard.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
using namespace espalier;

/// The operations that one on `type` becomes: one for each element of a vector,
/// and for each pair of words in a product of huge integers.
static uint64_t getWeight(Type type) {
  constexpr uint64_t wordBits = 64, mostPlainBits = 4096;
  auto vector = dyn_cast<VectorType>(type);
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  uint64_t words = integer && integer.getWidth() > mostPlainBits
                       ? integer.getWidth() / wordBits
                       : 1;
  uint64_t weight = words * words;
  for (int64_t size : vector ? vector.getShape() : ArrayRef<int64_t>())
    weight = llvm::SaturatingMultiply<uint64_t>(weight, size);
  return weight;
}

static LogicalResult checkSize(ModuleOp module, uint64_t mostOps) {
  uint64_t count = 0;
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    uint64_t weight = 1;
    for (Type type : op->getResultTypes())
      weight = std::max(weight, getWeight(type));
    for (Type type : op->getOperandTypes())
      weight = std::max(weight, getWeight(type));
    count = llvm::SaturatingAdd(count, weight);
    if (count <= mostOps)
      return WalkResult::advance();
    return emitError(op->getLoc())
           << "by here the program has more than " << mostOps
           << " operations; --max-ops raises the limit";
  });
  return failure(result.wasInterrupted());
}

namespace {
struct SizeGuard final : PassInstrumentation {
  SizeGuard(ModuleOp module, uint64_t mostOps)
      : module(module), mostOps(mostOps) {}

  void runAfterPass(Pass *pass, Operation *op) override {
    if (op == module && failed(checkSize(module, mostOps)))
      signalPassFailure(pass);
  }

  ModuleOp module;
  uint64_t mostOps;
};
} // namespace

LogicalResult driver::guardSize(PassManager &pm, ModuleOp module,
                                uint64_t mostOps) {
  pm.addInstrumentation(std::make_unique<SizeGuard>(module, mostOps));
  return checkSize(module, mostOps);
}
