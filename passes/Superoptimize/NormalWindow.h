//===- NormalWindow.h - Windows without their accidents -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_SUPEROPTIMIZE_NORMALWINDOW_H
#define ESPALIER_PASSES_SUPEROPTIMIZE_NORMALWINDOW_H

#include "Window.h"

namespace espalier::superopt {

/// A window with its ports and labels numbered in order of use, and without the
/// context that it is unlikely to profit from. Windows of different nodes and
/// programs often have the same normal form.
class NormalWindow {
public:
  explicit NormalWindow(Window original);

  const Window &get() const { return window; }

  /// Turns code for the normal form into code for the original.
  Code restore(CodeRef code) const;

private:
  void forgetContext();
  void renamePorts();
  void renameLabels();

  Window window;
  /// The original of each port, in the order of ga144::allPorts.
  llvm::SmallVector<ga144::Port, 4> ports;
  llvm::SmallVector<ga144::LabelId, 2> labels;
};

} // namespace espalier::superopt

#endif // ESPALIER_PASSES_SUPEROPTIMIZE_NORMALWINDOW_H
