//===- Serial.h - Input and output over a serial line ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// A driver on node 708 takes the place of the host port. The host and the
// driver speak in turns, as docs/board.md describes.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_SERIAL_H
#define ESPALIER_TARGET_GA144_SERIAL_H

#include "Emulator.h"

namespace espalier::ga144 {

/// What a host has to know of the program behind a driver.
struct SerialStreams {
  enum class Ending : uint8_t {
    /// It goes on for as long as there is input.
    Never,
    /// The driver sees the node that writes go idle.
    Seen,
    /// It finishes on another node.
    Unseen
  };

  /// The width of each number, or 0 if there is no such stream.
  unsigned inputBits = 0, outputBits = 0;
  Ending ending = Ending::Never;
};

/// Replaces host ports that face node 708 by the driver. Input is to fit
/// `inputWidth` bits, unless it is wider than a word. Fails with a ProgramError
/// if only one of two ports faces that node.
llvm::Error linkSerialDriver(Image &image, unsigned inputWidth = wordBits);

/// Finds the driver among the words of a node or of a boot stream.
std::optional<SerialStreams> findSerialDriver(llvm::ArrayRef<Word> words);

/// The host's half of the conversation.
class SerialHost {
public:
  static constexpr size_t replyBytes = 6;

  /// A chip that has been silent for `quietTime` is taken to have no more to
  /// write until it gets input.
  SerialHost(SerialStreams streams, host::InputStream &input,
             host::OutputStream &output, Ticks quietTime);

  /// The bytes that begin the next turn, or none if the program has ended. Bad
  /// input, or too little, is a TextError.
  llvm::Expected<std::string> request();

  /// Takes the driver's answer to that.
  llvm::Error accept(llvm::StringRef reply);

private:
  SerialStreams streams;
  host::InputStream &input;
  host::OutputStream &output;
  WordReader read;
  WordWriter write;
  uint64_t patience;
  /// Since a word has last crossed.
  uint64_t numPauses = 0;
  bool wantsInput = false;
  bool hasOutput = false;
  bool isDone = false;
};

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_SERIAL_H
