//===- Plan.h - How many processes each stage gets ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A model of the time between two items of a stream, and greedy searches over
// it. Processes are counted, and matched with ranks, as expansion orders them.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SKELETON_PLAN_H
#define ESPALIER_PASSES_SKELETON_PLAN_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace espalier::skeleton {

struct PlannedStep;
using PlannedLane = std::vector<PlannedStep>;

struct PlannedStep {
  enum class Kind : uint8_t { Stage, Farm, MapByElement, MapByStretch, Reduce };

  Kind kind = Kind::Stage;
  /// Of a stage, or of the function of a reduce, in nanoseconds.
  double cost = 0;
  /// The length of the items of a map or a reduce, which may be dynamic.
  int64_t length = 1;
  PlannedLane worker = {};
  /// Whether more workers would give the same results.
  bool mayGrow = false;

  /// 0 stands for one process that does everything in turn.
  unsigned workers = 0;
  /// Whether this step shares the process of the one before.
  bool joinsPrevious = false;

  /// The nanoseconds that one process would take for an item.
  double getWork() const;
};

class Plan {
public:
  explicit Plan(llvm::ArrayRef<double> speeds) : speeds(speeds) {}

  /// Gives one worker to each step that may grow, and then more where they help
  /// most, up to `ranks` processes.
  void grow(unsigned ranks);
  /// Returns whether it can do with `ranks` processes.
  bool shrink(unsigned ranks);

  struct Estimate {
    double time;
    unsigned processes;
  };
  Estimate estimate() const;

  /// The streams of each run. The first one's source shares rank 0.
  std::vector<std::vector<PlannedLane>> runs;

private:
  double estimate(const PlannedLane &lane, unsigned first,
                  unsigned &next) const;
  double estimate(const PlannedStep &step, unsigned &next) const;
  double estimateFarm(const PlannedStep &step, unsigned &next) const;
  double onRank(unsigned rank, double work) const;

  /// Visits each step that is not inside one process, with the one before it.
  void
  forEachStep(llvm::function_ref<void(PlannedStep &, PlannedStep *)> visit);

  llvm::ArrayRef<double> speeds;
};

} // namespace espalier::skeleton

#endif // ESPALIER_PASSES_SKELETON_PLAN_H
