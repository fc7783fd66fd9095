//===- Relieve.cpp - Dividing what must stay together ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// All accesses of an array are in one core, and so are all calls' arguments for
// one parameter. When those alone overfill the core, the only cure is a copy.
//
//===----------------------------------------------------------------------===//

#include "passes/Decompose/Relieve.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "passes/Common/Scopes.h"
#include "passes/Decompose/Pieces.h"

using namespace mlir;
using namespace espalier;

namespace {
/// Consecutive ops of one block.
struct Stretch {
  Operation *first;
  Operation *last;
  /// The accesses in it or outside it, whichever are fewer.
  int64_t balance;
  int64_t frequency;

  bool contains(Operation *op) const {
    op = first->getBlock()->findAncestorOpInBlock(*op);
    return op && !op->isBeforeInBlock(first) && !last->isBeforeInBlock(op);
  }
};
} // namespace

/// The ops that call, or hold a call of, a subroutine that reaches `accesses`.
static DenseSet<Operation *> findCallers(ArrayRef<Operation *> accesses) {
  DenseSet<Operation *> callers;
  SetVector<Operation *> reaching(accesses.begin(), accesses.end());
  for (size_t next = 0; next < reaching.size(); ++next) {
    auto subroutine = reaching[next]->getParentOfType<spatial::SubroutineOp>();
    if (!subroutine)
      continue;
    for (Operation *call : subroutine->getUsers()) {
      reaching.insert(call);
      for (Operation *op = call; op; op = op->getParentOp())
        callers.insert(op);
    }
  }
  return callers;
}

/// Every stretch that begins and ends with accesses, and in which the array is
/// reached in no other way.
static SmallVector<Stretch> findStretches(func::FuncOp main,
                                          ArrayRef<Operation *> accesses) {
  DenseMap<Operation *, int64_t> counts;
  for (Operation *access : accesses)
    for (Operation *op = access; op != main; op = op->getParentOp())
      ++counts[op];
  DenseSet<Operation *> callers = findCallers(accesses);
  Scopes scopes(main);
  SmallVector<Stretch> stretches;
  for (Block *block : scopes.getBlocks()) {
    auto ops = llvm::filter_to_vector(
        llvm::make_pointer_range(*block), [&](Operation *op) {
          return !isa<spatial::SubroutineOp>(op) &&
                 (counts.contains(op) || callers.contains(op));
        });
    for (size_t first = 0; first < ops.size(); ++first) {
      int64_t inside = 0, total = accesses.size();
      for (Operation *last : ArrayRef(ops).drop_front(first)) {
        if (callers.contains(last))
          break;
        inside += counts.at(last);
        // Longer ones are no better balanced.
        stretches.push_back({ops[first], last, std::min(inside, total - inside),
                             scopes.getFrequency(block)});
        if (2 * inside >= total)
          break;
      }
    }
  }
  return stretches;
}

static void copyArray(OpBuilder builder, Value from, Value to) {
  ImplicitLocOpBuilder b(from.getLoc(), builder);
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value length = arith::ConstantIndexOp::create(
      b, cast<MemRefType>(from.getType()).getNumElements());
  Value one = arith::ConstantIndexOp::create(b, 1);
  auto loop = scf::ForOp::create(b, zero, length, one);
  loop.setUnsignedCmp(true);
  b.setInsertionPointToStart(loop.getBody());
  Value index = loop.getInductionVar();
  memref::StoreOp::create(b, memref::LoadOp::create(b, from, index), to, index);
}

