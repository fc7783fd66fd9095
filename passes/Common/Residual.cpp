//===- Residual.cpp - The residual program --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Common/Residual.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "passes/Common/Actors.h"

using namespace mlir;
using namespace espalier;

FailureOr<func::FuncOp> espalier::getResidualMain(ModuleOp module) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (!main || main.isExternal())
    return emitError(module.getLoc(), "the module defines no function @main");
  if (main.getNumArguments() != 0 || main.getNumResults() != 0)
    return emitError(main.getLoc(), "@main has arguments or results; run "
                                    "espalier-lower-entry first");
  if (!main.getBody().hasOneBlock() ||
      !isa<func::ReturnOp>(main.front().getTerminator()))
    return emitError(main.getLoc(), "@main has unstructured branches; run "
                                    "lift-cf-to-scf first");
  return main;
}

FailureOr<func::FuncOp> espalier::getPartitionedMain(ModuleOp module) {
  FailureOr<func::FuncOp> main = getResidualMain(module);
  if (failed(main))
    return failure();
  WalkResult result = (*main)->walk<WalkOrder::PreOrder>([](Operation *op) {
    if (isa<spatial::ComputeOp>(op))
      return WalkResult::skip();
    auto storage = dyn_cast<spatial::StorageOp>(op);
    if ((storage && spatial::getPartition(storage.getType())) ||
        isa<func::FuncOp, func::ReturnOp, spatial::MoveOp, spatial::ForOp,
            spatial::IterationOp, spatial::IfOp, spatial::WhileOp,
            spatial::ConditionOp, spatial::YieldOp, spatial::SubroutineOp,
            spatial::CallOp, spatial::ActorOp>(op))
      return WalkResult::advance();
    emitError(op->getLoc()) << "'" << op->getName() << "' has no partition; "
                            << "run espalier-infer-partitions first";
    return WalkResult::interrupt();
  });
  if (result.wasInterrupted() || failed(checkActorsAndWires(*main)))
    return failure();
  return main;
}

FailureOr<spatial::FabricAttr> espalier::requireFabric(ModuleOp module) {
  if (spatial::FabricAttr fabric = spatial::getFabric(module))
    return fabric;
  return emitError(module.getLoc(),
                   "the module has no spatial.fabric attribute; give it one, "
                   "or run espalier-use-ga144 first");
}

Mesh espalier::getMesh(spatial::FabricAttr fabric) {
  Mesh mesh = {fabric.getRows(), fabric.getColumns(), fabric.getTorus()};
  if (ArrayAttr dead = fabric.getDead())
    for (auto coord : dead.getAsRange<spatial::CoordAttr>())
      mesh.dead.insert(getCore(mesh, coord));
  if (fabric.getInput())
    mesh.hostCores = {getCore(mesh, fabric.getInput()),
                      getCore(mesh, fabric.getOutput())};
  return mesh;
}

spatial::CoordAttr espalier::getHostCoord(spatial::FabricAttr fabric,
                                          Operation *op) {
  if (!fabric || !usesHost(op))
    return {};
  return isa<dataflow::ReadOp>(op) ? fabric.getInput() : fabric.getOutput();
}

spatial::ConfineOp espalier::findConfinement(ModuleOp module,
                                             unsigned partition) {
  for (auto confine : module.getOps<spatial::ConfineOp>())
    if (confine.getPartition() == partition)
      return confine;
  return nullptr;
}

std::map<unsigned, std::set<Core>> espalier::getRegions(ModuleOp module) {
  Mesh mesh = getMesh(spatial::getFabric(module));
  std::map<unsigned, std::set<Core>> regions;
  for (auto confine : module.getOps<spatial::ConfineOp>())
    for (auto coord : confine.getCoords().getAsRange<spatial::CoordAttr>())
      regions[confine.getPartition()].insert(getCore(mesh, coord));
  for (auto place : module.getOps<spatial::PlaceOp>())
    regions[place.getPartition()] = {getCore(mesh, place.getCoord())};
  return regions;
}

bool espalier::usesHost(Operation *op) {
  return isa<dataflow::ReadOp, dataflow::WriteOp, dataflow::PrintOp>(op);
}

static void normalizeLoop(scf::ForOp loop) {
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
  Value step = loop.getStep();
  if (loop.getUnsignedCmp() && matchPattern(lower, m_Zero()) &&
      matchPattern(step, m_One()))
    return;

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(b,
                                     b.getIntegerAttr(step.getType(), value));
  };
  Value zero = constant(0), one = constant(1);
  // Rounding up as (span - 1) / step + 1 cannot overflow.
  Value count = b.createOrFold<arith::SubIOp>(upper, lower);
  // An empty span would fold to an index of 64 bits, which no word holds.
  APInt span;
  if (step.getType().isIndex() && matchPattern(count, m_ConstantInt(&span)) &&
      span.isNonPositive())
    count = zero;
  else if (!matchPattern(step, m_One()))
    count = b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::DivUIOp>(
            b.createOrFold<arith::SubIOp>(count, one), step),
        one);
  Value runs = b.createOrFold<arith::CmpIOp>(loop.getUnsignedCmp()
                                                 ? arith::CmpIPredicate::ult
                                                 : arith::CmpIPredicate::slt,
                                             lower, upper);
  loop.setUpperBound(b.createOrFold<arith::SelectOp>(runs, count, zero));
  loop.setLowerBound(zero);
  loop.setStep(one);
  loop.setUnsignedCmp(true);

  Value counter = loop.getInductionVar();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(counter.getUses()));
  b.setInsertionPointToStart(loop.getBody());
  Value induction = b.createOrFold<arith::AddIOp>(
      b.createOrFold<arith::MulIOp>(counter, step), lower);
  for (OpOperand *use : uses)
    use->set(induction);
}

void espalier::normalizeLoops(Operation *root) {
  root->walk(normalizeLoop);
  eraseDeadOps(root);
}

void espalier::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    // A loop without effects may still be the program's way to stop for ever.
    if (isa<spatial::SubroutineOp>(op)
            ? op->use_empty()
            : op != root && op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
  });
}
