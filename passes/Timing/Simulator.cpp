//===- Simulator.cpp - A model of when cores work and wait ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Timing/Simulator.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace espalier;

/// By then, neighbours have begun to hold each other up.
constexpr double simulatedPasses = 3;

double espalier::countSteps(const Timeline &timeline, double passes) {
  // Nested calls could make the count itself take exponential time.
  constexpr double countless = 1e6;
  double count = 0;
  for (const Step &step : timeline) {
    count += step.body ? countSteps(*step.body, step.passes) : 1;
    if (count > countless)
      break;
  }
  return count * std::clamp(passes, 1.0, simulatedPasses);
}

Simulator::Simulator(llvm::ArrayRef<unsigned> coreOf, Delay delay)
    : coreOf(coreOf), delay(delay),
      clocks(coreOf.empty() ? 1 : *llvm::max_element(coreOf) + 1),
      busy(clocks.size()), informed(clocks.size()) {}

void Simulator::send(const Step &message, double probability) {
  unsigned from = coreOf[message.agent];
  informed[from] = ++numMessages;
  for (unsigned receiver : message.receivers) {
    unsigned to = coreOf[receiver];
    if (std::exchange(informed[to], numMessages) == numMessages)
      continue;
    clocks[to] = clocks[from] =
        std::max(clocks[from], clocks[to]) + messageTime * probability;
    if (delay)
      clocks[to] += delay(from, to) * probability;
  }
}

void Simulator::run(const Timeline &timeline, double probability) {
  for (const Step &step : timeline) {
    if (step.kind == Step::Work) {
      clocks[coreOf[step.agent]] += step.time * probability;
      busy[coreOf[step.agent]] += step.time * probability;
    } else if (step.kind == Step::Message) {
      send(step, probability);
    } else if (step.passes <= 1) {
      run(*step.body, probability * step.passes);
    } else {
      repeat(step.passes, [&] { run(*step.body, probability); });
    }
  }
}

void Simulator::repeat(double passes, llvm::function_ref<void()> runPass) {
  for (unsigned pass = 1; pass < std::min(passes, simulatedPasses); ++pass)
    runPass();
  if (passes <= simulatedPasses)
    return runPass();

  llvm::SmallVector<double, 64> before(clocks.begin(), clocks.end()),
      wasBusy(busy.begin(), busy.end());
  runPass();
  // In the long run, all go at the pace of the slowest.
  double period = 0, left = passes - simulatedPasses;
  for (auto [now, then] : llvm::zip(clocks, before))
    period = std::max(period, now - then);
  for (size_t core = 0; core < clocks.size(); ++core) {
    if (clocks[core] == before[core])
      continue;
    clocks[core] += left * (period * 0.9 + (clocks[core] - before[core]) * 0.1);
    busy[core] += left * (busy[core] - wasBusy[core]);
  }
}

double Simulator::getEnd() const { return *llvm::max_element(clocks); }

double Simulator::getSoftEnd() const {
  double sum = 0, numUsed = 0, squares = 0;
  for (auto [clock, work] : llvm::zip(clocks, busy)) {
    sum += clock;
    numUsed += clock > 0;
    squares += work * work;
  }
  return getEnd() + (sum / std::max(numUsed, 1.0) + std::sqrt(squares)) / 8;
}
