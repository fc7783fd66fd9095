//===- Analysis.cpp - Bounds and parallelism of a block -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Schedule/Analysis.h"

#include "passes/Schedule/Flow.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

namespace espalier::schedule {

static bool isOperation(const Op &op) {
  return op.kind == Node::Kind::Compute || op.kind == Node::Kind::Select;
}

unsigned getCriticalPath(const toolkit::Machine &machine, const Graph &ops) {
  std::vector<unsigned> finish(ops.size());
  unsigned longest = 0;
  for (auto [op, end] : llvm::zip(ops, finish)) {
    for (OpId operand : op.operands)
      end = std::max(end, finish[operand]);
    if (isOperation(op))
      end += machine.getLatency(getUnit(op.opcode));
    longest = std::max(longest, end);
  }
  return longest;
}

/// Each region is a task, which runs its operations one after another.
static Parallelism measureParallelism(const Graph &ops,
                                      llvm::ArrayRef<OpId> regions) {
  Parallelism result;
  std::vector<unsigned> finish(ops.size()), regionFree(ops.size());
  for (auto [op, end, region] : llvm::zip(ops, finish, regions)) {
    for (OpId operand : op.operands)
      end = std::max(end, finish[operand]);
    if (!isOperation(op))
      continue;
    result.tasks += regionFree[region] == 0;
    regionFree[region] = end = std::max(end, regionFree[region]) + 1;
    result.profile.resize(std::max<size_t>(result.profile.size(), end));
    ++result.profile[end - 1];
  }
  return result;
}

void analyse(const Task &task, BlockSchedule &report) {
  const toolkit::Machine &machine = task.machine;
  report.operations = llvm::count_if(task.ops, isOperation);
  report.criticalPath = getCriticalPath(machine, task.ops);
  report.lowerBound = std::max<unsigned>(
      report.criticalPath, llvm::divideCeil(countIssueCycles(machine, task.ops),
                                            machine.processors));
  Flow flow(task, task.ops);
  std::vector<OpId> alone(flow.size());
  std::iota(alone.begin(), alone.end(), 0);
  report.ofOperations = measureParallelism(task.ops, alone);
  report.ofRegions =
      measureParallelism(task.ops, formRegions(flow, defaultRegionLimit));
}

static void printParallelism(llvm::StringRef title, unsigned operations,
                             const Parallelism &parallelism,
                             llvm::raw_ostream &os) {
  llvm::ArrayRef<unsigned> profile = parallelism.profile;
  os << llvm::formatv("  {0}: {1} tasks, {2} steps, at most {3} at once, ideal "
                      "speed-up {4:f1}\n",
                      title, parallelism.tasks, profile.size(),
                      *llvm::max_element(profile),
                      double(operations) / profile.size());
  constexpr unsigned maxColumns = 64;
  unsigned stride = llvm::divideCeil(profile.size(), maxColumns);
  os << "    operations in each "
     << (stride == 1 ? "step" : llvm::formatv("{0} steps", stride).str())
     << ':';
  for (; !profile.empty();
       profile = profile.drop_front(std::min<size_t>(stride, profile.size())))
    os << ' ' << llvm::sum_of(profile.take_front(stride));
  os << '\n';
}

void printAnalysis(const Problem &problem, const Schedule &schedule,
                   llvm::raw_ostream &os) {
  for (auto [function, reports] : llvm::zip(problem.functions, schedule.blocks))
    for (auto [id, report] : llvm::enumerate(reports)) {
      if (report.operations == 0)
        continue;
      os << llvm::formatv("{0}, block {1}, at {2}, frequency {3:f1}{4}\n",
                          function.name, id, report.address,
                          function.blocks[id].frequency,
                          report.isFromCache ? ", from the cache" : "");
      os << llvm::formatv("  {0} operations, critical path {1} cycles\n",
                          report.operations, report.criticalPath);
      printParallelism("before regions", report.operations, report.ofOperations,
                       os);
      printParallelism("after regions", report.operations, report.ofRegions,
                       os);
      os << llvm::formatv(
          "  schedule: {0} cycles, {1} bus words, lower bound {2} (+{3:P0})\n",
          report.cycles, report.busWords, report.lowerBound,
          double(report.cycles) / report.lowerBound - 1);
    }
}

} // namespace espalier::schedule
