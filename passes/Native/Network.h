//===- Network.h - A program as the runtime sees it -----------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_PASSES_NATIVE_NETWORK_H
#define ESPALIER_PASSES_NATIVE_NETWORK_H

#include "RuntimeCalls.h"
#include "espalier/Dialect/Spatial/SpatialOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "target/Host/Program.h"

namespace espalier::native {

/// How the cores of a program are to run.
struct Deployment {
  bool usesMpi = false;
  /// The rank of each core. If it is empty, the ranks count up.
  llvm::ArrayRef<unsigned> rankMap;
  /// Only the code of this rank is wanted.
  std::optional<unsigned> rank;
};

/// The cores and channels of a module. A sequential program is one core.
struct Network {
  struct Core {
    mlir::Location loc;
    llvm::StringRef name;
    unsigned rank = 0;
    /// Of host::CoreInfo::Trait.
    unsigned traits = 0;
    /// Null if the core belongs to another rank.
    mlir::func::FuncOp function = nullptr;
  };

  struct Channel {
    std::string name;
    llvm::SmallVector<mlir::Type> message;
    unsigned from;
    unsigned to;
    unsigned capacity;
    bool isElastic;
    /// MPI cannot tell a sender that its receiver waits. Where a select needs
    /// to know, the receiver asks for each message on this channel.
    std::optional<unsigned> asks = std::nullopt;
  };

  struct Transfer {
    mlir::Operation *op;
    /// A select has several.
    llvm::SmallVector<host::Port, 1> ports;
  };

  /// Replaces the module's `spatial.network`, if it has one, by functions and
  /// globals. The module is not valid until `lowerTransfers` has run.
  static mlir::FailureOr<Network> outline(mlir::ModuleOp module,
                                          const Deployment &deployment);

  mlir::Location loc;
  bool usesMpi;
  /// As in host::Program.
  unsigned lanes = 0;
  llvm::SmallVector<Core> cores = {};
  std::vector<Channel> channels = {};
  std::vector<Transfer> transfers = {};
};

/// Turns the transfers into calls of the runtime.
void lowerTransfers(const Network &network, RuntimeCalls &calls);

/// Adds the function that declares the cores and channels to the runtime.
mlir::LogicalResult addDescription(mlir::ModuleOp module,
                                   const Network &network, RuntimeCalls &calls);

} // namespace espalier::native

#endif // ESPALIER_PASSES_NATIVE_NETWORK_H
