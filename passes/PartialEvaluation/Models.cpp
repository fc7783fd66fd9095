//===- Models.cpp - How known ops are partially evaluated -----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::pe;

#include "espalier/Passes/PartialEvaluation/EvaluableOpInterface.cpp.inc"

PartialValues EvaluationContext::lookup(ValueRange sources) {
  PartialValues values;
  for (Value source : sources)
    values.push_back(lookup(source));
  return values;
}

void EvaluationContext::bind(ValueRange sources,
                             ArrayRef<PartialValue> values) {
  for (auto [source, value] : llvm::zip_equal(sources, values))
    bind(source, value);
}

static ResidualBuilder &getBuilder(EvaluationContext &context) {
  return context.getEvaluator().getBuilder();
}

static LogicalResult residualize(Operation *op, EvaluationContext &context) {
  context.residualize(op);
  return success();
}

static LogicalResult evaluate(arith::ConstantOp op,
                              EvaluationContext &context) {
  context.bind(op.getResult(), op.getValue());
  return success();
}

//===----------------------------------------------------------------------===//
// scf
//===----------------------------------------------------------------------===//

namespace {
/// Cells for source values that pass between the regions of an op.
class Variables {
public:
  Variables(EvaluationContext &context, ValueRange sources)
      : store(context.getEvaluator().getStore()) {
    for (Value source : sources)
      cells.push_back(context.getEvaluator().createVariable(
          {source.getAsOpaquePointer(), 0}));
  }

  PartialValues read() const {
    PartialValues values;
    for (Cell cell : cells)
      values.push_back(store.read(cell));
    return values;
  }

  void write(ArrayRef<PartialValue> values) {
    for (auto [cell, value] : llvm::zip_equal(cells, values))
      store.write(cell, value);
  }

  /// Runs `block`, and writes what it yields.
  LogicalResult assign(EvaluationContext &context, Block &block,
                       ArrayRef<PartialValue> arguments = {}) {
    FailureOr<PartialValues> yielded = context.evaluate(block, arguments);
    if (succeeded(yielded))
      write(*yielded);
    return yielded;
  }

private:
  Store &store;
  SmallVector<Cell, 4> cells;
};
} // namespace

/// Runs a region of at most one block in the place of its op.
static LogicalResult evaluateInline(Region &region,
                                    EvaluationContext &context) {
  if (region.empty())
    return success();
  FailureOr<PartialValues> yielded = context.evaluate(region.front(), {});
  if (succeeded(yielded))
    context.bind(region.getParentOp()->getResults(), *yielded);
  return yielded;
}

static LogicalResult evaluate(scf::ExecuteRegionOp op,
                              EvaluationContext &context) {
  if (!op.getRegion().hasOneBlock() || op.getNoInline() ||
      !isa<scf::YieldOp>(op.getRegion().front().back()))
    return residualize(op, context);
  return evaluateInline(op.getRegion(), context);
}

static LogicalResult evaluate(scf::IfOp op, EvaluationContext &context) {
  PartialValue condition = context.lookup(op.getCondition());
  if (std::optional<APInt> known = getStaticInteger(condition))
    return evaluateInline(
        known->isZero() ? op.getElseRegion() : op.getThenRegion(), context);

  Variables results(context, op.getResults());
  auto run = [&](Block *arm) {
    return arm ? results.assign(context, *arm) : success();
  };
  if (failed(context.getEvaluator().branch(
          {op.getOperation(), 0}, op.getLoc(), condition,
          [&] { return run(op.thenBlock()); },
          [&] { return run(op.elseBlock()); })))
    return failure();
  context.bind(op.getResults(), results.read());
  return success();
}

/// Runs the cases from `first` on as a chain of branches.
static LogicalResult evaluateCases(scf::IndexSwitchOp op, unsigned first,
                                   Variables &results,
                                   EvaluationContext &context) {
  if (first == op.getNumCases())
    return results.assign(context, op.getDefaultBlock());
  ResidualBuilder &builder = getBuilder(context);
  Location loc = op.getLoc();
  PartialValue matches = builder.emit<arith::CmpIOp>(
      loc, arith::CmpIPredicate::eq,
      builder.materialize(context.lookup(op.getArg()), loc),
      builder.materialize(Builder(op).getIndexAttr(op.getCases()[first]), loc));
  return context.getEvaluator().branch(
      {op.getOperation(), first}, loc, matches,
      [&] { return results.assign(context, op.getCaseBlock(first)); },
      [&] { return evaluateCases(op, first + 1, results, context); });
}

