//===- espalier.cpp - Compiles and runs programs --------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "lib/Driver/Driver.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <csignal>

int main(int argc, const char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("This is a bug in Espalier. Please report it.\n");
  // A file that passes `ulimit -f` is then an error like a full disk's.
  std::signal(SIGXFSZ, SIG_IGN);
  return espalier::runDriver({argv + 1, argv + argc});
}
