//===- Superoptimize.cpp - The superoptimization pass ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Progress.h"
#include "Superoptimizer.h"

#include "dialects/F18A/F18AProgram.h"
#include "espalier/Passes/Superoptimize/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"
#include "passes/Common/PortPromises.h"

namespace espalier {
#define GEN_PASS_DEF_SUPEROPTIMIZE
#include "espalier/Passes/Superoptimize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {

/// One node on its way through the search.
struct Job {
  f18a::NodeOp node;
  SmallVector<Location> origins;
  ga144::NodeProgram program;
  superopt::Options options;
  unsigned instructions = 0;

  superopt::Statistics statistics;
  SmallVector<superopt::Bound> bounds;
  /// Why it was left alone, if it was.
  std::string refusal;
};

struct SuperoptimizePass
    : espalier::impl::SuperoptimizeBase<SuperoptimizePass> {
  using Base::Base;

  void runOnOperation() override;

private:
  LogicalResult checkOptions();
  LogicalResult prepare(Job &job) const;
  void search(MutableArrayRef<Job> jobs);
  void report(const Job &job) const;
};

} // namespace

LogicalResult SuperoptimizePass::checkOptions() {
  Location loc = getOperation().getLoc();
  if (effort != 1 && effort != 2)
    return emitError(loc) << "the effort must be 1 or 2, but is "
                          << effort.getValue();
  if (objective != "time" && objective != "size" && objective != "energy")
    return emitError(loc)
           << "the objective must be time, size or energy, but is '"
           << objective.getValue() << "'";
  if (capacity > ga144::ramWords)
    return emitError(loc) << "the capacity must be at most " << ga144::ramWords
                          << " words, but is " << capacity.getValue();
  return success();
}

LogicalResult SuperoptimizePass::prepare(Job &job) const {
  job.program = f18a::toProgram(job.node, job.origins);
  job.instructions = llvm::count_if(job.program.items, superopt::isCode);
  job.options = {.goal = objective == "size" ? superopt::Goal::Size
                                             : superopt::Goal::Time,
                 .thorough = effort == 2,
                 .sliding = sliding,
                 .capacity = capacity,
                 .seed = seed,
                 .premises = {.keepsMemory = keepMemory}};
  for (ga144::Port port : ga144::allPorts) {
    FailureOr<PortPromise> promise = getPortPromise(job.node, port);
    if (failed(promise))
      return failure();
    job.options.premises.ports[unsigned(port)] = {promise->min, promise->max};
  }
  return success();
}

void SuperoptimizePass::search(MutableArrayRef<Job> jobs) {
  double total = 0;
  for (const Job &job : jobs)
    total += job.instructions;
  // A long job that started last would keep the other threads waiting.
  auto order = llvm::to_vector(llvm::make_pointer_range(jobs));
  llvm::stable_sort(order, [](const Job *x, const Job *y) {
    return x->instructions > y->instructions;
  });

  superopt::RewriteCache cache(cacheDirectory);
  superopt::Progress progress(llvm::errs(), jobs.size());
  parallelForEach(&getContext(), order, [&](Job *job) {
    double share = job->options.share =
        job->instructions / std::max(total, 1.0);
    if (llvm::Error error =
            superopt::superoptimize(
                job->program, job->options, cache,
                [&](double part) { progress.advance(part * share); })
                .moveInto(job->statistics))
      job->refusal = llvm::toString(std::move(error));
    if (bounds)
      job->bounds = superopt::findBounds(job->program, job->options, cache);
    progress.advance(job->refusal.empty() ? 0 : share, /*nodes=*/1);
  });
}

void SuperoptimizePass::report(const Job &job) const {
  Location loc = job.node->getLoc();
  for (auto [origin, slots, least] : job.bounds) {
    InFlightDiagnostic remark =
        emitRemark(getOriginLoc(origin, job.origins, loc));
    remark << "node " << job.program.id.str() << ": " << slots << " slots, ";
    if (least >= slots)
      remark << "the shortest";
    else
      remark << "and no code has fewer than " << least;
  }
  if (!remarks)
    return;
  InFlightDiagnostic remark = emitRemark(loc)
                              << "node " << job.program.id.str();
  const superopt::Statistics &statistics = job.statistics;
  if (!job.refusal.empty())
    remark << " is left alone: " << job.refusal;
  else
    remark << ": " << statistics.wordsBefore << " -> " << statistics.wordsAfter
           << " words; " << statistics.windows << " windows, "
           << statistics.proved << " rewrites proved, " << statistics.refuted
           << " refuted, " << statistics.unknown << " unknown; "
           << statistics.fromDisk << " answers from the cache";
}

void SuperoptimizePass::runOnOperation() {
  if (failed(checkOptions()))
    return signalPassFailure();
  std::vector<Job> jobs;
  getOperation().walk(
      [&](f18a::NodeOp node) { jobs.emplace_back().node = node; });
  for (Job &job : jobs)
    if (failed(prepare(job)))
      return signalPassFailure();
  search(jobs);
  for (const Job &job : jobs) {
    if (job.statistics.proved > 0)
      f18a::replaceBody(job.node, job.program, job.origins);
    report(job);
  }
}
