//===- EvaluableOpInterface.h - Ops that can be run in part ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PARTIALEVALUATION_EVALUABLEOPINTERFACE_H
#define ESPALIER_PASSES_PARTIALEVALUATION_EVALUABLEOPINTERFACE_H

#include "espalier/Passes/PartialEvaluation/Memory.h"
#include "mlir/IR/OpDefinition.h"

namespace espalier::pe {

/// What an op sees of the function that is being specialised.
class EvaluationContext {
public:
  virtual ~EvaluationContext() = default;

  virtual Evaluator &getEvaluator() = 0;
  virtual Memory &getMemory() = 0;

  /// What a value of the source stands for now.
  virtual PartialValue lookup(mlir::Value source) = 0;
  PartialValues lookup(mlir::ValueRange sources);
  virtual void bind(mlir::Value source, PartialValue value) = 0;
  void bind(mlir::ValueRange sources, llvm::ArrayRef<PartialValue> values);

  /// Runs a block of the source, and gives the operands of its terminator.
  virtual mlir::FailureOr<PartialValues>
  evaluate(mlir::Block &block, llvm::ArrayRef<PartialValue> arguments) = 0;

  /// Treats `op` as if it did not have the interface, and binds its results.
  virtual void residualize(mlir::Operation *op) = 0;
};

/// Adds the interface to the ops of `arith`, `memref`, `scf` and `spatial`.
void registerEvaluableModels(mlir::DialectRegistry &registry);

} // namespace espalier::pe

#include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.h.inc"

#endif // ESPALIER_PASSES_PARTIALEVALUATION_EVALUABLEOPINTERFACE_H
