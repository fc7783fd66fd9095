//===- SplitBlocks.cpp - Functions of a size that LLVM likes --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// LLVM's time grows faster than the length of a block, so a very long one is
// compiled in pieces.
//
//===----------------------------------------------------------------------===//

#include "RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "passes/Common/Outline.h"

using namespace mlir;
using namespace espalier;

static constexpr size_t pieceLength = 500;
/// A block up to this long is left whole, so that its values stay in registers.
static constexpr size_t longestBlock = 6 * pieceLength;

/// Constants are copied to their users, and a frame must outlive the pieces.
static bool staysInPlace(Operation &op) {
  return op.hasTrait<OpTrait::ConstantLike>() ||
         isa<memref::AllocaOp, LLVM::AllocaOp>(op);
}

/// LLVM is slow on functions with hundreds of results, so the numbers that one
/// piece gives to another go through memory.
static void passThroughMemory(Block &block,
                              DenseMap<Operation *, size_t> &pieceOf) {
  auto function = block.getTerminator()->getParentOfType<func::FuncOp>();
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  Type word = builder.getI64Type();
  auto size = arith::ConstantIntOp::create(builder, 0, 32);
  Value frame = LLVM::AllocaOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), word, size);
  int32_t slots = 0;
  auto accessSlot = [&](Operation *before, size_t piece, auto access) {
    builder.setInsertionPoint(before);
    auto slot = LLVM::GEPOp::create(builder, frame.getType(), word, frame,
                                    ArrayRef<LLVM::GEPArg>(slots));
    Operation *op = access(slot);
    pieceOf[slot] = piece;
    pieceOf[op] = piece;
    return op;
  };
  // Each piece loads what it needs at its start.
  SmallVector<Operation *> starts;
  SmallVector<Value> numbers;
  for (Operation &op : block) {
    if (!pieceOf.contains(&op))
      continue;
    starts.resize(pieceOf.at(&op) + 1, &op);
    for (Value result : op.getResults())
      if (result.getType().isIntOrFloat() &&
          result.getType().getIntOrFloatBitWidth() <= 64)
        numbers.push_back(result);
  }
  for (Value number : numbers) {
    size_t home = pieceOf.at(number.getDefiningOp());
    DenseMap<size_t, Operation *> loads;
    for (OpOperand &use : llvm::make_early_inc_range(number.getUses())) {
      auto user = pieceOf.find(block.findAncestorOpInBlock(*use.getOwner()));
      if (user == pieceOf.end() || user->second == home)
        continue;
      size_t piece = user->second;
      if (!loads.contains(piece))
        loads[piece] = accessSlot(starts[piece], piece, [&](Value slot) {
          return LLVM::LoadOp::create(builder, number.getType(), slot);
        });
      use.set(loads[piece]->getResult(0));
    }
    if (loads.empty())
      continue;
    accessSlot(number.getDefiningOp()->getNextNode(), home, [&](Value slot) {
      return LLVM::StoreOp::create(builder, number, slot);
    });
    ++slots;
  }
  size.setValueAttr(builder.getI32IntegerAttr(slots));
}

static void splitBlock(Block &block, SymbolTable &symbols) {
  DenseMap<Operation *, size_t> pieceOf;
  for (Operation &op : block.without_terminator())
    if (!staysInPlace(op))
      pieceOf.try_emplace(&op, pieceOf.size() / pieceLength);
  SmallVector<SmallVector<Operation *>> pieces(
      llvm::divideCeil(pieceOf.size(), pieceLength));
  passThroughMemory(block, pieceOf);
  for (Operation &op : block)
    if (pieceOf.contains(&op))
      pieces[pieceOf.at(&op)].push_back(&op);
  for (ArrayRef<Operation *> piece : pieces) {
    Subgraph subgraph(piece);
    func::FuncOp function = subgraph.createFunction("piece", symbols);
    function->setAttr("passthrough",
                      Builder(function).getStrArrayAttr({"noinline"}));
    subgraph.replaceBy(subgraph.addCall(function));
  }
}

void native::splitLongBlocks(ModuleOp module) {
  SmallVector<Block *> blocks;
  module.walk([&](Block *block) {
    if (block != module.getBody() &&
        llvm::hasNItemsOrMore(*block, longestBlock))
      blocks.push_back(block);
  });
  SymbolTable symbols(module);
  for (Block *block : blocks)
    splitBlock(*block, symbols);
}
