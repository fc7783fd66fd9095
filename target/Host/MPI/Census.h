//===- Census.h - Finds out that no rank can go on ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A rank answers once its core has ended or has waited for long, with its
// counts of messages and what it waits for. One round is enough for a verdict:
// the first rank to go on after answering would do so because of something that
// a peer did before its own answer, and the counts show that.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_MPI_CENSUS_H
#define ESPALIER_TARGET_HOST_MPI_CENSUS_H

#include "target/Host/Program.h"

#include <mpi.h>

namespace espalier::host::mpi {

class Census {
public:
  /// Each field is filled in by one end, and is 0 in all other answers.
  struct Channel {
    int64_t numSent = 0;
    /// If the sender waits: for how many receives to have been posted.
    int64_t numNeeded = 0;
    int64_t numPosted = 0;
    int64_t isAwaited = 0;
  };

  explicit Census(const Program &program) : program(program) {}

  /// Whether a round needs this rank's answer.
  bool isAsking() const { return request == MPI_REQUEST_NULL && !isOver; }
  /// `core` is empty on a spare rank.
  void answer(llvm::ArrayRef<Channel> channels, std::optional<unsigned> core,
              End end);
  /// Returns whether no rank can go on. All ranks find that in the same round.
  bool poll();

  /// The state in which the network has ended.
  Channel getChannel(unsigned number) const;
  std::vector<End> getEnds() const;
  std::vector<Port> getAwaitedPorts(unsigned core) const;

private:
  bool canAnyGoOn() const;

  const Program &program;
  /// The fields of all channels, and then the ends of all cores.
  std::vector<int64_t> sums;
  MPI_Request request = MPI_REQUEST_NULL;
  bool isOver = false;
};

} // namespace espalier::host::mpi

#endif // ESPALIER_TARGET_HOST_MPI_CENSUS_H
