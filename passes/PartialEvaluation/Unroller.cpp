//===- Unroller.cpp - The decision to unroll a loop -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A loop is unrolled on trial, and rolled back if it outgrows a budget. What
// keeping it costs is measured only then, and once. A failed trial is not
// repeated when an enclosing construct runs the loop again, which keeps the
// time for a nest polynomial in its depth.
//
//===----------------------------------------------------------------------===//

#include "KeptLoop.h"

using namespace mlir;
using namespace espalier::pe;

/// The residual ops that a walk through static data may take.
constexpr int64_t maxWalkSize = 1 << 19;

namespace espalier::pe {
class Unroller {
public:
  using Progress = Evaluator::Progress;
  using Iterate = Evaluator::Iterate;
  using Keep = Evaluator::Keep;

  Unroller(Evaluator &evaluator, Site site, std::optional<uint64_t> trips,
           Iterate iterate, Keep keep)
      : evaluator(evaluator), site(site), trips(trips), iterate(iterate),
        keep(keep), start(evaluator.getCheckpoint()),
        history(evaluator.histories[evaluator.getPathKey(
            site, /*withIterations=*/false)]) {}

  LogicalResult run();

private:
  enum class Outcome { Unrolled, TooLarge, TooLong, Unknown, Failed };

  Outcome tryUnrolling();
  bool isTooLong(uint64_t done, int64_t spent, int64_t allowed) const;
  void recordFailure(Outcome outcome);
  LogicalResult explain(FailureOr<Operation *> loop);
  int64_t getSize() const {
    return evaluator.builder.getSize() - start.code.size;
  }

  Evaluator &evaluator;
  Site site;
  std::optional<uint64_t> trips;
  Iterate iterate;
  Keep keep;
  Evaluator::Checkpoint start;
  Evaluator::LoopHistory &history;
};
} // namespace espalier::pe

bool Unroller::isTooLong(uint64_t done, int64_t spent, int64_t allowed) const {
  if (!trips)
    return spent >= allowed / 2;
  if (done == *trips)
    return false;
  if (spent >= allowed || *trips > static_cast<uint64_t>(allowed))
    return true;
  // The first iterations include trials, and so say little about the rest.
  return spent > allowed / 16 && spent / done > allowed / *trips;
}

Unroller::Outcome Unroller::tryUnrolling() {
  const Budget &budget = evaluator.budget;
  int64_t sizeLimit = std::max(budget.unroll, history.keptSize.value_or(0));
  // One loop must not take the work that those after it need.
  int64_t workAtStart = budget.work, allowed = workAtStart / 2;
  for (uint64_t done = 0;; ++done) {
    if (isTooLong(done, workAtStart - budget.work, allowed))
      return Outcome::TooLong;
    auto leave = evaluator.enter({site, done + 1, nullptr});
    FailureOr<Progress> progress = iterate(done);
    evaluator.spend(1);
    if (failed(progress))
      return Outcome::Failed;
    if (*progress == Progress::Unknown)
      return Outcome::Unknown;
    if (*progress == Progress::Left ||
        (*progress == Progress::Ended && (done == 0 || getSize() <= sizeLimit)))
      return Outcome::Unrolled;
    if (*progress == Progress::Wasteful && getSize() > history.keptSize)
      return Outcome::TooLarge;
    if (getSize() > sizeLimit &&
        (*progress != Progress::Walked || getSize() > maxWalkSize))
      return Outcome::TooLarge;
  }
}

void Unroller::recordFailure(Outcome outcome) {
  history.failedTrips = trips.value_or(0);
  history.reason =
      outcome == Outcome::TooLarge  ? "unrolling it exceeds the unroll budget"
      : outcome == Outcome::TooLong ? "running it exceeds the work budget"
                                    : "its condition is known only at run time";
  evaluator.failedLoops.push_back(&history);
}

LogicalResult Unroller::explain(FailureOr<Operation *> loop) {
  if (succeeded(loop))
    evaluator.builder.explain(*loop, "loop stays: " + history.reason);
  return loop;
}

