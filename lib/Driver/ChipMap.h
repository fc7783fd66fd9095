//===- ChipMap.h - A picture of the cores in use --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_CHIPMAP_H
#define ESPALIER_LIB_DRIVER_CHIPMAP_H

#include "target/GA144/Emulator.h"

namespace espalier::driver {

/// Draws the part of the chip that `image` uses, and lists its figures and
/// those of `run`, if there was one.
void printChipMap(const ga144::Image &image,
                  const std::optional<ga144::RunResult> &run,
                  llvm::raw_ostream &os);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_CHIPMAP_H
