//===- Driver.h - The espalier command ------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_DRIVER_H
#define ESPALIER_LIB_DRIVER_DRIVER_H

#include "llvm/ADT/ArrayRef.h"

namespace espalier {

/// Carries out the command line that docs/command-line.md describes, given
/// without the program's name. Returns the exit status.
int runDriver(llvm::ArrayRef<const char *> arguments);

} // namespace espalier

#endif // ESPALIER_LIB_DRIVER_DRIVER_H
