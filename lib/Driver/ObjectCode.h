//===- ObjectCode.h - Machine code for the host ---------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_OBJECTCODE_H
#define ESPALIER_LIB_DRIVER_OBJECTCODE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

namespace espalier::driver {

/// A relocatable, position-independent object.
struct ObjectCode {
  /// An array of zeros that is left to the loader.
  struct Zeros {
    std::string symbol;
    uint64_t bytes;
  };

  std::unique_ptr<llvm::MemoryBuffer> file;
  std::vector<Zeros> zeros;
};

/// Compiles a module of the LLVM dialect for this very processor, to be loaded
/// into this process.
llvm::Expected<ObjectCode> compileForJIT(mlir::ModuleOp module,
                                         unsigned optLevel);

/// Compiles it for any processor of this architecture, with a `main` that runs
/// it on the job that the runtime's function `startJob` gives.
llvm::Expected<ObjectCode> compileForExecutable(mlir::ModuleOp module,
                                                unsigned optLevel,
                                                llvm::StringRef startJob);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_OBJECTCODE_H
