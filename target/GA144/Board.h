//===- Board.h - The state of the pins during a run -------------*- C++ -*-===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_BOARD_H
#define ESPALIER_TARGET_GA144_BOARD_H

#include "Pins.h"

namespace espalier::ga144 {

/// What the nodes and the outside do to the pins. Calls come in order of time.
class Board {
public:
  explicit Board(bool isRecording) : isRecording(isRecording) {}

  void setIo(NodeId node, Word io, Ticks now);
  void apply(const PinChange &stimulus);
  bool isHigh(Pin pin) const;

  void stopCounter(NodeId node, Ticks now);
  /// Also starts it again.
  Word readCounter(NodeId node, Ticks now);

  /// Every change to the pins of the nodes that were written or stimulated.
  Waveform recording;

private:
  using Values = std::array<std::optional<double>, Pin::numKinds>;

  struct Pads {
    Word io = ioResetValue;
    Values applied;
    std::optional<Values> recorded;
    /// The analog counter, as it was at `countedUntil`.
    double count = 0;
    Ticks countedUntil = 0;
    bool isCounting = true;
  };

  std::optional<double> getValue(Pin pin) const;
  Pads &advance(NodeId node, Ticks now);
  void record(NodeId node, Ticks now);

  bool isRecording;
  std::vector<Pads> nodes{numNodes};
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_BOARD_H
