//===- Options.cpp - The command line, parsed -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Options.h"

#include "Library.h"
#include "Target.h"
#include "target/GA144/Pins.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace llvm::opt;
using namespace espalier;
using namespace espalier::driver;

namespace {
enum OptionID : uint8_t {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

#define OPTTABLE_STR_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_STR_TABLE_CODE

#define OPTTABLE_PREFIXES_TABLE_CODE
#include "Options.inc"
#undef OPTTABLE_PREFIXES_TABLE_CODE

constexpr OptTable::Info optionInfos[] = {
#define OPTION(...) LLVM_CONSTRUCT_OPT_INFO(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

struct Table : GenericOptTable {
  Table() : GenericOptTable(OptionStrTable, OptionPrefixesTable, optionInfos) {
    setDashDashParsing(true);
  }
};

/// Fills in Options, and keeps the first complaint.
class Reader {
public:
  Reader(const InputArgList &args, bool isInProcess)
      : args(args), isInProcess(isInProcess) {}

  Expected<Options> read();

private:
  void complain(const Twine &message) {
    if (complaint.empty())
      complaint = message.str();
  }
  void refuse(OptionID id, const Twine &reason);
  std::string getText(OptionID id, StringRef fallback = {});
  std::optional<uint64_t> getNumber(OptionID id, uint64_t least = 0,
                                    uint64_t most = UINT64_MAX);
  std::optional<ga144::Ticks> getTime(OptionID id);
  bool getChoice(OptionID id, StringRef usual, StringRef other);
  SmallVector<StringRef> getList(OptionID id);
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
  void refuseForCommand();
  void refuseMisplaced();

  const InputArgList &args;
  bool isInProcess;
  Options options;
  std::string complaint;
};
} // namespace

/// By Command.
constexpr StringLiteral commandNames[] = {"run",   "compile", "report",
                                          "debug", "load",    "board"};

static StringRef getName(const Arg &arg) {
  return arg.getSpelling().rtrim('=');
}

/// "a, b or c".
static std::string listChoices(ArrayRef<StringLiteral> choices) {
  return join(choices.drop_back(), ", ") + " or " + choices.back().str();
}

void Reader::refuse(OptionID id, const Twine &reason) {
  if (const Arg *arg = args.getLastArg(id))
    complain(getName(*arg) + " " + reason);
}

std::string Reader::getText(OptionID id, StringRef fallback) {
  StringRef text = args.getLastArgValue(id, fallback);
  if (text.empty())
    refuse(id, "needs a value");
  return text.str();
}

std::optional<uint64_t> Reader::getNumber(OptionID id, uint64_t least,
                                          uint64_t most) {
  if (!args.hasArg(id))
    return std::nullopt;
  StringRef text = args.getLastArgValue(id);
  uint64_t number = 0;
  if (text.getAsInteger(10, number) || number < least || number > most)
    refuse(id, "takes a whole number from " + Twine(least) +
                   (most == UINT64_MAX ? " up" : " to " + utostr(most)) +
                   ", not '" + text + "'");
  return number;
}

std::optional<ga144::Ticks> Reader::getTime(OptionID id) {
  if (!args.hasArg(id))
    return std::nullopt;
  std::optional<ga144::Ticks> time = ga144::parseTime(getText(id));
  if (!time)
    refuse(id, "takes a time such as 250ns, 2.5ms or 1s, not '" + getText(id) +
                   "'");
  return time;
}

/// Whether the other one of two values is given.
bool Reader::getChoice(OptionID id, StringRef usual, StringRef other) {
  std::string text = getText(id, usual);
  if (text != usual && text != other)
    refuse(id, "takes " + usual + " or " + other + ", not '" + text + "'");
  return text == other;
}

SmallVector<StringRef> Reader::getList(OptionID id) {
  SmallVector<StringRef> words;
  if (args.hasArg(id))
    args.getLastArgValue(id).split(words, ',');
  return words;
}

void Reader::readCommand() {
  std::vector<std::string> words = args.getAllArgValues(OPT_INPUT);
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
  pipeline.exactPartitions = !args.hasArg(OPT_heu_partition);
  pipeline.plainPlacement = args.hasArg(OPT_plain_placement);
  pipeline.strictPartitions = args.hasArg(OPT_strict_partitions);
  pipeline.prove = args.hasArg(OPT_prove);
  pipeline.seed = getNumber(OPT_seed).value_or(pipeline.seed);
  pipeline.keepComputation = args.hasArg(OPT_keep_computation);
  pipeline.fastMath = args.hasArg(OPT_fast_math);
  pipeline.regions = !args.hasArg(OPT_no_regions);
  pipeline.analysis = args.hasArg(OPT_analysis);
  pipeline.cacheDirectory = args.getLastArgValue(OPT_cache_dir);
  // The Scheme importer gives the reasons in the program's own terms.
  options.remarks = args.hasArg(OPT_remarks);
  pipeline.remarks = options.remarks && options.kind != FileKind::Scheme;
  options.heapWords = getNumber(OPT_heap, 16, UINT32_MAX);
  pipeline.profile = options.command == Command::Report;
  options.output = getText(OPT_output);
  options.stats = getText(OPT_stats);
  options.map = args.hasArg(OPT_map);
  options.printLocations = args.hasArg(OPT_locations);
  options.input = getText(OPT_input);
  options.check = args.hasArg(OPT_check);
  options.state = getText(OPT_state);
  options.pins = getText(OPT_pins);
  options.vcd = getText(OPT_vcd);
  options.trace = args.hasArg(OPT_trace);
  options.randomState = getNumber(OPT_random_state);
  options.randomSpeeds = getNumber(OPT_random_speeds);
}

void Reader::readMachine() {
  options.machineSettings = join(args.getAllArgValues(OPT_machine), ",");
  if (auto count = getNumber(OPT_processors, 1, toolkit::maxProcessors))
    options.machineSettings += ",processors=" + utostr(*count);
  if (Error error = options.machine.set(options.machineSettings))
    complain("--machine: " + toString(std::move(error)));
  options.libraries = args.getAllArgValues(OPT_link);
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
  if (args.hasArg(OPT_io))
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
  pipeline.batch = args.hasArg(OPT_batch);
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

void Reader::refuseForCommand() {
  using enum Command;
  struct Rule {
    OptionID id;
    /// The first is the one to suggest.
    SmallVector<Command, 6> commands;
  };
  const Rule rules[] = {{OPT_CompileOnly, {Compile}},
                        {OPT_output, {Compile, Report}},
                        {OPT_Running, {Run, Report, Debug, Load, Board}},
                        {OPT_Emulator, {Run, Report, Debug, Board}},
                        {OPT_Compiling, {Run, Compile, Report, Debug, Load}},
                        {OPT_input, {Run, Report, Debug, Load}},
                        {OPT_stats, {Run, Compile, Report, Load}},
                        {OPT_map, {Run, Compile, Report, Load}},
                        {OPT_io, {Run, Compile, Report, Debug, Load}},
                        {OPT_boot, {Run, Compile, Debug, Load}},
                        {OPT_batch, {Run, Compile}},
                        {OPT_state, {Run, Board}},
                        {OPT_vcd, {Run, Report, Board}},
                        {OPT_check, {Run}},
                        {OPT_port, {Load}},
                        {OPT_timeout, {Load}}};
  StringRef name = commandNames[unsigned(options.command)];
  for (const Rule &rule : rules)
    if (!is_contained(rule.commands, options.command))
      refuse(rule.id, "belongs to '" +
                          commandNames[unsigned(rule.commands.front())] +
                          "', not '" + name + "'");

  if (is_contained({Compile, Report}, options.command) &&
      options.output.empty())
    complain("expected -o FILE; -o - writes to standard output");
  if (options.command == Load && options.port.empty())
    complain("expected --port=DEVICE, such as /dev/ttyUSB0");
  if (options.command == Load && !options.pipeline.serial)
    refuse(OPT_io, "must be serial, since a board has no host port");
  if (options.command >= Load && options.target != &ga144Target)
    complain("'" + name + "' needs --target=ga144");
  if (options.command == Debug && options.target != &ga144Target &&
      options.target != &toolkitTarget)
    complain("'debug' needs --target=ga144 or --target=toolkit");
  if (options.command == Debug && options.input == "-")
    refuse(OPT_input, "must be a file, since commands come on standard input");
  if (options.kind != FileKind::BootStream)
    return;
  if (options.target != &ga144Target)
    complain("'" + options.file + "' is a boot stream; use --target=ga144");
  if (options.command == Compile || options.command == Report)
    complain("a boot stream can only be run, debugged or loaded");
  refuse(OPT_map, "needs a source or an image, not a boot stream");
}

void Reader::refuseMisplaced() {
  if (!options.makesFunction())
    refuse(OPT_Library, "needs --emit=shared");

  bool isImage = options.isEncoded();
  if (options.target != &ga144Target) {
    for (OptionID id : {OPT_Emulator, OPT_Board, OPT_prove})
      refuse(id, "needs --target=ga144");
    if (options.target != &mpiTarget)
      refuse(OPT_map, "needs --target=ga144 or --target=mpi");
    if (options.kind == FileKind::Assembly &&
        options.target != &interpreterTarget)
      complain("'" + options.file + "' is GA144 code; use --target=ga144");
  }
  if (options.target != &toolkitTarget) {
    refuse(OPT_Toolkit, "needs --target=toolkit");
    if (options.kind == FileKind::ToolkitAssembly &&
        options.target != &interpreterTarget)
      complain("'" + options.file + "' is Toolkit code; use --target=toolkit");
  }
  if (options.target != &ga144Target && options.target != &toolkitTarget) {
    refuse(OPT_trace, "needs --target=ga144 or --target=toolkit");
    if (isImage)
      complain("'" + options.file +
               "' is an image; use --target=ga144 or --target=toolkit");
  }
  if (options.target != &mpiTarget)
    refuse(OPT_rank_map, "needs --target=mpi");
  bool isNative =
      options.target == &nativeTarget || options.target == &mpiTarget;
  if (!isNative && options.target != &toolkitTarget)
    refuse(OPT_link, "needs --target=toolkit, native or mpi");
  if (!isNative)
    for (OptionID id : {OPT_cpu, OPT_threads})
      refuse(id, "needs --target=native or mpi");
  if (options.pipeline.batch)
    for (OptionID id : {OPT_rank_map, OPT_rank_speeds, OPT_batch_items,
                        OPT_state, OPT_vcd, OPT_map})
      refuse(id, "has no meaning with --batch");
  else
    refuse(OPT_threads, "needs --batch");
  if (options.target == &toolkitTarget || options.target == &interpreterTarget)
    for (OptionID id : {OPT_ranks, OPT_rank_speeds, OPT_batch_items})
      refuse(id, "needs --target=native, mpi or ga144");
  if (isImage ||
      is_contained({"dataflow", "spatial", "dot", "llvm"}, options.emit))
    refuse(OPT_link, "needs code that is yet to be linked");
  if (options.check)
    refuse(OPT_link, "adds code that --check has no source for");
  if (isNative && !options.check)
    refuse(OPT_max_steps, "cannot limit native code");
  if (options.maxTime) {
    refuse(OPT_check, "has no clock, so it cannot stop at --max-time");
    refuse(OPT_state,
           "needs suspended nodes, which --max-time does not wait for");
  }
  if (options.emit == "part" && options.kind != FileKind::Chlorophyll)
    complain("--emit=part annotates a Chlorophyll source, which '" +
             options.file + "' is not");
  if (isImage)
    refuse(OPT_check, "needs a source to compare with, not an image");
  if (isImage || options.kind == FileKind::Assembly)
    refuse(OPT_prove, "needs a source to compare with");
  if (options.command == Command::Compile && !isNative &&
      !is_contained({"asm", "aforth", "image", "boot"}, options.emit)) {
    refuse(OPT_map, "needs --emit=asm, aforth, image or boot");
    if (isImage)
      complain("an image can be emitted only as asm, aforth, image or boot");
  }
  if (options.command == Command::Compile && options.emit != "boot")
    refuse(OPT_boot, "needs --emit=boot");
}

Expected<Options> Reader::read() {
  readCommand();
  if (!complaint.empty())
    return createStringError(complaint);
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
  refuseForCommand();
  if (options.makesFunction() && !isInProcess)
    readLibraryNames();
  refuseMisplaced();
  if (!complaint.empty())
    return createStringError(complaint);
  return options;
}

Expected<Options> driver::parseOptions(ArrayRef<const char *> arguments,
                                       bool isInProcess) {
  Table table;
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  InputArgList args = table.ParseArgs(arguments, missingIndex, missingCount);
  if (args.hasArg(OPT_help, OPT_version) && !isInProcess) {
    Options options;
    options.command = args.hasArg(OPT_help) ? Command::Help : Command::Version;
    return options;
  }
  if (missingCount != 0)
    return createStringError(Twine(args.getArgString(missingIndex)) +
                             " needs a value");
  if (const Arg *unknown = args.getLastArg(OPT_UNKNOWN)) {
    std::string given = unknown->getAsString(args);
    std::string nearest;
    bool isNear = table.findNearest(given, nearest) <= 2;
    return createStringError(
        "unknown option '" + given + "'" +
        (isNear ? "; did you mean '" + nearest + "'?" : ""));
  }
  return Reader(args, isInProcess).read();
}

void driver::printHelp(raw_ostream &os) {
  Table().printHelp(
      os,
      "espalier run     FILE --target=T [options]\n"
      "       espalier compile FILE --target=T -o OUT [options]\n"
      "       espalier report  FILE --target=T -o OUT.html [options]\n"
      "       espalier debug   FILE --target=T [options]\n"
      "       espalier load    FILE --port=DEVICE [options]\n"
      "       espalier board   [options]\n\n"
      "FILE is Scheme (.scm), Chlorophyll (.cll), MLIR of any stage\n(.mlir, "
      ".mlirbc), assembly (.ga, .tk), an image (.json) or a boot\nstream "
      "(.boot, .bin). 'load' runs it on a GA144 board, and 'board'\nemulates "
      "one behind a pseudo-terminal.",
      "Spreads a program over many small cores, and runs it");
}

void driver::printVersion(raw_ostream &os) {
  os << "Espalier " ESPALIER_VERSION " (MLIR " LLVM_VERSION_STRING ")\n";
}

LogicalResult driver::reportError(const Twine &message) {
  WithColor::error(errs(), "espalier") << message << '\n';
  return failure();
}
