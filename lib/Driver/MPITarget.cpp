//===- MPITarget.cpp - A rank for each core -------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// Under an MPI launcher, each rank compiles and runs its own core. Otherwise
// `run` takes the program as far as its network, and launches such ranks on
// that.
//
//===----------------------------------------------------------------------===//

#include "NativeTarget.h"

#include "Toolchain.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;

/// Open MPI's settings for a job on this computer alone: any number of ranks,
/// shared memory and loopback. Other implementations ignore them, and those
/// that the user has set stay.
static constexpr std::pair<const char *, const char *> localSettings[] = {
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
    {"OMPI_MCA_mpi_yield_when_idle", "1"},
    {"OMPI_MCA_plm", "isolated"},
    {"OMPI_MCA_pml", "ob1"},
    {"OMPI_MCA_btl", "self,vader"},
    {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
    {"OMPI_MCA_oob_tcp_if_include", "lo"},
    {"PMIX_MCA_ptl_tcp_if_include", "lo"},
    {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
    {"OMPI_MCA_orte_execute_quiet", "1"}};

/// One of these is set by each of Open MPI, Hydra, Slurm and `launch` below.
static constexpr const char *ownRankVariable = "ESPALIER_IS_RANK";
static constexpr const char *rankVariables[] = {
    "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", ownRankVariable};

namespace {
class MPITarget final : public NativeTarget {
public:
  using NativeTarget::NativeTarget;

  LogicalResult open(llvm::SourceMgr &sources) override;
  LogicalResult buildPipeline(OpPassManager &pm, ModuleOp module) override;
  LogicalResult load(ModuleOp module) override;
  LogicalResult run(host::InputStream &input,
                    host::OutputStream &output) override;
  llvm::json::Object getFigures() const override {
    return llvm::json::Object{{"ranks", numRanks}};
  }
  void printMap(raw_ostream &os) const override;

private:
  void listProcesses(ModuleOp module);
  LogicalResult joinJob();
  LogicalResult prepareLaunch(ModuleOp module,
                              const LowerToHostOptions &lowering);
  std::vector<std::string> getCommand(StringRef program) const;
  llvm::Expected<int> launch(host::InputStream &input,
                             host::OutputStream &output);

  const bool isRank = options.command == Command::Run &&
                      llvm::any_of(rankVariables, std::getenv);
  /// The rank and name of each, in the network's order.
  std::vector<std::pair<unsigned, StringRef>> processes;
  unsigned numRanks = 1;
  /// What the ranks that are launched compile.
  std::string bytecode;
};
} // namespace

LogicalResult MPITarget::open(llvm::SourceMgr &sources) {
  if (getMpiLauncher().empty() &&
      (options.command == Command::Run || options.emit == "exe"))
    return reportError(
        "this Espalier was built without MPI; install Open MPI or "
        "MPICH and build it again, or use --target=native");
  if (isRank && options.check)
    return reportError("--check needs the whole output, so it starts mpirun "
                       "itself and cannot run under it");
  return NativeTarget::open(sources);
}

LogicalResult MPITarget::buildPipeline(OpPassManager &pm, ModuleOp module) {
  // The process that launches ranks has done this for them.
  if (isRank && std::getenv(ownRankVariable))
    return success();
  return NativeTarget::buildPipeline(pm, module);
}

static unsigned getBatchRanks(const Options &options) {
  return llvm::hardware_concurrency(options.pipeline.ranks)
      .compute_thread_count();
}

void MPITarget::listProcesses(ModuleOp module) {
  SmallVector<StringRef> names;
  module.walk([&](spatial::CoreOp core) { names.push_back(core.getName()); });
  if (names.empty())
    names.assign(options.pipeline.batch ? getBatchRanks(options) : 1, "main");
  for (auto [number, name] : llvm::enumerate(names)) {
    unsigned rank =
        number < options.rankMap.size() ? options.rankMap[number] : number;
    processes.emplace_back(rank, name);
    numRanks = std::max(numRanks, rank + 1);
  }
}

void MPITarget::printMap(raw_ostream &os) const {
  if (job && job->getRank() != 0)
    return;
  os << "rank  process\n";
  for (auto [rank, name] : processes)
    os << llvm::format_decimal(rank, 4) << "  @" << name << '\n';
}

LogicalResult MPITarget::joinJob() {
  std::string why;
  auto runtime = llvm::sys::DynamicLibrary::getPermanentLibrary(
      getRuntimeFile("libEspalierMPI.so").c_str(), &why);
  if (!runtime.isValid())
    return reportError("cannot load the MPI runtime: " + why);
  job.reset(reinterpret_cast<host::StartJob>(
      runtime.getAddressOfSymbol("espalierMpiStart"))());
  if (const char *path = std::getenv(ownRankVariable)) {
    std::error_code absent;
    llvm::raw_fd_ostream rollCall(path, absent, llvm::sys::fs::CD_OpenExisting);
    if (!absent)
      rollCall << '.';
  }
  return success();
}

/// Finds the errors that would otherwise be reported by many ranks.
LogicalResult MPITarget::prepareLaunch(ModuleOp module,
                                       const LowerToHostOptions &lowering) {
  llvm::raw_string_ostream os(bytecode);
  PassManager pm(&context, ModuleOp::getOperationName());
  pm.addPass(createLowerToHost(lowering));
  return success(succeeded(writeBytecodeToFile(module, os)) &&
                 succeeded(pm.run(module)) &&
                 succeeded(findCFunctions(module, options.libraries)));
}

LogicalResult MPITarget::load(ModuleOp module) {
  listProcesses(module);
  LowerToHostOptions lowering = getLowering(options, *generator);
  // In a batch, all ranks have the same sequential code.
  lowering.mpi = !options.pipeline.batch;
  lowering.rankMap = options.rankMap;
  if (isRank) {
    if (failed(joinJob()))
      return failure();
    lowering.rank = lowering.mpi ? int(job->getRank()) : -1;
  } else if (options.command == Command::Run) {
    return prepareLaunch(module, lowering);
  }
  return generateCode(module, lowering);
}

std::vector<std::string> MPITarget::getCommand(StringRef program) const {
  std::vector<std::string> command = {
      getMpiLauncher().str(),
      "-n",
      llvm::utostr(numRanks),
      llvm::sys::fs::getMainExecutable(nullptr, nullptr),
      "run",
      program.str(),
      "--target=mpi",
      "-O" + llvm::utostr(options.pipeline.optLevel),
      "--max-depth=" + llvm::utostr(options.limits.maxDepth)};
  if (options.pipeline.fastMath)
    command.emplace_back("--fast-math");
  if (options.pipeline.batch)
    command.insert(command.end(),
                   {"--batch", "--threads=" + llvm::utostr(std::max(
                                                  options.threads, 1U))});
  if (!options.cpu.empty())
    command.push_back("--cpu=" + options.cpu);
  if (!options.pipeline.cacheDirectory.empty())
    command.push_back("--cache-dir=" + options.pipeline.cacheDirectory);
  if (!options.rankMap.empty())
    command.push_back(llvm::formatv("--rank-map={0:$[,]}",
                                    llvm::iterator_range(options.rankMap)));
  for (const std::string &library : options.libraries)
    command.push_back("--link=" + library);
  return command;
}

llvm::Expected<int> MPITarget::launch(host::InputStream &input,
                                      host::OutputStream &output) {
  ScratchFile program;
  if (llvm::Error error = program.create("mlirbc", bytecode))
    return error;
  std::vector<std::string> command = getCommand(program.getPath());

  // The ranks cannot read again what this process has taken from a pipe.
  ScratchFile inputCopy;
  StringRef inputPath;
  llvm::SmallString<128> inputFile;
  if (!options.readsStandardInput() &&
      !llvm::sys::fs::real_path(options.input, inputFile) &&
      llvm::sys::fs::is_regular_file(inputFile)) {
    command.push_back(("--input=" + inputFile).str());
    inputPath = "/dev/null";
  } else if (!options.readsStandardInput() || options.check) {
    if (llvm::Error error = inputCopy.create("in", input.getText()))
      return error;
    inputPath = inputCopy.getPath();
  }
  input.skipRest();
  ScratchFile captured;
  if (options.check)
    if (llvm::Error error = captured.create("out", ""))
      return error;

  for (auto [name, value] : localSettings)
    setenv(name, value, /*overwrite=*/0);
  // The launcher is kept quiet, so only the ranks can tell that they started.
  ScratchFile rollCall;
  if (llvm::Error error = rollCall.create("ranks", ""))
    return error;
  setenv(ownRankVariable, rollCall.getPath().str().c_str(), /*overwrite=*/1);
  llvm::Expected<int> status = runTool(command, inputPath, captured.getPath());
  if (status && *status != 0 && llvm::expectedToOptional(rollCall.read()) == "")
    return llvm::createStringError(
        getMpiLauncher() + " could not start " + Twine(numRanks) +
        " ranks; with OMPI_MCA_orte_execute_quiet=0 it says why");
  if (!status || !options.check)
    return status;
  llvm::Expected<std::string> text = captured.read();
  if (!text)
    return text.takeError();
  output.writeText(*text);
  return status;
}

LogicalResult MPITarget::run(host::InputStream &input,
                             host::OutputStream &output) {
  if (isRank)
    return NativeTarget::run(input, output);
  llvm::Expected<int> status = launch(input, output);
  if (!status)
    return reportError(toString(status.takeError()));
  // A rank that ends with status 1 has said why.
  if (*status <= 1)
    return success(*status == 0);
  (void)reportError("the MPI job has ended with status " + Twine(*status));
  printMap(llvm::errs());
  return failure();
}

const TargetInfo driver::mpiTarget = {"mpi", ArrayRef(nativeForms).drop_back(),
                                      "exe", createTarget<MPITarget>,
                                      nativeScheme};
