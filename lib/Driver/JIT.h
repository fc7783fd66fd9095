//===- JIT.h - Loads native code into this process ------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_JIT_H
#define ESPALIER_LIB_DRIVER_JIT_H

#include "ObjectCode.h"
#include "target/Host/Runtime.h"
#include "llvm/Support/Memory.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace espalier::driver {

/// The address of each C function, by its name.
using CFunctions = llvm::StringMap<void *>;

/// Looks for the C functions of a lowered module in shared `libraries`, and
/// then in the C library. Failure comes with a diagnostic.
mlir::FailureOr<CFunctions>
findCFunctions(mlir::ModuleOp module, llvm::ArrayRef<std::string> libraries);

/// Owns the memory of loaded code.
class JIT {
public:
  JIT();
  ~JIT();

  /// Gives the address of `entry`.
  llvm::Expected<void *> load(ObjectCode object, const CFunctions &functions,
                              llvm::StringRef entry);

private:
  std::unique_ptr<llvm::orc::LLJIT> engine;
  std::vector<llvm::sys::OwningMemoryBlock> zeros;
};

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_JIT_H
