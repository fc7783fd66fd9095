//===- Track.cpp - Placing a pipeline without gaps ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "passes/Place/Track.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace espalier;

namespace {
class TrackFinder {
public:
  TrackFinder(const Mesh &mesh, llvm::ArrayRef<TrackStop> stops)
      : mesh(mesh), stops(stops), isTaken(mesh.size()) {}

  std::optional<Track> startFrom(Core core);

private:
  /// Puts the next stop on `core`, and all that follows. Undoes it on failure.
  bool addStop(Core core);
  bool addBanks(unsigned left);
  bool canReachEdge(Core core) const;

  const Mesh &mesh;
  llvm::ArrayRef<TrackStop> stops;
  std::vector<bool> isTaken;
  Track track;
  int stepsLeft = 0;
};
} // namespace

bool TrackFinder::canReachEdge(Core core) const {
  auto rest = stops.drop_front(track.cores.size());
  const TrackStop *next =
      llvm::find_if(rest, std::mem_fn(&TrackStop::needsEdge));
  unsigned row = mesh.rowOf(core), column = mesh.columnOf(core);
  return next == rest.end() ||
         next - rest.begin() >= std::min({row, mesh.rows - 1 - row, column,
                                          mesh.columns - 1 - column});
}

bool TrackFinder::addStop(Core core) {
  if (isTaken[core] || --stepsLeft < 0 || !canReachEdge(core))
    return false;
  isTaken[core] = true;
  track.cores.push_back(core);
  if (addBanks(stops[track.cores.size() - 1].numBanks))
    return true;
  track.cores.pop_back();
  isTaken[core] = false;
  return false;
}

bool TrackFinder::addBanks(unsigned left) {
  if (left == 0 && track.cores.size() == stops.size())
    return true;
  // Filling column after column leaves no core enclosed.
  llvm::SmallVector<Core, 4> near = mesh.neighbours(track.cores.back());
  llvm::stable_sort(near, [&](Core a, Core b) {
    return mesh.columnOf(a) < mesh.columnOf(b);
  });
  for (Core core : near) {
    if (left == 0 && addStop(core))
      return true;
    if (left == 0 || isTaken[core])
      continue;
    isTaken[core] = true;
    track.banks.push_back(core);
    if (addBanks(left - 1))
      return true;
    track.banks.pop_back();
    isTaken[core] = false;
  }
  return false;
}

std::optional<Track> TrackFinder::startFrom(Core core) {
  stepsLeft = 5000;
  return addStop(core) ? std::optional(track) : std::nullopt;
}

std::optional<Track> espalier::findTrack(const Mesh &mesh,
                                         llvm::ArrayRef<TrackStop> stops) {
  if (stops.empty() || stops.size() > mesh.getNumAlive())
    return std::nullopt;
  TrackFinder finder(mesh, stops);
  for (Core core : llvm::seq(mesh.size()))
    if (!mesh.dead.contains(core))
      if (std::optional<Track> track = finder.startFrom(core))
        return track;
  return std::nullopt;
}
