//===- Separate.cpp - One program for each core ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Ports.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Separate/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "passes/Common/Residual.h"
#include "passes/Common/Transfers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace espalier {
#define GEN_PASS_DEF_SEPARATE
#include "espalier/Passes/Separate/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

static std::string getCoreName(unsigned partition) {
  return "p" + std::to_string(partition);
}

namespace {
/// What all projections of one program share.
class Outline {
public:
  explicit Outline(spatial::NetworkOp network) : symbols(network) {}

  bool takesPart(unsigned partition, Operation *op) {
    return participants.get(op).contains(partition);
  }
  /// Declares the channel if it is new.
  FlatSymbolRefAttr getChannel(unsigned from, unsigned to, Type type);

private:
  SymbolTable symbols;
  spatial::Participants participants;
  DenseMap<std::tuple<unsigned, unsigned, Type>, StringAttr> channels;
};

/// Builds the code of one partition.
class Projection {
public:
  Projection(Outline &outline, unsigned partition, spatial::CoreOp core)
      : outline(outline), partition(partition),
        b(ImplicitLocOpBuilder::atBlockEnd(core.getLoc(), core.getBody())) {}

  void projectBlock(Block &block);
  /// Repeats the partition's work in `block` for ever.
  void projectActor(Block &block);
  /// Passes on values like that of `move` for ever.
  void projectWire(spatial::MoveOp move);

private:
  /// Those of `values` that are in this partition, and their plain forms.
  SmallVector<Value> filter(ValueRange values) const {
    return llvm::filter_to_vector(values, [&](Value value) {
      return spatial::getPartition(value.getType()) == partition;
    });
  }
  SmallVector<Value> lookup(ValueRange values) const {
    return llvm::map_to_vector(
        filter(values), [&](Value value) { return mapping.lookup(value); });
  }
  SmallVector<Type> getPlainTypes(ValueRange values) const {
    return llvm::map_to_vector(filter(values), [](Value value) {
      return cast<spatial::PlacedType>(value.getType()).getValueType();
    });
  }
  Value constant(Type type, int64_t value) {
    return arith::ConstantOp::create(b, b.getIntegerAttr(type, value));
  }
  void beginEndlessLoop();
  Value emitTest(spatial::Test test, ValueRange copies);
  /// Projects a region of a loop or branch into `target`, which is empty.
  void projectRegion(Region &region, Region &target, Type counter = {});

  void project(spatial::StorageOp op);
  void project(spatial::ComputeOp op);
  void project(spatial::MoveOp op);
  void project(spatial::IterationOp op);
  void project(spatial::ForOp op);
  void project(spatial::IfOp op);
  void project(spatial::WhileOp op);
  void project(spatial::SubroutineOp op);
  void project(spatial::CallOp op);

  Outline &outline;
  unsigned partition;
  ImplicitLocOpBuilder b;
  IRMapping mapping;
};
} // namespace

FlatSymbolRefAttr Outline::getChannel(unsigned from, unsigned to, Type type) {
  StringAttr &name = channels[{from, to, type}];
  if (!name) {
    OpBuilder builder(type.getContext());
    auto channel =
        spatial::ChannelOp::create(builder, symbols.getOp()->getLoc(),
                                   getCoreName(from) + "_" + getCoreName(to),
                                   type, getCoreName(from), getCoreName(to));
    Block &body = symbols.getOp()->getRegion(0).front();
    name = symbols.insert(channel,
                          llvm::find_if(body, llvm::IsaPred<spatial::CoreOp>));
  }
  return FlatSymbolRefAttr::get(name);
}

Value Projection::emitTest(spatial::Test test, ValueRange copies) {
  if (test == spatial::Test::Always)
    return constant(b.getI1Type(), -1);
  Value subject = lookup(copies).front();
  constexpr arith::CmpIPredicate predicates[] = {
      arith::CmpIPredicate::ne, arith::CmpIPredicate::eq,
      arith::CmpIPredicate::slt, arith::CmpIPredicate::sge};
  return b.createOrFold<arith::CmpIOp>(predicates[llvm::to_underlying(test)],
                                       subject, constant(subject.getType(), 0));
}

