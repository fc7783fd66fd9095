//===- BackOff.h - Long waits that leave the processor free ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_MPI_BACKOFF_H
#define ESPALIER_TARGET_HOST_MPI_BACKOFF_H

#include "target/Host/Window.h"

#include <thread>

namespace espalier::host::mpi {

/// MPI waits by polling. A wait this long is not part of a steady flow.
constexpr std::chrono::milliseconds longWait(50);

/// Sleeps between two polls of a long wait.
inline void backOff(Clock::duration waited) {
  if (waited >= longWait)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

} // namespace espalier::host::mpi

#endif // ESPALIER_TARGET_HOST_MPI_BACKOFF_H