static LogicalResult evaluate(scf::IndexSwitchOp op,
                              EvaluationContext &context) {
  constexpr unsigned maxChainedCases = 8;
  if (auto known = getStaticInteger(context.lookup(op.getArg()))) {
    for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions()))
      if (value == known->getSExtValue())
        return evaluateInline(region, context);
    return evaluateInline(op.getDefaultRegion(), context);
  }
  if (op.getNumCases() > maxChainedCases)
    return residualize(op, context);
  Variables results(context, op.getResults());
  if (failed(evaluateCases(op, 0, results, context)))
    return failure();
  context.bind(op.getResults(), results.read());
  return success();
}

static LogicalResult evaluate(scf::ForOp op, EvaluationContext &context) {
  Variables carried(context, op.getResults());
  carried.write(context.lookup(op.getInitArgs()));
  LoopBounds bounds{context.lookup(op.getLowerBound()),
                    context.lookup(op.getUpperBound()),
                    context.lookup(op.getStep()), op.getUnsignedCmp()};
  auto body = [&](PartialValue counter) {
    PartialValues arguments = carried.read();
    arguments.insert(arguments.begin(), counter);
    return carried.assign(context, *op.getBody(), arguments);
  };
  if (failed(context.getEvaluator().loop({op.getOperation(), 0}, op.getLoc(),
                                         bounds, body)))
    return failure();
  context.bind(op.getResults(), carried.read());
  return success();
}

/// Whether the condition of `op` is the same in every iteration.
static bool hasInvariantCondition(scf::WhileOp op) {
  DenseSet<Value> varying;
  varying.insert_range(op.getBeforeArguments());
  auto varies = [&](Value value) { return varying.contains(value); };
  for (Operation &step : *op.getBeforeBody())
    if (step.getNumRegions() != 0 || !isMemoryEffectFree(&step) ||
        llvm::any_of(step.getOperands(), varies))
      varying.insert_range(step.getResults());
  return !varies(op.getConditionOp().getCondition());
}

static LogicalResult evaluate(scf::WhileOp op, EvaluationContext &context) {
  Variables carried(context, op.getBeforeArguments());
  Variables forwarded(context, op.getResults());
  carried.write(context.lookup(op.getInits()));
  auto test = [&]() -> FailureOr<PartialValue> {
    FailureOr<PartialValues> operands =
        context.evaluate(*op.getBeforeBody(), carried.read());
    if (failed(operands))
      return failure();
    forwarded.write(ArrayRef(*operands).drop_front());
    return operands->front();
  };
  auto body = [&] {
    return carried.assign(context, *op.getAfterBody(), forwarded.read());
  };
  if (failed(context.getEvaluator().loop({op.getOperation(), 0}, op.getLoc(),
                                         test, body,
                                         hasInvariantCondition(op))))
    return failure();
  context.bind(op.getResults(), forwarded.read());
  return success();
}

//===----------------------------------------------------------------------===//
// memref
//===----------------------------------------------------------------------===//

static Value lookupMemref(Value source, EvaluationContext &context) {
  return getBuilder(context).materialize(context.lookup(source),
                                         source.getLoc());
}

template <typename Op>
  requires llvm::is_one_of<Op, memref::AllocOp, memref::AllocaOp>::value
static LogicalResult evaluate(Op op, EvaluationContext &context) {
  // An array takes the evaluator as much memory as this many other steps.
  constexpr int64_t stepsPerArray = 16;
  if (!Memory::isTrackable(op.getType()))
    return residualize(op, context);
  Value memref = getBuilder(context).append(op->clone())->getResult(0);
  getBuilder(context).adjustSize(-1);
  context.getEvaluator().spend(stepsPerArray);
  context.getMemory().addArray(op.getOperation(), memref);
  context.bind(op.getResult(), memref);
  return success();
}

static LogicalResult evaluate(memref::DeallocOp op,
                              EvaluationContext &context) {
  Value memref = lookupMemref(op.getMemref(), context);
  if (!context.getMemory().isTracked(memref))
    return residualize(op, context);
  getBuilder(context).append<memref::DeallocOp>(op.getLoc(), memref);
  getBuilder(context).adjustSize(-1);
  return success();
}

/// Asking for an extent does not let an array escape.
static LogicalResult evaluate(memref::DimOp op, EvaluationContext &context) {
  context.bind(op->getResults(),
               getBuilder(context).emit(op, context.lookup(op->getOperands())));
  return success();
}

static LogicalResult evaluate(memref::LoadOp op, EvaluationContext &context) {
  FailureOr<PartialValue> value = context.getMemory().load(
      op.getLoc(), lookupMemref(op.getMemref(), context),
      context.lookup(op.getIndices()));
  if (succeeded(value))
    context.bind(op.getResult(), *value);
  return value;
}

static LogicalResult evaluate(memref::StoreOp op, EvaluationContext &context) {
  return context.getMemory().store(op.getLoc(), context.lookup(op.getValue()),
                                   lookupMemref(op.getMemref(), context),
                                   context.lookup(op.getIndices()));
}

