//===- Boot.h - Boot streams and ROM --------------------------------------===//
//
// Part of Espalier. See LICENSE for terms.
//
//===----------------------------------------------------------------------===//

#ifndef ESPALIER_TARGET_GA144_BOOT_H
#define ESPALIER_TARGET_GA144_BOOT_H

#include "Image.h"

#include <map>

namespace espalier::ga144 {

/// The ways into a chip that has just been reset.
enum class BootMode : uint8_t {
  /// From a serial line on node 708.
  Async,
  /// From a flash memory on node 705.
  SPI
};

constexpr NodeId getBootNode(BootMode mode) {
  return {numRows - 1, mode == BootMode::Async ? 8 : 5};
}

/// Where a boot node starts in its ROM.
constexpr Word coldAddress = 0x0AA;

/// Where that ROM reads another frame.
constexpr Word getFrameReader(BootMode mode) {
  return mode == BootMode::Async ? 0x0AE : 0x0B6;
}

/// The frames that load `image` and start it.
std::vector<Word> makeBootStream(const Image &image, BootMode mode);

/// The bytes for the serial line or the flash.
std::string encodeBootStream(llvm::ArrayRef<Word> words, BootMode mode);

/// The inverse of that. Fails with a TextError unless the frames are whole.
llvm::Expected<std::vector<Word>> decodeBootStream(llvm::StringRef bytes,
                                                   BootMode mode);

constexpr unsigned romWords = 64;

/// The ROM of some nodes, each from address 0x080.
using Rom = std::map<NodeId, std::array<Word, romWords>>;

/// Reads numbers: a node, its words, the next node, and so on. An error is a
/// TextError.
llvm::Expected<Rom> readRom(llvm::StringRef text);

} // namespace espalier::ga144

#endif // ESPALIER_TARGET_GA144_BOOT_H
