//===- Boot.cpp - Boot streams --------------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//
//
// The first frame is a program for port execution, which the boot node pours
// into its neighbour. Each node on a path through the chip focuses on its
// predecessor, forwards what later nodes need, and then loads itself. So every
// node is deaf to its other neighbours before any node starts.
//
//===----------------------------------------------------------------------===//

#include "Boot.h"

#include "espalier/Target/Host/Streams.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace espalier;
using namespace espalier::ga144;
using llvm::ArrayRef;
using llvm::Expected;
using llvm::formatv;
using llvm::StringRef;

namespace {
/// Instruction words, each followed by the words that it fetches.
struct PortCode {
  using enum Opcode;

  void add(const Slots &slots, ArrayRef<Word> literals = {}) {
    words.push_back(encodeSlots(slots));
    llvm::append_range(words, literals);
  }
  void branch(Opcode opcode, Word target) {
    words.push_back(setField(encodeSlots({opcode, Nop, Nop, Nop}), 0, target));
  }
  /// Writes to successive words of RAM, or all to one port.
  void store(Word address, ArrayRef<Word> data) {
    if (data.empty())
      return;
    add({FetchP, FetchP, SetA, Nop}, {Word(data.size() - 1), address});
    add({Push, Nop, Nop, Nop});
    add({FetchP, StorePlus, MicroNext, Nop}, data);
  }
  void setRegisters(const NodeImage &node) {
    if (node.io)
      add({FetchP, SetB, FetchP, Nop}, {ioAddress, *node.io});
    add({node.io ? StoreB : Nop, FetchP, SetB, Nop},
        node.b.value_or(ioAddress));
    if (node.a)
      add({FetchP, SetA, Nop, Nop}, *node.a);
  }
  /// Leaves `reply` to the neighbour that feeds the node, and goes to `target`
  /// once it has been taken.
  void replyAndJump(ArrayRef<Word> reply, Word target) {
    add({FetchP, Push, FetchP, Nop}, {target, Word(reply.size() - 1)});
    add({Push, Nop, Nop, Nop});
    for (Word word : llvm::reverse(reply))
      add({FetchP, Nop, Nop, Nop}, word);
    add({StoreP, MicroNext, Return, Nop});
  }

  std::vector<Word> words;
};
} // namespace

/// The words of a frame before its data.
constexpr unsigned frameHeaderWords = 3;
/// The SPI reader takes a frame whose first word, less this, is not negative.
constexpr Word spiMark = 0x2000;
/// Each word on the serial line begins with these bits, which show the rate.
constexpr Word calibrationBits = 0x2D;
constexpr unsigned numCalibrationBits = 6;
constexpr unsigned asyncBytesPerWord = 3;

/// All nodes, from `start` in the top row: east, down the side, back along the
/// bottom, and up row by row.
static std::vector<NodeId> getBootPath(NodeId start) {
  constexpr int top = numRows - 1, side = numColumns - 1;
  std::vector<NodeId> path;
  for (int column : llvm::seq(start.column, side))
    path.push_back({top, column});
  for (int row : llvm::reverse(llvm::seq(numRows)))
    path.push_back({row, side});
  for (int row : llvm::seq(top))
    for (int step : llvm::seq(side))
      path.push_back({row, row % 2 ? step : side - 1 - step});
  for (int column : llvm::seq(start.column))
    path.push_back({top, column});
  return path;
}

std::vector<Word> ga144::makeBootStream(const Image &image, BootMode mode) {
  std::vector<NodeId> path = getBootPath(getBootNode(mode));
  while (path.size() > 2 && !image.find(path.back()))
    path.pop_back();
  auto getPort = [&](size_t from, size_t to) {
    return getAddress(*path[from].getPortTo(path[to]));
  };

  // The frame reader needs the boot node's registers to the end, so the next
  // node keeps the code that sets them, and hands it back.
  const NodeImage *first = image.find(path.front());
  PortCode start;
  if (first) {
    start.setRegisters(*first);
    start.branch(Opcode::Jump, first->p);
  }

  std::vector<Word> onward;
  for (size_t position = path.size() - 1; position > 0; --position) {
    PortCode code;
    code.branch(Opcode::Call, getPort(position, position - 1));
    if (!onward.empty())
      code.store(getPort(position, position + 1), onward);
    const NodeImage *node = image.find(path[position]);
    if (node) {
      code.store(0, node->ram);
      code.setRegisters(*node);
    }
    Word entry = node ? node->p : warmAddress;
    if (position == 1 && first)
      code.replyAndJump(start.words, entry);
    else
      code.branch(Opcode::Jump, entry);
    onward = std::move(code.words);
  }

  std::vector<Word> stream;
  auto addFrame = [&](Word completion, Word transfer, ArrayRef<Word> data) {
    stream.insert(stream.end(),
                  {completion | (mode == BootMode::SPI ? spiMark : 0), transfer,
                   Word(data.size())});
    llvm::append_range(stream, data);
  };
  addFrame(first ? getFrameReader(mode) : warmAddress, getPort(0, 1), onward);
  if (first)
    addFrame(getPort(0, 1), 0, first->ram);
  return stream;
}

