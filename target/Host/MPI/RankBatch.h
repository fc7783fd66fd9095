//===- RankBatch.h - A batch, shared among ranks --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_MPI_RANKBATCH_H
#define ESPALIER_TARGET_HOST_MPI_RANKBATCH_H

#include "target/Host/Program.h"

namespace espalier::host::mpi {

/// Rank 0 reads the lines, deals them out, runs its own share and prints all.
Outcome runBatchOnRanks(const Program &program, RunSettings settings, int rank,
                        int numRanks);

} // namespace espalier::host::mpi

#endif // ESPALIER_TARGET_HOST_MPI_RANKBATCH_H
