//===- Options.cpp - The command line, parsed -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "Arguments.h"
#include "Library.h"
#include "Target.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace espalier;
using namespace espalier::driver;

namespace {
/// Fills in Options.
class Reader : Arguments {
public:
  Reader(ArrayRef<const char *> words, bool isInProcess)
      : Arguments(words), isInProcess(isInProcess) {}

  Expected<Options> read();

private:
  void readCommand();
  void readFileKind();
  void readTarget();
  void readForm();
  void readValues();
  void readMachine();
  void readLimits();
  void readBoard();
  void readProcesses();
  void readFunction();
  void readLibraryNames();

  bool isInProcess;
  Options options;
};
} // namespace

/// "a, b or c".
static std::string listChoices(ArrayRef<StringLiteral> choices) {
  return join(choices.drop_back(), ", ") + " or " + choices.back().str();
}

void Reader::readCommand() {
  std::vector<std::string> words = getAll(OPT_INPUT);
  if (words.empty())
    return complain("expected a command: " + listChoices(commandNames));
  const auto *name = find(commandNames, words[0]);
  if (name == std::end(commandNames))
    return complain("unknown command '" + words[0] + "'; use " +
                    listChoices(commandNames));
  options.command = Command(name - commandNames);
  if (options.command == Command::Board) {
    if (words.size() > 1)
      complain("'board' takes no file; send one to it with 'load'");
    return;
  }
  if (words.size() == 1)
    return complain("expected a file to " + words[0]);
  if (words.size() > 2)
    return complain("expected one file, but got '" + words[1] + "' and '" +
                    words[2] + "'");
  options.file = words[1];
}

void Reader::readFileKind() {
  auto kind = StringSwitch<std::optional<FileKind>>(
                  sys::path::extension(options.file).lower())
                  .Cases({".mlir", ".mlirbc"}, FileKind::MLIR)
                  .Case(".cll", FileKind::Chlorophyll)
                  .Case(".scm", FileKind::Scheme)
                  .Case(".ga", FileKind::Assembly)
                  .Case(".tk", FileKind::ToolkitAssembly)
                  .Case(".json", FileKind::Image)
                  .Cases({".boot", ".bin"}, FileKind::BootStream)
                  .Default(std::nullopt);
  if (!kind)
    return complain("cannot read '" + options.file +
                    "': the name must end in .scm, .cll, .mlir, .mlirbc, .ga, "
                    ".tk, .json, .boot or .bin");
  options.kind = *kind;
}

void Reader::readTarget() {
  SmallVector<StringLiteral> names;
  std::string name =
      getText(OPT_target, options.command >= Command::Load ? "ga144" : "");
  for (const TargetInfo *target : {&ga144Target, &toolkitTarget, &nativeTarget,
                                   &mpiTarget, &interpreterTarget}) {
    names.push_back(target->name);
    if (target->name == name)
      options.target = target;
  }
  if (name.empty())
    complain("expected --target=T, where T is " + listChoices(names));
  else if (!options.target)
    complain("unknown target '" + name + "'; use " + listChoices(names));
}

void Reader::readForm() {
  const TargetInfo &target = *options.target;
  if (target.forms.empty())
    return complain("--target=" + target.name +
                    " has nothing to compile to; "
                    "use it with 'run'");
  options.emit = getText(OPT_emit, target.defaultForm);
  if (!is_contained(target.forms, options.emit))
    complain("--target=" + target.name + " cannot emit '" + options.emit +
             "'; give --emit as " + listChoices(target.forms));
}

