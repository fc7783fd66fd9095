//===- ReuseElements.cpp - Keeping elements for the next pass -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A window that slides over an array needs only one new element in each pass.
// The others become a delay line, which a pipeline can spread.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Parallelize/Forms.h"

using namespace mlir;
using namespace espalier;

/// Drops the loads of `block` whose element has just been loaded or stored.
static void shareLoads(Block *block) {
  using Element = SmallVector<int64_t>;
  DenseMap<Value, std::map<Element, Value>> loaded;
  DenseMap<Value, int64_t> counters;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    auto store = dyn_cast<memref::StoreOp>(op);
    auto load = dyn_cast<memref::LoadOp>(op);
    if (store)
      loaded.erase(store.getMemRef());
    else if (op.getNumRegions() != 0 || isa<spatial::CallOp>(op))
      loaded.clear();
    std::optional<LinearIndex> index =
        load || store ? LinearIndex::analyze(getIndex(&op)) : std::nullopt;
    if (!index)
      continue;
    Element element = {index->offset};
    for (auto [counter, factor] : index->factors)
      element.append(
          {counters.try_emplace(counter, counters.size()).first->second,
           factor});
    if (store) {
      loaded[store.getMemRef()][element] = store.getValue();
      continue;
    }
    auto [earlier, isNew] = loaded[load.getMemRef()].try_emplace(element, load);
    if (!isNew) {
      load.replaceAllUsesWith(earlier->second);
      load.erase();
    }
  }
}

namespace {
/// A load whose element was at hand in the pass before.
struct Reuse {
  memref::LoadOp load;
  LinearIndex first;
  /// The last access to that element then.
  Operation *source;
};
} // namespace

/// Finds none unless all accesses to `array` in `loop` move together, and run
/// in every pass.
static SmallVector<Reuse> findReuses(scf::ForOp loop,
                                     spatial::StorageOp array) {
  SmallVector<std::pair<Operation *, LinearIndex>> accesses;
  for (Operation *access : getAccesses(array)) {
    if (!loop->isAncestor(access))
      continue;
    std::optional<LinearIndex> index = LinearIndex::analyze(getIndex(access));
    if (!index || access->getBlock() != loop.getBody() ||
        (!accesses.empty() &&
         !llvm::equal(index->factors, accesses.front().second.factors)))
      return {};
    accesses.emplace_back(access, *index);
  }
  // A variable costs about as much as a load from a core's own memory.
  constexpr size_t minAccesses = 4;
  if (accesses.size() < minAccesses && array.getType().getNumElements() <= 32)
    return {};
  llvm::sort(accesses, [](auto &a, auto &b) {
    return a.first->isBeforeInBlock(b.first);
  });
  std::map<int64_t, Operation *> first, last;
  for (auto &[access, index] : accesses) {
    first.try_emplace(index.offset, access);
    last[index.offset] = access;
  }
  SmallVector<Reuse> reuses;
  Value counter = loop.getInductionVar();
  for (auto &[access, index] : accesses) {
    int64_t step = index.factors.lookup(counter);
    if (step != 0 && isa<memref::LoadOp>(access) &&
        first[index.offset] == access && last.contains(index.offset + step))
      reuses.push_back({cast<memref::LoadOp>(access), index.fix(counter, 0),
                        last[index.offset + step]});
  }
  return reuses;
}

static void carryElements(scf::ForOp loop) {
  SmallVector<Reuse> reuses;
  for (auto array :
       loop->getParentOfType<func::FuncOp>().getOps<spatial::StorageOp>())
    if (isPlainArray(array))
      reuses.append(findReuses(loop, array));
  if (reuses.empty())
    return;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<Value> inits, updates;
  for (auto &[load, first, source] : reuses) {
    inits.push_back(
        memref::LoadOp::create(b, load.getMemRef(), buildIndex(b, first)));
    updates.push_back(isa<memref::LoadOp>(source) ? source->getResult(0)
                                                  : source->getOperand(0));
  }
  IRRewriter rewriter(loop);
  LoopLikeOpInterface carrying = *loop.replaceWithAdditionalYields(
      rewriter, inits, /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) { return updates; });
  for (auto [reuse, variable] :
       llvm::zip(reuses, carrying.getRegionIterArgs().take_back(reuses.size())))
    rewriter.replaceOp(reuse.load, variable);
}

void espalier::reuseElements(func::FuncOp main) {
  main.walk(shareLoads);
  main.walk(carryElements);
}
