//===- SkeletonOps.cpp - The shape of a skeleton --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Skeleton/SkeletonOps.h"

#include "dialects/Versioning.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::skeleton;

#include "espalier/Dialect/Skeleton/SkeletonDialect.cpp.inc"

#define GET_OP_CLASSES
#include "espalier/Dialect/Skeleton/SkeletonOps.cpp.inc"

void SkeletonDialect::initialize() {
  addInterfaces<VersionedBytecode<1>>();
  addOperations<
#define GET_OP_LIST
#include "espalier/Dialect/Skeleton/SkeletonOps.cpp.inc"
      >();
}

SmallVector<Lane, 1> skeleton::getLanes(Operation *skeleton) {
  if (!isa<RunOp, PipeOp, PardoOp>(skeleton))
    return {Lane{skeleton}};
  SmallVector<Lane, 1> lanes;
  for (Operation &part : skeleton->getRegion(0).front()) {
    SmallVector<Lane, 1> added = getLanes(&part);
    if (isa<PardoOp>(skeleton) || lanes.empty())
      lanes.append(added);
    else
      for (auto [lane, rest] : llvm::zip_equal(lanes, added))
        lane.append(rest);
  }
  return lanes;
}

Lane skeleton::getWorker(Operation *farmOrMap) {
  return getLanes(&farmOrMap->getRegion(0).front().front()).front();
}

static LogicalResult verifyParts(Operation *op) {
  Block &body = op->getRegion(0).front();
  if (body.empty())
    return op->emitOpError("is empty");
  for (Operation &part : body)
    if (!isa<SeqOp, PipeOp, PardoOp, FarmOp, MapOp, ReduceOp>(part))
      return part.emitOpError("is not a skeleton, but stands in one");
  if (!isa<PipeOp, PardoOp>(op) && !llvm::hasSingleElement(body))
    return op->emitOpError()
           << "must hold one skeleton, but has " << body.getOperations().size()
           << "; join them in a skeleton.pipe";
  return success();
}

static LogicalResult verifyWorker(Operation *op) {
  if (failed(verifyParts(op)))
    return failure();
  Operation &worker = op->getRegion(0).front().front();
  size_t inputs = getLanes(&worker).size();
  if (inputs == 1)
    return success();
  InFlightDiagnostic diag =
      op->emitOpError() << "needs a worker with 1 input, but it has " << inputs;
  diag.attachNote(worker.getLoc()) << "each branch of a pardo adds an input";
  return diag;
}

LogicalResult PardoOp::verifyRegions() { return verifyParts(*this); }
LogicalResult FarmOp::verifyRegions() { return verifyWorker(*this); }
LogicalResult MapOp::verifyRegions() { return verifyWorker(*this); }

LogicalResult PipeOp::verifyRegions() {
  if (failed(verifyParts(*this)))
    return failure();
  size_t outputs = getLanes(&getBody()->front()).size();
  for (Operation &stage : llvm::drop_begin(*getBody())) {
    size_t inputs = getLanes(&stage).size();
    if (inputs == outputs)
      continue;
    InFlightDiagnostic diag = stage.emitOpError()
                              << "has " << inputs
                              << (inputs == 1 ? " input" : " inputs")
                              << ", but the stage before it gives " << outputs;
    diag.attachNote(stage.getPrevNode()->getLoc())
        << "a pipe neither splits nor joins the streams of this stage";
    return diag;
  }
  return success();
}

static bool isSource(Operation *op) {
  auto stage = dyn_cast<SeqOp>(op);
  return stage && stage.getSource();
}

static ArrayRef<Attribute> getGlobalNames(RunOp run) {
  return run.getGlobals() ? run.getGlobalsAttr().getValue()
                          : ArrayRef<Attribute>();
}

Value RunOp::getExtent(StringAttr global) {
  for (auto [name, extent] :
       llvm::zip_equal(getGlobalNames(*this), getExtents()))
    if (name == FlatSymbolRefAttr::get(global))
      return extent;
  return {};
}

void RunOp::addExtent(StringAttr global, Value extent) {
  SmallVector<Attribute> names(getGlobalNames(*this));
  names.push_back(FlatSymbolRefAttr::get(global));
  setGlobalsAttr(ArrayAttr::get(getContext(), names));
  getExtentsMutable().append(extent);
}

LogicalResult RunOp::verifyRegions() {
  if (getGlobalNames(*this).size() != getExtents().size())
    return emitOpError() << "has " << getExtents().size() << " extents for "
                         << getGlobalNames(*this).size() << " globals";
  if (failed(verifyParts(*this)))
    return failure();
  llvm::SmallPtrSet<Operation *, 4> sources;
  for (const Lane &lane : getLanes(*this)) {
    if (!isSource(lane.front()))
      return lane.front()->emitOpError("begins a stream, but is not a source");
    if (!isa<SeqOp>(lane.back()))
      return lane.back()->emitOpError("ends a stream, but is not a sink");
    sources.insert(lane.front());
  }
  WalkResult result = walk([&](SeqOp stage) -> WalkResult {
    if (stage.getSource() && !sources.contains(stage))
      return stage.emitOpError("is a source, but does not begin its stream");
    return success();
  });
  return failure(result.wasInterrupted());
}

LogicalResult RunOp::verifySymbolUses(SymbolTableCollection &symbols) {
  for (Attribute name : getGlobalNames(*this))
    if (!symbols.lookupNearestSymbolFrom(*this, cast<SymbolRefAttr>(name)))
      return emitOpError() << "has an extent for " << name
                           << ", which is not defined";
  for (const Lane &lane : getLanes(*this)) {
    FailureOr<Item> item = getResultItem(lane, {}, symbols);
    if (failed(item))
      return failure();
    if (!item->empty())
      return lane.back()->emitOpError() << "ends a stream, but gives (" << *item
                                        << "); a sink gives nothing";
  }
  return success();
}
