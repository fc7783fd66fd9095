//===- Translator.h - From ops to steps -----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_TRANSLATOR_H
#define ESPALIER_DIALECT_INTERPRETER_TRANSLATOR_H

#include "espalier/Dialect/Interpreter/Process.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

#include <functional>

namespace espalier::interpreter {

/// One action of a process. It captures slots, labels and constants.
using Step = std::function<void(Process &)>;

using Slots = llvm::SmallVector<Slot, 4>;

/// What an op uses to describe its effect. Values are numbered, symbols are
/// resolved and regions are flattened here, once, before anything runs.
class Translator {
public:
  explicit Translator(Machine &machine) : machine(machine) {}

  /// Translates the interpretable ops of `module` and all that they may run.
  /// Returns null after an error.
  const Routine *translateProgram(mlir::ModuleOp module);

  Slot getSlot(mlir::Value value);
  Slots getSlots(mlir::ValueRange values);
  /// A slot that belongs to no SSA value.
  Slot addSlot();

  Label addLabel();
  Label getLabel(mlir::Block *block);
  /// Makes `label` name the next step to be emitted.
  void bind(Label label);

  void emit(Step step);
  /// Copies all the values at once, so the two lists may overlap.
  void emitCopy(mlir::ValueRange from, mlir::ValueRange to);
  void emitJump(Label target);
  void emitJumpUnless(Slot condition, Label target);

  /// Emits the ops of `block`, except its terminator, which it returns.
  mlir::Operation *emitBody(mlir::Block &block);

  /// Emits `region`, if it has blocks. A terminator without successors leaves
  /// it, and gives its operands to `results`.
  void emitRegion(mlir::Region &region, mlir::ValueRange results);

  /// Emits a loop that steps `counter` from its present value while it is below
  /// `limit`.
  void emitLoop(Slot counter, Slot limit, Slot step, bool isUnsigned,
                llvm::function_ref<void()> emitIteration);

  /// The routine that runs `region`. It is complete once translation is.
  const Routine &getRoutine(mlir::Region &region);

  /// A cause of undefined values that points at the current op.
  const Poison *addPoison(llvm::StringRef cause);

  /// State that lasts for the whole run and is shared by all users of `owner`,
  /// who must agree on its type.
  template <typename State>
  State &getState(mlir::Operation *owner) {
    std::shared_ptr<void> &state = states[owner];
    if (!state)
      state = std::make_shared<State>();
    return *static_cast<State *>(state.get());
  }

  /// The op that `symbol` names, seen from the current op.
  mlir::Operation *lookUp(mlir::SymbolRefAttr symbol);

  /// Fails the translation with an error at the current op.
  mlir::InFlightDiagnostic reject();

private:
  void emitOp(mlir::Operation *op);
  void emitBlocks(mlir::Region &region,
                  llvm::function_ref<void(mlir::ValueRange)> emitExit);
  void emitRoutine(mlir::Region &region, Routine &routine);

  Machine &machine;
  mlir::Operation *currentOp = nullptr;
  bool rejected = false;
  unsigned frameSize = 0;
  llvm::DenseMap<mlir::Value, Slot> slots;
  llvm::DenseMap<mlir::Block *, Label> labels;
  llvm::DenseMap<mlir::Region *, std::unique_ptr<Routine>> routines;
  llvm::SmallVector<mlir::Region *> pending;
  llvm::DenseMap<mlir::Operation *, std::shared_ptr<void>> states;
  mlir::SymbolTableCollection symbols;
};

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECT_INTERPRETER_TRANSLATOR_H
