//===- Progress.h - A progress bar on a terminal --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_PROGRESS_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_PROGRESS_H

#include "llvm/Support/raw_ostream.h"

#include <mutex>

namespace espalier::superopt {

/// One line that is redrawn as work gets done, and erased at the end. It writes
/// nothing unless the stream is a terminal. Threads may share it.
class Progress {
public:
  Progress(llvm::raw_ostream &os, unsigned numNodes)
      : os(os), numNodes(numNodes), isShown(os.is_displayed()) {}
  ~Progress() { draw(""); }

  /// `share` is of all the work.
  void advance(double share, unsigned nodes = 0);

private:
  void draw(std::string text);

  llvm::raw_ostream &os;
  unsigned numNodes;
  bool isShown;
  std::mutex mutex;
  double done = 0;
  unsigned nodesDone = 0;
  std::string line;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_PROGRESS_H
