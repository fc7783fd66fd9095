//===- LoopBuilder.h - Control flow and arrays of items -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_LOOPBUILDER_H
#define ESPALIER_PASSES_SKELETON_LOOPBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace espalier::skeleton {

using Values = llvm::SmallVector<mlir::Value, 4>;

/// The values of all `ranges`, in order.
template <typename... Ranges>
Values join(const Ranges &...ranges) {
  Values values;
  (llvm::append_range(values, mlir::ValueRange(ranges)), ...);
  return values;
}

/// Builds the code of processes. A callback builds with the same builder, which
/// then points into the new region, and returns what that region yields.
class LoopBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Arm = llvm::function_ref<Values()>;
  using Predicate = mlir::arith::CmpIPredicate;

  mlir::Value index(int64_t value);
  mlir::Value boolean(bool value);
  mlir::Value add(mlir::Value lhs, mlir::Value rhs);
  mlir::Value compare(Predicate predicate, mlir::Value lhs, mlir::Value rhs);
  mlir::Value both(mlir::Value lhs, mlir::Value rhs);

  /// Builds only one arm if `condition` is a constant.
  Values branch(mlir::Value condition, Arm whenTrue, Arm whenFalse);
  void when(mlir::Value condition, llvm::function_ref<void()> arm);

  /// Runs arm `k` where `position` is below `ends[k]` and no earlier end.
  Values dispatch(mlir::Value position, llvm::ArrayRef<unsigned> ends,
                  llvm::function_ref<Values(unsigned)> arm);
  /// Runs the arm of number `position`, which is below `count`.
  Values dispatch(mlir::Value position, unsigned count,
                  llvm::function_ref<Values(unsigned)> arm);

  /// `body` gives a condition and then the carried values. It runs again while
  /// the condition holds.
  Values repeat(mlir::ValueRange carried,
                llvm::function_ref<Values(mlir::ValueRange)> body);
  Values count(mlir::Value begin, mlir::Value end, mlir::ValueRange carried,
               llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);

  /// Casts arrays between static and dynamic sizes.
  Values conform(mlir::ValueRange values, mlir::TypeRange types);
  mlir::Value getLength(mlir::Value array);
  /// An array of `length` numbers or rows of type `element`.
  mlir::Value allocate(mlir::Value length, mlir::Type element);
  /// An array of `length` elements like those of `array`.
  mlir::Value allocateLike(mlir::Value length, mlir::Value array);
  /// Frees the arrays among `values`.
  void release(mlir::ValueRange values);

  /// Copies `length` elements or rows.
  void copy(mlir::Value from, mlir::Value fromBegin, mlir::Value to,
            mlir::Value toBegin, mlir::Value length);
  /// Copies all of `from` to the start of `to`.
  void copy(mlir::Value from, mlir::Value to);
  mlir::Value duplicate(mlir::Value array);
  /// A new array that holds a stretch of `array`.
  mlir::Value slice(mlir::Value array, mlir::Value begin, mlir::Value length);

  /// The elements of `arrays` at `position`. A row is a new array.
  Values getElements(mlir::ValueRange arrays, mlir::Value position);
  void setElements(mlir::ValueRange arrays, mlir::Value position,
                   mlir::ValueRange elements);

private:
  mlir::Value allocate(mlir::Type element, mlir::ValueRange sizes);
};

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_LOOPBUILDER_H
