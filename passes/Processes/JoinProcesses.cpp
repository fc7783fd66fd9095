//===- JoinProcesses.cpp - From mapped processes to one network -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "FloorplanProblem.h"
#include "LinkBuilder.h"
#include "dialects/Dataflow/WideStreams.h"
#include "dialects/Spatial/PortOps.h"
#include "espalier/Passes/Processes/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "passes/Common/Residual.h"
#include "passes/Separate/Ports.h"

namespace espalier {
#define GEN_PASS_DEF_JOINPROCESSES
#include "espalier/Passes/Processes/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

namespace {
/// A process that has been mapped on its own.
struct MappedProcess {
  spatial::ProcessOp op;
  spatial::NetworkOp network;
  /// Its cores and banks, in the order of its island.
  SmallVector<Operation *> parts;
  /// The cores that stand for what lies beyond its ports.
  DenseSet<StringRef> beyond;
  /// The names of its cores and channels in the joint network.
  DenseMap<Attribute, FlatSymbolRefAttr> names;
};

class Joiner {
public:
  explicit Joiner(ModuleOp module)
      : module(module), links(module.getOps<spatial::LinkOp>()) {
    problem.mesh = getMesh(spatial::getFabric(module));
  }
  LogicalResult describe();
  FailureOr<Floorplan> plan(unsigned maxCores, uint64_t seed) const;
  LogicalResult apply(const Floorplan &plan);

private:
  FailureOr<FloorplanProblem::End> findEnd(spatial::LinkOp link, StringRef name,
                                           unsigned port);
  LogicalResult addIsland(MappedProcess &process);
  void adopt(MappedProcess &process, ArrayRef<Core> places,
             SymbolTable &symbols);
  void wire(unsigned number, ArrayRef<Core> wires, SymbolTable &symbols);

