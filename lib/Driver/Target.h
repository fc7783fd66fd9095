//===- Target.h - What the driver needs of a machine ----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_TARGET_H
#define ESPALIER_LIB_DRIVER_TARGET_H

#include "EachLine.h"
#include "Options.h"
#include "espalier/Import/Scheme.h"
#include "lib/Report/Report.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"

namespace espalier::driver {

/// One program on its way to one machine. Every failure comes with a
/// diagnostic.
class Target {
public:
  Target(const Options &options, mlir::MLIRContext &context)
      : options(options), context(context) {}
  virtual ~Target() = default;

  /// Reads the target's own files into `sources`, whose main buffer is the
  /// program.
  virtual mlir::LogicalResult open(llvm::SourceMgr &sources) {
    return mlir::success();
  }

  /// Adds the passes that take `module` to the form that is emitted or run.
  virtual mlir::LogicalResult buildPipeline(mlir::OpPassManager &pm,
                                            mlir::ModuleOp module) = 0;

  /// Adds a file of --link to the result of the pipeline.
  virtual mlir::LogicalResult link(mlir::ModuleOp module,
                                   llvm::MemoryBufferRef file) {
    return reportError("this target links nothing");
  }

  /// Takes the result of the pipeline, which outlives the target's use.
  virtual mlir::LogicalResult load(mlir::ModuleOp module) = 0;

  /// Takes an encoded image in place of a module.
  virtual mlir::LogicalResult loadImage(llvm::SourceMgr &sources) {
    return reportError("this target has no images");
  }

  /// Writes the form that is asked for, unless that is IR.
  virtual bool emitEncoded(llvm::raw_ostream &os) const { return false; }

  virtual mlir::LogicalResult run(host::InputStream &input,
                                  host::OutputStream &output) = 0;

  /// Runs an instance for each line.
  virtual mlir::LogicalResult runBatch(host::InputStream &input,
                                       host::OutputStream &output) {
    return runEachLine(input, output, &context,
                       std::bind_front(&Target::run, this));
  }

  mlir::LogicalResult runAsAsked(host::InputStream &input,
                                 host::OutputStream &output) {
    return isBatch() ? runBatch(input, output) : run(input, output);
  }
  bool isBatch() const { return options.pipeline.batch; }

  /// Runs under the commands on standard input.
  virtual mlir::LogicalResult debug(const llvm::SourceMgr &sources,
                                    host::InputStream &input,
                                    host::OutputStream &output) {
    return reportError("this target has no debugger");
  }

  /// Adds the target's section, with the last run if `hasRun`.
  virtual void describe(report::Report &report, bool hasRun) const {}

  /// What is written beside a shared library.
  virtual void printHeader(llvm::raw_ostream &os) const {}

  /// The target's keys of --stats.
  virtual llvm::json::Object getFigures() const { return {}; }

  /// What --map shows.
  virtual void printMap(llvm::raw_ostream &os) const {}

  /// What --vcd writes.
  virtual void printPins(llvm::raw_ostream &os) const {}

  /// What --state writes.
  virtual void printState(llvm::raw_ostream &os) const {}

protected:
  const Options &options;
  mlir::MLIRContext &context;
};

/// A choice for --target.
struct TargetInfo {
  llvm::StringLiteral name;
  /// The choices for --emit.
  llvm::ArrayRef<llvm::StringLiteral> forms;
  llvm::StringLiteral defaultForm;
  std::unique_ptr<Target> (*create)(const Options &, mlir::MLIRContext &);
  SchemeOptions scheme = {};
};

template <typename Concrete>
std::unique_ptr<Target> createTarget(const Options &options,
                                     mlir::MLIRContext &context) {
  return std::make_unique<Concrete>(options, context);
}

extern const TargetInfo ga144Target;
extern const TargetInfo toolkitTarget;
extern const TargetInfo nativeTarget;
extern const TargetInfo mpiTarget;
extern const TargetInfo interpreterTarget;

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_TARGET_H
