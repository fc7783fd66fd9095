//===- Scopes.cpp - The blocks of a program, and their control ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Scopes.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace espalier;

/// The passes assumed of a loop whose count is not known.
constexpr int64_t assumedPasses = 16;
/// Deeper nests all count as very hot, which keeps sums of costs in range.
constexpr int64_t maxFrequency = int64_t{1} << 24;

bool espalier::isLoopOrBranch(Operation *op) {
  return isa<scf::ForOp, scf::IfOp, scf::WhileOp, spatial::ForOp, spatial::IfOp,
             spatial::WhileOp>(op);
}

/// How often a block of `control` runs if the op itself runs `frequency` times.
static int64_t getInnerFrequency(Operation *control, int64_t frequency) {
  if (isa<spatial::CallOp>(control))
    return frequency;
  if (isa<scf::IfOp, spatial::IfOp>(control))
    return frequency / 2;
  uint64_t passes = assumedPasses;
  if (auto spanning = dyn_cast<spatial::ForOp>(control))
    passes = spanning.getStaticCount().value_or(assumedPasses);
  else if (auto local = dyn_cast<scf::ForOp>(control))
    if (std::optional<APInt> count = local.getStaticTripCount())
      passes = count->getLimitedValue();
  return frequency * std::min<uint64_t>(passes, maxFrequency);
}

Scopes::Scopes(func::FuncOp main) {
  tree.parents.clear();
  add(main.front(), {});
  // A subroutine stands before its callers.
  for (auto subroutine :
       llvm::reverse(main.front().getOps<spatial::SubroutineOp>()))
    add(*subroutine.getBody(), callsOf.lookup(subroutine));
  for (BitVector &set : leading)
    set.resize(controls.size());
}

unsigned Scopes::find(Block *block) const {
  while (!numbers.contains(block))
    block = block->getParentOp()->getBlock();
  return numbers.at(block);
}

void Scopes::add(Block &block, ArrayRef<unsigned> entrances) {
  std::optional<unsigned> parent;
  BitVector ways(controls.size());
  int64_t frequency = entrances.empty() ? onceFrequency : 0;
  for (unsigned entrance : entrances) {
    unsigned outer = numbers.at(controls[entrance]->getBlock());
    parent = tree.meet(parent.value_or(outer), outer);
    ways |= leading[outer];
    ways.set(entrance);
    frequency += getInnerFrequency(controls[entrance], frequencies[outer]);
  }
  numbers[&block] = blocks.size();
  blocks.push_back(&block);
  tree.parents.push_back(parent.value_or(0));
  leading.push_back(std::move(ways));
  frequencies.push_back(std::clamp<int64_t>(frequency, 1, maxFrequency));

  for (Operation &op : block) {
    auto call = dyn_cast<spatial::CallOp>(op);
    if (!call && !isLoopOrBranch(&op))
      continue;
    unsigned control = controls.size();
    controls.push_back(&op);
    if (call)
      callsOf[call.getSubroutine()].push_back(control);
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        add(nested, control);
  }
}
