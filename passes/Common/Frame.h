//===- Frame.h - Numbers that are kept on the stack -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_COMMON_FRAME_H
#define ESPALIER_PASSES_COMMON_FRAME_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace espalier {

/// Memory in the frame of a function that is on its way to the LLVM dialect.
/// Accesses are volatile, or LLVM would make registers of the slots again, and
/// then spill and copy those.
class Frame {
public:
  struct Slot {
    mlir::Type type;
    int32_t offset = 0;
  };

  explicit Frame(mlir::func::FuncOp function);

  /// Whether `type` is a number or a vector that a slot can hold.
  static bool canHold(mlir::Type type);

  Slot allocate(mlir::Type type);
  /// Lets a later slot of the same type take its place.
  void release(Slot slot) { freeSlots[slot.type].push_back(slot); }

  mlir::Value load(mlir::OpBuilder &builder, Slot slot) const;
  void store(mlir::OpBuilder &builder, Slot slot, mlir::Value value) const;

private:
  mlir::Value getAddress(mlir::OpBuilder &builder, Slot slot) const;

  mlir::arith::ConstantOp size;
  mlir::Value base;
  int32_t bytes = 0;
  llvm::DenseMap<mlir::Type, llvm::SmallVector<Slot>> freeSlots;
};

} // namespace espalier

#endif // ESPALIER_PASSES_COMMON_FRAME_H
