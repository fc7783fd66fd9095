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

static void splitBlock(Block &block, SymbolTable &symbols) {
  SmallVector<SmallVector<Operation *>> pieces(1);
  for (Operation &op : block.without_terminator()) {
    if (pieces.back().size() == pieceLength)
      pieces.emplace_back();
    if (!staysInPlace(op))
      pieces.back().push_back(&op);
  }
  for (ArrayRef<Operation *> piece : pieces) {
    if (piece.empty())
      continue;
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