void Projection::projectRegion(Region &region, Region &target, Type counter) {
  OpBuilder::InsertionGuard guard(b);
  Block *block = b.createBlock(&target);
  if (counter)
    block->addArgument(counter, b.getLoc());
  ValueRange arguments = region.getArguments();
  for (auto [argument, type] :
       llvm::zip(filter(arguments), getPlainTypes(arguments)))
    mapping.map(argument, block->addArgument(type, argument.getLoc()));
  projectBlock(region.front());

  Operation *terminator = region.front().getTerminator();
  b.setLoc(terminator->getLoc());
  if (auto condition = dyn_cast<spatial::ConditionOp>(terminator))
    scf::ConditionOp::create(
        b, emitTest(condition.getTest(), condition.getConditions()),
        lookup(condition.getValues()));
  else if (isa<spatial::SubroutineOp>(region.getParentOp()))
    spatial::YieldOp::create(b, lookup(terminator->getOperands()));
  else
    scf::YieldOp::create(b, lookup(terminator->getOperands()));
}

void Projection::project(spatial::StorageOp op) {
  MemRefType type = MemRefType::Builder(op.getType()).setMemorySpace({});
  mapping.map(Value(op),
              spatial::StorageOp::create(b, type, op.getContentsAttr(),
                                         op.getBank(), op.getCoordAttr()));
}

void Projection::project(spatial::ComputeOp op) {
  mapping.map(op.getBody()->getArguments(), lookup(op.getInputs()));
  for (Operation &nested : op.getBody()->without_terminator())
    b.clone(nested, mapping);
  for (auto [result, value] :
       llvm::zip(op.getResults(), op.getBody()->back().getOperands()))
    mapping.map(result, mapping.lookup(value));
}

void Projection::project(spatial::MoveOp op) {
  SmallVector<unsigned> path = op.getPath();
  Type type = op.getType().getValueType();
  if (op.getFrom() == partition)
    spatial::SendOp::create(b, mapping.lookup(Value(op.getValue())),
                            outline.getChannel(partition, path[1], type));
  else
    mapping.map(
        Value(op),
        spatial::ReceiveOp::create(
            b, type, outline.getChannel(path.end()[-2], partition, type))
            .getResult(0));
}

void Projection::project(spatial::IterationOp op) {
  Value counter = b.getBlock()->getArgument(0);
  Type type = op.getType().getValueType();
  if (counter.getType() != type && !counter.getType().isIndex())
    counter = arith::IndexCastUIOp::create(b, b.getIndexType(), counter);
  if (counter.getType() != type)
    counter = arith::IndexCastUIOp::create(b, type, counter);
  mapping.map(Value(op), counter);
}

void Projection::project(spatial::ForOp op) {
  Value count = op.getStaticCount()
                    ? constant(b.getIndexType(), *op.getStaticCount())
                    : lookup(op.getCounts()).front();
  Type type = count.getType();
  Value zero = constant(type, 0), one = constant(type, 1);
  auto loop = scf::ForOp::create(b, zero, count, one, lookup(op.getInits()));
  loop.setUnsignedCmp(true);
  loop.getRegion().getBlocks().clear();
  projectRegion(op.getRegion(), loop.getRegion(), type);
  mapping.map(filter(op.getResults()), loop.getResults());
}

void Projection::project(spatial::IfOp op) {
  auto branch =
      scf::IfOp::create(b, getPlainTypes(op.getResults()),
                        emitTest(op.getTest(), op.getConditions()),
                        /*addThenBlock=*/false, /*addElseBlock=*/false);
  projectRegion(op.getThenRegion(), branch.getThenRegion());
  projectRegion(op.getElseRegion(), branch.getElseRegion());
  mapping.map(filter(op.getResults()), branch.getResults());
}

void Projection::project(spatial::WhileOp op) {
  auto loop = scf::WhileOp::create(b, getPlainTypes(op.getResults()),
                                   lookup(op.getInits()));
  projectRegion(op.getBefore(), loop.getBefore());
  projectRegion(op.getAfter(), loop.getAfter());
  mapping.map(filter(op.getResults()), loop.getResults());
}

void Projection::project(spatial::SubroutineOp op) {
  auto subroutine = spatial::SubroutineOp::create(b);
  projectRegion(op.getRegion(), subroutine.getRegion());
  mapping.map(op.getResult(), subroutine.getResult());
}

void Projection::project(spatial::CallOp op) {
  auto call = spatial::CallOp::create(b, getPlainTypes(op.getResults()),
                                      mapping.lookup(Value(op.getCallee())),
                                      lookup(op.getArguments()));
  mapping.map(filter(op.getResults()), call.getResults());
}

