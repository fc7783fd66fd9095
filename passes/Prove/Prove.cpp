//===- Prove.cpp - Translation validation of a GA144 back end -------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "CoreProof.h"

#include "dialects/F18A/F18AProgram.h"
#include "espalier/Dialect/Dataflow/DataflowOps.h"
#include "espalier/Passes/Prove/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Threading.h"
#include "passes/Common/Residual.h"
#include "passes/F18A/Selection.h"
#include "target/GA144/Packer.h"

namespace espalier {
#define GEN_PASS_DEF_PROVE
#include "espalier/Passes/Prove/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::prove;

/// Gives each loop a location of its own, by which its branches are found.
static void tagLoops(spatial::NetworkOp network) {
  Builder builder(network);
  int64_t number = 0;
  network.walk([&](LoopLikeOpInterface loop) {
    loop->setLoc(builder.getFusedLoc(loop.getLoc(),
                                     builder.getI64IntegerAttr(number++)));
  });
}

static ga144::NodeId getNodeId(spatial::CoordAttr coord) {
  return {int(coord.getRow()), int(coord.getColumn())};
}

namespace {
/// The encoded chip, from which each core's problem is read.
struct Encoding {
  CoreProblem describe(spatial::CoreOp core) const;
  void findHeads(CoreProblem &problem) const;

  ga144::PackedProgram packed;
  SmallVector<Location> origins;
};
} // namespace

/// The block of `loop` that a branch back to its head begins again.
static Block *getHeadBlock(Operation *loop, ga144::Opcode branch) {
  auto testing = dyn_cast<scf::WhileOp>(loop);
  bool isTestedLast = testing && branch != ga144::Opcode::Jump &&
                      !testing.getAfterBody()->without_terminator().empty();
  return &loop->getRegion(isTestedLast ? 1 : 0).front();
}

void Encoding::findHeads(CoreProblem &problem) const {
  DenseMap<Location, Operation *> loops;
  problem.core.walk(
      [&](LoopLikeOpInterface loop) { loops[loop.getLoc()] = loop; });
  const ga144::NodeImage &node = problem.nodes.front();
  for (auto [address, word] : llvm::enumerate(node.ram)) {
    Word p = address + 1;
    for (unsigned slot : llvm::seq(ga144::numSlots)) {
      ga144::Opcode opcode = ga144::decodeSlot(word, slot);
      p += ga144::advancesP(opcode);
      Word target = opcode == ga144::Opcode::MicroNext
                        ? address
                        : ga144::getBranchTarget(word, slot, p);
      Origin origin = packed.sourceMap.lookup(node.id, address, slot);
      if (opcode > ga144::Opcode::Exchange && ga144::isControl(opcode) &&
          opcode != ga144::Opcode::Call && target <= address &&
          origin < origins.size())
        if (Operation *loop = loops.lookup(origins[origin]))
          problem.heads[getHeadBlock(loop, opcode)].push_back(target);
      if (ga144::endsWord(opcode))
        break;
    }
  }
}

CoreProblem Encoding::describe(spatial::CoreOp core) const {
  const ga144::Image &image = packed.image;
  ga144::NodeId id = getNodeId(core.getCoordAttr());
  CoreProblem problem = {core, {*image.find(id)}};
  auto getPortTo = [&](spatial::CoordAttr other) {
    return ga144::getAddress(*id.getPortTo(getNodeId(other)));
  };
  SymbolTable symbols(core->getParentOp());
  auto connect = [&](auto transfer, auto getFarEnd) {
    auto channel = symbols.lookup<spatial::ChannelOp>(transfer.getChannel());
    problem.ports[transfer] = getPortTo(
        symbols.lookup<spatial::CoreOp>((channel.*getFarEnd)()).getCoordAttr());
  };
  core.walk([&](Operation *op) {
    if (auto send = dyn_cast<spatial::SendOp>(op))
      connect(send, &spatial::ChannelOp::getTo);
    if (auto receive = dyn_cast<spatial::ReceiveOp>(op))
      connect(receive, &spatial::ChannelOp::getFrom);
    if (usesHost(op))
      problem.ports[op] = ga144::getAddress(
          (op->getNumResults() ? image.host.input : image.host.output)->port);
    if (auto array = dyn_cast<spatial::StorageOp>(op);
        array && array.getBank()) {
      problem.nodes.push_back(*image.find(getNodeId(array.getCoordAttr())));
      problem.bankPorts.push_back(getPortTo(array.getCoordAttr()));
    }
  });
  findHeads(problem);
  return problem;
}

/// Whether `block` does more than pass values on.
static bool hasWork(Block *block) {
  return llvm::any_of(*block, [](Operation &op) {
    return !op.hasTrait<OpTrait::IsTerminator>() &&
           !op.hasTrait<OpTrait::ConstantLike>();
  });
}

static void reportDoubts(ArrayRef<CoreProblem> problems, ArrayRef<Doubts> found,
                         Location loc) {
  unsigned numBlocks = 0, numUnknown = 0;
  for (auto [problem, doubts] : llvm::zip_equal(problems, found)) {
    spatial::CoreOp core = problem.core;
    core.walk<WalkOrder::PreOrder>([&](Block *block) {
      if (!hasWork(block))
        return;
      ++numBlocks;
      StringRef reason = doubts.lookup(block);
      if (reason.empty())
        return;
      ++numUnknown;
      emitWarning(block->getParentOp()->getLoc())
          << "a block of node " << problem.nodes.front().id.str()
          << " stays unknown: " << reason;
    });
  }
  emitRemark(loc) << "proved " << numBlocks - numUnknown << " of " << numBlocks
                  << " blocks";
}

namespace {
struct ProvePass : espalier::impl::ProveBase<ProvePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    for (const OpPassManager &each : backEnd)
      each.getDependentDialects(registry);
  }

