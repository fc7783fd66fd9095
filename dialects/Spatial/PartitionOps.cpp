//===- PartitionOps.cpp - Verifiers of partitioned code -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::spatial;

/// Adds the partitions of `op` itself, leaving its regions aside.
static void addOwnPartitions(Operation *op, std::set<unsigned> &partitions) {
  if (auto compute = dyn_cast<ComputeOp>(op))
    partitions.insert(compute.getPartition());
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (std::optional<unsigned> partition = getPartition(value.getType()))
      partitions.insert(*partition);
}

const std::set<unsigned> &Participants::get(Operation *op) {
  auto [entry, isNew] = known.try_emplace(op);
  std::set<unsigned> &partitions = entry->second;
  if (!isNew)
    return partitions;
  addOwnPartitions(op, partitions);
  if (isa<ComputeOp>(op))
    return partitions;
  if (auto call = dyn_cast<CallOp>(op))
    llvm::set_union(partitions, get(call.getSubroutine()));
  for (Region &region : op->getRegions()) {
    std::set<unsigned> inside;
    for (Type type : region.getArgumentTypes())
      if (std::optional<unsigned> partition = getPartition(type))
        inside.insert(*partition);
    for (Operation &nested : region.getOps())
      llvm::set_union(inside, get(&nested));
    for (auto actor : region.getOps<ActorOp>())
      inside.erase(actor.getPartition());
    partitions.merge(inside);
  }
  return partitions;
}

std::set<unsigned> spatial::getPartitions(Operation *op) {
  std::set<unsigned> partitions;
  op->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    addOwnPartitions(nested, partitions);
    if (auto move = dyn_cast<MoveOp>(nested))
      partitions.insert(move.getWires().begin(), move.getWires().end());
    return isa<ComputeOp>(nested) ? WalkResult::skip() : WalkResult::advance();
  });
  return partitions;
}

static LogicalResult verifyTypes(Operation *op, StringRef what, TypeRange given,
                                 TypeRange expected) {
  if (given == expected)
    return success();
  return op->emitOpError() << what << " must be (" << expected << "), not ("
                           << given << ")";
}

static LogicalResult verifyYield(Region &region, TypeRange expected) {
  Operation *parent = region.getParentOp();
  auto yield = region.front().empty()
                   ? YieldOp()
                   : dyn_cast<YieldOp>(region.front().back());
  if (!yield)
    return parent->emitOpError("needs a region that ends in spatial.yield");
  return verifyTypes(yield, "operands", yield.getOperandTypes(), expected);
}

/// Checks that each partition that takes part in `control` can decide alone.
static LogicalResult verifyCopies(Operation *control, StringRef what,
                                  ValueRange copies) {
  if (copies.empty())
    return control->emitOpError() << "has no " << what;
  std::set<unsigned> informed;
  Type type = cast<PlacedType>(copies.front().getType()).getValueType();
  for (Value copy : copies) {
    auto placed = cast<PlacedType>(copy.getType());
    if (!type.isSignlessIntOrIndex() || placed.getValueType() != type)
      return control->emitOpError()
             << "needs copies of its " << what << " of one integer type";
    if (!informed.insert(placed.getPartition()).second)
      return control->emitOpError()
             << "has two copies of its " << what << " in partition "
             << placed.getPartition();
  }
  Participants participants;
  for (unsigned partition : participants.get(control))
    if (!informed.contains(partition))
      return control->emitOpError() << "involves partition " << partition
                                    << ", which has no copy of its " << what;
  return success();
}

static LogicalResult verifyOutermost(Operation *op) {
  if (!isa<CoreOp, FunctionOpInterface>(op->getParentOp()))
    return op->emitOpError("must stand directly in a function or a core");
  return success();
}

LogicalResult StorageOp::verify() {
  if (failed(verifyOutermost(*this)))
    return failure();
  if (getCoord() && !getBank())
    return emitOpError("has coordinates, which only a bank can have");
  std::optional<ElementsAttr> contents = getContents();
  if (contents &&
      (contents->getShapedType().getShape() != getType().getShape() ||
       contents->getElementType() != getType().getElementType()))
    return emitOpError() << "has contents of " << contents->getType()
                         << ", which do not fill " << getType();
  return success();
}

LogicalResult SubroutineOp::verifyRegions() {
  if (failed(verifyOutermost(*this)))
    return failure();
  if (getBody()->empty() || !isa<YieldOp>(getBody()->back()))
    return emitOpError("needs a region that ends in spatial.yield");
  if (!llvm::all_of(getResult().getUsers(), llvm::IsaPred<CallOp>))
    return emitOpError("can only be called, not passed on");
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(getRegion(), captured);
  for (Value value : captured) {
    Operation *producer = value.getDefiningOp();
    if (producer && (isa<StorageOp, SubroutineOp>(producer) ||
                     producer->hasTrait<OpTrait::ConstantLike>()))
      continue;
    InFlightDiagnostic diag = emitOpError(
        "uses a value that is no argument, array, constant or subroutine");
    diag.attachNote(value.getLoc()) << "it is defined here";
    return diag;
  }
  return success();
}

void CallOp::build(OpBuilder &builder, OperationState &state,
                   SubroutineOp callee, ValueRange arguments) {
  build(builder, state, callee.getYielded().getTypes(), callee.getResult(),
        arguments);
}

