//===- Help.h - Keeping the tools' help short -----------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_SUPPORT_HELP_H
#define ESPALIER_LIB_SUPPORT_HELP_H

#include "llvm/Support/CommandLine.h"

namespace espalier {

/// Leaves the options that LLVM's library has registered to `--help-hidden`.
/// Those that come later, and so MLIR's and ours, stay in `--help`.
inline void hideLLVMOptions() {
  for (auto &[name, option] : llvm::cl::getRegisteredOptions())
    if (!name.starts_with("help") && name != "version" &&
        option->getOptionHiddenFlag() == llvm::cl::NotHidden)
      option->setHiddenFlag(llvm::cl::Hidden);
}

} // namespace espalier

#endif // ESPALIER_LIB_SUPPORT_HELP_H
