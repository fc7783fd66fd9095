//===- Peripherals.h - Devices on the pins --------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_PERIPHERALS_H
#define ESPALIER_TARGET_GA144_PERIPHERALS_H

#include "Pins.h"

#include <deque>
#include <functional>

namespace espalier::ga144 {

/// Something beside the chip that reacts to its pins.
class Peripheral {
public:
  virtual ~Peripheral() = default;

  /// Called when a node with pins writes io.
  virtual void notice(NodeId node, Word io, Ticks now) = 0;

  /// Called every few microseconds, and when nothing else can happen. Tells
  /// whether the run is to go on.
  virtual llvm::Expected<bool> poll(Ticks now, bool isAtRest) { return true; }

  /// What it is going to do to the pins, in order of time.
  std::deque<PinChange> changes;
};

/// A UART on node 708, with eight data bits, no parity and one stop bit.
class SerialLine final : public Peripheral {
public:
  /// Takes the bytes that the chip has sent, and gives those to send to it, or
  /// nothing to end the run. It may block if the chip is at rest.
  using FarEnd = std::function<llvm::Expected<std::optional<std::string>>(
      llvm::StringRef received, Ticks now, bool isAtRest)>;

  SerialLine(unsigned baud, FarEnd farEnd);

  void notice(NodeId node, Word io, Ticks now) override;
  llvm::Expected<bool> poll(Ticks now, bool isAtRest) override;

private:
  Ticks after(Ticks start, double bits) const;
  /// Samples the chip's pin up to `time`.
  void listen(Ticks time);
  void send(llvm::StringRef bytes, Ticks start);

  double ticksPerBit;
  FarEnd farEnd;
  bool isHigh = false;
  /// Of the byte that is arriving.
  std::optional<Ticks> frameStart;
  unsigned numSampled = 0;
  uint8_t byte = 0;
  std::string received;
  /// When the last byte from the chip is surely over.
  Ticks freeFrom = 0;
};

/// A flash memory on node 705, which knows the command to read.
class SpiFlash final : public Peripheral {
public:
  explicit SpiFlash(std::string contents) : contents(std::move(contents)) {}

  void notice(NodeId node, Word io, Ticks now) override;

  /// Whether the chip has taken all of it, but for the padding of a byte.
  bool hasBeenRead() const { return numBitsRead + 8 > contents.size() * 8; }

private:
  std::string contents;
  uint64_t numBitsRead = 0;
  bool isClockHigh = true;
  /// Since it was selected.
  uint64_t numClocks = 0;
  /// The command and its address.
  uint32_t request = 0;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_PERIPHERALS_H
