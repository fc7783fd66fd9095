//===- Vectors.cpp - Between scalars and lanes ----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Vectorize/Vectors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::packing;

static VectorType getVectorType(ValueRange scalars) {
  return VectorType::get(llvm::bit_ceil(scalars.size()),
                         scalars.front().getType());
}

Value Vectors::gather(OpBuilder &builder, ValueRange scalars) {
  VectorType type = getVectorType(scalars);
  SmallVector<Value> lanes = scalars;
  lanes.resize(type.getNumElements(), scalars.back());
  return gathers.emplace_back(vector::FromElementsOp::create(
      builder, scalars.front().getLoc(), type, lanes));
}

void Vectors::scatter(OpBuilder &builder, Value vector, ValueRange scalars) {
  lastLanes[vector] = scalars.size() - 1;
  for (auto [lane, scalar] : llvm::enumerate(llvm::to_vector(scalars)))
    scalar.replaceAllUsesWith(extracts.emplace_back(
        vector::ExtractOp::create(builder, scalar.getLoc(), vector, lane)));
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

namespace {
/// The arguments of one block of a loop that become vectors.
struct Merger {
  /// Takes `values` if they are different arguments that are still scalars.
  void add(ValueRange values) {
    SmallVector<unsigned> group;
    for (Value value : values) {
      auto argument = dyn_cast<BlockArgument>(value);
      if (!argument || argument.getOwner() != block ||
          merged[argument.getArgNumber()] || llvm::count(values, value) > 1)
        return;
      group.push_back(argument.getArgNumber());
    }
    for (unsigned number : group)
      merged.set(number);
    groups.push_back(group);
  }

  Block *block;
  BitVector merged{block->getNumArguments()};
  SmallVector<SmallVector<unsigned>> groups = {};
};
} // namespace

static SmallVector<Value> pick(ValueRange values, ArrayRef<unsigned> numbers) {
  return llvm::map_to_vector(numbers,
                             [&](unsigned number) { return values[number]; });
}

void Vectors::carry(scf::WhileOp loop, ArrayRef<SmallVector<Value>> groups) {
  scf::ConditionOp condition = loop.getConditionOp();
  scf::YieldOp yield = loop.getYieldOp();
  Merger before{loop.getBeforeBody()}, after{loop.getAfterBody()};
  for (ArrayRef<Value> group : groups) {
    before.add(group);
    after.add(group);
  }
  // A block that only passes a group on should get it as a vector too.
  for (ArrayRef<unsigned> group : after.groups)
    before.add(pick(condition.getArgs(), group));
  for (ArrayRef<unsigned> group : before.groups)
    after.add(pick(yield.getOperands(), group));

  OpBuilder builder(loop);
  auto send = [&](const Merger &merger, ValueRange values, Operation *sender) {
    builder.setInsertionPoint(sender);
    SmallVector<Value> sent;
    for (auto [number, value] : llvm::enumerate(values))
      if (!merger.merged[number])
        sent.push_back(value);
    for (ArrayRef<unsigned> group : merger.groups)
      sent.push_back(gather(builder, pick(values, group)));
    return sent;
  };
  condition.getArgsMutable().assign(
      send(after, condition.getArgs(), condition));
  yield->setOperands(send(before, yield.getOperands(), yield));
  SmallVector<Value> inits = send(before, loop.getInits(), loop);
  auto packed = scf::WhileOp::create(builder, loop.getLoc(),
                                     condition.getArgs().getTypes(), inits);

  ValueRange results = packed.getResults();
  for (auto [number, result] : llvm::enumerate(loop.getResults())) {
    if (after.merged[number])
      continue;
    result.replaceAllUsesWith(results.front());
    results = results.drop_front();
  }
  for (auto [vector, group] : llvm::zip_equal(results, after.groups))
    scatter(builder, vector, pick(loop.getResults(), group));
  for (Merger *merger : {&before, &after}) {
    builder.setInsertionPointToStart(merger->block);
    for (ArrayRef<unsigned> group : merger->groups) {
      SmallVector<Value> scalars = pick(merger->block->getArguments(), group);
      scatter(builder,
              merger->block->addArgument(getVectorType(scalars), loop.getLoc()),
              scalars);
    }
    merger->merged.resize(merger->block->getNumArguments());
    merger->block->eraseArguments(merger->merged);
  }
  packed.getBefore().takeBody(loop.getBefore());
  packed.getAfter().takeBody(loop.getAfter());
  loop.erase();
}

//===----------------------------------------------------------------------===//
// Shuffles
//===----------------------------------------------------------------------===//

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// `mask` has the lane of `source` for each lane that is to come from it.
static Value blend(ImplicitLocOpBuilder &builder, Value rest, Value source,
                   SmallVector<int64_t> mask) {
  bool isFirst = !rest;
  if (isFirst && std::ssize(mask) == countLanes(source) &&
      llvm::equal(mask, llvm::seq<int64_t>(mask.size())))
    return source;
  Value moved = vector::ShuffleOp::create(builder, source, source, mask);
  if (isFirst)
    return moved;
  int64_t numLanes = mask.size();
  for (auto [lane, from] : llvm::enumerate(mask))
    from = from == vector::ShuffleOp::kPoisonIndex ? lane : numLanes + lane;
  return vector::ShuffleOp::create(builder, rest, moved, mask);
}

Value Vectors::shuffle(vector::FromElementsOp op) const {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  VectorType type = op.getType();
  SmallVector<Attribute> constants(type.getNumElements(),
                                   builder.getZeroAttr(type.getElementType()));
  bool hasConstant = false;
  // For each vector or scalar, the lane that it gives to each lane.
  llvm::MapVector<Value, SmallVector<int64_t>> masks;
  for (auto [lane, element] : llvm::enumerate(op.getElements())) {
    if (matchPattern(element, m_Constant<FloatAttr>(nullptr))) {
      matchPattern(element, m_Constant(&constants[lane]));
      hasConstant = true;
      continue;
    }
    auto extract = element.getDefiningOp<vector::ExtractOp>();
    bool isLane = extract && lastLanes.contains(extract.getSource());
    Value source = isLane ? extract.getSource() : element;
    int64_t from = isLane ? extract.getStaticPosition().front() : lane;
    if (isLane && from == lastLanes.at(source) && from < int64_t(lane) &&
        int64_t(lane) < countLanes(source))
      from = lane;
    masks[source].resize(constants.size(), vector::ShuffleOp::kPoisonIndex);
    masks[source][lane] = from;
  }

  Value result;
  if (hasConstant)
    result = arith::ConstantOp::create(builder,
                                       DenseElementsAttr::get(type, constants));
  for (auto &[source, mask] : masks) {
    if (isa<VectorType>(source.getType()))
      result = blend(builder, result, source, mask);
    else if (!result)
      result = vector::BroadcastOp::create(builder, type, source);
    else
      for (int64_t lane : mask)
        if (lane != vector::ShuffleOp::kPoisonIndex)
          result = vector::InsertOp::create(builder, source, result, lane);
  }
  return result;
}

void Vectors::finish() {
  for (vector::FromElementsOp op : std::exchange(gathers, {})) {
    op.replaceAllUsesWith(shuffle(op));
    op.erase();
  }
  for (vector::ExtractOp op : std::exchange(extracts, {}))
    if (op.use_empty())
      op.erase();
  lastLanes.clear();
}
