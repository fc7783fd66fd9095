//===- Selection.h - From a module to Toolkit code --------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SELECT_SELECTION_H
#define ESPALIER_PASSES_SELECT_SELECTION_H

#include "mlir/IR/BuiltinOps.h"
#include "passes/Schedule/Schedule.h"

namespace espalier::select {

/// A number that crosses to or from the host in memory.
struct HostSlot {
  toolkit::FormatId format;
  toolkit::Origin origin;
  /// It is in this variable, or else the next word of the stream's array.
  std::optional<schedule::VariableId> variable;
};

struct HostStream {
  std::vector<HostSlot> slots;
  schedule::ArrayId array = 0;
};

/// A module as a scheduling problem, and what its program needs besides code.
struct Selection {
  schedule::Problem problem;
  /// Has the formats and failures, and says whether it ends with its input.
  toolkit::Program program;
  HostStream inputs, outputs;
  std::vector<mlir::Location> origins;
};

/// The machine that a pass's options describe.
mlir::FailureOr<toolkit::Machine> parseMachine(mlir::Location loc,
                                               unsigned processors,
                                               llvm::StringRef parameters);

/// Selects instructions for a residual module, which stays as it is.
mlir::FailureOr<Selection> selectInstructions(mlir::ModuleOp module,
                                              const toolkit::Machine &machine,
                                              bool fastMath);

/// The whole program that `schedule` makes of `selection`.
toolkit::Program completeProgram(const Selection &selection,
                                 const schedule::Schedule &schedule);

} // namespace espalier::select

#endif // ESPALIER_PASSES_SELECT_SELECTION_H
