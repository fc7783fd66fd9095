//===- ForEachProcess.cpp - One pipeline for every process ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "dialects/Spatial/PortOps.h"
#include "espalier/Passes/Processes/Passes.h"

namespace espalier {
#define GEN_PASS_DEF_FOREACHPROCESS
#include "espalier/Passes/Processes/Passes.h.inc"
} // namespace espalier

using namespace mlir;
using namespace espalier;

/// The modules of the processes, with equal ones in one group.
static SmallVector<SmallVector<ModuleOp>> groupProcesses(ModuleOp module) {
  SmallVector<SmallVector<ModuleOp>> groups;
  for (auto process : module.getOps<spatial::ProcessOp>()) {
    auto *group = llvm::find_if(groups, [&](ArrayRef<ModuleOp> equals) {
      return OperationEquivalence::isEquivalentTo(
          equals.front(), process.getModule(),
          OperationEquivalence::IgnoreLocations);
    });
    if (group == groups.end())
      group = &groups.emplace_back();
    group->push_back(process.getModule());
  }
  return groups;
}

namespace {
struct ForEachProcessPass
    : espalier::impl::ForEachProcessBase<ForEachProcessPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const final {
    for (const OpPassManager &each : pipeline)
      each.getDependentDialects(registry);
  }

  LogicalResult run(ModuleOp module) {
    if (pipeline.size() != 1)
      return emitError(module.getLoc(),
                       "espalier-for-each-process needs one pipeline");
    SmallVector<SmallVector<ModuleOp>> groups = groupProcesses(module);
    if (groups.empty())
      return runPipeline(pipeline.front(), module);
    for (ArrayRef<ModuleOp> equals : groups) {
      if (failed(runPipeline(pipeline.front(), equals.front())))
        return failure();
      for (ModuleOp equal : equals.drop_front()) {
        OpBuilder(equal).clone(*ModuleOp(equals.front()));
        equal.erase();
      }
    }
    return success();
  }

  void runOnOperation() final {
    if (failed(run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
