//===- Pins.h - The pins of the chip ----------------------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_PINS_H
#define ESPALIER_TARGET_GA144_PINS_H

#include "espalier/Target/GA144/ISA.h"

#include "llvm/Support/Error.h"

#include <vector>

namespace espalier::ga144 {

/// One pin of a node, named as by GreenArrays: `705.17`, `709.ai`.
struct Pin {
  /// A node with n digital pins has the first n kinds.
  enum Kind : uint8_t { Pin17, Pin1, Pin3, Pin5, AnalogIn, AnalogOut };
  static constexpr unsigned numKinds = AnalogOut + 1;

  NodeId node;
  Kind kind = Pin17;

  /// The pin with this name, if the chip has it.
  static std::optional<Pin> parse(llvm::StringRef name);
  std::string str() const;

  bool exists() const;
  bool isDigital() const { return kind < AnalogIn; }
  /// The bit of io that shows the level of a digital pin.
  Word getLevelMask() const { return 2U << getDriveShift(); }
  /// The lower of the two bits of io that hold its Drive.
  unsigned getDriveShift() const { return kind == Pin17 ? 16 : 2 * (kind - 1); }

  friend constexpr auto operator<=>(Pin, Pin) = default;
};

enum class Drive : uint8_t { Floating, WeakPullDown, Low, High };

unsigned getNumDigitalPins(NodeId node);
bool isAnalog(NodeId node);

/// The pin that `node` can wait for and sees in bit 17 of io. An analog node
/// borrows it from a digital one.
std::optional<Pin> getWakePin(NodeId node);
/// The off-chip port on which `node` waits for that pin: a digital node by
/// reading, an analog node by writing.
Port getWakePort(NodeId node);
/// Where an analog node stops its counter by writing, and reads it.
Word getCounterAddress(NodeId node);

/// The bit of io that makes a node wait for a low pin, not a high one.
constexpr Word wakeOnLowBit = 1 << 11;
/// The bits of io that set the analog output, which holds them XORed with
/// `ioResetValue`.
constexpr Word dacMask = 0x1FF;
/// The bits of io that choose what the analog counter measures. With both clear
/// it is the input pin.
constexpr unsigned adcModeShift = 13;
constexpr Word adcModeMask = 3 << adcModeShift;

constexpr double supplyVolts = 1.8;

/// A pin's new value: its voltage, or the level of an analog output. It has
/// none while nothing drives it.
struct PinChange {
  Ticks time = 0;
  Pin pin;
  std::optional<double> value;
};

/// Changes in order of time.
using Waveform = std::vector<PinChange>;

/// Reads a time such as `2.5us`. A bare number is in nanoseconds.
std::optional<Ticks> parseTime(llvm::StringRef text);

/// Reads what the outside applies to the pins, as VCD or as lines of time, pin
/// and value. An error is a TextError. docs/pins.md gives both forms.
llvm::Expected<Waveform> readStimulus(llvm::StringRef text);

/// Writes the pins that `waveform` names as a value change dump that lasts
/// until `end`.
void writeVCD(const Waveform &waveform, Ticks end, llvm::raw_ostream &os);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_PINS_H