void Reader::readValues() {
  PipelineOptions &pipeline = options.pipeline;
  pipeline.optLevel = getNumber(OPT_level, 0, 2).value_or(pipeline.optLevel);
  pipeline.objective = getText(OPT_objective, pipeline.objective);
  if (!is_contained({"time", "size", "energy"}, pipeline.objective))
    complain("unknown objective '" + pipeline.objective +
             "'; use time, size or energy");
  pipeline.maxCores = getNumber(OPT_max_cores, 1, UINT32_MAX).value_or(0);
  pipeline.rows = getNumber(OPT_rows, 1, UINT32_MAX).value_or(pipeline.rows);
  pipeline.columns =
      getNumber(OPT_columns, 1, UINT32_MAX).value_or(pipeline.columns);
  constexpr unsigned slotsPerWord = 4;
  if (std::optional<uint64_t> slots =
          getNumber(OPT_memory, slotsPerWord, UINT32_MAX))
    pipeline.capacity = *slots / slotsPerWord;
  pipeline.exactPartitions = !has(OPT_heu_partition);
  pipeline.plainPlacement = has(OPT_plain_placement);
  pipeline.strictPartitions = has(OPT_strict_partitions);
  pipeline.prove = has(OPT_prove);
  pipeline.seed = getNumber(OPT_seed).value_or(pipeline.seed);
  pipeline.keepComputation = has(OPT_keep_computation);
  pipeline.fastMath = has(OPT_fast_math);
  pipeline.regions = !has(OPT_no_regions);
  pipeline.analysis = has(OPT_analysis);
  pipeline.cacheDirectory = args.getLastArgValue(OPT_cache_dir);
  // The Scheme importer gives the reasons in the program's own terms.
  options.remarks = has(OPT_remarks);
  pipeline.remarks = options.remarks && options.kind != FileKind::Scheme;
  options.heapWords = getNumber(OPT_heap, 16, UINT32_MAX);
  pipeline.profile = options.command == Command::Report;
  options.output = getText(OPT_output);
  options.stats = getText(OPT_stats);
  options.map = has(OPT_map);
  options.printLocations = has(OPT_locations);
  options.input = getText(OPT_input);
  options.check = has(OPT_check);
  options.state = getText(OPT_state);
  options.pins = getText(OPT_pins);
  options.vcd = getText(OPT_vcd);
  options.trace = has(OPT_trace);
  options.randomState = getNumber(OPT_random_state);
  options.randomSpeeds = getNumber(OPT_random_speeds);
}

void Reader::readMachine() {
  options.machineSettings = join(getAll(OPT_machine), ",");
  if (auto count = getNumber(OPT_processors, 1, toolkit::maxProcessors))
    options.machineSettings += ",processors=" + utostr(*count);
  if (Error error = options.machine.set(options.machineSettings))
    complain("--machine: " + toString(std::move(error)));
  options.libraries = getAll(OPT_link);
}

