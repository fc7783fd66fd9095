//===- SerialPort.h - A serial device, or a pseudo-terminal ---------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_SERIALPORT_H
#define ESPALIER_LIB_DRIVER_SERIALPORT_H

#include "llvm/Support/Error.h"

#include <chrono>

namespace espalier::driver {

/// Carries raw bytes. Each error names the device.
class SerialPort {
public:
  /// With eight data bits, no parity and one stop bit.
  static llvm::Expected<SerialPort> open(llvm::StringRef path, unsigned baud);
  /// The near end of a new pseudo-terminal, whose far end is at `getPath`.
  static llvm::Expected<SerialPort> createPseudoTerminal();

  SerialPort(SerialPort &&other) noexcept;
  ~SerialPort();

  llvm::StringRef getPath() const { return path; }

  /// Drops RTS for a moment, which resets the chip on GreenArrays' boards.
  void pulseReset() const;

  /// Returns when the bytes have left, or fails after `patience` without
  /// progress.
  llvm::Error write(llvm::StringRef bytes,
                    std::chrono::milliseconds patience) const;

  /// Waits at most `patience`, or for ever if that is negative, for up to
  /// `most` bytes. Gives nothing if the other side has hung up.
  llvm::Expected<std::optional<std::string>>
  read(size_t most, std::chrono::milliseconds patience);

private:
  SerialPort(int file, std::string path) : file(file), path(std::move(path)) {}

  llvm::Error explain(const llvm::Twine &action) const;

  int file;
  /// Holds a pseudo-terminal open until someone else has spoken on it.
  int farEnd = -1;
  std::string path;
};

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_SERIALPORT_H