  ModuleOp module;
  SmallVector<spatial::LinkOp> links;
  std::vector<MappedProcess> processes;
  FloorplanProblem problem;
};
} // namespace

//===----------------------------------------------------------------------===//
// The problem
//===----------------------------------------------------------------------===//

FailureOr<FloorplanProblem::End>
Joiner::findEnd(spatial::LinkOp link, StringRef name, unsigned port) {
  auto process = llvm::find_if(processes, [&](MappedProcess &each) {
    return each.op.getName() == name;
  });
  auto channel = process->network.lookupSymbol<spatial::ChannelOp>(
      getPortChannelName(port, /*isOutward=*/true));
  if (!channel || !process->beyond.insert(channel.getTo()).second)
    return link.emitOpError() << "ends at port " << port << " of @" << name
                              << ", which is missing or has another link";
  Operation *core = process->network.lookupSymbol(channel.getFrom());
  // The cores come first in an island, and those beyond ports are the last.
  return FloorplanProblem::End{
      unsigned(process - processes.begin()),
      unsigned(llvm::find(process->parts, core) - process->parts.begin())};
}

LogicalResult Joiner::addIsland(MappedProcess &process) {
  llvm::erase_if(process.parts, [&](Operation *core) {
    return process.beyond.contains(SymbolTable::getSymbolName(core));
  });
  FloorplanProblem::Island &island = problem.islands.emplace_back();
  for (size_t position : llvm::seq(process.parts.size())) {
    process.parts[position]->walk([&](Operation *op) {
      island.isFixed |= isa<spatial::BoundOpInterface>(op);
      if (usesHost(op) && !llvm::is_contained(island.onEdge, position))
        island.onEdge.push_back(position);
      if (getHostCoord(spatial::getFabric(module), op))
        island.anchored.push_back(position);
      if (auto array = dyn_cast<spatial::StorageOp>(op);
          array && array.getBank())
        process.parts.push_back(op);
    });
  }
  for (Operation *part : process.parts) {
    auto coord = part->getAttrOfType<spatial::CoordAttr>("coord");
    if (!coord)
      return part->emitOpError("has not been placed");
    island.cores.push_back(getCore(problem.mesh, coord));
  }
  return success();
}

LogicalResult Joiner::describe() {
  for (auto op : module.getOps<spatial::ProcessOp>()) {
    auto networks = op.getModule().getOps<spatial::NetworkOp>();
    if (!llvm::hasSingleElement(networks))
      return op.emitOpError("holds no network; run espalier-fit and "
                            "espalier-separate on it first");
    MappedProcess &process = processes.emplace_back();
    process.op = op;
    process.network = *networks.begin();
    llvm::append_range(process.parts,
                       process.network.getOps<spatial::CoreOp>());
  }
  for (spatial::LinkOp link : links) {
    auto from = findEnd(link, link.getFrom(), link.getFromPort());
    auto to = findEnd(link, link.getTo(), link.getToPort());
    if (failed(from) || failed(to))
      return failure();
    problem.links.push_back({*from, *to});
  }
  return success(llvm::all_of(processes, [&](MappedProcess &process) {
    return succeeded(addIsland(process));
  }));
}

static size_t countCores(ArrayRef<std::vector<Core>> groups) {
  return llvm::sum_of(
      llvm::map_range(groups, std::mem_fn(&std::vector<Core>::size)));
}

FailureOr<Floorplan> Joiner::plan(unsigned maxCores, uint64_t seed) const {
  size_t numOwn = 0;
  for (const FloorplanProblem::Island &island : problem.islands)
    numOwn += island.cores.size();
  Location loc = processes.front().op->getLoc();
  auto refuse = [&] {
    InFlightDiagnostic diag =
        emitError(loc) << "the program does not fit: its " << processes.size()
                       << " processes take " << numOwn << " cores";
    const MappedProcess &largest =
        *std::ranges::max_element(processes, {}, [](const MappedProcess &each) {
          return each.parts.size();
        });
    if (largest.parts.size() > 1)
      diag.attachNote(largest.op->getLoc())
          << "this one takes " << largest.parts.size() << " of them";
    return diag;
  };
  if (numOwn > problem.mesh.getNumAlive())
    return refuse() << ", but the fabric has only "
                    << problem.mesh.getNumAlive();
  std::optional<Floorplan> plan = planByBeamSearch(problem, seed);
  if (!plan)
    return refuse() << ", and no layout was found in which their "
                    << links.size() << " links do not cross";
  if (llvm::Error error = check(problem, *plan))
    return emitError(loc, llvm::toString(std::move(error)));
  if (maxCores != 0 && numOwn + countCores(plan->wires) > maxCores)
    return refuse() << " and their links " << countCores(plan->wires)
                    << ", but max-cores allows only " << maxCores;
  return *plan;
}

//===----------------------------------------------------------------------===//
// The joint network
//===----------------------------------------------------------------------===//

/// Adds `op` to a network, whose channels stand before its cores.
static FlatSymbolRefAttr addToNetwork(Operation *op, SymbolTable &symbols) {
  Block &body = symbols.getOp()->getRegion(0).front();
  return FlatSymbolRefAttr::get(symbols.insert(
      op, isa<spatial::CoreOp>(op)
              ? body.end()
              : llvm::find_if(body, llvm::IsaPred<spatial::CoreOp>)));
}

void Joiner::adopt(MappedProcess &process, ArrayRef<Core> places,
                   SymbolTable &symbols) {
  auto move = [&](Operation *op) {
    StringAttr name = SymbolTable::getSymbolName(op);
    op->remove();
    SymbolTable::setSymbolName(
        op, (process.op.getName() + "_" + name.getValue()).str());
    process.names[FlatSymbolRefAttr::get(name)] = addToNetwork(op, symbols);
  };
  for (auto [part, place] : llvm::zip_equal(process.parts, places)) {
    part->setAttr("coord", getCoord(module.getContext(), problem.mesh, place));
    if (auto core = dyn_cast<spatial::CoreOp>(part)) {
      core.setDone(core.getDone() && process.op.getDone());
      move(core);
    }
  }
  for (auto channel :
       llvm::to_vector(process.network.getOps<spatial::ChannelOp>())) {
    FlatSymbolRefAttr from = process.names.lookup(channel.getFromAttr());
    FlatSymbolRefAttr to = process.names.lookup(channel.getToAttr());
    if (!from || !to)
      continue;
    channel.setFromAttr(from);
    channel.setToAttr(to);
    move(channel);
  }
}

/// Makes `core` pass words from each channel of `passages` to the next, in
/// turns if there are two.
static void buildWire(spatial::CoreOp core, IntegerType word,
                      ArrayRef<std::array<FlatSymbolRefAttr, 2>> passages) {
  LinkBuilder b(core.getLoc(), word);
  b.setInsertionPointToEnd(core.getBody());
  auto pass = [&](std::array<FlatSymbolRefAttr, 2> passage) {
    Value value = spatial::ReceiveOp::create(b, word, passage[0]).getResult(0);
    spatial::SendOp::create(b, value, passage[1]);
    return value;
  };
  b.repeat({}, [&](ValueRange) {
    for (auto passage : passages) {
      Value first = pass(passage);
      if (passages.size() == 1)
        break;
      b.when(b.test(arith::CmpIPredicate::sge, first), [&] {
        Value zero = b.constant(0);
        auto loop = scf::ForOp::create(b, zero, first, b.constant(1));
        loop.setUnsignedCmp(true);
        b.setInsertionPointToStart(loop.getBody());
        pass(passage);
      });
    }
    return LinkBuilder::Values{
        arith::ConstantOp::create(b, b.getBoolAttr(true))};
  });
}

void Joiner::wire(unsigned number, ArrayRef<Core> wires, SymbolTable &symbols) {
  spatial::LinkOp link = links[number];
  auto [from, to] = problem.links[number];
  ImplicitLocOpBuilder b(link.getLoc(), link.getContext());
  auto path = llvm::map_to_vector(wires, [&](Core place) {
    auto core = spatial::CoreOp::create(
        b, "link" + std::to_string(number),
        getCoord(b.getContext(), problem.mesh, place), /*done=*/false);
    core.getRegion().emplaceBlock();
    addToNetwork(core, symbols);
    return core;
  });
  path.insert(path.begin(),
              cast<spatial::CoreOp>(processes[from.island].parts[from.core]));
  path.push_back(cast<spatial::CoreOp>(processes[to.island].parts[to.core]));

  SmallVector<SmallVector<std::array<FlatSymbolRefAttr, 2>>> passages(
      wires.size());
  for (bool isBack : {false, true}) {
    if (isBack && !link.getDialogue())
      break;
    SmallVector<FlatSymbolRefAttr> hops;
    for (auto [near, far] : llvm::zip(path, llvm::drop_begin(path))) {
      StringRef sender = (isBack ? far : near).getName();
      StringRef receiver = (isBack ? near : far).getName();
      auto channel = spatial::ChannelOp::create(
          b, (sender + "_" + receiver).str(), link.getWord(), sender, receiver);
      channel.setLink(number);
      hops.push_back(addToNetwork(channel, symbols));
    }
    for (auto [index, passage] : llvm::enumerate(passages))
      passage.push_back({hops[index + isBack], hops[index + !isBack]});
    auto getName = [&](unsigned port, bool isOutward) {
      return b.getAttr<FlatSymbolRefAttr>(getPortChannelName(port, isOutward));
    };
    processes[from.island].names[getName(link.getFromPort(), !isBack)] =
        hops.front();
    processes[to.island].names[getName(link.getToPort(), isBack)] = hops.back();
  }
  for (auto [core, passage] : llvm::zip(llvm::drop_begin(path), passages))
    buildWire(core, cast<IntegerType>(link.getWord()), passage);
}

LogicalResult Joiner::apply(const Floorplan &plan) {
  OpBuilder builder(processes.front().op);
  auto network =
      spatial::NetworkOp::create(builder, processes.front().op.getLoc());
  network.getRegion().emplaceBlock();
  SymbolTable symbols(network);
  for (auto [process, places] : llvm::zip_equal(processes, plan.islands))
    adopt(process, places, symbols);
  for (auto [number, wires] : llvm::enumerate(plan.wires)) {
    wire(number, wires, symbols);
    links[number].erase();
  }
  for (MappedProcess &process : processes) {
    AttrTypeReplacer renamer;
    renamer.addReplacement([&](FlatSymbolRefAttr name) -> Attribute {
      return process.names.lookup_or(name, name);
    });
    for (Operation *part : process.parts)
      renamer.recursivelyReplaceElementsIn(part);
    auto streams = dataflow::WideStreams::get(process.op.getModule());
    if (failed(streams))
      return failure();
    streams->attachTo(module);
    process.op.erase();
  }
  return success();
}

namespace {
struct JoinProcessesPass
    : espalier::impl::JoinProcessesBase<JoinProcessesPass> {
  using Base::Base;

  LogicalResult join(ModuleOp module) {
    if (module.getOps<spatial::ProcessOp>().empty())
      return success();
    if (failed(requireFabric(module)))
      return failure();
    Joiner joiner(module);
    if (failed(joiner.describe()))
      return failure();
    FailureOr<Floorplan> plan = joiner.plan(maxCores, seed);
    return failed(plan) ? failure() : joiner.apply(*plan);
  }

  void runOnOperation() final {
    if (failed(join(getOperation())))
      signalPassFailure();
  }
};
} // namespace
