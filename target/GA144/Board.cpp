//===- Board.cpp - The state of the pins during a run ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Board.h"

#include <algorithm>
#include <cmath>

using namespace espalier::ga144;

/// The analog counter's rate in GHz, taken to be linear between these.
static constexpr double rateAtGround = 5.6, rateAtSupply = 3.6;

std::optional<double> Board::getValue(Pin pin) const {
  const Pads &pads = nodes[pin.node.getIndex()];
  std::optional<double> applied = pads.applied[pin.kind];
  if (pin.kind == Pin::AnalogOut)
    return (pads.io ^ ioResetValue) & dacMask;
  if (pin.kind == Pin::AnalogIn)
    return applied.value_or(0);
  auto drive = Drive(pads.io >> pin.getDriveShift() & 3);
  if (drive == Drive::Floating && !applied)
    return std::nullopt;
  bool isHigh = drive == Drive::High ||
                (drive != Drive::Low && applied > supplyVolts / 2);
  return isHigh ? supplyVolts : 0;
}

bool Board::isHigh(Pin pin) const { return getValue(pin) > 0; }

Board::Pads &Board::advance(NodeId node, Ticks now) {
  enum Mode : uint8_t { Pad, Supply, Off, Ground };
  Pads &pads = nodes[node.getIndex()];
  auto mode = Mode((pads.io & adcModeMask) >> adcModeShift);
  Ticks elapsed = now - std::exchange(pads.countedUntil, now);
  if (!pads.isCounting || mode == Off)
    return pads;
  double level =
      mode == Pad
          ? std::clamp(*getValue({node, Pin::AnalogIn}) / supplyVolts, 0.0, 1.0)
          : mode == Supply;
  double cycles = std::lerp(rateAtGround, rateAtSupply, level) *
                  double(elapsed) / ticksPerNanosecond;
  pads.count = std::fmod(pads.count + cycles, wordMask + 1);
  return pads;
}

void Board::record(NodeId node, Ticks now) {
  if (!isRecording)
    return;
  std::optional<Values> &recorded = nodes[node.getIndex()].recorded;
  Values values;
  for (unsigned kind = 0; kind < Pin::numKinds; ++kind) {
    Pin pin{node, Pin::Kind(kind)};
    if (!pin.exists())
      continue;
    values[kind] = getValue(pin);
    if (!recorded || values[kind] != (*recorded)[kind])
      recording.push_back({now, pin, values[kind]});
  }
  recorded = values;
}

void Board::setIo(NodeId node, Word io, Ticks now) {
  advance(node, now).io = io;
  record(node, now);
}

void Board::apply(const PinChange &stimulus) {
  advance(stimulus.pin.node, stimulus.time).applied[stimulus.pin.kind] =
      stimulus.value;
  record(stimulus.pin.node, stimulus.time);
}

void Board::stopCounter(NodeId node, Ticks now) {
  advance(node, now).isCounting = false;
}

Word Board::readCounter(NodeId node, Ticks now) {
  Pads &pads = advance(node, now);
  pads.isCounting = true;
  return toWord(-int64_t(pads.count));
}
