//===- InferPartitions.cpp - Partition type inference ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Partition/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Partition/ProgramGraph.h"

namespace espalier {
#define GEN_PASS_DEF_INFERPARTITIONS
#include "espalier/Passes/Partition/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
struct InferPartitionsPass
    : espalier::impl::InferPartitionsBase<InferPartitionsPass> {
  using Base::Base;

  LogicalResult infer(ModuleOp module) {
    FailureOr<ProgramGraph> graph =
        ProgramGraph::build(module, maxCores, /*weighted=*/true);
    if (failed(graph) || failed(graph->checkTotalSize()))
      return failure();
    Location loc = graph->main.getLoc();
    Assignment assignment = partitionHeuristically(graph->problem, seed);
    bool isOptimal = exact && partitionExactly(graph->problem, assignment) ==
                                  ExactOutcome::Optimal;
    llvm::Expected<PartitionReport> report = check(graph->problem, assignment);
    if (!report)
      return emitError(loc, llvm::toString(report.takeError()));

    if (report->score.overflow > 0) {
      auto fullest = llvm::max_element(report->sizes);
      unsigned partition = fullest - report->sizes.begin();
      InFlightDiagnostic diag =
          emitError(loc) << "partition "
                         << graph->getPartitionIds(assignment).at(partition)
                         << " needs about " << toWords(*fullest)
                         << " words, but a core holds "
                         << toWords(graph->problem.capacity);
      graph->noteLargest(diag, assignment, partition);
      return diag;
    }
    if (remarks)
      emitRemark(loc) << report->numPartitions << " partitions, about "
                      << report->score.cost / onceFrequency -
                             report->numPartitions
                      << " messages: "
                      << (isOptimal ? "optimal" : "best found");
    emitPartitions(*graph, assignment);
    return success();
  }

  void runOnOperation() final {
    if (failed(infer(getOperation())))
      signalPassFailure();
  }
};
} // namespace
