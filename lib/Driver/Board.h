//===- Board.h - A GA144 on a board, real or emulated ---------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_LIB_DRIVER_BOARD_H
#define ESPALIER_LIB_DRIVER_BOARD_H

#include "Options.h"
#include "target/GA144/Serial.h"
#include "llvm/Support/SourceMgr.h"

namespace espalier::driver {

/// What a board is given besides power.
struct Payload {
  /// The bytes of a boot stream, if it boots.
  std::optional<std::string> stream;
  /// If the program has a serial driver.
  std::optional<ga144::SerialStreams> serial;
};

/// What surrounds an emulated chip, as the command line asks.
class Board {
public:
  explicit Board(const Options &options) : options(options) {}

  /// Reads the stimulus and the ROM.
  mlir::LogicalResult open(llvm::SourceMgr &files, mlir::MLIRContext &context);

  /// The options of a run, which last until the next call.
  ga144::RunOptions &prepare();
  /// Likewise, with a host that boots the chip or speaks with its driver.
  ga144::RunOptions &prepare(const Payload &payload, host::InputStream &input,
                             host::OutputStream &output);
  /// Adds a serial line to the run.
  void connect(ga144::SerialLine::FarEnd farEnd);

private:
  void attach(ga144::Peripheral &peripheral);

  const Options &options;
  ga144::Waveform stimulus;
  ga144::Rom rom;
  ga144::RunOptions run;
  std::optional<ga144::SpiFlash> flash;
  std::optional<ga144::SerialLine> line;
  llvm::SmallVector<ga144::Peripheral *, 2> peripherals;
};

/// Sends the payload to the board on --port, and relays its input and output.
llvm::Error loadBoard(const Options &options, const Payload &payload,
                      host::InputStream &input, host::OutputStream &output);

/// The command `board`.
mlir::LogicalResult serveBoard(const Options &options);

} // namespace espalier::driver

#endif // ESPALIER_LIB_DRIVER_BOARD_H
