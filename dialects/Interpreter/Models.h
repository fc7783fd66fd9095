//===- Models.h - The semantics that come with Espalier -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_INTERPRETER_MODELS_H
#define ESPALIER_DIALECTS_INTERPRETER_MODELS_H

#include "espalier/Dialect/Interpreter/Interfaces.h"

namespace espalier::interpreter {

void registerAffineModels(mlir::DialectRegistry &registry);
void registerControlModels(mlir::DialectRegistry &registry);
void registerDataflowModels(mlir::DialectRegistry &registry);
void registerF18AModels(mlir::DialectRegistry &registry);
void registerFloatModels(mlir::DialectRegistry &registry);
void registerFuncModels(mlir::DialectRegistry &registry);
void registerIntegerModels(mlir::DialectRegistry &registry);
void registerMemRefModels(mlir::DialectRegistry &registry);
void registerNetworkModels(mlir::DialectRegistry &registry);
void registerPartitionModels(mlir::DialectRegistry &registry);
void registerToolkitModels(mlir::DialectRegistry &registry);

namespace detail {
template <typename Compute, size_t... Index>
void emitScalar(mlir::Operation *op, Translator &translator, Compute compute,
                const Poison *undefined, unsigned resultNumber,
                std::index_sequence<Index...>) {
  std::array operands{translator.getSlot(op->getOperand(Index))...};
  Slot result = translator.getSlot(op->getResult(resultNumber));
  unsigned width = getWidth(op->getResult(resultNumber).getType());
  translator.emit([=](Process &process) {
    const Poison *poison = nullptr;
    ((poison = poison ? poison : process[operands[Index]].poison), ...);
    if (poison)
      return process[result].set(llvm::APInt::getZero(width), poison);
    std::optional<llvm::APInt> bits = compute(process[operands[Index]].bits...);
    if (!bits)
      return process[result].set(llvm::APInt::getZero(width), undefined);
    process[result].set(std::move(*bits));
  });
}
} // namespace detail

/// Emits the step that gives a result of `op` the value of `compute` on the
/// bits of its `Arity` operands. Poison passes through, and the result is
/// `undefined` if `compute` returns nothing.
template <size_t Arity, typename Compute>
void emitScalar(mlir::Operation *op, Translator &translator, Compute compute,
                const Poison *undefined = nullptr, unsigned resultNumber = 0) {
  detail::emitScalar(op, translator, compute, undefined, resultNumber,
                     std::make_index_sequence<Arity>());
}

/// Gives `slot` a constant.
void emitConstant(Translator &translator, Slot slot, const Scalar &value);

/// Returns a new slot that holds `value`.
Slot emitConstant(Translator &translator, const llvm::APInt &value);

/// Emits nested loops over `counters`, from `lower` up to `upper`.
void emitLoopNest(Translator &translator, mlir::ValueRange counters,
                  llvm::ArrayRef<Slot> lower, llvm::ArrayRef<Slot> upper,
                  llvm::ArrayRef<Slot> steps,
                  llvm::function_ref<void()> emitIteration);

void emitLoad(Translator &translator, mlir::Value memref, const Slots &indices,
              mlir::Value result);
void emitStore(Translator &translator, mlir::Value memref, const Slots &indices,
               mlir::Value value);

/// Gives `result` the one array that `owner` declares. It is unset at first if
/// `contents` is null.
void emitStaticArray(Translator &translator, mlir::Operation *owner,
                     mlir::ElementsAttr contents, mlir::Value result);

/// Emits an op that has the regions and results of `scf.if`.
void emitIf(Translator &translator, Slot condition, mlir::Operation *op);

/// Emits an op that has the operands, regions and results of `scf.while`. Its
/// first region passes `forwarded` on, and `emitTest` gives its condition.
void emitWhile(Translator &translator, mlir::Operation *op,
               mlir::ValueRange forwarded, llvm::function_ref<Slot()> emitTest);

/// Returns whether `array` is still allocated, and fails `process` if not.
bool requireLive(Process &process, const Array &array);

/// Returns whether one can divide by `divisor`, and fails `process` if not.
bool requireDivisor(Process &process, const Scalar &divisor);

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECTS_INTERPRETER_MODELS_H
