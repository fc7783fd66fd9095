//===- Numbers.h - The spelling of one input number -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_HOST_NUMBERS_H
#define ESPALIER_TARGET_HOST_NUMBERS_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APInt.h"
#include "llvm/Support/Error.h"

namespace espalier::host {

/// Whether `text` is spelled as a number of any type.
bool isNumber(llvm::StringRef text);

/// Parses a whole number, in any spelling, that lies in the signed or the
/// unsigned range of `width` bits. An error completes "'TEXT' ...".
llvm::Expected<llvm::APInt> parseInteger(llvm::StringRef text, unsigned width);

/// Parses a number that does not overflow `semantics`. An error completes
/// "'TEXT' ...".
llvm::Expected<llvm::APFloat> parseFloat(llvm::StringRef text,
                                         const llvm::fltSemantics &semantics);

} // namespace espalier::host

#endif // ESPALIER_TARGET_HOST_NUMBERS_H
