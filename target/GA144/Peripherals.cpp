//===- Peripherals.cpp - Devices on the pins ------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Peripherals.h"

#include "Boot.h"

#include <cmath>
#include <utility>

using namespace espalier::ga144;

static bool drivesHigh(Word io, Pin::Kind kind) {
  return Drive(io >> Pin{{}, kind}.getDriveShift() & 3) == Drive::High;
}

static PinChange setInput(BootMode mode, Ticks time, bool isHigh) {
  return {time, {getBootNode(mode), Pin::Pin17}, isHigh ? supplyVolts : 0};
}

//===----------------------------------------------------------------------===//
// SerialLine. As on an RS-232 cable, the pins rest low and a zero is high.
//===----------------------------------------------------------------------===//

constexpr unsigned dataBits = 8, frameBits = dataBits + 2;

SerialLine::SerialLine(unsigned baud, FarEnd farEnd)
    : ticksPerBit(1e9 * ticksPerNanosecond / baud), farEnd(std::move(farEnd)) {}

Ticks SerialLine::after(Ticks start, double bits) const {
  return start + std::llround(bits * ticksPerBit);
}

void SerialLine::listen(Ticks time) {
  while (frameStart && after(*frameStart, numSampled + 1.5) <= time) {
    if (numSampled++ < dataBits) {
      byte = byte >> 1 | (isHigh ? 0 : 0x80);
      continue;
    }
    // A UART gives 0 for a byte without its stop bit.
    received += char(isHigh ? 0 : byte);
    freeFrom = after(*std::exchange(frameStart, std::nullopt), frameBits + 1);
  }
}

void SerialLine::notice(NodeId node, Word io, Ticks now) {
  if (node != getBootNode(BootMode::Async))
    return;
  listen(now);
  bool wasHigh = std::exchange(isHigh, drivesHigh(io, Pin::Pin1));
  if (isHigh && !wasHigh && !frameStart) {
    frameStart = now;
    numSampled = 0;
  }
}

void SerialLine::send(llvm::StringRef bytes, Ticks start) {
  uint64_t position = 0;
  for (uint8_t data : bytes) {
    unsigned frame = data << 1 | 1U << (frameBits - 1);
    for (unsigned bit = 0; bit < frameBits; ++bit)
      changes.push_back(setInput(BootMode::Async,
                                 after(start, double(position++)),
                                 !(frame >> bit & 1)));
  }
  // This keeps the line busy to the end of the stop bit.
  if (!bytes.empty())
    changes.push_back(
        setInput(BootMode::Async, after(start, double(position)), false));
}

llvm::Expected<bool> SerialLine::poll(Ticks now, bool isAtRest) {
  listen(isAtRest ? after(now, frameBits) : now);
  if (!changes.empty())
    return true;
  auto bytes = farEnd(std::exchange(received, {}), now, isAtRest);
  if (!bytes)
    return bytes.takeError();
  if (*bytes)
    send(**bytes, std::max(after(now, 1), freeFrom));
  return bytes->has_value();
}

//===----------------------------------------------------------------------===//
// SpiFlash
//===----------------------------------------------------------------------===//

void SpiFlash::notice(NodeId node, Word io, Ticks now) {
  constexpr unsigned requestBits = 32, addressBits = 24, readCommand = 3;
  if (node != getBootNode(BootMode::SPI))
    return;
  bool wasHigh = std::exchange(isClockHigh, drivesHigh(io, Pin::Pin1));
  if (drivesHigh(io, Pin::Pin3)) {
    if (std::exchange(numClocks, 0) >= requestBits)
      changes.push_back({now, {node, Pin::Pin17}, std::nullopt});
  } else if (isClockHigh && !wasHigh) {
    if (numClocks++ < requestBits)
      request = request << 1 | drivesHigh(io, Pin::Pin5);
  } else if (!isClockHigh && wasHigh && numClocks >= requestBits &&
             request >> addressBits == readCommand) {
    uint64_t bit =
        uint64_t(request % (1U << addressBits)) * 8 + numClocks - requestBits;
    numBitsRead = bit + 1;
    changes.push_back(setInput(BootMode::SPI, now,
                               bit / 8 >= contents.size() ||
                                   contents[bit / 8] & 0x80 >> bit % 8));
  }
}
