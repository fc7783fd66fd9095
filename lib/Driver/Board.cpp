//===- Board.cpp - A GA144 on a board, real or emulated -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Board.h"

#include "OutputFiles.h"
#include "SerialPort.h"
#include "Source.h"
#include "dialects/TargetErrors.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace espalier;
using namespace espalier::driver;
using std::chrono::milliseconds;
/// What a SerialLine is to send next.
using Bytes = llvm::Expected<std::optional<std::string>>;

/// Reads the file at `path`, unless that is empty, with `parse`.
template <typename T>
static LogicalResult readWith(llvm::Expected<T> (*parse)(StringRef),
                              StringRef path, T &result, llvm::SourceMgr &files,
                              MLIRContext &context) {
  if (path.empty())
    return success();
  FailureOr<StringRef> text = addFile(path, files);
  if (failed(text))
    return failure();
  if (llvm::Error error = parse(*text).moveInto(result))
    return emitTargetError(std::move(error), {},
                           FileLineColLoc::get(&context, path, 0, 0));
  return success();
}

LogicalResult Board::open(llvm::SourceMgr &files, MLIRContext &context) {
  return success(
      succeeded(readWith(ga144::readStimulus, options.pins, stimulus, files,
                         context)) &&
      succeeded(readWith(ga144::readRom, options.rom, rom, files, context)));
}

ga144::RunOptions &Board::prepare() {
  peripherals.clear();
  run = {};
  run.rom = rom;
  run.randomSeed = options.randomState;
  run.speedSeed = options.randomSpeeds;
  run.maxSteps = options.limits.maxSteps;
  run.allowSuspended = !options.state.empty();
  run.stimulus = stimulus;
  run.recordsPins = !options.vcd.empty();
  run.timeLimit = options.maxTime.value_or(run.timeLimit);
  run.trace = options.trace ? &llvm::errs() : nullptr;
  return run;
}

void Board::attach(ga144::Peripheral &peripheral) {
  peripherals.push_back(&peripheral);
  run.peripherals = peripherals;
}

void Board::connect(ga144::SerialLine::FarEnd farEnd) {
  attach(line.emplace(options.baud, std::move(farEnd)));
}

namespace {
/// The far end of a serial line, within the emulator.
struct LocalHost {
  Bytes operator()(StringRef received, ga144::Ticks, bool isAtRest) {
    if (!stream.empty())
      return std::exchange(stream, {});
    reply += received;
    if (!host || !(isAtRest || isListening()) ||
        (hasAsked && reply.size() < ga144::SerialHost::replyBytes))
      return "";
    if (std::exchange(hasAsked, true))
      if (llvm::Error error = host->accept(std::exchange(reply, {})))
        return error;
    llvm::Expected<std::string> request = host->request();
    if (request && request->empty())
      return std::nullopt;
    return request;
  }

  std::string stream;
  /// Whether the driver has been loaded.
  std::function<bool()> isListening = [] { return true; };
  std::optional<ga144::SerialHost> host = {};
  std::string reply = {};
  bool hasAsked = false;
};
} // namespace

ga144::RunOptions &Board::prepare(const Payload &payload,
                                  host::InputStream &input,
                                  host::OutputStream &output) {
  prepare();
  LocalHost local;
  if (payload.stream) {
    run.boot = options.boot;
    if (options.boot == ga144::BootMode::SPI) {
      attach(flash.emplace(*payload.stream));
      local.isListening = [this] { return flash->hasBeenRead(); };
    } else {
      local.stream = *payload.stream;
    }
  }
  if (payload.serial)
    local.host.emplace(*payload.serial, input, output, options.quietTime);
  if (local.host || !local.stream.empty())
    connect(std::move(local));
  return run;
}

/// Waits for all of the driver's answer.
static llvm::Expected<std::string> readReply(SerialPort &port,
                                             std::chrono::seconds patience) {
  std::string reply;
  while (reply.size() < ga144::SerialHost::replyBytes) {
    Bytes more =
        port.read(ga144::SerialHost::replyBytes - reply.size(), patience);
    if (!more)
      return more.takeError();
    if (!*more)
      return llvm::createStringError("'" + port.getPath() + "' has hung up");
    if ((*more)->empty())
      return llvm::createStringError(
          llvm::formatv("no answer on '{0}' within {1} s (see --timeout); is "
                        "the board on, and does RTS reset it?",
                        port.getPath(), patience.count()));
    reply += **more;
  }
  return reply;
}

llvm::Error driver::loadBoard(const Options &options, const Payload &payload,
                              host::InputStream &input,
                              host::OutputStream &output) {
  llvm::Expected<SerialPort> port =
      SerialPort::open(options.port, options.baud);
  if (!port)
    return port.takeError();
  std::chrono::seconds patience(options.timeout);
  if (options.boot == ga144::BootMode::Async) {
    port->pulseReset();
    if (llvm::Error error = port->write(*payload.stream, patience))
      return error;
  }
  if (!payload.serial)
    return llvm::Error::success();
  ga144::SerialHost host(*payload.serial, input, output, options.quietTime);
  while (true) {
    llvm::Expected<std::string> bytes = host.request();
    if (!bytes || bytes->empty())
      return bytes.takeError();
    if (llvm::Error error = port->write(*bytes, patience))
      return error;
    bytes = readReply(*port, patience);
    if (llvm::Error error = bytes ? host.accept(*bytes) : bytes.takeError())
      return error;
  }
}

LogicalResult driver::serveBoard(const Options &options) {
  llvm::SourceMgr files;
  MLIRContext context;
  SourceMgrDiagnosticHandler diagnostics(files, &context);
  Board board(options);
  if (failed(board.open(files, context)))
    return failure();
  llvm::Expected<SerialPort> port = SerialPort::createPseudoTerminal();
  if (!port)
    return reportError(toString(port.takeError()));
  llvm::outs() << port->getPath() << '\n';
  if (failed(flushStandardOutput()))
    return failure();

  ga144::RunOptions &run = board.prepare();
  run.boot = ga144::BootMode::Async;
  run.allowSuspended = true;
  // Once the host has gone, the chip gets a moment to act on its last bytes.
  constexpr ga144::Ticks moment =
      ga144::Ticks(10'000'000) * ga144::ticksPerNanosecond;
  std::optional<ga144::Ticks> hangUpTime;
  board.connect([&](StringRef sent, ga144::Ticks now, bool isAtRest) -> Bytes {
    if (hangUpTime)
      return options.maxTime || now < *hangUpTime + moment
                 ? std::optional<std::string>("")
                 : std::nullopt;
    // As on a real line, bytes that nobody takes are lost.
    consumeError(port->write(sent, milliseconds(0)));
    Bytes bytes = port->read(1 << 12, milliseconds(isAtRest ? -1 : 0));
    if (!bytes || *bytes)
      return bytes;
    hangUpTime = now;
    return "";
  });
  llvm::Expected<ga144::RunResult> result = ga144::emulate({}, run);
  if (!result)
    return reportError(toString(result.takeError()));

  OutputFiles outputs;
  outputs.add(options.state,
              [&](raw_ostream &os) { ga144::writeStates(result->nodes, os); });
  outputs.add(options.vcd, [&](raw_ostream &os) {
    ga144::writeVCD(result->pins, result->end, os);
  });
  return outputs.keep();
}
