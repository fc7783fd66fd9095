//===- OrderPorts.cpp - Cause and effect within a process -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The cores of one process wait for each other only where a word passes between
// them. So one might send, or write, before another has received what the
// program waits for first.
//
//===----------------------------------------------------------------------===//

#include "ProcessGraph.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace espalier;

namespace {
class PortOrder {
public:
  explicit PortOrder(IntegerType word) : word(word) {}
  /// Pairs of a port that has received and another that has yet to hear of it.
  using Debts = std::set<std::pair<unsigned, unsigned>>;
  void order(Block &block, Debts debts);

private:
  struct Use {
    std::set<unsigned> gets, puts;
  };
  /// The ports of `op`, of all that it holds, and of its callees.
  const Use &getUse(Operation *op);
  void addDebts(Debts &debts, Operation *op);

  IntegerType word;
  std::map<Operation *, Use> uses;
};
} // namespace

const PortOrder::Use &PortOrder::getUse(Operation *op) {
  auto [entry, isNew] = uses.try_emplace(op);
  Use &use = entry->second;
  if (!isNew)
    return use;
  auto add = [&](Operation *part) {
    llvm::set_union(use.gets, getUse(part).gets);
    llvm::set_union(use.puts, getUse(part).puts);
  };
  if (auto get = dyn_cast<spatial::GetOp>(op))
    use.gets.insert(get.getPort());
  else if (auto put = dyn_cast<spatial::PutOp>(op))
    use.puts.insert(put.getPort());
  else if (auto call = dyn_cast<CallOpInterface>(op))
    if (Operation *callee = call.resolveCallable())
      add(callee);
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      add(&nested);
  return use;
}

void PortOrder::addDebts(Debts &debts, Operation *op) {
  for (unsigned from : getUse(op).gets)
    for (unsigned to : getUse(op->getParentOfType<func::FuncOp>()).puts)
      if (from != to)
        debts.emplace(from, to);
}

void PortOrder::order(Block &block, Debts debts) {
  for (Operation &op : block) {
    std::erase_if(debts, [&](std::pair<unsigned, unsigned> debt) {
      if (!getUse(&op).puts.contains(debt.second))
        return false;
      LinkBuilder b(&op, word);
      spatial::SyncOp::create(
          b, debt.second,
          spatial::SyncOp::create(b, debt.first, b.constant(0)));
      return true;
    });
    // A pass of a loop follows the whole of the one before.
    Debts inside;
    if (isa<LoopLikeOpInterface>(op))
      addDebts(inside, &op);
    for (Region &region : op.getRegions())
      for (Block &nested : region)
        order(nested, inside);
    addDebts(debts, &op);
  }
}

void espalier::orderPorts(const MeshProcess &process, IntegerType word) {
  // Other functions use only the port of the output.
  PortOrder(word).order(process.main->getRegion(0).front(), {});
}
