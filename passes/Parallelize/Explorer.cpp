//===- Explorer.cpp - Making and measuring many mappings ------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Parallelize/Explorer.h"
#include "passes/Common/Residual.h"
#include "passes/Parallelize/Pipeliner.h"
#include "passes/Timing/Timelines.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace espalier;

void Explorer::add(Attempt attempt, const Twine &method) {
  llvm::Expected<Trial::Result> result = trial.run(*attempt.compiled);
  if (!result) {
    log.push_back(method.str() + ": " + toString(result.takeError()));
    return;
  }
  figures.push_back({unsigned(attempt.cores.size()), result->words,
                     result->nanoseconds, result->nanojoules, method.str()});
  routed.push_back(std::move(attempt.routed));
  log.push_back(llvm::formatv("{0}: {1} cores, {2:F0} ns, {3:F1} nJ",
                              method.str(), figures.back().cores,
                              result->nanoseconds, result->nanojoules));
}

/// Whether the user has said where anything goes.
static bool isAnnotated(ModuleOp module) {
  return !getNamedPartitions(module).empty() ||
         spatial::getFabric(module).getInput() ||
         module
             .walk([](Operation *op) {
               auto array = dyn_cast<spatial::StorageOp>(op);
               return isa<spatial::AtOp, spatial::OnOp>(op) ||
                              (array && array.getType().getMemorySpace())
                          ? WalkResult::interrupt()
                          : WalkResult::advance();
             })
             .wasInterrupted();
}

std::vector<Explorer::Variant> Explorer::makeVariants() const {
  std::vector<Variant> variants;
  variants.push_back({"loops as written", ModuleOp(module).clone()});
  auto addForm = [&](Form form, std::string name) {
    OwningOpRef<ModuleOp> expanded = expandLoops(module, form);
    if (!expanded)
      return false;
    variants.push_back({std::move(name), std::move(expanded)});
    return true;
  };
  addForm({.kept = 2}, "innermost loops unrolled");
  addForm({.kept = 1}, "inner loops unrolled");
  // Each copy passes on the others' values, so many copies gain no more.
  for (const auto &choices : {std::array{4U, 3U, 2U}, std::array{8U, 6U, 5U}})
    for (unsigned copies : choices)
      if (addForm({.copies = copies},
                  llvm::formatv("{0} passes side by side", copies)))
        break;
  return variants;
}

void Explorer::addPipelines(ArrayRef<Variant> variants, double plainTime) {
  struct Prospect {
    size_t variant;
    unsigned share;
    size_t numStages;
    double time, work;
  };
  bool isThorough = options.effort > 1;
  // The passes that follow take time for each core.
  size_t maxStages = isThorough ? 100 : 36;
  if (options.maxCores != 0)
    maxStages = std::min<size_t>(maxStages, options.maxCores);
  std::vector<std::unique_ptr<Pipeliner>> pipeliners;
  std::vector<Prospect> prospects;
  double leastTime = plainTime, leastWork = plainTime;
  for (auto [number, variant] : llvm::enumerate(variants)) {
    if (!pipeliners.emplace_back(Pipeliner::create(*variant.module, fitting)))
      continue;
    for (unsigned share : {1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 45, 64, 90}) {
      PipelineProblem::Plan plan = pipeliners.back()->plan(share);
      if (plan.sizes.size() <= maxStages)
        prospects.push_back(
            {number, share, plan.sizes.size(), plan.time, plan.work});
    }
  }
  std::ranges::stable_sort(prospects, {}, [](const Prospect &prospect) {
    return std::pair(prospect.numStages, prospect.time);
  });

  // Only what promises more than those on fewer cores is worth measuring. The
  // estimate of work is rough, so a fast mapping is tried for energy too.
  double margin = isThorough ? 0.92 : 0.7;
  std::vector<unsigned> failuresLeft(variants.size(), 2 + options.effort);
  // A mapping may end with more stages than planned, or fail for too few.
  std::vector<size_t> covered(variants.size());
  for (const Prospect &prospect : prospects) {
    if (failuresLeft[prospect.variant] == 0 ||
        prospect.numStages <= covered[prospect.variant] ||
        !(prospect.time < margin * leastTime ||
          prospect.work < 0.9 * leastWork))
      continue;
    std::string method = "pipeline, " + variants[prospect.variant].name;
    std::optional<Attempt> attempt =
        pipeliners[prospect.variant]->fit(prospect.share, backEnds.quick);
    covered[prospect.variant] =
        attempt ? attempt->cores.size() : prospect.numStages * 5 / 4;
    if (!attempt) {
      --failuresLeft[prospect.variant];
      log.push_back(llvm::formatv("{0}: {1} stages do not fit", method,
                                  prospect.numStages));
      continue;
    }
    leastTime = std::min(leastTime, prospect.time);
    leastWork = std::min(leastWork, prospect.work);
    add(std::move(*attempt), method);
  }
}

void Explorer::addBalanced(const Variant &variant, unsigned numSeeds) {
  FitOptions seeded = fitting;
  // Large programs get fewer mappings.
  FittingBudget all{.cores = 300 * int64_t(numSeeds)};
  for (unsigned number = 0; number < numSeeds && !all.isSpent(); ++number) {
    seeded.seed = options.seed + 100 * number;
    all.attempts = 12;
    std::string method = "balanced, " + variant.name;
    FailureOr<Attempt> attempt =
        fitModule(*variant.module, seeded, {backEnds.quick, {}}, all);
    if (succeeded(attempt))
      add(std::move(*attempt), method);
    else
      log.push_back(method + ": it does not fit");
  }
}

void Explorer::addDistributed(unsigned blocks) {
  if (OwningOpRef<ModuleOp> expanded = expandLoops(module, {.blocks = blocks}))
    addBalanced(
        {llvm::formatv("arrays in {0} blocks", blocks), std::move(expanded)},
        1);
}

/// Takes away one core after another, for as long as the program fits.
void Explorer::addSqueezed(unsigned numCores) {
  FitOptions limited = fitting;
  limited.timed = 0;
  for (FittingBudget all{.cores = 300}; numCores > 1 && !all.isSpent();) {
    limited.maxCores = numCores - 1;
    all.attempts = 8;
    FailureOr<Attempt> attempt = fitModule(module, limited, backEnds, all);
    if (failed(attempt))
      return;
    numCores = std::min<unsigned>(attempt->cores.size(), limited.maxCores);
    add(std::move(*attempt), "fewest messages on fewer cores");
  }
}

void Explorer::explore(Attempt plain) {
  unsigned numCores = plain.cores.size();
  std::optional<double> plainTime =
      estimateRunTime(*getResidualMain(*plain.routed));
  add(std::move(plain), "fewest messages");
  if (!plainTime)
    return;
  fitting.timed = options.effort;
  bool isThorough = options.effort > 1;
  if (isAnnotated(module)) {
    addBalanced({"loops as written", module.clone()}, isThorough ? 4 : 1);
    return;
  }
  std::vector<Variant> variants = makeVariants();
  addPipelines(variants, *plainTime);
  addBalanced(variants.front(), isThorough ? 6 : 1);
  addDistributed(4);
  if (!isThorough)
    return;
  addDistributed(8);
  for (const Variant &variant : llvm::drop_begin(variants))
    addBalanced(variant, 1);
  addSqueezed(numCores);
}