  LogicalResult prove(ModuleOp module);
  FailureOr<Encoding> runBackEnd(ModuleOp module, spatial::NetworkOp source);

  void runOnOperation() final {
    if (failed(prove(getOperation())))
      signalPassFailure();
  }
};
} // namespace

FailureOr<Encoding> ProvePass::runBackEnd(ModuleOp module,
                                          spatial::NetworkOp source) {
  if (failed(runPipeline(backEnd.front(), module)))
    return failure();
  auto chips = module.getOps<f18a::ChipOp>();
  if (!llvm::hasSingleElement(chips) ||
      !module.getOps<spatial::NetworkOp>().empty())
    return emitError(source.getLoc(),
                     "the back end has not made this network an 'f18a.chip'");
  Encoding encoding;
  if (llvm::Error error =
          ga144::pack(f18a::toProgram(*chips.begin(), encoding.origins))
              .moveInto(encoding.packed))
    return emitTargetError(std::move(error), encoding.origins, source.getLoc());
  return encoding;
}

LogicalResult ProvePass::prove(ModuleOp module) {
  auto networks = module.getOps<spatial::NetworkOp>();
  if (backEnd.size() != 1 || !llvm::hasSingleElement(networks))
    return emitError(module.getLoc(), "espalier-prove needs one back end, and "
                                      "one 'spatial.network' for it");
  tagLoops(*networks.begin());
  OwningOpRef<spatial::NetworkOp> source = (*networks.begin()).clone();
  FailureOr<Encoding> encoding = runBackEnd(module, *source);
  if (failed(encoding))
    return failure();

  // These look across cores, so the proof of one core has to trust them.
  for (auto core : source->getOps<spatial::CoreOp>())
    if (failed(f18a::codegen::inlineSubroutines(core)))
      return failure();
  f18a::codegen::dropNeedlessMasks(*source);
  f18a::codegen::BitFactMap facts = f18a::codegen::findBitFacts(*source);

  std::vector<CoreProblem> problems;
  for (auto core : source->getOps<spatial::CoreOp>())
    problems.push_back(encoding->describe(core));
  std::vector<Doubts> doubts(problems.size());
  parallelFor(&getContext(), 0, problems.size(), [&](size_t index) {
    doubts[index] = proveCore(problems[index], facts, limit);
  });
  reportDoubts(problems, doubts, source->getLoc());
  return success();
}
