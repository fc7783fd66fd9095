//===- RankStreams.h - Standard input and output of an MPI job ------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The launcher gives standard input to rank 0, and merges the ranks' output in
// no order and at any byte. So rank 0 passes input on to the rank that reads,
// and one rank prints for all. Both do that while they wait, and need no thread
// for it.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_MPI_RANKSTREAMS_H
#define ESPALIER_TARGET_HOST_MPI_RANKSTREAMS_H

#include "target/Host/Core.h"
#include "target/Host/Window.h"

#include <mpi.h>

namespace espalier::host::mpi {

class RankStreams final : public Console {
public:
  RankStreams(int rank, OutputStream &output) : rank(rank), output(output) {}

  /// Gives the ranks their roles, and the reading one its input.
  void connect(const Program &program, const RunSettings &settings);

  void write(llvm::StringRef text) override;
  void synchronize() override;
  /// Like `write`, but never waits.
  void append(llvm::StringRef text) { pending += text; }

  /// Passes on text and input that are due. Never waits for another rank.
  void serve();
  /// Gets all text printed. All ranks call this.
  void finish();

private:
  void passText();
  void collectText();
  void relayInput();
  llvm::Expected<size_t> fetchInput(llvm::MutableArrayRef<char> buffer);
  void serveUntil(MPI_Request &request, MPI_Status *status = MPI_STATUS_IGNORE);

  const int rank;
  OutputStream &output;
  int printer = 0;
  bool collectsText = false;
  /// The rank that this one relays input to.
  std::optional<int> reader;

  std::string pending;
  Clock::time_point lastPass;
  std::string inFlight;
  MPI_Request textRequest = MPI_REQUEST_NULL;
};

} // namespace espalier::host::mpi

#endif // ESPALIER_TARGET_HOST_MPI_RANKSTREAMS_H
