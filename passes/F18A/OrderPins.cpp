//===- OrderPins.cpp - One order for the pins of all nodes ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Think of a baton that a node must hold to touch a pin or to wait. Every
// region and function gives it back to the node that it got it from, so its
// holder is known at each point and no word has to be carried round loops.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/F18A/F18AOps.h"
#include "espalier/Passes/F18A/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "passes/Common/Residual.h"

namespace espalier::f18a {
#define GEN_PASS_DEF_ORDERPINS
#include "espalier/Passes/F18A/Passes.h.inc"
} // namespace espalier::f18a

using namespace mlir;
using namespace espalier;
using namespace espalier::f18a;
using spatial::CoordAttr;

namespace {
class Baton {
public:
  explicit Baton(ModuleOp module) : symbols(module) {}

  void run(func::FuncOp main);

private:
  /// What an op does that shows outside the chip, in its callees too.
  struct Reach {
    /// The node of its first bound op, if it has one.
    CoordAttr first;
    bool usesStreams = false;
  };

  Reach getReach(Operation *op);
  CoordAttr getFirstHolder(Operation *op, CoordAttr present);
  /// Gives the baton back at the end of `block`, if there is a `first` holder.
  void order(mlir::Block &block, CoordAttr first);
  void orderRegions(Operation *op, CoordAttr holder);

  SymbolTable symbols;
  DenseMap<Operation *, Reach> reaches;
  /// The holder in a function that uses streams and no pins.
  CoordAttr fallback;
};
} // namespace

static Value passThrough(ImplicitLocOpBuilder &builder, CoordAttr node,
                         Value word = {}) {
  if (!word)
    word = arith::ConstantIntOp::create(builder, 0, ga144::wordBits);
  ga144::NodeId id{int(node.getRow()), int(node.getColumn())};
  return SyncOp::create(builder, word.getType(), id.getNumber(), word);
}

/// `word` is what `from` got last in this block, if anything. To send that on
/// takes less code than to drop it and make another.
static void handOver(Operation *before, CoordAttr from, CoordAttr to,
                     Value &word) {
  ImplicitLocOpBuilder builder(before->getLoc(), before);
  if (from && from != to)
    word = passThrough(builder, to, passThrough(builder, from, word));
}

/// Holds back an output until `holder` is there, and `holder` until an input
/// is.
static void orderStream(Operation *op, CoordAttr holder) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type word = builder.getIntegerType(ga144::wordBits);
  auto convert = [&](Value value, Type type) {
    return convertScalarToDtype(builder, op->getLoc(), value, type,
                                /*isUnsignedCast=*/true);
  };
  if (auto read = dyn_cast<dataflow::ReadOp>(op)) {
    builder.setInsertionPointAfter(read);
    passThrough(builder, holder, convert(read, word));
  } else if (auto write = dyn_cast<dataflow::WriteOp>(op)) {
    Value value = write.getValue();
    if (value.getType().isIntOrIndex())
      write.getValueMutable().set(arith::XOrIOp::create(
          builder, value,
          convert(passThrough(builder, holder), value.getType())));
  }
}

Baton::Reach Baton::getReach(Operation *op) {
  if (auto [known, isNew] = reaches.try_emplace(op); !isNew)
    return known->second;
  Reach reach{{}, usesHost(op)};
  if (auto bound = dyn_cast<spatial::BoundOpInterface>(op))
    reach.first = bound.getRequiredCoord();
  if (auto call = dyn_cast<func::CallOp>(op))
    reach = getReach(symbols.lookup(call.getCallee()));
  for (Region &region : op->getRegions()) {
    for (Operation &child : region.getOps()) {
      Reach inner = getReach(&child);
      reach = {reach.first ? reach.first : inner.first,
               reach.usesStreams || inner.usesStreams};
    }
  }
  return reaches[op] = reach;
}

CoordAttr Baton::getFirstHolder(Operation *op, CoordAttr present) {
  Reach reach = getReach(op);
  if (reach.first)
    return reach.first;
  bool callsWithStreams =
      reach.usesStreams && isa<func::CallOp, func::FuncOp>(op);
  return callsWithStreams ? fallback : present;
}

void Baton::order(mlir::Block &block, CoordAttr first) {
  CoordAttr holder = first;
  Value word;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    CoordAttr next = getFirstHolder(&op, holder);
    handOver(&op, holder, next, word);
    holder = next;
    if (holder)
      orderStream(&op, holder);
    orderRegions(&op, holder);
  }
  if (first)
    handOver(&block.back(), holder, first, word);
}

void Baton::orderRegions(Operation *op, CoordAttr holder) {
  for (Region &region : op->getRegions())
    for (mlir::Block &block : region)
      order(block, holder);
}

void Baton::run(func::FuncOp main) {
  fallback = getReach(main).first;
  if (!fallback)
    return;
  for (auto function : cast<ModuleOp>(symbols.getOp()).getOps<func::FuncOp>())
    if (function == main && main.getBody().hasOneBlock())
      order(main.front(), nullptr);
    else
      orderRegions(function, getFirstHolder(function, nullptr));
}

namespace {
struct OrderPins : f18a::impl::OrderPinsBase<OrderPins> {
  void runOnOperation() override {
    if (auto main = getOperation().lookupSymbol<func::FuncOp>("main"))
      Baton(getOperation()).run(main);
  }
};
} // namespace
