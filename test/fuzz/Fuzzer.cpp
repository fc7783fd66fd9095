//===- Fuzzer.cpp - libFuzzer's way into each of our parsers --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The variable ESPALIER_PARSER says which one is fuzzed. What a parser
// accepts goes on to the next stage, and is written and read again if it can
// be.
//
//===----------------------------------------------------------------------===//

#include "espalier/Import/Chlorophyll.h"
#include "espalier/Import/Scheme.h"
#include "lib/Import/Scheme/Syntax.h"
#include "mlir/IR/Diagnostics.h"
#include "target/GA144/Assembly.h"
#include "target/GA144/Emulator.h"
#include "target/GA144/Packer.h"
#include "target/GA144/Serial.h"
#include "target/Toolkit/Assembly.h"
#include "target/Toolkit/Emulator.h"

using namespace espalier;
using llvm::expectedToOptional;
using llvm::StringRef;

constexpr uint64_t fewSteps = 3000;
constexpr ImportLimits smallLimits = {.sourceBytes = 1 << 16,
                                      .nesting = 100,
                                      .staticSteps = 300'000,
                                      .staticBytes = 1 << 25,
                                      .ops = 20'000};

static void require(bool holds, const char *what) {
  if (!holds)
    llvm::report_fatal_error(what);
}

static std::string print(auto write, const auto &image) {
  std::string text;
  llvm::raw_string_ostream os(text);
  write(image, os);
  return text;
}

static llvm::SourceMgr makeSources(StringRef text) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(text, "fuzz"),
                             llvm::SMLoc());
  return sources;
}

/// A program is refused if and only if there is an error.
static void importWith(StringRef text, auto import) {
  // A context keeps every location that it has seen.
  constexpr unsigned usesPerContext = 500;
  static std::optional<mlir::MLIRContext> context;
  if (static unsigned uses = 0; uses++ % usesPerContext == 0)
    context.emplace(mlir::MLIRContext::Threading::DISABLED);
  bool hasError = false;
  mlir::ScopedDiagnosticHandler note(&*context, [&](mlir::Diagnostic &found) {
    hasError |= found.getSeverity() == mlir::DiagnosticSeverity::Error;
  });
  llvm::SourceMgr sources = makeSources(text);
  bool isImported = bool(import(sources, &*context));
  require(isImported != hasError, "the diagnostics contradict the result");
}

static void fuzzChlorophyll(StringRef text) {
  importWith(text, [](llvm::SourceMgr &sources, mlir::MLIRContext *context) {
    return importChlorophyll(sources, context, smallLimits);
  });
}

static void fuzzScheme(StringRef text) {
  importWith(text, [](llvm::SourceMgr &sources, mlir::MLIRContext *context) {
    return importScheme(sources, context,
                        {.unrollBudget = 200, .limits = smallLimits});
  });
}

/// Far quicker than an import, which also expands the prelude.
static void fuzzSchemeReader(StringRef text) {
  importWith(text, [](llvm::SourceMgr &sources, mlir::MLIRContext *context) {
    scheme::Constants constants;
    scheme::SyntaxPool pool(constants);
    pool.limits = smallLimits;
    return succeeded(scheme::readForms(
        *sources.getMemoryBuffer(sources.getMainFileID()), pool, context));
  });
}

static void runBriefly(const ga144::Image &image, ga144::RunOptions options) {
  host::InputStream input("1 2 3");
  host::OutputStream output(llvm::nulls());
  options.connect(image.host, input, output);
  options.maxSteps = fewSteps;
  consumeError(ga144::emulate(image, options).takeError());
}

static std::optional<ga144::Image> assembleChip(StringRef text) {
  llvm::SourceMgr sources = makeSources(text);
  auto assembled = expectedToOptional(ga144::assemble(sources));
  auto packed = assembled ? expectedToOptional(ga144::pack(assembled->program))
                          : std::nullopt;
  return packed ? std::optional(packed->image) : std::nullopt;
}

static void tryChip(const ga144::Image &image) {
  std::string json = print(ga144::writeImage, image);
  require(expectedToOptional(ga144::readImage(json)).has_value(),
          "an image cannot be read back");
  std::optional<ga144::Image> again =
      assembleChip(print(ga144::disassemble, image));
  require(image.nodes.empty() ||
              (again && print(ga144::writeImage, *again) == json),
          "the disassembly is of another image");
  runBriefly(image, {});
}

static void tryToolkit(const toolkit::Image &image) {
  require(
      expectedToOptional(toolkit::readImage(print(toolkit::writeImage, image)))
          .has_value(),
      "an image cannot be read back");
  toolkit::disassemble(image, llvm::nulls());
  host::InputStream input("1 2 3");
  host::OutputStream output(llvm::nulls());
  consumeError(toolkit::emulate(image, input, output, {fewSteps}).takeError());
}

static void fuzzChipAssembly(StringRef text) {
  if (std::optional<ga144::Image> image = assembleChip(text))
    tryChip(*image);
}

static void fuzzToolkitAssembly(StringRef text) {
  std::vector<TextPosition> positions;
  if (auto program =
          expectedToOptional(toolkit::assemble(text, "fuzz", {}, positions)))
    if (auto image = expectedToOptional(toolkit::link(*program)))
      tryToolkit(*image);
}

static void fuzzImages(StringRef text) {
  if (auto image = expectedToOptional(ga144::readImage(text)))
    tryChip(*image);
  if (auto image = expectedToOptional(toolkit::readImage(text)))
    tryToolkit(*image);
}

static void fuzzBootStreams(StringRef bytes) {
  for (ga144::BootMode mode : {ga144::BootMode::Async, ga144::BootMode::SPI}) {
    auto words = expectedToOptional(ga144::decodeBootStream(bytes, mode));
    if (!words)
      continue;
    ga144::findSerialDriver(*words);
    // A flash is the quick way to run either kind.
    ga144::SpiFlash flash(
        ga144::encodeBootStream(*words, ga144::BootMode::SPI));
    ga144::Peripheral *peripherals[] = {&flash};
    ga144::RunOptions options;
    options.boot = ga144::BootMode::SPI;
    options.peripherals = peripherals;
    runBriefly({}, options);
  }
}

static void fuzzNumbers(StringRef text) {
  for (unsigned width : {1, 18, 70})
    for (host::InputStream input(text.str()); input.readInteger(width);)
      continue;
  host::InputStream input(text.str());
  while (auto number = input.readFloat(llvm::APFloat::IEEEdouble())) {
    std::string printed;
    llvm::raw_string_ostream os(printed);
    host::OutputStream(os).writeFloat(*number);
    auto again = host::InputStream(printed).readFloat(number->getSemantics());
    require(again && (number->isNaN() || again->bitwiseIsEqual(*number)),
            "a number does not read back");
  }
  consumeError(ga144::readRom(text).takeError());
  consumeError(ga144::readStimulus(text).takeError());
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static const std::map<StringRef, void (*)(StringRef)> parsers = {
      {"boot", fuzzBootStreams},
      {"chlorophyll", fuzzChlorophyll},
      {"ga144", fuzzChipAssembly},
      {"images", fuzzImages},
      {"numbers", fuzzNumbers},
      {"scheme", fuzzScheme},
      {"scheme-reader", fuzzSchemeReader},
      {"toolkit", fuzzToolkitAssembly}};
  static const char *chosen = std::getenv("ESPALIER_PARSER");
  auto parser = parsers.find(chosen);
  require(parser != parsers.end(),
          "set ESPALIER_PARSER, or use run_fuzzers.py");
  parser->second({data, size});
  return 0;
}
