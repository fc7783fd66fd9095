//===- DivideAccesses.cpp - Giving a part of a program its own array ------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// One core holds all the accesses of an array, with the loops, branches and
// calls around them. When those alone overfill it, a stretch of the program
// works on a copy, whose core takes that code over.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/CostModel.h"
#include "passes/Common/Scopes.h"
#include "passes/Decompose/Pieces.h"
#include "passes/Decompose/Relieve.h"

using namespace mlir;
using namespace espalier;

namespace {
/// A *site* is an access, or a control that leads to one.
class AccessCode {
public:
  explicit AccessCode(spatial::StorageOp array);

  /// The code of all sites, but for those that only `skipped` leads to.
  Size weighAll(ArrayRef<Operation *> skipped = {}) const;
  spatial::StorageOp divide();

private:
  /// Consecutive sites of one block.
  struct Stretch {
    ArrayRef<Operation *> sites;
    /// By how much the larger of the two cores is smaller than the one now.
    Size gain;
    int64_t frequency;
  };

  ArrayRef<Operation *> getSites(Block *block) const;
  Size weigh(ArrayRef<Operation *> sites, ArrayRef<Operation *> skipped,
             DenseSet<Operation *> &callees) const;
  SmallVector<Stretch> findStretches() const;
  /// Moves the accesses that `op` leads to over to `copy`. True if one stores.
  bool redirect(Operation *op, Value copy);

  spatial::StorageOp array;
  func::FuncOp main;
  CostModel costs;
  bool isWritten;
  DenseSet<Operation *> isSite;
  DenseMap<Block *, SmallVector<Operation *>> sitesIn;
  /// The copy of each subroutine, and whether it stores.
  DenseMap<Operation *, std::pair<Operation *, bool>> clones;
};
} // namespace

AccessCode::AccessCode(spatial::StorageOp array)
    : array(array), main(cast<func::FuncOp>(array->getParentOp())),
      costs(spatial::getFabric(main->getParentOp())),
      isWritten(
          llvm::any_of(array->getUsers(), llvm::IsaPred<memref::StoreOp>)) {
  for (SmallVector<Operation *> left = getAccesses(array); !left.empty();) {
    Operation *op = left.pop_back_val();
    if (op == main || !isSite.insert(op).second)
      continue;
    if (isa<spatial::SubroutineOp>(op))
      llvm::append_range(left, op->getUsers());
    else
      left.push_back(op->getParentOp());
  }
  main.walk([&](Operation *op) {
    if (isSite.contains(op) && !isa<spatial::SubroutineOp>(op))
      sitesIn[op->getBlock()].push_back(op);
  });
}

ArrayRef<Operation *> AccessCode::getSites(Block *block) const {
  auto found = sitesIn.find(block);
  return found == sitesIn.end() ? ArrayRef<Operation *>() : found->second;
}

Size AccessCode::weigh(ArrayRef<Operation *> sites,
                       ArrayRef<Operation *> skipped,
                       DenseSet<Operation *> &callees) const {
  Size size = 0;
  for (size_t index = 0; index < sites.size(); ++index) {
    Operation *site = sites[index];
    if (!skipped.empty() && site == skipped.front()) {
      index += skipped.size() - 1;
      continue;
    }
    size += costs.getSize(site->getName().getStringRef());
    if (isa<scf::IfOp, scf::WhileOp>(site))
      size += costs.getTransferSize();
    if (auto call = dyn_cast<spatial::CallOp>(site);
        call && callees.insert(call.getSubroutine()).second)
      site = call.getSubroutine();
    for (Region &region : site->getRegions())
      for (Block &block : region)
        size += weigh(getSites(&block), skipped, callees);
  }
  return size;
}

Size AccessCode::weighAll(ArrayRef<Operation *> skipped) const {
  DenseSet<Operation *> callees;
  return weigh(getSites(&main->getRegion(0).front()), skipped, callees);
}

