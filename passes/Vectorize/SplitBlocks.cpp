//===- SplitBlocks.cpp - Long blocks, in pieces ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// LLVM's time grows faster than the length of a block, so a very long one is
// compiled in pieces.
//
//===----------------------------------------------------------------------===//

#include "espalier/Passes/Vectorize/Passes.h"
#include "passes/Common/Frame.h"
#include "passes/Common/Outline.h"
#include "passes/Common/WhileLoops.h"
#include "passes/Vectorize/StateInMemory.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

namespace espalier {
#define GEN_PASS_DEF_SPLITBLOCKS
#include "espalier/Passes/Vectorize/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

static constexpr size_t pieceLength = 500;
/// A block up to this long is left whole, so that its values stay in registers.
static constexpr size_t longestBlock = 6 * pieceLength;

namespace {
class BlockSplitter {
public:
  BlockSplitter(Block &block, func::FuncOp function);

  void run(SymbolTable &symbols);

private:
  std::optional<size_t> findPiece(OpOperand &use) const;
  /// Inserts what `build` makes before `next`, as a part of `piece`.
  void extend(size_t piece, Operation *next,
              function_ref<void(OpBuilder &)> build);
  void passThroughFrame(Value number, size_t home);

  Block &block;
  Frame frame;
  DenseMap<Operation *, size_t> pieceOf;
  /// By piece, the slots that no later one loads.
  SmallVector<SmallVector<Frame::Slot>> lastLoads;
};

struct SplitBlocksPass : espalier::impl::SplitBlocksBase<SplitBlocksPass> {
  void runOnOperation() final;
};
} // namespace

/// Constants are copied to their users, and a frame must outlive the pieces.
static bool staysInPlace(Operation &op) {
  return op.hasTrait<OpTrait::ConstantLike>() ||
         isa<memref::AllocaOp, LLVM::AllocaOp>(op);
}

BlockSplitter::BlockSplitter(Block &block, func::FuncOp function)
    : block(block), frame(function) {
  for (Operation &op : block.without_terminator())
    if (!staysInPlace(op))
      pieceOf.try_emplace(&op, pieceOf.size() / pieceLength);
  lastLoads.resize(llvm::divideCeil(pieceOf.size(), pieceLength));
}

std::optional<size_t> BlockSplitter::findPiece(OpOperand &use) const {
  auto found = pieceOf.find(block.findAncestorOpInBlock(*use.getOwner()));
  return found == pieceOf.end() ? std::nullopt : std::optional(found->second);
}

void BlockSplitter::extend(size_t piece, Operation *next,
                           function_ref<void(OpBuilder &)> build) {
  Operation *previous = next->getPrevNode();
  OpBuilder builder(next);
  build(builder);
  for (Operation *op = next->getPrevNode(); op != previous;
       op = op->getPrevNode())
    pieceOf[op] = piece;
}

/// LLVM is slow on functions with hundreds of results. Each piece loads the
/// number just before its first use.
void BlockSplitter::passThroughFrame(Value number, size_t home) {
  std::map<size_t, SmallVector<OpOperand *>> uses;
  for (OpOperand &use : number.getUses())
    if (std::optional<size_t> piece = findPiece(use); piece && piece != home)
      uses[*piece].push_back(&use);
  if (uses.empty())
    return;
  Frame::Slot slot = frame.allocate(number.getType());
  lastLoads[uses.rbegin()->first].push_back(slot);
  extend(home, number.getDefiningOp()->getNextNode(),
         [&](OpBuilder &builder) { frame.store(builder, slot, number); });
  for (auto &[piece, operands] : uses)
    for (OpOperand *use : operands)
      extend(piece, block.findAncestorOpInBlock(*use->getOwner()),
             [&](OpBuilder &builder) { use->set(frame.load(builder, slot)); });
}

void BlockSplitter::run(SymbolTable &symbols) {
  auto collectPieces = [&] {
    SmallVector<SmallVector<Operation *>> pieces(lastLoads.size());
    for (Operation &op : block)
      if (auto found = pieceOf.find(&op); found != pieceOf.end())
        pieces[found->second].push_back(&op);
    return pieces;
  };
  for (auto [piece, ops] : llvm::enumerate(collectPieces())) {
    for (Operation *op : ops)
      for (Value result : op->getResults())
        if (Frame::canHold(result.getType()))
          passThroughFrame(result, piece);
    for (Frame::Slot slot : lastLoads[piece])
      frame.release(slot);
  }
  for (ArrayRef<Operation *> piece : collectPieces()) {
    Subgraph subgraph(piece);
    func::FuncOp function = subgraph.createFunction("piece", symbols);
    function->setAttr("passthrough",
                      Builder(function).getStrArrayAttr({"noinline"}));
    subgraph.replaceBy(subgraph.addCall(function));
  }
}

void SplitBlocksPass::runOnOperation() {
  ModuleOp module = getOperation();
  module.walk([](scf::WhileOp loop) { keepStateInMemory(loop); });
  SmallVector<Block *> blocks;
  module.walk([&](Block *block) {
    if (block->getParent()->getParentOfType<func::FuncOp>() &&
        llvm::hasNItemsOrMore(
            block->begin(), block->end(), longestBlock, [](Operation &op) {
              return !staysInPlace(op) && !isa<LLVM::GEPOp>(op);
            }))
      blocks.push_back(block);
  });
  SymbolTable symbols(module);
  for (Block *block : blocks)
    BlockSplitter(*block, block->getParent()->getParentOfType<func::FuncOp>())
        .run(symbols);
  module.walk([](arith::ConstantOp copied) {
    if (copied->use_empty())
      copied.erase();
  });
}
