//===- Options.h - The command line, parsed -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_OPTIONS_H
#define ESPALIER_LIB_DRIVER_OPTIONS_H

#include "espalier/Dialect/Interpreter/Interpreter.h"
#include "espalier/Import/Scheme.h"
#include "espalier/Pipelines/Pipelines.h"
#include "espalier/Target/Toolkit/Machine.h"
#include "target/GA144/Boot.h"

namespace espalier::driver {

struct TargetInfo;

enum class Command : uint8_t {
  Run,
  Compile,
  Report,
  Debug,
  Load,
  Board,
  Help,
  Version
};

enum class FileKind : uint8_t {
  MLIR,
  Chlorophyll,
  Scheme,
  Assembly,
  ToolkitAssembly,
  Image,
  BootStream
};

/// A valid combination of options. An empty path was not given.
struct Options {
  bool readsStandardInput() const { return input.empty() || input == "-"; }
  bool isEncoded() const { return kind >= FileKind::Image; }
  bool runs() const { return command != Command::Compile; }
  bool makesFunction() const { return emit == "shared"; }
  bool runsRepeatedly() const { return pipeline.batch || makesFunction(); }

  Command command = Command::Help;
  std::string file;
  FileKind kind = FileKind::MLIR;
  const TargetInfo *target = nullptr;
  PipelineOptions pipeline;
  std::string stats;
  bool map = false;
  bool remarks = false;
  std::optional<uint64_t> heapWords;
  ImportLimits importLimits;

  toolkit::Machine machine;
  /// The parameters of `machine` that were given, as Machine::set takes them.
  std::string machineSettings;
  std::vector<std::string> libraries;
  /// The MPI rank of each process.
  llvm::SmallVector<unsigned> rankMap;

  /// Empty for the target's default.
  std::string cpu;
  /// For a batch; 0 is the runtime's choice.
  unsigned threads = 0;

  /// Of a shared library: the source's function, or none for the whole program;
  /// the shape of each argument, in Scheme; and what C calls it.
  std::string function;
  std::vector<SchemeArgument> arguments;
  std::string symbol;
  bool columnMajor = false;
  std::string header;

  /// The form to write; empty for a run.
  std::string emit;
  std::string output;
  bool printLocations = false;

  std::string input;
  bool check = false;
  interpreter::Limits limits;
  std::string state;
  std::string pins;
  std::string vcd;
  /// In ticks of the GA144.
  std::optional<uint64_t> maxTime;
  bool trace = false;
  std::optional<uint64_t> randomState;
  std::optional<uint64_t> randomSpeeds;
  std::string rom;

  ga144::BootMode boot = ga144::BootMode::Async;
  std::string port;
  unsigned baud = 460'800;
  /// 100 ms.
  ga144::Ticks quietTime =
      ga144::Ticks(100'000'000) * ga144::ticksPerNanosecond;
  /// In seconds.
  unsigned timeout = 30;
};

/// An error tells what is wrong with the usage. A function that `isInProcess`
/// has no name in C, and may be for a batch.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments,
                                     bool isInProcess = false);

void printHelp(llvm::raw_ostream &os);
void printVersion(llvm::raw_ostream &os);

/// Prints an error that belongs to no place in a file.
mlir::LogicalResult reportError(const llvm::Twine &message);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_OPTIONS_H
