//===- Driver.cpp - The espalier command ----------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include "Board.h"
#include "Check.h"
#include "OutputFiles.h"
#include "SizeGuard.h"
#include "Source.h"
#include "Target.h"
#include "lib/Support/DeepStack.h"
#include "passes/Common/Silence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <chrono>

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

namespace {
enum ExitStatus : uint8_t { Done, DiagnosedError, WrongUsage };

/// A report has the same processes on threads, where they need no launcher.
const TargetInfo &getRunner(const Options &options) {
  return options.command == Command::Report && options.target == &mpiTarget
             ? nativeTarget
             : *options.target;
}

/// One command on one program.
class Session {
public:
  Session(const Options &options, const DialectRegistry &registry)
      : options(options), context(registry), diagnostics(sources, &context),
        target(getRunner(options).create(options, context)) {
    context.printOpOnDiagnostic(false);
    // MLIR's threads have small stacks.
    if (options.importLimits.nesting > ImportLimits().nesting)
      context.disableMultithreading();
  }

  LogicalResult execute() {
    return success(succeeded(open()) && succeeded(compile()) &&
                   (!options.runs() || succeeded(run())) &&
                   succeeded(finish()));
  }

private:
  LogicalResult open();
  LogicalResult compile();
  LogicalResult runPipeline();
  LogicalResult run();
  LogicalResult runForReport();
  LogicalResult finish();
  void emit(raw_ostream &os);
  void printFigures(raw_ostream &os);

  const Options &options;
  llvm::SourceMgr sources;
  MLIRContext context;
  SourceMgrDiagnosticHandler diagnostics;
  host::InputStream input = host::InputStream::fromStandardInput();
  SmallVector<llvm::MemoryBufferRef> libraries;
  /// The program as imported, if it is to be checked.
  OwningOpRef<ModuleOp> source;
  /// The same with Scheme's own checks, if the target has none.
  OwningOpRef<ModuleOp> exactSource;
  OwningOpRef<ModuleOp> module;
  std::unique_ptr<Target> target;
  std::chrono::duration<double> compileTime{};
  report::Snapshots snapshots;
  std::optional<report::Report> page;
};
} // namespace

/// Reads the files, so that a wrong name is reported before any long work.
LogicalResult Session::open() {
  SmallVector<StringRef> readFiles = {options.file, options.input, options.pins,
                                      options.rom};
  llvm::append_range(readFiles, options.libraries);
  for (StringRef written : {options.output, options.header, options.stats,
                            options.state, options.vcd})
    for (StringRef read : readFiles)
      if (llvm::sys::fs::is_regular_file(read) &&
          llvm::sys::fs::equivalent(written, read))
        return reportError("writing '" + written +
                           "' would overwrite a file that is being read");
  if (failed(addFile(options.file, sources, options.importLimits.sourceBytes,
                     "--max-source")) ||
      failed(target->open(sources)))
    return failure();
  for (StringRef path : options.libraries) {
    FailureOr<StringRef> text = addFile(path, sources);
    if (failed(text))
      return failure();
    libraries.emplace_back(*text, path);
  }
  if (options.readsStandardInput()) {
    // Nobody is to be kept typing for a report, or amid a debugger's commands.
    if (options.command == Command::Debug ||
        (options.command == Command::Report &&
         llvm::sys::Process::StandardInIsUserInput()))
      input = host::InputStream("", "<no --input>");
    return success();
  }
  // A small file is kept whole, so that diagnostics can quote it.
  constexpr uint64_t mostQuotedBytes = 1 << 24;
  if (uint64_t size = 0; llvm::sys::fs::is_regular_file(options.input) &&
                         !llvm::sys::fs::file_size(options.input, size) &&
                         size <= mostQuotedBytes) {
    FailureOr<StringRef> text = addFile(options.input, sources);
    if (succeeded(text))
      input = host::InputStream(text->str(), options.input);
    return text;
  }
  if (llvm::Error error =
          host::InputStream::open(options.input).moveInto(input))
    return reportError(toString(std::move(error)));
  // Or else a diagnostic would load the whole file in order to quote it.
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy("", options.input), SMLoc());
  return success();
}

LogicalResult Session::runPipeline() {
  module = importSource(options, sources, context);
  if (!module)
    return failure();
  if (options.check)
    source = module->clone();
  if (options.check && options.kind == FileKind::Scheme &&
      !options.target->scheme.checks) {
    // Its warnings have just been given.
    ScopedDiagnosticHandler once(&context, [](Diagnostic &diagnostic) {
      return failure(diagnostic.getSeverity() == DiagnosticSeverity::Error);
    });
    exactSource =
        importScheme(sources, &context, {.limits = options.importLimits});
    if (!exactSource)
      return failure();
  }
  PassManager pm(&context, ModuleOp::getOperationName());
  if (options.command == Command::Report)
    snapshots.record(pm, *module);
  if (failed(guardSize(pm, *module, options.importLimits.ops)) ||
      failed(target->buildPipeline(pm, *module)) || failed(pm.run(*module)))
    return failure();
  for (llvm::MemoryBufferRef library : libraries)
    if (failed(target->link(*module, library)))
      return failure();
  return target->load(*module);
}

