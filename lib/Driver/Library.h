//===- Library.h - The C function of a shared library ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_LIBRARY_H
#define ESPALIER_LIB_DRIVER_LIBRARY_H

#include "passes/Entry/Signature.h"

namespace llvm {
class Module;
} // namespace llvm

namespace espalier::driver {

/// Whether C and C++ both allow `name` for a function of the user's.
bool isUsableInC(llvm::StringRef name);

/// Adds the function `name` that calls a kernel, and hides all else.
void addCFunction(llvm::Module &module, const Signature &signature,
                  llvm::StringRef name);

/// Declares that function for C and C++.
void printHeader(const Signature &signature, llvm::StringRef name,
                 llvm::raw_ostream &os);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_LIBRARY_H
