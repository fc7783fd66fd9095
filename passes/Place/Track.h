//===- Track.h - Placing a pipeline without gaps --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_PLACE_TRACK_H
#define ESPALIER_PASSES_PLACE_TRACK_H

#include "passes/Common/Mesh.h"
#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace espalier {

/// What a stage of a pipeline asks of its core.
struct TrackStop {
  bool needsEdge = false;
  unsigned numBanks = 0;
};

struct Track {
  /// Each is linked to the next.
  std::vector<Core> cores;
  /// The banks of one stop after another, each linked to its stop.
  std::vector<Core> banks;
};

/// Finds a way through `mesh` by backtracking, or gives up.
std::optional<Track> findTrack(const Mesh &mesh,
                               llvm::ArrayRef<TrackStop> stops);

} // namespace espalier

#endif // ESPALIER_PASSES_PLACE_TRACK_H