LogicalResult Session::compile() {
  auto start = std::chrono::steady_clock::now();
  LogicalResult result =
      options.isEncoded() ? target->loadImage(sources) : runPipeline();
  compileTime = std::chrono::steady_clock::now() - start;
  return result;
}

/// A program that was given no input is described as far as it can be without
/// a run.
LogicalResult Session::runForReport() {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  host::OutputStream output(os);
  std::optional<ScopedSilence> silence;
  if (options.input.empty() && !input.takeLine() && !input.getFailure())
    silence.emplace(&context);
  input.rewind();
  bool hasRun = succeeded(target->run(input, output));
  if (!hasRun && !silence)
    return failure();
  if (silence && input.isExhausted())
    hasRun = false;
  silence.reset();
  if (!hasRun)
    llvm::WithColor::warning(llvm::errs(), "espalier")
        << "the report shows no run; give the program's input with --input\n";

  page.emplace(options.file, options.target->name, sources, snapshots);
  target->describe(*page, hasRun);
  page->addProcesses(hasRun ? &input : nullptr, options.limits);
  page->addSummary(target->getFigures(),
                   hasRun ? std::optional<StringRef>(printed) : std::nullopt);
  return success();
}

LogicalResult Session::run() {
  if (options.command == Command::Report)
    return runForReport();
  host::OutputStream output(llvm::outs());
  if (options.command == Command::Debug)
    return target->debug(sources, input, output);
  if (failed(options.check ? runChecked(*target, *source, *exactSource, input,
                                        llvm::outs(), options.limits)
                           : target->runAsAsked(input, output)))
    return failure();
  if (std::optional<host::Message> leftover = input.findLeftover())
    emitWarning(interpreter::getLocation(*leftover, &context), leftover->text);
  return success();
}

void Session::emit(raw_ostream &os) {
  if (page)
    return page->print(os);
  if (target->emitEncoded(os))
    return;
  module->print(os, OpPrintingFlags().enableDebugInfo(options.printLocations));
}

void Session::printFigures(raw_ostream &os) {
  llvm::json::Object figures = target->getFigures();
  figures["compile_seconds"] = compileTime.count();
  auto keys = llvm::to_vector_of<StringRef>(llvm::make_first_range(figures));
  llvm::sort(keys);
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    for (StringRef key : keys) {
      json.attributeBegin(key);
      // The default of 17 digits would print 11.7 as 11.699999999999999.
      json.rawValue([&](raw_ostream &raw) {
        raw << llvm::format("%.15g", *figures.getNumber(key));
      });
      json.attributeEnd();
    }
  });
  os << '\n';
}

LogicalResult Session::finish() {
  OutputFiles files;
  files.add(
      options.output, [&](raw_ostream &os) { emit(os); },
      /*isExecutable=*/options.emit == "exe");
  files.add(options.header, [&](raw_ostream &os) { target->printHeader(os); });
  files.add(options.stats, [&](raw_ostream &os) { printFigures(os); });
  files.add(options.state, [&](raw_ostream &os) { target->printState(os); });
  files.add(options.vcd, [&](raw_ostream &os) { target->printPins(os); });
  if (failed(files.keep()))
    return failure();
  if (options.map)
    target->printMap(llvm::errs());
  return success();
}

static LogicalResult execute(const Options &options) {
  if (options.command == Command::Help) {
    printHelp(llvm::outs());
  } else if (options.command == Command::Version) {
    printVersion(llvm::outs());
  } else if (options.command == Command::Board) {
    return serveBoard(options);
  } else {
    DialectRegistry registry;
    registerDialects(registry);
    return Session(options, registry).execute();
  }
  return success();
}

/// It may not allocate.
static void exitForLackOfMemory(void *, const char *, bool) {
  llvm::errs() << "espalier: error: out of memory\n";
  llvm::sys::RunInterruptHandlers();
  std::_Exit(DiagnosedError);
}

int espalier::runDriver(ArrayRef<const char *> arguments) {
  llvm::Expected<Options> options = parseOptions(arguments);
  if (!options) {
    (void)reportError(toString(options.takeError()));
    llvm::errs() << "Try 'espalier --help'.\n";
    return WrongUsage;
  }

  llvm::errs().tie(&llvm::outs());
  llvm::install_bad_alloc_error_handler(exitForLackOfMemory);
  LogicalResult result = runOnDeepStack([&] { return execute(*options); });
  llvm::errs().tie(nullptr);
  return succeeded(result) && succeeded(flushStandardOutput()) ? Done
                                                               : DiagnosedError;
}
