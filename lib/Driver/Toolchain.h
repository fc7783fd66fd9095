//===- Toolchain.h - The tools and files that native code needs -----------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_TOOLCHAIN_H
#define ESPALIER_LIB_DRIVER_TOOLCHAIN_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

namespace espalier::driver {

/// A file that goes when this does, or when a signal ends the process.
class ScratchFile {
public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile &) = delete;
  ~ScratchFile();

  llvm::Error create(llvm::StringRef suffix, llvm::StringRef contents);
  llvm::Expected<std::string> read() const;
  llvm::StringRef getPath() const { return path; }

private:
  llvm::SmallString<128> path;
};

/// Runs a program to its end, and returns its status as a shell would. It gets
/// the paths in place of standard input and output, unless they are empty, and
/// does not outlive this process.
llvm::Expected<int> runTool(llvm::ArrayRef<std::string> command,
                            llvm::StringRef input = {},
                            llvm::StringRef output = {});

/// The path of Espalier's library, and of a file that is installed beside it.
std::string getLibraryPath();
std::string getRuntimeFile(llvm::StringRef name);

/// The MPI launcher, or nothing if Espalier was built without MPI.
llvm::StringRef getMpiLauncher();

enum class Product : uint8_t { Executable, MpiExecutable, Library };

/// Links `object` with the runtime and the files of --link, and returns the
/// bytes of the product.
llvm::Expected<std::string> linkObject(llvm::StringRef object,
                                       llvm::ArrayRef<std::string> libraries,
                                       Product product);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_TOOLCHAIN_H