/// Copies, as a nest of loops, the elements whose first indices are `indices`.
static LogicalResult copyElements(memref::CopyOp op, PartialValues indices,
                                  EvaluationContext &context) {
  Value source = lookupMemref(op.getSource(), context);
  ArrayRef<int64_t> shape = cast<MemRefType>(source.getType()).getShape();
  if (indices.size() == shape.size()) {
    Memory &memory = context.getMemory();
    FailureOr<PartialValue> element = memory.load(op.getLoc(), source, indices);
    if (failed(element))
      return failure();
    return memory.store(op.getLoc(), *element,
                        lookupMemref(op.getTarget(), context), indices);
  }
  Builder attributes(op);
  LoopBounds bounds{attributes.getIndexAttr(0),
                    attributes.getIndexAttr(shape[indices.size()]),
                    attributes.getIndexAttr(1)};
  return context.getEvaluator().loop(
      {op.getOperation(), indices.size()}, op.getLoc(), bounds,
      [&](PartialValue index) {
        PartialValues longer = indices;
        longer.push_back(index);
        return copyElements(op, std::move(longer), context);
      });
}

static LogicalResult evaluate(memref::CopyOp op, EvaluationContext &context) {
  // With one side tracked, the two are the same array or do not overlap.
  auto isSmall = [&](Value source) {
    auto type = dyn_cast<MemRefType>(source.getType());
    return type && Memory::isTrackable(type) &&
           type.getNumElements() <= Memory::maxDenseElements;
  };
  auto isTracked = [&](Value source) {
    return context.getMemory().isTracked(context.lookup(source));
  };
  if (!llvm::all_of(op->getOperands(), isSmall) ||
      llvm::none_of(op->getOperands(), isTracked))
    return residualize(op, context);
  return copyElements(op, {}, context);
}

//===----------------------------------------------------------------------===//
// spatial
//===----------------------------------------------------------------------===//

/// Whether `value` is static, or the result of the same annotation as `op`.
template <typename Op>
static bool isRedundant(Op op, PartialValue value) {
  if (isa<Attribute>(value))
    return true;
  auto previous = cast<Value>(value).getDefiningOp<Op>();
  return previous && previous.getPartition() == op.getPartition();
}

static LogicalResult evaluate(spatial::AtOp op, EvaluationContext &context) {
  PartialValue value = context.lookup(op.getValue());
  if (!isRedundant(op, value))
    return residualize(op, context);
  context.bind(op.getResult(), value);
  return success();
}

static LogicalResult evaluate(spatial::OnOp op, EvaluationContext &context) {
  PartialValue value = context.lookup(op.getValue());
  if (isRedundant(op, value)) {
    context.bind(op.getResult(), value);
    return success();
  }
  // Value numbering may have merged ops that are to run in different places.
  auto result = dyn_cast<OpResult>(cast<Value>(value));
  auto isElsewhere = [&](Operation *user) {
    auto other = dyn_cast<spatial::OnOp>(user);
    return other && other.getPartition() != op.getPartition();
  };
  if (!result || result.getOwner()->getNumRegions() != 0 ||
      !isMemoryEffectFree(result.getOwner()) ||
      llvm::none_of(result.getUsers(), isElsewhere))
    return residualize(op, context);
  ResidualBuilder &builder = getBuilder(context);
  PartialValue copy = builder.append(result.getOwner()->clone())
                          ->getResult(result.getResultNumber());
  context.bind(op->getResults(), builder.emit(op, copy));
  return success();
}

//===----------------------------------------------------------------------===//
// Registration
//===----------------------------------------------------------------------===//

namespace {
template <typename Op>
struct Model : EvaluableOpInterface::ExternalModel<Model<Op>, Op> {
  LogicalResult partiallyEvaluate(Operation *op,
                                  EvaluationContext &context) const {
    return evaluate(cast<Op>(op), context);
  }
};
} // namespace

template <typename Dialect, typename... Ops>
static void addModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, Dialect *) {
    (Ops::template attachInterface<Model<Ops>>(*context), ...);
  });
}

void pe::registerEvaluableModels(DialectRegistry &registry) {
  addModels<arith::ArithDialect, arith::ConstantOp>(registry);
  addModels<scf::SCFDialect, scf::ExecuteRegionOp, scf::IfOp,
            scf::IndexSwitchOp, scf::ForOp, scf::WhileOp>(registry);
  addModels<memref::MemRefDialect, memref::AllocOp, memref::AllocaOp,
            memref::DeallocOp, memref::DimOp, memref::LoadOp, memref::StoreOp,
            memref::CopyOp>(registry);
  addModels<spatial::SpatialDialect, spatial::AtOp, spatial::OnOp>(registry);
}
