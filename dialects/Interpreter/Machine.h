//===- Machine.h - What the processes of a run share ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_INTERPRETER_MACHINE_H
#define ESPALIER_DIALECTS_INTERPRETER_MACHINE_H

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Dialect/Interpreter/Translator.h"

#include <deque>

namespace espalier::interpreter {

/// The translated code, the streams and the budgets of one run.
class Machine {
public:
  Machine(host::InputStream &input, host::OutputStream &output,
          const Limits &limits)
      : input(input), output(output), limits(limits),
        stepsLeft(limits.maxSteps) {}

  host::InputStream &input;
  host::OutputStream &output;
  const Limits limits;
  uint64_t stepsLeft;
  uint64_t liveElements = 0;
  CoreSteps *coreSteps = nullptr;

  std::vector<Step> steps;
  /// The op that emitted each step.
  std::vector<mlir::Operation *> origins;
  /// The step that each label names.
  std::vector<unsigned> targets;
  std::deque<Poison> poisons;
};

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECTS_INTERPRETER_MACHINE_H
