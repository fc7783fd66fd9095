//===- Relieve.cpp - Dividing what must stay together ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Decompose/Relieve.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Decompose/Pieces.h"

using namespace mlir;
using namespace espalier;

bool espalier::relieveArray(spatial::StorageOp array) {
  spatial::FabricAttr fabric =
      spatial::getFabric(array->getParentOfType<ModuleOp>());
  bool mayBank =
      fabric.getBankCost() && !array.getBank() && !needsPieces(array);
  // Accesses to a bank are longer, so it must win back more than that.
  int64_t saving =
      array.getType().getNumElements() - std::ssize(getAccesses(array));
  if (!(mayBank && saving > 0) && divideAccesses(array))
    return true;
  if (mayBank)
    array.setBank(true);
  return mayBank;
}

bool espalier::divideCalls(spatial::SubroutineOp subroutine) {
  constexpr size_t leastCalls = 4;
  auto calls = llvm::to_vector(subroutine->getUsers());
  SetVector<Operation *> parts;
  parts.insert(subroutine);
  bool isShared = false;
  for (size_t next = 0; next < parts.size(); ++next) {
    parts[next]->walk([&](Operation *op) {
      if (isa<spatial::CallOp, memref::LoadOp>(op))
        parts.insert(op->getOperand(0).getDefiningOp());
      else if (op->getNumRegions() == 0 && !isa<spatial::StorageOp>(op))
        isShared |= !isMemoryEffectFree(op);
    });
    isShared |=
        llvm::any_of(parts[next]->getUsers(), llvm::IsaPred<memref::StoreOp>);
  }
  if (isShared || calls.size() < leastCalls)
    return false;

  IRMapping mapping;
  for (Operation &op : *subroutine->getBlock())
    if (parts.contains(&op))
      OpBuilder(&op).clone(op, mapping);
  for (Operation *call : ArrayRef(calls).take_front(calls.size() / 2))
    call->replaceUsesOfWith(subroutine, mapping.lookup(subroutine.getResult()));
  return true;
}
