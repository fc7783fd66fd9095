//===- ProcessReport.cpp - A report's network of processes ----------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Report.h"

#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "passes/Common/Silence.h"
#include "passes/Skeleton/StageCost.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::report;

/// The interpreter's steps in each core, if it can run the network.
static std::optional<interpreter::CoreSteps>
measureLoads(ModuleOp module, host::InputStream &input,
             const interpreter::Limits &limits) {
  ScopedSilence silence(module.getContext());
  input.rewind();
  host::OutputStream output(llvm::nulls());
  interpreter::CoreSteps steps;
  if (failed(interpreter::interpret(module, input, output, limits, &steps)))
    return std::nullopt;
  return steps;
}

void Report::addProcesses(host::InputStream *input,
                          const interpreter::Limits &limits) {
  ModuleOp module = *snapshots.processes;
  if (!module)
    return;
  std::optional<interpreter::CoreSteps> steps;
  if (input)
    steps = measureLoads(module, *input, limits);

  spatial::NetworkOp network = *module.getOps<spatial::NetworkOp>().begin();
  // The workers of a farm come from one place, and share its items.
  DenseMap<Location, unsigned> numCopies;
  for (auto core : network.getOps<spatial::CoreOp>())
    ++numCopies[core.getLoc()];
  llvm::json::Array processes, channels;
  llvm::StringMap<size_t> numbers;
  for (auto core : network.getOps<spatial::CoreOp>()) {
    numbers[core.getSymName()] = processes.size();
    processes.push_back(
        llvm::json::Object{{"name", toUTF8(core.getSymName())},
                           {"lines", describeLines(core.getLoc())},
                           {"load", steps ? double(steps->lookup(core))
                                          : skeleton::getCoreCost(core) /
                                                numCopies[core.getLoc()]}});
  }
  for (auto channel : network.getOps<spatial::ChannelOp>())
    channels.push_back(llvm::json::Object{
        {"from", numbers.lookup(channel.getFrom())},
        {"to", numbers.lookup(channel.getTo())},
        {"message", toUTF8(llvm::interleaved(channel.getMessage()).str())},
        {"isStream", channel.getElastic()}});
  data["network"] = llvm::json::Object{{"processes", std::move(processes)},
                                       {"channels", std::move(channels)},
                                       {"isMeasured", steps.has_value()}};
}
