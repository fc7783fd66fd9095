//===- FormRegions.cpp - Grouping ops into grains -------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A grain stands where its root stood. Only ops without effects are absorbed,
// so sinking them to the root changes nothing that can be observed.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Regions/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "passes/Common/CostModel.h"

namespace espalier {
#define GEN_PASS_DEF_FORMREGIONS
#include "espalier/Passes/Regions/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
class RegionFormer {
public:
  RegionFormer(const CostModel &costs, Size limit)
      : costs(costs), limit(limit) {}

  void formIn(Block &block);

private:
  using Group = llvm::SetVector<Operation *>;

  bool staysWhole(Operation *op) const;
  bool canBeRoot(Operation *op) const;
  bool canAbsorb(const Group &group, Operation *producer) const;
  Group grow(Operation *root) const;

  const CostModel &costs;
  Size limit;
};
} // namespace

/// Whether `op`, with all that it holds, is small and free to go anywhere.
bool RegionFormer::staysWhole(Operation *op) const {
  Size size = 0;
  return !op->walk([&](Operation *nested) {
              size += costs.getOwnSize(nested);
              bool isFree =
                  nested->getNumRegions() != 0 || isMemoryEffectFree(nested);
              if (isa<spatial::AtOp, spatial::OnOp, spatial::BoundOpInterface,
                      dataflow::GrainOp>(nested) ||
                  dataflow::isEndlessLoop(nested) || !isFree ||
                  (size > limit && op->getNumRegions() != 0))
                return WalkResult::interrupt();
              return WalkResult::advance();
            }).wasInterrupted();
}

bool RegionFormer::canBeRoot(Operation *op) const {
  if (op->getNumRegions() != 0)
    return !isa<spatial::SubroutineOp>(op) && staysWhole(op);
  // An access to an array or a stream has no choice of core, nor has a bound
  // op, so whatever they took along would have to fit there too. `spatial.at`
  // leaves open where its operand is computed.
  return isMemoryEffectFree(op) && !op->hasTrait<OpTrait::IsTerminator>() &&
         !isa<spatial::AtOp, spatial::BoundOpInterface>(op) &&
         !costs.isRecomputed(op);
}

bool RegionFormer::canAbsorb(const Group &group, Operation *producer) const {
  Block *block = group.front()->getBlock();
  return producer && producer->getBlock() == block &&
         !group.contains(producer) &&
         !producer->hasTrait<OpTrait::ConstantLike>() &&
         llvm::all_of(producer->getUsers(),
                      [&](Operation *user) {
                        return group.contains(
                            block->findAncestorOpInBlock(*user));
                      }) &&
         staysWhole(producer) && isMemoryEffectFree(producer);
}

RegionFormer::Group RegionFormer::grow(Operation *root) const {
  Group group;
  group.insert(root);
  Size size = costs.getTotalSize(root);
  // A producer with several users is tried again as each of them joins.
  for (size_t next = 0; next < group.size(); ++next) {
    group[next]->walk([&](Operation *member) {
      for (Value operand : member->getOperands()) {
        Operation *producer = operand.getDefiningOp();
        if (!canAbsorb(group, producer) ||
            size + costs.getTotalSize(producer) > limit)
          continue;
        size += costs.getTotalSize(producer);
        group.insert(producer);
      }
    });
  }
  return group;
}

/// Moves `members`, which are in program order, into a grain.
static void wrapInGrain(ArrayRef<Operation *> members) {
  Operation *root = members.back();
  OpBuilder builder(root);
  auto grain = dataflow::GrainOp::create(builder, root->getLoc(),
                                         root->getResultTypes());
  Block *body = builder.createBlock(&grain.getRegion());
  root->replaceAllUsesWith(grain);
  for (Operation *member : members)
    member->moveBefore(body, body->end());
  dataflow::YieldOp::create(builder, root->getLoc(), root->getResults());
}

void RegionFormer::formIn(Block &block) {
  DenseSet<Operation *> grouped;
  SmallVector<SmallVector<Operation *>> grains;
  for (Operation &op : llvm::reverse(block)) {
    if (grouped.contains(&op))
      continue;
    if (canBeRoot(&op)) {
      SmallVector<Operation *> members = grow(&op).takeVector();
      grouped.insert_range(members);
      llvm::sort(members, [](Operation *lhs, Operation *rhs) {
        return lhs->isBeforeInBlock(rhs);
      });
      if (members.size() > 1 || op.getNumRegions() != 0)
        grains.push_back(std::move(members));
    } else if (isa<scf::ForOp, scf::IfOp, scf::WhileOp, spatial::SubroutineOp>(
                   op)) {
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          formIn(nested);
    }
  }
  for (ArrayRef<Operation *> members : grains)
    wrapInGrain(members);
}

namespace {
struct FormRegionsPass : espalier::impl::FormRegionsBase<FormRegionsPass> {
  using Base::Base;

  void runOnOperation() final {
    spatial::FabricAttr fabric = spatial::getFabric(getOperation());
    CostModel costs(fabric);
    // Nothing cuts a grain again, and its code may well outgrow the estimate.
    unsigned words = limit;
    if (fabric)
      words = std::min(words, fabric.getCapacity() / 4);
    RegionFormer former(costs, words * wordSize);
    for (auto function : getOperation().getOps<FunctionOpInterface>())
      for (Block &block : function.getFunctionBody())
        former.formIn(block);
  }
};
} // namespace
