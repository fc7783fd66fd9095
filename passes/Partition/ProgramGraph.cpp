//===- ProgramGraph.cpp - A program as a partitioning problem -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Partition/ProgramGraph.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "passes/Common/Mesh.h"
#include "passes/Common/Residual.h"

using namespace mlir;
using namespace espalier;

SetVector<Value> espalier::getInputs(Operation *op) {
  SetVector<Value> inputs(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

/// The elements of an array, also if they lie in a bank.
static Size getDataSize(Operation *array) {
  return cast<spatial::StorageOp>(array).getType().getNumElements() * wordSize;
}

static LogicalResult checkPartitionable(Operation *op) {
  auto storage = dyn_cast<spatial::StorageOp>(op);
  if (storage && isa_and_present<spatial::DistributionAttr>(
                     storage.getType().getMemorySpace()))
    return emitError(op->getLoc(), "the array is distributed; run "
                                   "espalier-split-arrays first");
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<spatial::PlacedType>) ||
      isa<spatial::ComputeOp, spatial::ForOp, spatial::WhileOp>(op))
    return emitError(op->getLoc(), "the program is partitioned already");
  if (!storage &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return emitError(op->getLoc(),
                     "cannot partition an array that is chosen at run time");
  for (Operation *parent = op->getParentOp();
       isa<spatial::CallOp>(op) && !isa<func::FuncOp>(parent);
       parent = parent->getParentOp())
    if (!isLoopOrBranch(parent) && !isa<spatial::SubroutineOp>(parent))
      return emitError(op->getLoc())
             << "cannot partition a call inside '" << parent->getName() << "'";
  if (storage && storage.getBank() &&
      !spatial::getFabric(op->getParentOfType<ModuleOp>()).getBankCost())
    return emitError(op->getLoc(), "the fabric has no banks");
  if (isa<CallOpInterface>(op))
    return emitError(op->getLoc(), "cannot partition a call; run "
                                   "espalier-partial-evaluate to inline it");
  return success();
}

FailureOr<ProgramGraph> ProgramGraph::build(ModuleOp module, unsigned maxCores,
                                            bool weighted) {
  FailureOr<func::FuncOp> main = getResidualMain(module);
  if (failed(main) || failed(requireFabric(module)) ||
      failed(makeStorageStatic(*main)))
    return failure();
  if ((*main)
          ->walk(
              [](Operation *op) { return WalkResult(checkPartitionable(op)); })
          .wasInterrupted())
    return failure();
  normalizeLoops(*main);

  spatial::FabricAttr fabric = spatial::getFabric(module);
  ProgramGraph graph(*main, fabric);
  graph.problem.capacity = graph.costs.getCapacity();
  graph.problem.partitionCost = onceFrequency;
  graph.addNodesAndGroups(weighted);
  if (failed(graph.addPins()))
    return failure();

  unsigned cores = getMesh(fabric).getNumAlive(), numBanks = 0;
  if (maxCores != 0)
    cores = std::min(cores, maxCores);
  for (auto array : main->getOps<spatial::StorageOp>())
    numBanks += array.getBank();
  if (numBanks >= cores) {
    InFlightDiagnostic diag =
        emitError(main->getLoc())
        << "the program does not fit: its arrays alone fill " << numBanks
        << " cores, and it has only " << cores;
    graph.noteLargest(diag, Assignment(graph.problem.nodes.size()), 0);
    return diag;
  }
  graph.problem.maxPartitions = cores - numBanks;
  return graph;
}

static Size getAllDataSize(func::FuncOp main) {
  Size data = 0;
  main.walk([&](spatial::StorageOp array) { data += getDataSize(array); });
  return data;
}

Size ProgramGraph::getTotalSize() const {
  Size size = getAllDataSize(main) - llvm::sum_of(dataSizes);
  for (const PartitionProblem::Node &node : problem.nodes)
    size += node.size;
  return size;
}

LogicalResult ProgramGraph::checkTotalSize() const {
  Size data = getAllDataSize(main), code = getTotalSize() - data;
  // No back end beats the estimates by half.
  Size room = getMesh(spatial::getFabric(main->getParentOp())).getNumAlive() *
              problem.capacity;
  if (data + code / 2 <= room)
    return success();
  InFlightDiagnostic diag = emitError(main->getLoc())
                            << "the program does not fit: it needs about "
                            << toWords(data + code) << " words, but all cores "
                            << "together hold " << toWords(room);
  noteLargest(diag, Assignment(problem.nodes.size()), 0);
  return diag;
}

DenseMap<unsigned, unsigned>
ProgramGraph::getPartitionIds(const Assignment &assignment) const {
  DenseMap<unsigned, unsigned> ids;
  std::set<unsigned> taken =
      getNamedPartitions(main->getParentOfType<ModuleOp>());
  taken.insert(pinnedIds.begin(), pinnedIds.end());
  for (auto [partition, id] : llvm::enumerate(pinnedIds))
    ids[partition] = id;
  unsigned next = 0;
  for (unsigned partition : assignment) {
    while (taken.contains(next))
      ++next;
    if (ids.try_emplace(partition, next).second)
      ++next;
  }
  return ids;
}

void ProgramGraph::noteLargest(InFlightDiagnostic &diag,
                               const Assignment &assignment,
                               unsigned partition) const {
  struct Line {
    Location loc;
    bool isArray;
    Size size = 0;
  };
  llvm::MapVector<std::tuple<Attribute, unsigned, unsigned>, Line> lines;
  for (auto [op, node] : nodeOfOp) {
    if (assignment[node] != partition || nodesInControl.contains(op))
      continue;
    op->walk([&](Operation *nested) {
      auto at = nested->getLoc()->findInstanceOf<FileLineColLoc>();
      bool isArray = isa<spatial::StorageOp>(nested);
      if (at)
        lines
            .try_emplace({at.getFilename(), at.getLine(), isArray},
                         Line{at, isArray})
            .first->second.size +=
            isArray ? getDataSize(nested) : costs.getOwnSize(nested);
    });
  }
  auto largest = llvm::to_vector(llvm::make_second_range(lines));
  llvm::stable_sort(
      largest, [](const Line &a, const Line &b) { return a.size > b.size; });
  constexpr size_t maxNotes = 4;
  for (const Line &line : ArrayRef(largest).take_front(maxNotes))
    if (line.size > 0)
      diag.attachNote(line.loc)
          << (line.isArray ? "this array takes " : "this line takes about ")
          << toWords(line.size) << " of them";
}
