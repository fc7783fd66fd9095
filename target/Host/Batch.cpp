//===- Batch.cpp - An instance of a program for each line of input --------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Batch.h"

#include "Crashes.h"
#include "Ensemble.h"
#include "Execution.h"
#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace llvm;
using namespace espalier;
using namespace espalier::host;

namespace {
/// The streams of one instance.
struct LaneStreams {
  LaneStreams(const InputLine &line, const Program &program) : input(line) {
    input.splitIntoLimbs(program.inputBits);
    output.joinLimbs(program.outputBits);
  }

  InputStream input;
  std::string printed;
  raw_string_ostream printer{printed};
  OutputStream output{printer};
};

/// Instances that run side by side.
class LaneGroup final : public Execution {
public:
  void read(Site site, unsigned width, int32_t format, uint64_t *words) final {
    forEachLane([&](size_t lane) {
      End how =
          readNumber(streams[lane].input, site, width, format, words + lane);
      if (how != End::Running)
        stop(how);
    });
  }
  void write(unsigned width, int32_t format, const uint64_t *words,
             bool endsLine) final {
    forEachLane([&](size_t lane) {
      writeNumber(streams[lane].output, width, format, words + lane, endsLine);
    });
  }
  void print(StringRef text) final {
    forEachLane([&](size_t lane) { streams[lane].printed += text; });
  }

  std::deque<LaneStreams> streams;

private:
  void forEachLane(function_ref<void(size_t)> visit) const {
    for (uint32_t rest = lanes; rest != 0; rest &= rest - 1)
      visit(countr_zero(rest));
  }
};
} // namespace

std::string host::joinOutput(StringRef printed) {
  std::string line = printed.rtrim('\n').str();
  llvm::replace(line, '\n', ' ');
  return line + '\n';
}

Message host::describeInstance(const InputLine &line) {
  return {line.file, line.number, 1, "in the instance of this line"};
}

/// Sets the `outputs` of `lines`, unless one of them fails.
static std::vector<Message> runLaneGroup(const Program &program,
                                         uint64_t maxDepth,
                                         ArrayRef<InputLine> lines,
                                         std::string *outputs) {
  const CoreInfo &core = program.cores.front();
  LaneGroup group;
  for (const InputLine &line : lines)
    group.streams.emplace_back(line, program);
  group.lanes = maskTrailingOnes<uint32_t>(lines.size());
  CrashGuard guard(core.site, "");
  group.execute(core.body, maxDepth, getEnsembleStackBytes());
  if (!program.findCulprits(group.end).empty())
    return group.fault;
  for (LaneStreams &lane : group.streams) {
    if (std::optional<Message> leftover = lane.input.findLeftover())
      return {*leftover};
    *outputs++ = joinOutput(lane.printed);
  }
  return {};
}

BatchResult host::runLines(const Program &program, const RunSettings &settings,
                           ArrayRef<InputLine> lines) {
  std::vector<std::string> outputs(lines.size());
  std::optional<InstanceFault> fault = runEnsemble(
      lines.size(), program.lanes, settings.threads,
      [&](size_t first, unsigned size) {
        return runLaneGroup(program, settings.maxDepth,
                            lines.slice(first, size), &outputs[first]);
      });
  if (!fault)
    return {join(outputs, ""), {}};
  outputs.resize(fault->instance);
  const InputLine &line = lines[fault->instance];
  if (fault->messages.front().file != line.file)
    fault->messages.push_back(describeInstance(line));
  return {join(outputs, ""), std::move(fault->messages)};
}

Outcome host::runBatch(InputStream &input, OutputStream &output, RunLines run) {
  constexpr size_t mostLines = 1 << 14, mostBytes = 1 << 26;
  for (;;) {
    std::vector<InputLine> lines;
    for (size_t bytes = 0; lines.size() < mostLines && bytes < mostBytes;) {
      std::optional<InputLine> line = input.takeLine();
      if (!line)
        break;
      bytes += lines.emplace_back(std::move(*line)).text.size();
    }
    if (lines.empty())
      return input.getFailure() ? Outcome{{*input.getFailure()}} : Outcome();
    BatchResult result = run(lines);
    output.writeText(result.output);
    if (!result.fault.empty())
      return {std::move(result.fault)};
  }
}
