//===- Main.cpp - The main function of an executable ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Crashes.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace espalier::host;

namespace {
struct Arguments {
  /// Empty for standard input.
  StringRef input;
  uint64_t maxDepth = 100000;
  unsigned threads = 0;
};
} // namespace

static std::optional<Arguments> parseArguments(ArrayRef<char *> words) {
  Arguments arguments;
  for (StringRef word : words) {
    auto [name, value] = word.split('=');
    if (name == "--input" && !value.empty())
      arguments.input = value == "-" ? "" : value;
    else if (name == "--threads"
                 ? value.getAsInteger(10, arguments.threads)
                 : name != "--max-depth" ||
                       value.getAsInteger(10, arguments.maxDepth))
      return std::nullopt;
  }
  return arguments;
}

/// Of the ranks of a job, only the one that reads needs to have the file.
static InputStream openWhenRead(StringRef path) {
  auto source = [path, file = sys::fs::kInvalidFile](
                    MutableArrayRef<char> buffer) mutable -> Expected<size_t> {
    if (file == sys::fs::kInvalidFile)
      if (Error error = sys::fs::openNativeFileForRead(path).moveInto(file))
        return error;
    return sys::fs::readNativeFile(file, buffer);
  };
  return {source, path.str()};
}

int espalier::host::espalierMain(int argc, char **argv, StartJob start,
                                 Describe describe) {
  std::optional<Arguments> arguments = parseArguments({argv + 1, argv + argc});
  if (!arguments) {
    errs() << "usage: " << argv[0]
           << " [--input=FILE] [--max-depth=N] [--threads=N]\n";
    return 2;
  }
  InputStream input = arguments->input.empty()
                          ? InputStream::fromStandardInput()
                          : openWhenRead(arguments->input);
  input.forgetPastLines();
  OutputStream output(outs());
  std::unique_ptr<Job> job(start());
  Outcome outcome =
      job->run(describe, {input, output, arguments->maxDepth,
                          arguments->input.empty(), arguments->threads});

  output.flush();
  if (std::error_code lost = outs().error(); lost && outcome.fault.empty())
    outcome.fault = {
        {.file = "",
         .text = "cannot write to standard output: " + lost.message()}};
  outs().clear_error();
  if (outcome.fault.empty())
    if (std::optional<Message> leftover = input.findLeftover())
      outcome.warnings.push_back(*leftover);
  for (const Message &warning : outcome.warnings)
    errs() << formatMessage(warning, "warning");
  for (auto [position, message] : enumerate(outcome.fault))
    errs() << formatMessage(message, position == 0 ? "error" : "note");
  if (outcome.leavesCoresRunning)
    job->abort();
  return outcome.fault.empty() ? 0 : 1;
}
