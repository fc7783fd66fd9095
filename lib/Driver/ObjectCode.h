//===- ObjectCode.h - From the LLVM dialect to machine code ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_OBJECTCODE_H
#define ESPALIER_LIB_DRIVER_OBJECTCODE_H

#include "Options.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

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

/// LLVM, for the processor and the level of the options.
class CodeGenerator {
public:
  /// Fails for an unknown processor. If the code `runsHere`, it also fails for
  /// one with instructions that this one lacks.
  static llvm::Expected<CodeGenerator> create(const Options &options,
                                              bool runsHere);
  CodeGenerator(CodeGenerator &&) noexcept;
  ~CodeGenerator();

  /// The width of a vector register, or 0 if none is to be used.
  unsigned getVectorBits() const;
  /// The instances of a batch that are to run side by side.
  unsigned getLanes() const { return std::max(getVectorBits() / 64, 1U); }

  /// Compiles a module of the LLVM dialect, with what `addEntry` adds to it.
  llvm::Expected<ObjectCode>
  compile(mlir::ModuleOp module,
          llvm::function_ref<void(llvm::Module &)> addEntry = {}) const;

private:
  CodeGenerator(const Options &options, bool runsHere,
                std::unique_ptr<llvm::TargetMachine> machine);

  void optimize(llvm::Module &module) const;
  std::string getCacheKey(const llvm::Module &module) const;

  const Options &options;
  bool runsHere;
  std::unique_ptr<llvm::TargetMachine> machine;
};

/// Adds a `main` that runs the program on the job that the runtime's function
/// `startJob` gives.
void addMain(llvm::Module &module, llvm::StringRef startJob);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_OBJECTCODE_H
