//===- Interpreter.h - Runs the IR of any stage ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_INTERPRETER_H
#define ESPALIER_DIALECT_INTERPRETER_INTERPRETER_H

#include "espalier/Target/Host/Streams.h"
#include "mlir/IR/BuiltinOps.h"

namespace espalier::interpreter {

/// Bounds on a run. To pass one is an error.
struct Limits {
  /// Interpreter steps, or opcodes on an emulator.
  uint64_t maxSteps = 2'000'000'000;
  /// Calls in progress.
  uint64_t maxDepth = 100'000;
  /// Array elements alive at once.
  uint64_t maxElements = uint64_t(1) << 26;
};

/// The steps that each `spatial.core` has taken.
using CoreSteps = llvm::DenseMap<mlir::Operation *, uint64_t>;

/// Makes the upstream dialects and Espalier's own interpretable.
void registerModels(mlir::DialectRegistry &registry);

/// Runs `module` by the reference semantics: its `@main`, its network of cores
/// or its chip. Failure comes with a located diagnostic. Left-over input is for
/// the caller to judge.
mlir::LogicalResult interpret(mlir::ModuleOp module, host::InputStream &input,
                              host::OutputStream &output,
                              const Limits &limits = {},
                              CoreSteps *coreSteps = nullptr);

/// Runs `module` on the numbers in `input`, and returns what it prints.
mlir::FailureOr<std::string> interpret(mlir::ModuleOp module,
                                       llvm::StringRef input,
                                       const Limits &limits = {});

/// Whether `module` is a program, and all that it may run has semantics.
bool canInterpret(mlir::ModuleOp module);

/// Reports why `input` failed. `reader`, if known, is the op that read it.
void reportInputFailure(const host::InputStream &input, mlir::Location reader);

/// The place in the input that `message` is about.
mlir::Location getLocation(const host::Message &message,
                           mlir::MLIRContext *context);

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECT_INTERPRETER_INTERPRETER_H
