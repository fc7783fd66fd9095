//===- Interfaces.h - Extending the interpreter ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_INTERFACES_H
#define ESPALIER_DIALECT_INTERPRETER_INTERFACES_H

#include "espalier/Dialect/Interpreter/Translator.h"
#include "mlir/IR/OpDefinition.h"

#include "espalier/Dialect/Interpreter/Interfaces.h.inc"

namespace espalier::interpreter {
namespace detail {
template <typename Op, typename Translate>
struct Model
    : InterpretableOpInterface::ExternalModel<Model<Op, Translate>, Op> {
  void translate(mlir::Operation *op, Translator &translator) const {
    Translate()(llvm::cast<Op>(op), translator);
  }
};
} // namespace detail

/// Makes `Ops` interpretable from outside their dialect. `Translate` is a
/// lambda without captures that takes the op and a `Translator &`.
template <typename... Ops, typename Translate>
void define(mlir::MLIRContext *context, Translate) {
  (Ops::template attachInterface<detail::Model<Ops, Translate>>(*context), ...);
}

/// Makes `Op` interpretable by the function `Translate`.
template <typename Op, void (*Translate)(Op, Translator &)>
void define(mlir::MLIRContext *context) {
  define<Op>(context,
             [](Op op, Translator &translator) { Translate(op, translator); });
}

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECT_INTERPRETER_INTERFACES_H