std::string ga144::encodeBootStream(ArrayRef<Word> words, BootMode mode) {
  std::string bytes;
  if (mode == BootMode::Async) {
    for (Word word : words)
      for (unsigned byte : llvm::seq(asyncBytesPerWord))
        bytes +=
            char(~(word << numCalibrationBits | calibrationBits) >> 8 * byte);
    return bytes;
  }
  // The rest of the last byte is as in an erased flash.
  bytes.assign(llvm::divideCeil(words.size() * wordBits, 8), '\xFF');
  for (size_t bit : llvm::seq(words.size() * wordBits))
    if (!(words[bit / wordBits] & signBit >> bit % wordBits))
      bytes[bit / 8] = char(bytes[bit / 8] ^ 0x80 >> bit % 8);
  return bytes;
}

static llvm::Error refuseStream(const llvm::Twine &reason) {
  return llvm::make_error<TextError>(TextPosition(), reason);
}

static Expected<std::vector<Word>> decodeAsync(ArrayRef<uint8_t> bytes) {
  std::vector<Word> words;
  for (; bytes.size() >= asyncBytesPerWord;
       bytes = bytes.drop_front(asyncBytesPerWord)) {
    Word bits = ~(bytes[0] | bytes[1] << 8 | bytes[2] << 16);
    if (bits % (1 << numCalibrationBits) != calibrationBits)
      return refuseStream(
          formatv("byte {0} does not begin a word of an async boot stream{1}",
                  words.size() * asyncBytesPerWord,
                  words.empty() ? "; for a flash image, give --boot=spi" : ""));
    words.push_back(bits >> numCalibrationBits & wordMask);
  }
  if (!bytes.empty())
    return refuseStream("the boot stream ends inside a word");
  return words;
}

static std::vector<Word> decodeFlash(ArrayRef<uint8_t> bytes) {
  std::vector<Word> words(bytes.size() * 8 / wordBits);
  for (size_t bit : llvm::seq(words.size() * wordBits))
    if (bytes[bit / 8] & 0x80 >> bit % 8)
      words[bit / wordBits] |= signBit >> bit % wordBits;
  return words;
}

Expected<std::vector<Word>> ga144::decodeBootStream(StringRef text,
                                                    BootMode mode) {
  ArrayRef<uint8_t> bytes(text.bytes_begin(), text.bytes_end());
  Expected<std::vector<Word>> words =
      mode == BootMode::Async ? decodeAsync(bytes) : decodeFlash(bytes);
  if (!words)
    return words;
  ArrayRef<Word> rest = *words;
  for (unsigned frame = 1;; ++frame) {
    if (rest.size() < frameHeaderWords)
      return refuseStream(
          formatv("the boot stream ends before frame {0} begins", frame));
    Word completion = rest[0], count = rest[2];
    if (mode == BootMode::SPI && (completion - spiMark) & signBit)
      return refuseStream(formatv("frame {0} begins with {1:x5}, which the SPI "
                                  "boot node takes for an empty flash",
                                  frame, completion));
    rest = rest.drop_front(frameHeaderWords);
    if (rest.size() < count)
      return refuseStream(formatv("frame {0} has {1} words, but the boot "
                                  "stream ends after {2} of them",
                                  frame, count, rest.size()));
    rest = rest.drop_front(count);
    if ((completion & programCounterMask) != getFrameReader(mode))
      return words;
  }
}

Expected<Rom> ga144::readRom(StringRef text) {
  host::InputStream numbers(text.str(), /*name=*/"");
  auto fail = [&](const llvm::Twine &reason) {
    return llvm::make_error<TextError>(
        TextPosition{{}, numbers.getLineNumber(), 1}, reason);
  };
  Rom rom;
  while (std::optional<llvm::APInt> number = numbers.readInteger(wordBits)) {
    std::optional<NodeId> node = NodeId::fromNumber(number->getSExtValue());
    if (!node)
      return fail(formatv("expected a node before the next {0} words, but {1} "
                          "is none",
                          romWords, number->getZExtValue()));
    if (rom.contains(*node))
      return fail("node " + node->str() + " is listed twice");
    for (auto [index, word] : llvm::enumerate(rom[*node])) {
      if (std::optional<llvm::APInt> value = numbers.readInteger(wordBits))
        word = value->getZExtValue();
      else if (numbers.isExhausted())
        return fail(formatv("node {0} has {1} words, but a ROM holds {2}",
                            node->str(), index, romWords));
    }
  }
  if (!numbers.isExhausted())
    return numbers.getFailure()->toError();
  if (rom.empty())
    return fail("the ROM has no nodes");
  return rom;
}