void Reader::readLimits() {
  auto read = [&](OptionID id, auto &limit, uint64_t most, uint64_t unit = 1) {
    if (std::optional<uint64_t> number = getNumber(id, 1, most))
      limit = *number * unit;
  };
  constexpr uint64_t mebibyte = 1 << 20;
  ImportLimits &compiling = options.importLimits;
  read(OPT_max_source, compiling.sourceBytes, 4095, mebibyte);
  read(OPT_max_nesting, compiling.nesting, 20'000);
  read(OPT_max_static_steps, compiling.staticSteps, INT64_MAX);
  read(OPT_max_static_memory, compiling.staticBytes, UINT32_MAX, mebibyte);
  read(OPT_max_ops, compiling.ops, INT64_MAX);

  options.maxTime = getTime(OPT_max_time);
  // Then the time bounds the run, or a person does.
  if (options.maxTime || options.command == Command::Board)
    options.limits.maxSteps = UINT64_MAX;
  read(OPT_max_steps, options.limits.maxSteps, UINT64_MAX);
  read(OPT_max_depth, options.limits.maxDepth, UINT64_MAX);
  read(OPT_max_elements, options.limits.maxElements, UINT64_MAX);
}

void Reader::readBoard() {
  options.rom = getText(OPT_rom);
  options.pipeline.serial = options.command == Command::Load;
  if (has(OPT_io))
    options.pipeline.serial = getChoice(OPT_io, "host", "serial");
  if (getChoice(OPT_boot, "async", "spi"))
    options.boot = ga144::BootMode::SPI;
  options.port = getText(OPT_port);
  options.baud = getNumber(OPT_baud, 2400, 1'000'000).value_or(options.baud);
  options.quietTime = getTime(OPT_quiet_time).value_or(options.quietTime);
  options.timeout = getNumber(OPT_timeout, 1, 86'400).value_or(options.timeout);
}

void Reader::readProcesses() {
  constexpr unsigned most = 1 << 20;
  PipelineOptions &pipeline = options.pipeline;
  options.cpu = getText(OPT_cpu);
  pipeline.batch = has(OPT_batch);
  options.threads = getNumber(OPT_threads, 1, 4096).value_or(0);
  pipeline.batchItems = getNumber(OPT_batch_items, 1, most).value_or(1);
  for (StringRef word : getList(OPT_rank_speeds))
    if (double &speed = pipeline.rankSpeeds.emplace_back();
        word.trim().getAsDouble(speed) || !std::isnormal(speed) || speed < 0)
      refuse(OPT_rank_speeds, "takes positive numbers, as in 1,1,2.5, not '" +
                                  getText(OPT_rank_speeds) + "'");
  pipeline.ranks =
      getNumber(OPT_ranks, 1, most).value_or(pipeline.rankSpeeds.size());
  if (pipeline.rankSpeeds.size() > pipeline.ranks)
    refuse(OPT_rank_speeds, "has more entries than there are --ranks");
  for (StringRef word : getList(OPT_rank_map))
    if (unsigned &rank = options.rankMap.emplace_back();
        word.trim().getAsInteger(10, rank) || rank >= most)
      refuse(OPT_rank_map, "takes a rank for each process, as in 2,1,0, not '" +
                               getText(OPT_rank_map) + "'");
}

static std::optional<SchemeArgument> parseArgument(StringRef word) {
  constexpr uint64_t mostNumbers = 1 << 16;
  auto [name, shape] = word.trim().split(':');
  auto kind = StringSwitch<std::optional<SchemeArgument::Kind>>(name)
                  .Case("real", SchemeArgument::Real)
                  .Case("integer", SchemeArgument::Integer)
                  .Case("list", SchemeArgument::List)
                  .Case("vector", SchemeArgument::Vector)
                  .Default(std::nullopt);
  if (!kind || shape.empty() != (*kind < SchemeArgument::List))
    return std::nullopt;
  SchemeArgument argument = {*kind};
  uint64_t count = 1;
  for (StringRef text : split(shape, 'x')) {
    unsigned &size = argument.shape.emplace_back();
    if (text.getAsInteger(10, size) || size == 0 || count * size > mostNumbers)
      return std::nullopt;
    count *= size;
  }
  return argument;
}

void Reader::readFunction() {
  options.function = getText(OPT_function);
  if (options.function.empty() || options.kind != FileKind::Scheme)
    refuse(OPT_arguments, "describes the --function of a Scheme source");
  for (StringRef word : getList(OPT_arguments)) {
    if (std::optional<SchemeArgument> argument = parseArgument(word))
      options.arguments.push_back(*argument);
    else
      refuse(OPT_arguments, "takes real, integer, or a list or a vector of up "
                            "to 65536 numbers as in list:6x3, not '" +
                                word + "'");
  }
  options.columnMajor = getChoice(OPT_layout, "row-major", "column-major");
}

void Reader::readLibraryNames() {
  refuse(OPT_batch, "is for programs, not for --emit=shared");
  std::string fallback = options.function.empty() || options.function == "main"
                             ? sys::path::stem(options.file).str()
                             : options.function;
  std::ranges::replace_if(fallback, std::not_fn(isAlnum), '_');
  if (!isUsableInC(fallback))
    fallback = "run_" + fallback;
  options.symbol = getText(OPT_symbol, fallback);
  if (!isUsableInC(options.symbol))
    refuse(OPT_symbol, "needs a name that is free in C and C++, not '" +
                           options.symbol + "'");
  SmallString<128> header(options.output);
  sys::path::replace_extension(header, "h");
  if (options.output == "-" || header == options.output)
    complain("--emit=shared writes a header beside the library, so give -o as "
             "NAME.so");
  options.header = header.str();
}

Expected<Options> Reader::read() {
  if ((has(OPT_help) || has(OPT_version)) && !isInProcess) {
    options.command = has(OPT_help) ? Command::Help : Command::Version;
    return options;
  }
  readCommand();
  if (Error error = getComplaint())
    return error;
  if (options.command != Command::Board)
    readFileKind();
  readTarget();
  readValues();
  readMachine();
  readLimits();
  readBoard();
  readProcesses();
  if (options.target && options.command == Command::Compile)
    readForm();
  readFunction();
  checkForCommand(options, *this);
  if (options.makesFunction() && !isInProcess)
    readLibraryNames();
  checkCombination(options, *this);
  if (Error error = getComplaint())
    return error;
  return options;
}

Expected<Options> driver::parseOptions(ArrayRef<const char *> arguments,
                                       bool isInProcess) {
  return Reader(arguments, isInProcess).read();
}

void driver::printVersion(raw_ostream &os) {
  os << "Espalier " ESPALIER_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
}

LogicalResult driver::reportError(const Twine &message) {
  WithColor::error(errs(), "espalier") << message << '\n';
  return failure();
}
