//===- Emulator.h - Runs a Toolkit image ------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_TOOLKIT_EMULATOR_H
#define ESPALIER_TARGET_TOOLKIT_EMULATOR_H

#include "Image.h"

#include <map>

namespace espalier::toolkit {

/// Is told of a run.
class Observer {
public:
  virtual ~Observer() = default;

  virtual void issued(unsigned address) = 0;
  /// Of a `Send`, which alone has a bus, a `Get` or a `Put`.
  virtual void transferred(Transfer::Kind kind, unsigned processor,
                           unsigned bus, uint64_t word) = 0;
};

struct RunOptions {
  /// The run fails if it has not halted after this many cycles.
  uint64_t maxCycles = 2'000'000'000;
  /// Gets each cycle's instructions, and the results that land.
  llvm::raw_ostream *trace = nullptr;
  Observer *observer = nullptr;
};

struct RunResult {
  /// From the first issue until the last store or `put` lands; without any,
  /// until the end of the run.
  uint64_t cycles = 0;
  /// Floating-point sums, differences, products, quotients, remainders and
  /// square roots.
  uint64_t flops = 0;
  /// The words that were sent.
  uint64_t busWords = 0;
};

/// Runs `image` until it halts. A broken rule of the machine and the limit on
/// cycles are ProgramErrors, and so is a halt with a failure, unless it has no
/// origin: then it is a TextError. An error for which `input.getFailure()`
/// gives the cause has no message.
llvm::Expected<RunResult> emulate(const Image &image, host::InputStream &input,
                                  host::OutputStream &output,
                                  const RunOptions &options = {});

/// The words that are defined, by their numbers.
struct ProcessorState {
  using Words = std::map<unsigned, uint64_t>;

  Words registers;
  std::array<Words, numSides> banks;
};

/// A run that can be looked at between cycles.
class Stepper {
public:
  /// All four must outlive it.
  Stepper(const Image &image, host::InputStream &input,
          host::OutputStream &output, const RunOptions &options);
  ~Stepper();

  /// Runs so many cycles, and tells whether the run goes on. It fails as
  /// `emulate` does.
  llvm::Expected<bool> step(uint64_t cycles);

  uint64_t getCycle() const;
  /// Of the next instruction.
  unsigned getAddress() const;
  /// As that instruction will find them.
  std::vector<ProcessorState> getStates() const;
  llvm::ArrayRef<unsigned> getReturnStack() const;

private:
  struct Machinery;
  std::unique_ptr<Machinery> emulator;
};

} // namespace espalier::toolkit

#endif // ESPALIER_TARGET_TOOLKIT_EMULATOR_H
