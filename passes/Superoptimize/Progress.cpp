//===- Progress.cpp - A progress bar on a terminal ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Progress.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace espalier::superopt;

void Progress::advance(double share, unsigned nodes) {
  constexpr unsigned barWidth = 30;
  std::lock_guard lock(mutex);
  done = std::min(done + share, 1.0);
  nodesDone += nodes;
  std::string bar(std::lround(done * barWidth), '#');
  bar.resize(barWidth, '.');
  draw(llvm::formatv("superoptimizing [{0}] {1} of {2} nodes", bar, nodesDone,
                     numNodes));
}

void Progress::draw(std::string text) {
  if (!isShown || text == line)
    return;
  os << llvm::left_justify(text, line.size()) << '\r';
  os.flush();
  line = std::move(text);
}
