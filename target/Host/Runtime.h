//===- Runtime.h - Runs native code ---------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_RUNTIME_H
#define ESPALIER_TARGET_HOST_RUNTIME_H

#include "espalier/Target/Host/Streams.h"

namespace espalier::host {

struct Program;

/// The one function that compiled code exports. It declares the program's cores
/// and channels; a sequential program is a single core.
using Describe = void (*)(Program *);
constexpr llvm::StringLiteral describeSymbol = "espalierDescribe";

struct RunSettings {
  InputStream &input;
  OutputStream &output;
  uint64_t maxDepth;
  /// Whether `input` is standard input, which MPI gives to rank 0 alone.
  bool readsStandardInput;
  /// For a batch. 0 is one for each processor, or for each rank.
  unsigned threads = 0;
};

/// What this process has to report after a run.
struct Outcome {
  /// An error, if there is one, and then its notes.
  std::vector<Message> fault = {};
  std::vector<Message> warnings = {};
  /// Some cores have outlived the fault, so `Job::abort` has to follow.
  bool leavesCoresRunning = false;
};

/// This process's part in running a program.
class Job {
public:
  virtual ~Job() = default;

  virtual unsigned getRank() const { return 0; }
  virtual Outcome run(Describe describe, const RunSettings &settings) = 0;
  /// Ends every process of the job at once, with status 1.
  [[noreturn]] virtual void abort() = 0;
};

/// Gives a job that the caller owns.
using StartJob = Job *(*)();

extern "C" {
/// A thread for each core.
Job *espalierThreadsStart();
/// A rank for each core. Only the MPI runtime has this function.
Job *espalierMpiStart();

/// The `main` of an executable.
int espalierMain(int argc, char **argv, StartJob start, Describe describe);
}

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_RUNTIME_H
