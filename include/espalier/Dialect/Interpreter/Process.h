//===- Process.h - A resumable thread of control --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECT_INTERPRETER_PROCESS_H
#define ESPALIER_DIALECT_INTERPRETER_PROCESS_H

#include "espalier/Dialect/Interpreter/Datum.h"
#include "mlir/IR/Diagnostics.h"

namespace espalier::interpreter {

class Machine;

/// Where a value lives in its routine's frame.
enum class Slot : unsigned {};

/// A place in the translated code.
enum class Label : unsigned {};

/// A region that runs in a frame of its own. Its arguments take the first
/// slots.
struct Routine {
  Label entry;
  unsigned frameSize = 0;
};

/// Runs a routine. Calls and loops use no C++ stack, so a process can stop
/// after any step and go on later.
class Process {
public:
  enum class State {
    Running,
    /// Stopped by `suspend`; `run` goes on with the next step.
    Suspended,
    /// The routine has returned, and its results are in the first slots.
    Finished,
    /// Wants a number, but the input has ended. Not yet reported, because that
    /// is how a filter ends.
    Starved,
    /// An error has been reported.
    Failed
  };

  Process(Machine &machine, const Routine &routine);

  /// Runs until the state is no longer `Running`.
  State run();

  State getState() const { return state; }
  Machine &getMachine() const { return machine; }

  /// The op whose step is running, or ran last.
  mlir::Operation *getCurrentOp() const;

  /// The value in `slot` of the innermost frame.
  Datum &operator[](Slot slot) { return frame[llvm::to_underlying(slot)]; }

  void jump(Label label);
  void call(const Routine &callee, llvm::ArrayRef<Slot> arguments,
            llvm::ArrayRef<Slot> results);
  void leave(llvm::ArrayRef<Slot> results);
  void suspend() { state = State::Suspended; }

  /// Fails with an error at the current op.
  mlir::InFlightDiagnostic fail();

  /// Fails because of an error that has been reported already.
  void abandon() { state = State::Failed; }

  /// Reports that this starved process should have had more input.
  void reportStarvation();

  /// Returns whether `value` is defined. If not, fails, calling it `role`.
  bool require(const Scalar &value, llvm::StringRef role) {
    if (value.poison)
      reportPoison(*value.poison, role);
    return !value.poison;
  }

  /// Reads `value` from the input. Returns false if the process has stopped.
  bool read(mlir::Type type, Scalar &value);

  /// Writes `value` to the output. Returns false if the process has failed.
  bool write(mlir::Type type, const Scalar &value, llvm::StringRef end = "\n");

  /// Returns a row-major array of copies of `fill`, or fails and returns null.
  std::shared_ptr<const Array> allocate(llvm::ArrayRef<int64_t> sizes,
                                        const Scalar &fill);

private:
  struct Caller {
    unsigned next;
    size_t frameBegin;
    llvm::ArrayRef<Slot> results;
  };

  void reportPoison(const Poison &poison, llvm::StringRef role);

  Machine &machine;
  State state = State::Running;
  unsigned next;
  std::vector<Datum> stack;
  Datum *frame;
  std::vector<Caller> callers;
};

} // namespace espalier::interpreter

#endif // ESPALIER_DIALECT_INTERPRETER_PROCESS_H
