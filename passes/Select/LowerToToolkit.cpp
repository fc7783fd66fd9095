//===- LowerToToolkit.cpp - Selection, then scheduling --------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Selection.h"

#include "dialects/Toolkit/ToolkitProgram.h"
#include "espalier/Passes/Select/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace espalier {
#define GEN_PASS_DEF_LOWERTOTOOLKIT
#include "espalier/Passes/Select/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;
using namespace espalier::select;

FailureOr<toolkit::Machine>
select::parseMachine(Location loc, unsigned processors, StringRef parameters) {
  toolkit::Machine machine;
  if (llvm::Error error = llvm::joinErrors(
          machine.set("processors", processors), machine.set(parameters)))
    return emitError(loc, toString(std::move(error)));
  return machine;
}

static LogicalResult checkLength(Location loc, const Selection &selection,
                                 const schedule::Schedule &schedule) {
  size_t length = schedule.program.code.size();
  if (length <= toolkit::controlStoreWords)
    return success();
  unsigned longest = 0;
  toolkit::Origin origin = toolkit::noOrigin;
  for (auto [function, blocks] :
       llvm::zip(selection.problem.functions, schedule.blocks))
    for (auto [block, scheduled] : llvm::zip(function.blocks, blocks))
      if (scheduled.cycles > longest)
        std::tie(longest, origin) =
            std::pair(scheduled.cycles, block.terminator.origin);
  InFlightDiagnostic diag = emitError(loc)
                            << "the program needs " << length
                            << " instructions, but the control store holds "
                            << toolkit::controlStoreWords;
  if (origin != toolkit::noOrigin)
    diag.attachNote(selection.origins[origin])
        << "the longest block, which ends here, takes " << longest
        << "; keep a loop in it, or use more processors";
  return diag;
}

static ArrayAttr describeBlocks(const schedule::Problem &problem,
                                const schedule::Schedule &schedule, Builder b) {
  auto getProfile = [&](const schedule::Parallelism &parallelism) {
    return b.getDenseI32ArrayAttr(
        llvm::to_vector_of<int32_t>(parallelism.profile));
  };
  SmallVector<Attribute> entries;
  for (auto [function, blocks] : llvm::zip(problem.functions, schedule.blocks))
    for (const schedule::BlockSchedule &block : blocks)
      if (block.operations != 0)
        entries.push_back(b.getDictionaryAttr(
            {{"function", b.getStringAttr(function.name)},
             {"address", b.getI64IntegerAttr(block.address)},
             {"cycles", b.getI64IntegerAttr(block.cycles)},
             {"operations", b.getI64IntegerAttr(block.operations)},
             {"regions", b.getI64IntegerAttr(block.ofRegions.tasks)},
             {"lowerBound", b.getI64IntegerAttr(block.lowerBound)},
             {"busWords", b.getI64IntegerAttr(block.busWords)},
             {"before", getProfile(block.ofOperations)},
             {"after", getProfile(block.ofRegions)}}));
  return b.getArrayAttr(entries);
}

namespace {
struct LowerToToolkitPass
    : espalier::impl::LowerToToolkitBase<LowerToToolkitPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(lower(getOperation())))
      signalPassFailure();
  }

  LogicalResult lower(ModuleOp module);
};
} // namespace

LogicalResult LowerToToolkitPass::lower(ModuleOp module) {
  FailureOr<toolkit::Machine> model =
      parseMachine(module.getLoc(), processors, machine);
  if (failed(model))
    return failure();
  FailureOr<Selection> selection = selectInstructions(module, *model, fastMath);
  if (failed(selection))
    return failure();
  Location loc = module.lookupSymbol("main")->getLoc();
  llvm::Expected<schedule::Schedule> schedule = schedule::solve(
      selection->problem, {optLevel, seed, regions, cacheDirectory});
  if (!schedule)
    return emitError(loc, toString(schedule.takeError()));
  if (failed(checkLength(loc, *selection, *schedule)))
    return failure();
  if (llvm::Error error = schedule::check(selection->problem, *schedule))
    return emitError(loc) << "the scheduler's answer is wrong: "
                          << toString(std::move(error));
  if (analysis)
    schedule::printAnalysis(selection->problem, *schedule, llvm::errs());
  if (profile)
    module->setAttr(
        profileAttrName,
        describeBlocks(selection->problem, *schedule, Builder(module)));

  module.getBody()->clear();
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  toolkit::importProgram(completeProgram(*selection, *schedule),
                         selection->origins, builder, loc);
  return success();
}
