//===- Serial.cpp - Input and output over a serial line -------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#include "Serial.h"

#include "Firmware.h"
#include "target/Host/Limbs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::Error;
using llvm::StringRef;
using Ending = SerialStreams::Ending;

/// The driver's code is followed by these words, the second of which has the
/// protocol's version, and by the fields of SerialStreams.
constexpr std::array<Word, 2> driverSignature = {0x3E59A, 0x11E01};
constexpr unsigned endingShift = 16;

/// The driver's io has these bits low, or this one high, while it is so.
constexpr Word inputIsWanted = 2U << getStatusBit(serialInput.port);
constexpr Word writerIsIdle = 2U << getStatusBit(serialOutput.port);
constexpr Word outputIsOffered = 1U << getStatusBit(serialOutput.port);

/// A command is an address, which is written if it has this bit.
constexpr Word writeCommand = signBit;
/// Before a read the driver counts down from the command, so this makes it
/// wait for about `pauseTime`.
constexpr Word pauseCommand = 0xEA00;
constexpr Ticks pauseTime = Ticks(1'000'000) * ticksPerNanosecond;

/// High for eight bits, start bit included.
constexpr char calibrationByte = '\x80';
constexpr unsigned serialWordBytes = 3;

Error ga144::linkSerialDriver(Image &image, unsigned inputWidth) {
  auto [input, output, done] = image.host;
  auto isSerial = [](std::optional<HostPort> end) {
    return end && end->node.getNeighbor(end->port);
  };
  if (!isSerial(input) && !isSerial(output))
    return Error::success();
  if (input && output && isSerial(input) != isSerial(output))
    return llvm::make_error<ProgramError>(
        noOrigin, "input and output must both use the serial driver on node "
                  "708, or neither");

  Ending ending = !done                            ? Ending::Never
                  : output && output->node == done ? Ending::Seen
                                                   : Ending::Unseen;
  Word inputBits = !input ? 0 : input->bits ? input->bits : inputWidth;
  Word outputBits = !output ? 0 : output->bits ? output->bits : wordBits;
  NodeImage &driver = image.nodes.emplace_back(makeSerialDriver());
  llvm::append_range(driver.ram, driverSignature);
  driver.ram.insert(driver.ram.end(),
                    {inputBits, outputBits | Word(ending) << endingShift});
  assert(driver.ram.size() <= ramWords && "the driver does not fit");
  image.host = {};
  return Error::success();
}

std::optional<SerialStreams>
ga144::findSerialDriver(llvm::ArrayRef<Word> words) {
  llvm::ArrayRef<Word> fields(std::ranges::search(words, driverSignature).end(),
                              words.end());
  if (fields.size() < 2)
    return std::nullopt;
  SerialStreams streams = {fields[0], fields[1] % (1U << endingShift),
                           Ending(fields[1] >> endingShift)};
  if (std::max(streams.inputBits, streams.outputBits) > host::maxWideBits ||
      streams.ending > Ending::Unseen)
    return std::nullopt;
  return streams;
}

// A UART sends the lowest bit first, and the pin sees each inverted. The driver
// takes the highest bit first, and sends the lowest first.
static std::string encodeCommand(llvm::ArrayRef<Word> words) {
  std::string bytes(1, calibrationByte);
  for (Word word : words)
    for (unsigned byte = serialWordBytes; byte-- > 0;)
      bytes += char(llvm::reverseBits<uint8_t>(~word >> 8 * byte));
  return bytes;
}

/// Gives nothing unless the spare bits repeat the sign.
static std::optional<Word> decodeWord(StringRef bytes) {
  uint32_t bits = 0;
  for (uint8_t byte : llvm::reverse(bytes))
    bits = bits << 8 | uint8_t(~byte);
  int32_t value = llvm::SignExtend32<8 * serialWordBytes>(bits);
  return llvm::isInt<wordBits>(value) ? std::optional(toWord(value))
                                      : std::nullopt;
}

SerialHost::SerialHost(SerialStreams streams, host::InputStream &input,
                       host::OutputStream &output, Ticks quietTime)
    : streams(streams), input(input), output(output),
      read(makeReader(input, streams.inputBits)),
      write(makeWriter(output, streams.outputBits)),
      patience(std::max<uint64_t>(llvm::divideCeil(quietTime, pauseTime), 1)) {}

llvm::Expected<std::string> SerialHost::request() {
  if (isDone)
    return "";
  // Someone who types is to see the output so far before being asked for more.
  bool isQuiet = numPauses >= patience && !hasOutput;
  std::optional<Word> word;
  if (wantsInput && (isQuiet || input.hasTextAtHand()))
    word = read();
  if (!word && isQuiet && wantsInput) {
    if (!input.isExhausted() || streams.ending != Ending::Never)
      return input.getFailure()->toError();
    return "";
  }
  if (!word && isQuiet && streams.ending == Ending::Unseen)
    return "";

  bool pauses = !word && !hasOutput;
  numPauses = pauses ? numPauses + 1 : 0;
  if (pauses)
    output.flush();
  std::string bytes;
  if (word)
    bytes = encodeCommand({writeCommand | getAddress(serialInput.port), *word});
  return bytes + encodeCommand(hasOutput
                                   ? getAddress(serialOutput.port)
                                   : ioAddress | (pauses ? pauseCommand : 0));
}

Error SerialHost::accept(StringRef reply) {
  std::optional<Word> word = decodeWord(reply.take_front(serialWordBytes));
  std::optional<Word> io = decodeWord(reply.take_back(serialWordBytes));
  // The sign of io is the pin that receives, which is at rest.
  if (reply.size() != replyBytes || !word || !io || *io & signBit)
    return llvm::createStringError("the chip's answer, " + llvm::toHex(reply) +
                                   ", is garbled; try a lower --baud");
  if (hasOutput)
    write(*word);
  wantsInput = streams.inputBits && !(*io & inputIsWanted);
  hasOutput = streams.outputBits && *io & outputIsOffered;
  isDone = streams.ending == Ending::Seen && !(*io & writerIsIdle);
  return Error::success();
}