SubroutineOp CallOp::getSubroutine() {
  return getCallee().getDefiningOp<SubroutineOp>();
}

LogicalResult CallOp::verify() {
  SubroutineOp callee = getSubroutine();
  if (!callee || callee.getRegion().empty() || callee.getBody()->empty())
    return emitOpError("must call the result of a spatial.subroutine");
  return success(
      succeeded(verifyTypes(*this, "arguments", getArguments().getTypes(),
                            callee.getBody()->getArgumentTypes())) &&
      succeeded(verifyTypes(*this, "results", getResultTypes(),
                            callee.getYielded().getTypes())));
}

LogicalResult ComputeOp::verifyRegions() {
  SmallVector<Type> inputs, results;
  auto unwrap = [&](ValueRange values, StringRef what,
                    SmallVector<Type> &types) -> LogicalResult {
    for (auto [number, value] : llvm::enumerate(values)) {
      auto placed = cast<PlacedType>(value.getType());
      if (placed.getPartition() != getPartition())
        return emitOpError()
               << "runs in partition " << getPartition() << ", but " << what
               << " #" << number << " is in partition " << placed.getPartition()
               << "; a spatial.move is missing";
      types.push_back(placed.getValueType());
    }
    return success();
  };
  if (failed(unwrap(getInputs(), "input", inputs)) ||
      failed(unwrap(getResults(), "result", results)) ||
      failed(verifyTypes(*this, "body arguments", getBody()->getArgumentTypes(),
                         inputs)))
    return failure();

  SetVector<Value> captured;
  getUsedValuesDefinedAbove(getRegion(), captured);
  for (Value value : captured) {
    if (isa<MemRefType>(value.getType()) &&
        spatial::getPartition(value.getType()) == getPartition())
      continue;
    InFlightDiagnostic diag = emitOpError()
                              << "uses a value that is neither an input nor "
                              << "memory of partition " << getPartition();
    diag.attachNote(value.getLoc()) << "it has type " << value.getType();
    return diag;
  }
  return verifyYield(getRegion(), results);
}

void MoveOp::build(OpBuilder &builder, OperationState &state, Value value,
                   unsigned to, ArrayRef<int32_t> wires) {
  Type type = cast<PlacedType>(value.getType()).getValueType();
  build(builder, state, PlacedType::get(type, to), value,
        wires.empty() ? nullptr : builder.getDenseI32ArrayAttr(wires));
}

SmallVector<unsigned> MoveOp::getPath() {
  SmallVector<unsigned> path = {getFrom()};
  llvm::append_range(path, getWires());
  path.push_back(getTo());
  return path;
}

LogicalResult MoveOp::verify() {
  if (getFrom() == getTo())
    return emitOpError() << "starts and ends in partition " << getTo();
  return verifyTypes(*this, "result", getType().getValueType(),
                     getValue().getType().getValueType());
}

LogicalResult IterationOp::verify() {
  if (!getType().getValueType().isSignlessIntOrIndex())
    return emitOpError("must give an integer");
  return success();
}

LogicalResult ForOp::verifyRegions() {
  if (getStaticCount().has_value() != getCounts().empty())
    return emitOpError("needs either a constant count or run-time counts");
  if (getStaticCount() && getStaticCountAttr().getInt() < 0)
    return emitOpError("has a negative count");
  if (!getStaticCount() && failed(verifyCopies(*this, "count", getCounts())))
    return failure();
  TypeRange carried = getInits().getTypes();
  return success(
      succeeded(verifyTypes(*this, "results", getResultTypes(), carried)) &&
      succeeded(verifyTypes(*this, "body arguments",
                            getBody()->getArgumentTypes(), carried)) &&
      succeeded(verifyYield(getRegion(), carried)));
}

LogicalResult IfOp::verifyRegions() {
  if (getTest() == Test::Always)
    return emitOpError("cannot test 'always', which is for loops");
  return success(succeeded(verifyCopies(*this, "condition", getConditions())) &&
                 succeeded(verifyYield(getThenRegion(), getResultTypes())) &&
                 succeeded(verifyYield(getElseRegion(), getResultTypes())));
}

ConditionOp WhileOp::getConditionOp() {
  Block &block = getBefore().front();
  return block.empty() ? ConditionOp() : dyn_cast<ConditionOp>(block.back());
}

LogicalResult WhileOp::verifyRegions() {
  ConditionOp condition = getConditionOp();
  if (!condition)
    return emitOpError("needs a first region that ends in spatial.condition");
  if (condition.getTest() == Test::Always && !condition.getConditions().empty())
    return condition.emitOpError("tests 'always', which takes no condition");
  if (condition.getTest() != Test::Always &&
      failed(verifyCopies(*this, "condition", condition.getConditions())))
    return failure();
  TypeRange carried = getInits().getTypes();
  return success(
      succeeded(verifyTypes(*this, "first region's arguments",
                            getBefore().getArgumentTypes(), carried)) &&
      succeeded(verifyTypes(condition, "carried values",
                            condition.getValues().getTypes(),
                            getResultTypes())) &&
      succeeded(verifyTypes(*this, "second region's arguments",
                            getAfter().getArgumentTypes(), getResultTypes())) &&
      succeeded(verifyYield(getAfter(), carried)));
}