SmallVector<AccessCode::Stretch> AccessCode::findStretches() const {
  // Long blocks are sampled, which keeps this linear.
  constexpr size_t maxEnds = 24;
  Size copying = costs.getSize(scf::ForOp::getOperationName()) +
                 costs.getSize(memref::LoadOp::getOperationName());
  Size total = weighAll();
  Scopes scopes(main);
  SmallVector<Stretch> stretches;
  for (auto [scope, block] : llvm::enumerate(scopes.getBlocks())) {
    ArrayRef<Operation *> sites = getSites(block);
    Size context = 0;
    for (unsigned control : scopes.getLeading(scope).set_bits())
      context += costs.getOwnSize(scopes.getControls()[control]);
    size_t step = llvm::divideCeil(sites.size(), maxEnds);
    for (size_t first = 0; first < sites.size(); first += step) {
      for (size_t end = first; end < sites.size();) {
        end = std::min(end + step, sites.size());
        ArrayRef<Operation *> part = sites.slice(first, end - first);
        int numCopies = scope != 0 ? 2 : (first != 0) + (end != sites.size());
        DenseSet<Operation *> callees;
        Size inside = weigh(part, {}, callees) + context;
        Size larger = std::max(inside, weighAll(part)) +
                      (isWritten ? numCopies * copying : 0);
        stretches.push_back({part, total - larger, scopes.getFrequency(block)});
        // Longer ones only make the copy's core larger.
        if (inside >= total * 3 / 4)
          break;
      }
    }
  }
  return stretches;
}

bool AccessCode::redirect(Operation *op, Value copy) {
  bool stores = false;
  op->walk([&](Operation *nested) {
    auto call = dyn_cast<spatial::CallOp>(nested);
    if (call && isSite.contains(call.getSubroutine())) {
      Operation *callee = call.getSubroutine();
      if (!clones.contains(callee)) {
        Operation *clone = OpBuilder(callee->getNextNode()).clone(*callee);
        bool cloneStores = redirect(clone, copy);
        clones[callee] = {clone, cloneStores};
      }
      call.getCalleeMutable().set(clones[callee].first->getResult(0));
      stores |= clones[callee].second;
    } else if (llvm::is_contained(nested->getOperands(), array.getResult())) {
      nested->replaceUsesOfWith(array, copy);
      stores |= isa<memref::StoreOp>(nested);
    }
  });
  return stores;
}

static void copyArray(OpBuilder builder, Value from, Value to) {
  ImplicitLocOpBuilder b(from.getLoc(), builder);
  auto type = cast<MemRefType>(from.getType());
  Type counter = getIndexType(getAccesses(to), type);
  auto constant = [&](int64_t number) -> Value {
    return arith::ConstantOp::create(b, b.getIntegerAttr(counter, number));
  };
  Value zero = constant(0), length = constant(type.getNumElements());
  auto loop = scf::ForOp::create(b, zero, length, constant(1));
  loop.setUnsignedCmp(true);
  b.setInsertionPointToStart(loop.getBody());
  Value index = castIndex(b, loop.getInductionVar(), b.getIndexType());
  memref::StoreOp::create(b, memref::LoadOp::create(b, from, index), to, index);
}

spatial::StorageOp AccessCode::divide() {
  SmallVector<Stretch> stretches = findStretches();
  Size leastGain = 2 * wordSize;
  for (const Stretch &stretch : stretches)
    leastGain = std::max(leastGain, stretch.gain / 2);
  llvm::erase_if(stretches, [&](const Stretch &stretch) {
    return stretch.gain < leastGain;
  });
  if (stretches.empty())
    return nullptr;
  ArrayRef<Operation *> sites =
      std::ranges::min(stretches, {}, [&](const Stretch &stretch) {
        return std::pair(isWritten ? stretch.frequency : 0, -stretch.gain);
      }).sites;

  // Copying touches elements that the program never sets.
  MemRefType type = array.getType();
  OpBuilder builder(array);
  if (!array.getContents())
    array.setContentsAttr(cast<ElementsAttr>(builder.getZeroAttr(
        RankedTensorType::get(type.getShape(), type.getElementType()))));
  auto copy = cast<spatial::StorageOp>(builder.clone(*array));
  copy.getResult().setType(MemRefType::Builder(type).setMemorySpace({}));
  copy.removeCoordAttr();

  bool stores = false;
  for (Operation *site : sites)
    stores |= redirect(site, copy);
  ArrayRef<Operation *> outermost = getSites(&main.front());
  if (isWritten && sites.front() != outermost.front())
    copyArray(OpBuilder(sites.front()), array, copy);
  if (stores && sites.back() != outermost.back())
    copyArray(OpBuilder(sites.back()->getNextNode()), copy, array);
  return copy;
}

Size espalier::estimateAccessCode(spatial::StorageOp array) {
  return AccessCode(array).weighAll();
}

spatial::StorageOp espalier::divideAccesses(spatial::StorageOp array) {
  return AccessCode(array).divide();
}