void Projection::projectBlock(Block &block) {
  for (Operation &op : block.without_terminator()) {
    if (!outline.takesPart(partition, &op))
      continue;
    b.setLoc(op.getLoc());
    llvm::TypeSwitch<Operation *>(&op)
        .Case<spatial::StorageOp, spatial::ComputeOp, spatial::MoveOp,
              spatial::IterationOp, spatial::ForOp, spatial::IfOp,
              spatial::WhileOp, spatial::SubroutineOp, spatial::CallOp>(
            [&](auto typed) { project(typed); });
  }
}

void Projection::beginEndlessLoop() {
  auto loop = scf::WhileOp::create(b, TypeRange(), ValueRange());
  b.createBlock(&loop.getBefore());
  scf::ConditionOp::create(b, emitTest(spatial::Test::Always, {}),
                           ValueRange());
  b.createBlock(&loop.getAfter());
  b.setInsertionPoint(scf::YieldOp::create(b));
}

void Projection::projectActor(Block &block) {
  b.setLoc(block.getParentOp()->getLoc());
  beginEndlessLoop();
  projectBlock(block);
}

void Projection::projectWire(spatial::MoveOp move) {
  SmallVector<unsigned> path = move.getPath();
  const unsigned *self = llvm::find(path, partition);
  Type type = move.getType().getValueType();
  b.setLoc(move.getLoc());
  beginEndlessLoop();
  Value value = spatial::ReceiveOp::create(
                    b, type, outline.getChannel(self[-1], partition, type))
                    .getResult(0);
  spatial::SendOp::create(b, value,
                          outline.getChannel(partition, self[1], type));
}

/// The partition whose end shows that the program has returned: the one that
/// writes last, else the one that reads last, else any. An actor never ends.
static std::optional<unsigned>
findFinisher(func::FuncOp main, const DenseMap<unsigned, Block *> &actors) {
  for (Operation &op : main.front()) {
    auto loop = dyn_cast<spatial::WhileOp>(op);
    if ((loop && loop.getConditionOp().getTest() == spatial::Test::Always) ||
        (isa<spatial::ComputeOp>(op) && dataflow::neverReturns(&op)))
      return std::nullopt;
  }
  std::optional<unsigned> writer, reader, any;
  main.walk([&](spatial::ComputeOp compute) {
    if (actors.contains(compute.getPartition()))
      return;
    any = compute.getPartition();
    compute.walk([&](Operation *op) {
      if (usesHost(op))
        (isa<dataflow::ReadOp>(op) ? reader : writer) = any;
    });
  });
  return writer ? writer : reader ? reader : any;
}

static void separate(ModuleOp module, func::FuncOp main) {
  DenseMap<unsigned, spatial::CoordAttr> coords;
  for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
    if (auto place = dyn_cast<spatial::PlaceOp>(op))
      coords[place.getPartition()] = place.getCoord();
    if (isa<spatial::PlaceOp, spatial::ConfineOp, spatial::NoRelayOp>(op))
      op.erase();
  }
  OpBuilder builder(main);
  auto network = spatial::NetworkOp::create(builder, main.getLoc());
  if (Attribute ordered = main->getAttr(orderedAttrName))
    network->setAttr(orderedAttrName, ordered);
  builder.createBlock(&network.getRegion());
  DenseMap<unsigned, Block *> actors;
  DenseMap<unsigned, spatial::MoveOp> wires;
  main.walk([&](spatial::ActorOp actor) {
    actors[actor.getPartition()] = actor->getBlock();
  });
  main.walk([&](spatial::MoveOp move) {
    for (unsigned wire : move.getWires())
      wires.try_emplace(wire, move);
  });

  Outline outline(network);
  std::optional<unsigned> finisher = findFinisher(main, actors);
  for (unsigned partition : spatial::getPartitions(main)) {
    auto core = spatial::CoreOp::create(
        builder, main.getLoc(), getCoreName(partition),
        coords.lookup(partition), partition == finisher);
    core.getRegion().emplaceBlock();
    Projection projection(outline, partition, core);
    projection.projectBlock(main.front());
    if (Block *block = actors.lookup(partition))
      projection.projectActor(*block);
    else if (spatial::MoveOp move = wires.lookup(partition))
      projection.projectWire(move);
  }
  main.erase();
  connectPorts(network);
}

namespace {
struct SeparatePass : espalier::impl::SeparateBase<SeparatePass> {
  void runOnOperation() final {
    FailureOr<func::FuncOp> main = getPartitionedMain(getOperation());
    if (failed(main))
      return signalPassFailure();
    separate(getOperation(), *main);
  }
};
} // namespace