LogicalResult Unroller::run() {
  if (history.failedTrips && trips.value_or(0) >= *history.failedTrips)
    return explain(keep());

  Outcome outcome = tryUnrolling();
  if (outcome == Outcome::TooLarge && !history.keptSize) {
    int64_t unrolledSoFar = getSize();
    evaluator.rollback(start);
    size_t failuresBefore = evaluator.failedLoops.size();
    FailureOr<Operation *> loop = keep();
    history.keptSize = getSize();
    if (failed(loop) || getSize() < unrolledSoFar) {
      recordFailure(outcome);
      return explain(loop);
    }
    // Inner loops that failed just now may not once this one is unrolled.
    for (auto *inner : llvm::drop_begin(evaluator.failedLoops, failuresBefore))
      inner->failedTrips.reset();
    evaluator.failedLoops.resize(failuresBefore);
    evaluator.rollback(start);
    outcome = tryUnrolling();
  }
  if (outcome == Outcome::Unrolled || outcome == Outcome::Failed)
    return success(outcome == Outcome::Unrolled);
  evaluator.rollback(start);
  recordFailure(outcome);
  return explain(keep());
}

LogicalResult Evaluator::unrollOrKeep(Site site, Iterate iterate, Keep keep) {
  return Unroller(*this, site, std::nullopt, iterate, keep).run();
}

LogicalResult Evaluator::loop(Site site, Location loc, Test test, Body body,
                              bool isEndless) {
  auto keep = [&] { return KeptLoop(*this, site, loc).buildWhile(test, body); };
  if (isEndless) {
    FailureOr<Operation *> kept = keep();
    if (succeeded(kept))
      builder.explain(*kept, "loop stays: it never ends");
    return kept;
  }
  auto iterate = [&](uint64_t) -> FailureOr<Progress> {
    FailureOr<PartialValue> condition = test();
    if (failed(condition))
      return failure();
    std::optional<APInt> known = getStaticInteger(*condition);
    if (!known)
      return Progress::Unknown;
    if (known->isZero())
      return Progress::Ended;
    if (failed(body()))
      return failure();
    return Progress::Ran;
  };
  return unrollOrKeep(site, iterate, keep);
}

static std::optional<uint64_t> countTrips(const LoopBounds &bounds) {
  if (bounds.lower == bounds.upper)
    return 0;
  auto lower = getStaticInteger(bounds.lower);
  auto upper = getStaticInteger(bounds.upper);
  auto step = getStaticInteger(bounds.step);
  if (!lower || !upper)
    return std::nullopt;
  if (bounds.isUnsigned ? upper->ule(*lower) : upper->sle(*lower))
    return 0;
  if (!step || step->isZero() || (!bounds.isUnsigned && step->isNegative()))
    return std::nullopt;
  return ((*upper - *lower - 1).udiv(*step) + 1).getLimitedValue();
}

LogicalResult Evaluator::loop(Site site, Location loc, const LoopBounds &bounds,
                              CountedBody body) {
  std::optional<uint64_t> trips = countTrips(bounds);
  if (trips == 0)
    return success();
  if (trips == 1)
    return body(bounds.lower);
  auto keep = [&] {
    return KeptLoop(*this, site, loc).buildFor(bounds, trips.has_value(), body);
  };
  if (!trips) {
    FailureOr<Operation *> kept = keep();
    if (succeeded(kept))
      builder.explain(*kept, "loop stays: its range is known only at run time");
    return kept;
  }
  APInt lower = *getStaticInteger(bounds.lower);
  APInt step = *getStaticInteger(bounds.step);
  auto iterate = [&](uint64_t done) -> FailureOr<Progress> {
    if (done == *trips)
      return Progress::Ended;
    if (failed(
            body(IntegerAttr::get(getType(bounds.lower), lower + step * done))))
      return failure();
    return Progress::Ran;
  };
  return Unroller(*this, site, trips, iterate, keep).run();
}
