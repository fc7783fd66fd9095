//===- Versioning.h - The version in each dialect's bytecode --------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_DIALECTS_VERSIONING_H
#define ESPALIER_DIALECTS_VERSIONING_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace espalier {

/// Writes the dialect's version, and refuses bytecode of a later one. A dialect
/// whose ops change counts up, and overrides `upgradeFromVersion`.
template <uint64_t Current>
struct VersionedBytecode : mlir::BytecodeDialectInterface {
  struct Version : mlir::DialectVersion {
    explicit Version(uint64_t number) : number(number) {}
    uint64_t number;
  };

  explicit VersionedBytecode(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(Current);
  }

  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const final {
    uint64_t number = 0;
    if (mlir::failed(reader.readVarInt(number)))
      return nullptr;
    if (number <= Current)
      return std::make_unique<Version>(number);
    reader.emitError() << "the bytecode has version " << number << " of the '"
                       << getDialect()->getNamespace()
                       << "' dialect, but this Espalier knows only up to "
                       << Current;
    return nullptr;
  }
};

} // namespace espalier

#endif // ESPALIER_DIALECTS_VERSIONING_H