spatial::StorageOp espalier::divideAccesses(spatial::StorageOp array) {
  auto main = cast<func::FuncOp>(array->getParentOp());
  SmallVector<Operation *> accesses = getAccesses(array);
  bool isWritten = llvm::any_of(accesses, llvm::IsaPred<memref::StoreOp>);
  SmallVector<Stretch> stretches = findStretches(main, accesses);
  // Copying there and back adds two accesses to each side.
  int64_t leastBalance = isWritten ? 3 : 1;
  for (const Stretch &stretch : stretches)
    leastBalance = std::max(leastBalance, stretch.balance * 2 / 3);
  llvm::erase_if(stretches, [&](const Stretch &stretch) {
    return stretch.balance < leastBalance;
  });
  if (stretches.empty())
    return nullptr;
  Stretch stretch = std::ranges::min(stretches, {}, [&](const Stretch &option) {
    return std::pair(isWritten ? option.frequency : 0, -option.balance);
  });

  // Copying touches elements that the program never sets.
  MemRefType type = array.getType();
  OpBuilder builder(array);
  if (!array.getContents())
    array.setContentsAttr(cast<ElementsAttr>(builder.getZeroAttr(
        RankedTensorType::get(type.getShape(), type.getElementType()))));
  auto copy = spatial::StorageOp::create(
      builder, array.getLoc(),
      MemRefType(MemRefType::Builder(type).setMemorySpace({})),
      array.getContentsAttr(), array.getBank(), /*coord=*/{});

  bool mayRepeat = stretch.first->getBlock() != &main.front();
  bool isSetBefore = mayRepeat && isWritten, isUsedAfter = mayRepeat;
  bool isSetInside = false;
  for (Operation *access : accesses) {
    bool isStore = isa<memref::StoreOp>(access);
    if (stretch.contains(access)) {
      access->replaceUsesOfWith(array, copy);
      isSetInside |= isStore;
    } else if (!mayRepeat) {
      Operation *outer = main.front().findAncestorOpInBlock(*access);
      bool isBefore = outer->isBeforeInBlock(stretch.first);
      isSetBefore |= isStore && isBefore;
      isUsedAfter |= !isBefore || isa<spatial::SubroutineOp>(outer);
    }
  }
  if (isSetBefore)
    copyArray(OpBuilder(stretch.first), array, copy);
  if (isSetInside && isUsedAfter)
    copyArray(OpBuilder(stretch.last->getNextNode()), copy, array);
  return copy;
}

bool espalier::relieveArray(spatial::StorageOp array) {
  spatial::FabricAttr fabric =
      spatial::getFabric(array->getParentOfType<ModuleOp>());
  // Accesses to a bank are longer, so it must win back more than that.
  int64_t length = array.getType().getNumElements();
  bool suitsBank = fabric.getBankCost() && length <= fabric.getCapacity() &&
                   length > std::ssize(getAccesses(array));
  if (array.getBank() || !suitsBank)
    return divideAccesses(array) != nullptr;
  array.setBank(true);
  return true;
}

bool espalier::divideCalls(spatial::SubroutineOp subroutine) {
  constexpr size_t leastCalls = 4;
  auto calls = llvm::to_vector(subroutine->getUsers());
  SetVector<Operation *> parts;
  parts.insert(subroutine);
  bool isShared = false;
  for (size_t next = 0; next < parts.size(); ++next) {
    parts[next]->walk([&](Operation *op) {
      if (isa<spatial::CallOp, memref::LoadOp>(op))
        parts.insert(op->getOperand(0).getDefiningOp());
      else if (op->getNumRegions() == 0 && !isa<spatial::StorageOp>(op))
        isShared |= !isMemoryEffectFree(op);
    });
    isShared |=
        llvm::any_of(parts[next]->getUsers(), llvm::IsaPred<memref::StoreOp>);
  }
  if (isShared || calls.size() < leastCalls)
    return false;

  IRMapping mapping;
  for (Operation &op : *subroutine->getBlock())
    if (parts.contains(&op))
      OpBuilder(&op).clone(op, mapping);
  for (Operation *call : ArrayRef(calls).take_front(calls.size() / 2))
    call->replaceUsesOfWith(subroutine, mapping.lookup(subroutine.getResult()));
  return true;
}
