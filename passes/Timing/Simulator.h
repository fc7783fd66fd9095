//===- Simulator.h - A model of when cores work and wait ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_TIMING_SIMULATOR_H
#define ESPALIER_PASSES_TIMING_SIMULATOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <memory>
#include <vector>

namespace espalier {

struct Step;
/// A program in its one global order.
using Timeline = std::vector<Step>;

/// What an *agent* does: a partition, or a node that is yet to be given one.
struct Step {
  enum Kind : uint8_t { Work, Message, Repeat };

  Kind kind;
  unsigned agent = 0;
  /// Of Work, in nanoseconds.
  double time = 0;
  llvm::SmallVector<unsigned, 2> receivers = {};
  /// How often `body` runs. A fraction is a probability.
  double passes = 0;
  std::shared_ptr<const Timeline> body = {};
};

/// What a message takes of both its ends.
constexpr double messageTime = 8;

/// The steps that simulating `passes` runs of `timeline` takes.
double countSteps(const Timeline &timeline, double passes = 1);

/// Runs timelines. Each core does its steps in order, and a message waits for
/// both of its ends.
class Simulator {
public:
  /// What a message between two cores takes beyond `messageTime`.
  using Delay = llvm::function_ref<double(unsigned, unsigned)>;

  /// `coreOf` gives each agent's core.
  explicit Simulator(llvm::ArrayRef<unsigned> coreOf, Delay delay = {});

  void run(const Timeline &timeline, double probability = 1);
  /// Runs the first passes of a loop, and extrapolates the others.
  void repeat(double passes, llvm::function_ref<void()> runPass);

  /// When the last core ends.
  double getEnd() const;
  /// Nearly the same, but it also falls when any other core gains. A search
  /// needs that where several cores are equally slow.
  double getSoftEnd() const;

private:
  void send(const Step &message, double probability);

  llvm::ArrayRef<unsigned> coreOf;
  Delay delay;
  std::vector<double> clocks, busy;
  /// The number of the last message that each core has had.
  std::vector<unsigned> informed;
  unsigned numMessages = 0;
};

} // namespace espalier

#endif // ESPALIER_PASSES_TIMING_SIMULATOR_H
