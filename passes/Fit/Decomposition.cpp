//===- Decomposition.cpp - The program as fitting changes it --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Fit/Decomposition.h"
#include "passes/Common/Residual.h"
#include "passes/Decompose/Relieve.h"

using namespace mlir;
using namespace espalier;

/// The arrays of `main` and then its subroutines. Building a graph keeps this
/// order, though it moves the ops.
static SmallVector<Operation *> getShared(func::FuncOp main) {
  SmallVector<Operation *> ops(main.getOps<spatial::StorageOp>());
  llvm::append_range(ops, main.getOps<spatial::SubroutineOp>());
  return ops;
}

/// Cures beforehand what is sure to be stuck, which saves attempts.
static void relieveWorst(func::FuncOp main, const CostModel &costs) {
  auto left = llvm::to_vector(main.getOps<spatial::StorageOp>());
  while (!left.empty()) {
    spatial::StorageOp array = left.pop_back_val();
    if (array.getType().getMemorySpace())
      continue;
    // No back end beats the estimates by half.
    Size code = estimateAccessCode(array) / 2;
    if (code > costs.getCapacity()) {
      if (spatial::StorageOp copy = divideAccesses(array))
        left.append({array, copy});
    } else if (costs.hasBanks() && !needsPieces(array) &&
               code + costs.getOwnSize(array) > costs.getCapacity()) {
      array.setBank(true);
    }
  }
}

Decomposition::Decomposition(ModuleOp module, const FitOptions &options)
    : options(options), whole(module.clone()) {
  if (options.maxCores != 1)
    relieveWorst(*getResidualMain(*whole),
                 CostModel(spatial::getFabric(module)));
}

FailureOr<ProgramGraph> Decomposition::buildGraph() {
  normalizeLoops(*getResidualMain(*whole));
  spread = whole->clone();
  func::FuncOp main = *getResidualMain(*spread);
  bool usesBanks = allowsBanks && hasRoomForBanks(main);
  hasSpreadToBanks = false;
  DenseMap<Operation *, Operation *> originOf;
  for (auto [op, origin] :
       llvm::zip_equal(getShared(main), getShared(*getResidualMain(*whole)))) {
    SmallVector<Operation *> parts = {op};
    auto array = dyn_cast<spatial::StorageOp>(op);
    if (array && !array.getType().getMemorySpace() && needsPieces(array)) {
      parts = spreadArray(array, usesBanks);
      hasSpreadToBanks |= usesBanks;
    }
    for (Operation *part : parts)
      originOf[part] = origin;
  }
  eraseDeadOps(main);
  origins = llvm::map_to_vector(getShared(main),
                                [&](Operation *op) { return originOf.at(op); });
  return ProgramGraph::build(*spread, options.maxCores, options.weighted);
}

bool Decomposition::dropBanks() {
  allowsBanks = false;
  return hasSpreadToBanks;
}

/// Whether `node` is the array `op`, or an argument or result of the
/// subroutine.
static bool isPartOf(const ProgramGraph &graph, unsigned node, Operation *op) {
  auto isNode = [&](Value value) {
    return graph.nodeOfValue.at(value) == node;
  };
  auto subroutine = dyn_cast<spatial::SubroutineOp>(op);
  if (!subroutine)
    return isNode(op->getResult(0));
  return llvm::any_of(subroutine.getBody()->getArguments(), isNode) ||
         llvm::any_of(op->user_begin()->getResults(), isNode);
}

bool Decomposition::cure(Operation *op) {
  auto array = dyn_cast<spatial::StorageOp>(op);
  if (!array)
    return divideCalls(cast<spatial::SubroutineOp>(op));
  std::optional<unsigned> id = spatial::getPartition(array.getType());
  if ((id && options.strict) || !relieveArray(array))
    return false;
  if (id)
    split.try_emplace(*id, array.getLoc());
  return true;
}

bool Decomposition::relieve(const ProgramGraph &graph,
                            ArrayRef<SmallVector<unsigned>> stuck) {
  // Every cure takes another core.
  if (graph.problem.maxPartitions == 1)
    return false;
  // Smaller nodes are not what fills the core.
  constexpr size_t maxCulprits = 3;
  SmallVector<Operation *> shared = getShared(graph.main);
  DenseSet<Operation *> cured;
  auto cureNode = [&](unsigned node) {
    for (auto [op, origin] : llvm::zip_equal(shared, origins)) {
      if (isPartOf(graph, node, op) &&
          (cured.contains(origin) || cure(origin))) {
        cured.insert(origin);
        return true;
      }
    }
    return false;
  };
  return llvm::count_if(stuck, [&](ArrayRef<unsigned> nodes) {
           return llvm::any_of(nodes.take_front(maxCulprits), cureNode);
         }) != 0;
}
